package config

import (
	"cmp"
	"crypto/tls"
	"io/fs"
	"math"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/bitroll/bitroll/internal/setting"
)

const wantsPort = "a number from 0 to 65535, or auto"

func setText(field *string, value string) bool {
	*field = value
	return true
}

func setNumber(field *int, value string, bounds setting.Number) bool {
	n, err := strconv.Atoi(value)
	*field = n
	return err == nil && bounds.Check(int64(n)) == nil
}

func setChoice[T any](field *T, value string, choices map[string]T) (ok bool) {
	*field, ok = choices[strings.ToLower(value)]
	return ok
}

func yesOrNo() map[string]bool { return map[string]bool{"yes": true, "no": false} }

func setYesNo(field *bool, value string) bool { return setChoice(field, value, yesOrNo()) }

func setPort(field *Port, value string) bool {
	if strings.EqualFold(value, "auto") {
		*field = PortAuto
		return true
	}
	return setNumber((*int)(field), value, setting.Number{Most: math.MaxUint16})
}

// splitList splits at spaces and commas.
func splitList(value string) []string { return strings.Fields(strings.ReplaceAll(value, ",", " ")) }

func setBind(l *loader, value string) bool {
	l.Bind = nil
	for _, word := range splitList(value) {
		host, optional := strings.CutPrefix(word, "-")
		switch host {
		case "*":
			host = "0.0.0.0"
		case "::*":
			host = "::"
		}
		_, _, noPort := net.SplitHostPort(host)
		if host = strings.Trim(host, "[]"); host == "" || noPort == nil {
			return false
		}
		l.Bind = append(l.Bind, Address{host, optional})
	}
	return len(l.Bind) > 0
}

// setSocketMode takes 0 for the default, as Redis does.
func setSocketMode(l *loader, value string) bool {
	mode, err := strconv.ParseUint(value, 8, 9)
	l.UnixSocketMode = cmp.Or(fs.FileMode(mode), 0o700)
	return err == nil
}

func setWord[T any](field *T, value string, choice setting.Choice[T]) bool {
	chosen, err := choice.Parse(value)
	*field = chosen
	return err == nil
}

func clientAuths() map[string]tls.ClientAuthType {
	return map[string]tls.ClientAuthType{
		"yes": tls.RequireAndVerifyClientCert, "optional": tls.VerifyClientCertIfGiven, "no": tls.NoClientCert,
	}
}

// setProtocols lets a list name the broken versions before 1.2, but never
// turns them on.
func setProtocols(l *loader, value string) bool {
	var versions []uint16
	for _, name := range splitList(strings.ToLower(value)) {
		switch name {
		case "tlsv1", "tlsv1.1":
		case "tlsv1.2":
			versions = append(versions, tls.VersionTLS12)
		case "tlsv1.3":
			versions = append(versions, tls.VersionTLS13)
		default:
			return false
		}
	}
	if len(versions) == 0 {
		return false
	}
	l.TLS.MinVersion, l.TLS.MaxVersion = slices.Min(versions), slices.Max(versions)
	return true
}

// parseSize reads a size in Redis's units: 1k is 1000 and 1kb is 1024.
func parseSize(text string) (int64, bool) {
	units := map[string]int64{
		"": 1, "b": 1,
		"k": 1e3, "kb": 1 << 10, "kib": 1 << 10,
		"m": 1e6, "mb": 1 << 20, "mib": 1 << 20,
		"g": 1e9, "gb": 1 << 30, "gib": 1 << 30,
	}
	suffix := strings.TrimLeft(text, "0123456789")
	n, err := strconv.ParseInt(strings.TrimSuffix(text, suffix), 10, 64)
	unit, known := units[strings.ToLower(strings.TrimSpace(suffix))]
	if err != nil || !known || n > math.MaxInt64/unit {
		return 0, false
	}
	return n * unit, true
}
