package server

import (
	"bytes"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/bitroll/bitroll/server/internal/conn/conntest"
)

// BITOP builds its result in the memory of the one that it replaced.
func TestReplacedResultsStayWholeForThoseWhoHoldThem(t *testing.T) {
	dir := t.TempDir()
	s, addr := start(t, Options{Dir: dir, SyncEverySecond: true})
	rdb := redis.NewClient(&redis.Options{Addr: addr, ReadTimeout: conntest.Patience})
	defer rdb.Close()
	do := func(command ...any) {
		if err := s.Do(command...).Err(); err != nil {
			t.Error(err)
		}
	}
	var values [2][]byte
	for i := range values {
		values[i] = make([]byte, 512<<10)
		_, _ = rand.NewChaCha8([32]byte{byte(i)}).Read(values[i])
		do("SET", i, values[i])
	}
	expectWhole := func(value []byte, err error) {
		if !bytes.Equal(value, values[0]) && !bytes.Equal(value, values[1]) {
			t.Errorf("a value is neither result: %v", err)
		}
	}
	replace := func(i int) { do("BITOP", "XOR", "result", i%2, i%2, i%2) }
	replace(0)

	var holders sync.WaitGroup
	for _, hold := range []func(){
		func() { expectWhole(rdb.Get(t.Context(), "result").Bytes()) },
		func() { do("COPY", "result", "copy", "REPLACE"); expectWhole(s.Do("GET", "copy").Bytes()) },
		func() { do("BITOP", "OR", "passed", "result"); expectWhole(s.Do("GET", "passed").Bytes()) },
		func() { do("SAVE") },
	} {
		holders.Go(func() {
			for range 20 {
				hold()
			}
		})
	}
	var done atomic.Bool
	go func() { holders.Wait(); done.Store(true) }()
	for i := 0; !done.Load(); i++ {
		replace(i)
	}

	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	s = open(t, Options{Dir: dir})
	for _, key := range []string{"result", "copy", "passed"} {
		expectWhole(s.Do("GET", key).Bytes())
	}
}
