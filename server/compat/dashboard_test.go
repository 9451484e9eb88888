//go:build compat

package compat

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestDashboardInChromium(t *testing.T) {
	reserved := listen(t)
	web := reserved.Addr().String()
	reserved.Close()
	const password = "sécret"
	host, port := hostPort(launch(t, tool(t, "BITROLL"), "--http", web, "--requirepass", password))
	out := run(t, nil, tool(t, "NODE"), filepath.Join(testdata, "clients", "dashboard.js"), host, port, web, password, tool(t, "CHROMIUM"))
	if !strings.HasPrefix(out, "passed with") {
		t.Fatalf("the script warned or stopped early:\n%s", out)
	}
}
