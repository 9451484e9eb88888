package main

import (
	"strings"
	"testing"
)

func TestPeersTakeAnOptionalPath(t *testing.T) {
	s, err := parseFlags([]string{"-bitroll", "ours", "-peers", "redis, Valkey=/opt/v"})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, p := range s.products {
		got = append(got, p.name+"="+p.binary)
	}
	if want := "Bitroll=ours Redis=redis-server Valkey=/opt/v"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestBadFlagsAreNamed(t *testing.T) {
	for args, complaint := range map[string]string{
		"-peers=memcached": `"memcached"`,
		"-peers=":          "-peers",
		"-rounds=0":        "-rounds",
		"-duration=0":      "-duration",
		"-run=(":           "-run",
		"SETBIT":           `"SETBIT"`,
	} {
		if _, err := parseFlags([]string{args}); err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("%s: got %v, want a word on %s", args, err, complaint)
		}
	}
}
