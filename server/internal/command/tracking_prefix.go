package command

import (
	"fmt"
	"slices"
	"strings"
)

// Writers search a client's prefixes, and new ones are checked against each other.
const (
	maxPrefixes     = 1024
	maxPrefixLength = 4096
)

// subscribe adds prefixes to a broadcast. None stands for every key.
func (t *tracker) subscribe(added []string) {
	prefixes := []string{""}
	if len(added) > 0 {
		prefixes = slices.Concat(t.prefixes, added)
		slices.Sort(prefixes)
	}
	t.mu.Lock()
	t.prefixes = prefixes
	t.mu.Unlock()
	t.watcher.WatchAll()
}

func checkOverlap(existing, added []string) error {
	for i, prefix := range added {
		overlaps := func(other string) bool { return strings.HasPrefix(prefix, other) || strings.HasPrefix(other, prefix) }
		if at := slices.IndexFunc(existing, overlaps); at >= 0 {
			return prefixOverlap(prefix, "an existing", existing[at])
		}
		if at := slices.IndexFunc(added[i+1:], overlaps); at >= 0 {
			return prefixOverlap(prefix, "another provided", added[i+1+at])
		}
	}
	return nil
}

func prefixOverlap(prefix, which, other string) error {
	return replyError(fmt.Sprintf("ERR Prefix '%s' overlaps with %s prefix '%s'. Prefixes for a single client must not overlap.", prefix, which, other))
}

func (t *tracker) covers(key []byte) bool {
	if len(t.prefixes) == 0 {
		return true
	}
	_, found := slices.BinarySearchFunc(t.prefixes, key, func(prefix string, key []byte) int {
		switch start := key[:min(len(key), len(prefix))]; {
		case prefix < string(start):
			return -1
		case prefix > string(start):
			return 1
		}
		return 0
	})
	return found
}
