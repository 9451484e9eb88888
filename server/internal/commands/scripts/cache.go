package scripts

import (
	"bytes"
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/bitroll/bitroll/server/internal/engine"
	"github.com/bitroll/bitroll/server/internal/lua"
)

const (
	// maxEvaluated is how many scripts stay that only EVAL has brought. An application
	// that builds its scripts from values would otherwise fill the memory.
	maxEvaluated = 500
	// maxCachedBytes bounds the sources of either kind of script.
	maxCachedBytes = 64 << 20
	scriptOverhead = 256

	errNoScript  engine.Error = "NOSCRIPT No matching script. Please use EVAL."
	errCacheFull engine.Error = "ERR the loaded scripts exceed the limit of 64 MB; use SCRIPT FLUSH"
)

type digest = [40]byte

type script struct {
	*lua.Script
	flagged bool // it starts with #!, and so says whether it writes
	size    int
	reach   engine.Reach
	used    atomic.Bool // since it was last passed over for eviction
}

// A cache has the scripts of one server.
type cache struct {
	mu                          sync.RWMutex
	scripts                     map[digest]*script
	evaluated                   []*script // those that may be evicted, oldest first
	evaluatedBytes, loadedBytes int
}

func (scripts *cache) find(d digest) *script {
	scripts.mu.RLock()
	s := scripts.scripts[d]
	scripts.mu.RUnlock()
	if s != nil && !s.used.Load() {
		s.used.Store(true)
	}
	return s
}

func (scripts *cache) byDigest(text []byte, keysErr error) (*script, error) {
	var d digest
	if len(text) != len(d) {
		return nil, errNoScript
	} else if keysErr != nil {
		return nil, keysErr
	}
	for i, b := range text {
		if d[i] = b; 'A' <= b && b <= 'F' {
			d[i] += 'a' - 'A'
		}
	}
	if s := scripts.find(d); s != nil {
		return s, nil
	}
	return nil, errNoScript
}

func (scripts *cache) bySource(source []byte, keysErr error) (*script, error) {
	if keysErr != nil {
		return nil, keysErr
	}
	return scripts.add(source, false)
}

// add compiles a script, unless it is there. One that is kept is never evicted.
func (scripts *cache) add(source []byte, keep bool) (*script, error) {
	d := lua.Digest(source)
	s := scripts.find(d)
	if s != nil && !keep {
		return s, nil
	} else if s == nil {
		compiled, err := lua.Compile(source)
		if err != nil {
			return nil, engine.Error(err.Error())
		}
		s = &script{Script: compiled, flagged: bytes.HasPrefix(source, []byte("#!")), size: len(source) + scriptOverhead}
	}

	scripts.mu.Lock()
	defer scripts.mu.Unlock()
	known := scripts.scripts[d]
	at := slices.Index(scripts.evaluated, known)
	switch s = cmp.Or(known, s); {
	case known != nil && (at < 0 || !keep):
		return s, nil
	case !keep:
		scripts.makeRoom(s.size)
		scripts.evaluated, scripts.evaluatedBytes = append(scripts.evaluated, s), scripts.evaluatedBytes+s.size
	case scripts.loadedBytes+s.size > maxCachedBytes:
		return nil, errCacheFull
	default:
		if scripts.loadedBytes += s.size; at >= 0 {
			scripts.evaluated, scripts.evaluatedBytes = slices.Delete(scripts.evaluated, at, at+1), scripts.evaluatedBytes-s.size
		}
	}
	if scripts.scripts == nil {
		scripts.scripts = make(map[digest]*script)
	}
	scripts.scripts[d] = s
	return s, nil
}

// makeRoom evicts the oldest scripts that were not used meanwhile.
func (scripts *cache) makeRoom(size int) {
	for spared := 0; len(scripts.evaluated) >= maxEvaluated || len(scripts.evaluated) > 0 && scripts.evaluatedBytes+size > maxCachedBytes; {
		oldest := scripts.evaluated[0]
		if scripts.evaluated = slices.Delete(scripts.evaluated, 0, 1); oldest.used.Swap(false) && spared < maxEvaluated {
			scripts.evaluated, spared = append(scripts.evaluated, oldest), spared+1
			continue
		}
		delete(scripts.scripts, digest([]byte(oldest.SHA)))
		scripts.evaluatedBytes -= oldest.size
	}
}

func (scripts *cache) clear() {
	scripts.mu.Lock()
	defer scripts.mu.Unlock()
	scripts.scripts, scripts.evaluated, scripts.evaluatedBytes, scripts.loadedBytes = nil, nil, 0, 0
}
