package main

import (
	"net/http"
	"strings"
	"testing"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/config"
)

// This decides without listening.
func TestProtectedModeCoversTheDashboard(t *testing.T) {
	for call, allowed := range map[string]bool{
		"--http 8080":                      true,
		"--http localhost:8080":            true,
		"--http [::1]:8080":                true,
		"--http http://127.0.0.1:8080/":    true,
		"--http :8080":                     false,
		"--http *:8080":                    false,
		"--http 0.0.0.0:8080":              false,
		"--http 192.0.2.1:8080":            false,
		"--http :8080 --requirepass x":     true,
		"--http :8080 --protected-mode no": true,
	} {
		addresses, err := dashboardAddresses(t.Context(), configure(t, call))
		if (len(addresses) > 0) != allowed || !allowed && !strings.Contains(err.Error(), "protected-mode") {
			t.Errorf("%q: %v, %v", call, addresses, err)
		}
	}
	if addresses, err := dashboardAddresses(t.Context(), configure(t, "")); addresses != nil || err != nil {
		t.Errorf("by default: %v, %v", addresses, err)
	}
	expectFailure(t, 2, "an address and a port", "--http", "localhost")
	expectFailure(t, 2, "without a scheme", "--http-hosts", "https://bitroll.internal")
}

func TestDashboardOfTheBinary(t *testing.T) {
	t.Setenv(config.PasswordVariable, "secret")
	p := launch(t, build(t), "--dir", t.TempDir(), "--http", "auto", "--http-hosts", "bitroll.internal")
	for _, c := range []struct {
		host, password string
		want           int
	}{
		{"bitroll.internal", "secret", http.StatusOK},
		{"bitroll.internal", "wrong", http.StatusUnauthorized},
		{"other.internal", "secret", http.StatusMisdirectedRequest},
	} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+p.address("http"), nil)
		if err != nil {
			t.Fatal(err)
		}
		request.Host, request.Close = c.host, true
		request.SetBasicAuth("", c.password)
		response, err := new(http.Transport).RoundTrip(request) // which knows no proxy
		if err != nil {
			t.Fatal(err)
		}
		if response.Body.Close(); response.StatusCode != c.want {
			t.Errorf("%+v: %s", c, response.Status)
		}
	}
}
