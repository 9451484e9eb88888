package config

import (
	_ "embed"
	"slices"
	"strings"
)

// ignoredNames lists the directives of Redis and Valkey that mean nothing here.
// They are whole names, not families, so that a misspelling is still caught.
//
//go:embed ignored.txt
var ignoredNames string

// refusal is a directive that it would be unsafe to go without.
type refusal struct {
	name     string
	harmless []string // values that turn the feature off
	reason   string
}

func refusals() []refusal {
	const (
		noUsers    = "Bitroll has no ACL users, so their limits would be lost; use requirepass"
		noReplicas = "Bitroll does not replicate, so it would take writes and serve none of the primary's data"
	)
	return []refusal{
		{"user", nil, noUsers},
		{"aclfile", []string{""}, noUsers},
		{"rename-command", nil, "the command would stay open under its usual name"},
		{"replicaof", []string{"no one"}, noReplicas},
		{"slaveof", []string{"no one"}, noReplicas},
		{"cluster-enabled", []string{"no"}, "Bitroll cannot join a cluster, so it would take keys that belong to other nodes"},
		{"sentinel", nil, "Bitroll cannot watch other servers, so no failover would happen"},
	}
}

// applyForeign handles a statement that is not one of our directives.
func (l *loader) applyForeign(s statement) error {
	for _, r := range refusals() {
		if r.name != s.name {
			continue
		}
		if !slices.Contains(r.harmless, strings.ToLower(strings.Join(s.values, " "))) {
			return s.errorf("is not supported: %s", r.reason)
		}
		l.ignore(s.name)
		return nil
	}
	if !slices.Contains(strings.Fields(ignoredNames), s.name) {
		return unknownName(s)
	}
	if slices.Contains([]string{"dbfilename", "appenddirname", "appendfilename"}, s.name) {
		l.RedisFiles = append(l.RedisFiles, s.values...)
	}
	l.ignore(s.name)
	return nil
}
