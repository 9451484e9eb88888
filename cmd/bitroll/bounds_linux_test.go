package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

const megabyte = 1 << 20

// needsFullSize skips a test whose bound means nothing at a small size.
func needsFullSize(t *testing.T) (binary string) {
	if !fullSize() {
		t.Skip("make soak runs it")
	}
	return build(t)
}

// figure returns a number from one of the server's files in /proc, or 0 if it is gone.
func (p *process) figure(file, name string) int {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.cmd.Process.Pid, file))
	match := regexp.MustCompile(name + `:\s*(\d+)`).FindSubmatch(text)
	if match == nil {
		return 0
	}
	n, _ := strconv.Atoi(string(match[1]))
	return n
}

// boundMemory samples the server's anonymous memory until check is called.
func (p *process) boundMemory(t *testing.T, limit int) (check func()) {
	var peak int
	var sampling sync.WaitGroup
	done := make(chan struct{})
	sampling.Go(func() {
		for tick := time.Tick(5 * time.Millisecond); ; {
			peak = max(peak, p.figure("status", "RssAnon")<<10)
			select {
			case <-tick:
			case <-done:
				return
			}
		}
	})
	return func() {
		close(done)
		sampling.Wait()
		if t.Logf("anonymous memory peaked at %d MB", peak/megabyte); peak == 0 || peak > limit {
			t.Errorf("want at most %d MB", limit/megabyte)
		}
	}
}

// each sends the commands for 0 to n-1 in pipelines.
func (p *process) each(t *testing.T, n, depth int, command func(i int) []any) {
	t.Helper()
	for first := 0; first < n; first += depth {
		_, err := p.client.Pipelined(t.Context(), func(pipe redis.Pipeliner) error {
			for i := first; i < min(first+depth, n); i++ {
				pipe.Do(t.Context(), command(i)...)
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func (p *process) must(t *testing.T, command ...any) {
	t.Helper()
	p.each(t, 1, 1, func(int) []any { return command })
}

func (p *process) restart(t *testing.T) *process {
	t.Helper()
	p.must(t, "SAVE")
	p.kill()
	return launch(t, p.cmd.Args[0], p.cmd.Args[1:]...)
}

func randomBytes(size int) []byte {
	p := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(p)
	return p
}

func TestSoakMemoryStaysInBounds(t *testing.T) {
	const budget = 128 * megabyte
	binary, r := needsFullSize(t), rand.New(rand.NewPCG(1, 1))
	key := func(i int) string { return fmt.Sprint("k", i) }
	for name, c := range map[string]struct {
		keys        int
		write, read func(i int) []any
	}{
		"filled ranges": {
			4000,
			func(i int) []any { return []any{"BITMAP.FILL", key(i), 0, 99_999_999, 1} },
			func(i int) []any { return []any{"GETBIT", key(i), r.IntN(100_000_000)} },
		},
		"small bitmaps": {
			1_500_000,
			func(i int) []any { return []any{"BITMAP.ADD", key(i), r.IntN(5000), r.IntN(5000), 5000} },
			func(i int) []any { return []any{"GETBIT", key(i), 5000} },
		},
		"strings of 400 bytes": {
			1_000_000,
			func(i int) []any { return []any{"SET", key(i), strings.Repeat("Zx", 200)} },
			func(i int) []any { return []any{"GET", key(i)} },
		},
		"small sets": {
			1_500_000,
			func(i int) []any { return []any{"SADD", key(i), 1, 2, r.Uint32()} },
			func(i int) []any { return []any{"SISMEMBER", key(i), 1} },
		},
		"small boards": {
			300_000,
			func(i int) []any { return []any{"CHECKIN.SIGN", key(i), i} },
			func(i int) []any { return []any{"CHECKIN.STREAK", key(i), i} },
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := launch(t, binary, "--dir", t.TempDir(), "--maxmemory", strconv.Itoa(budget))
			for _, command := range []func(int) []any{c.write, c.read} {
				check := p.boundMemory(t, 2*budget)
				p.each(t, c.keys, 500, command)
				check()
				p = p.restart(t)
			}
		})
	}
}

func TestSoakStalledReaders(t *testing.T) {
	const budget, size, readers = 128 * megabyte, 200 * megabyte, 10
	p, value := launch(t, needsFullSize(t), "--dir", t.TempDir(), "--maxmemory", strconv.Itoa(budget)), randomBytes(size)
	p.each(t, readers, 1, func(i int) []any { return []any{"SET", i, value} })
	for _, c := range []struct {
		name          string
		values, limit int
		fewest, most  int // readers that get their value
	}{
		{"one value", 1, 2*budget + size, readers, readers},
		{"a value each", readers, 2*budget + (1<<30+size)*5/4, 4, 6}, // The collector adds a fifth.
	} {
		p = p.restart(t)
		t.Run(c.name, func(t *testing.T) {
			check, clients := p.boundMemory(t, c.limit), make([]rawClient, readers)
			for i := range clients {
				clients[i] = p.dialRaw(t)
				if _, err := fmt.Fprintf(clients[i].Conn, "GET %d\r\n", i%c.values); err != nil {
					t.Fatal(err)
				}
			}
			for _, client := range clients {
				_, _ = client.in.Peek(1) // It may have been dropped.
			}
			served := 0
			for _, client := range clients {
				if _, err := io.CopyN(io.Discard, client.in, size); err == nil {
					served++
				}
			}
			if check(); served < c.fewest || served > c.most {
				t.Errorf("%d readers were served, want %d to %d", served, c.fewest, c.most)
			}
		})
	}
}

func fileSize(t *testing.T, dir string) int {
	t.Helper()
	info, err := os.Stat(filepath.Join(dir, "bitroll.db"))
	if err != nil {
		t.Fatal(err)
	}
	return int(info.Size())
}

func TestSoakFileLevelsOff(t *testing.T) {
	const rounds, sources, users = 12, 8, 1_000_000
	binary, r := needsFullSize(t), rand.New(rand.NewPCG(2, 2))
	day := func(n int) string { return time.Date(2024, 1, 1+n, 0, 0, 0, 0, time.UTC).Format(time.DateOnly) }
	for name, c := range map[string]struct {
		fill, churn func(*testing.T, *process)
	}{
		"BITOP": {
			func(t *testing.T, p *process) {
				p.each(t, sources*100, 10, func(i int) []any {
					command := []any{"BITMAP.ADD", fmt.Sprint("source", i%sources)}
					for range 500 + 200*(i%sources) {
						command = append(command, r.IntN(50_000_000))
					}
					return command
				})
			},
			func(t *testing.T, p *process) {
				p.each(t, 900, 60, func(i int) []any {
					return []any{"BITOP", "OR", i % 60, fmt.Sprint("source", r.IntN(sources/2)), fmt.Sprint("source", sources/2+r.IntN(sources/2))}
				})
			},
		},
		"board": {
			func(t *testing.T, p *process) {
				p.each(t, users, 500, func(i int) []any {
					return []any{"CHECKIN.LOAD", "board", i, day(1), day(60), day(120), day(180), day(240), day(300), day(360)}
				})
			},
			func(t *testing.T, p *process) {
				user := 0
				p.each(t, 100_000, 500, func(i int) []any {
					if i%2 == 1 {
						return []any{"CHECKIN.UNSIGN", "board", user, day(2)}
					}
					user = r.IntN(users)
					return []any{"CHECKIN.SIGN", "board", user, day(2)}
				})
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			p := launch(t, binary, "--dir", dir, "--maxmemory", "32mb")
			c.fill(t, p)
			var sizes []int
			for range rounds {
				c.churn(t, p)
				sizes = append(sizes, fileSize(t, dir)/megabyte)
			}
			live, err := p.client.Do(t.Context(), "SNAPSHOT", "TAKE").Int()
			live /= megabyte
			t.Logf("%d MB of data took %v MB", live, sizes)
			if last := sizes[rounds-1]; err != nil || last > 3*live || last > sizes[rounds/2]+live/2 {
				t.Errorf("want at most three times as much, and level; %v", err)
			}
		})
	}
}

func TestSoakRemovalIsLinear(t *testing.T) {
	binary, value := needsFullSize(t), randomBytes(megabyte)
	for name, remove := range map[string]func(t *testing.T, p *process, keys int){
		"FLUSHALL": func(t *testing.T, p *process, _ int) { p.must(t, "FLUSHALL") },
		"DEL": func(t *testing.T, p *process, keys int) {
			p.each(t, keys, 500, func(i int) []any { return []any{"DEL", i} })
		},
	} {
		for _, keys := range []int{1 << 10, 4 << 10} {
			t.Run(fmt.Sprint(name, " of ", keys, " MB"), func(t *testing.T) {
				dir := t.TempDir()
				p := launch(t, binary, "--dir", dir, "--maxmemory", "128mb")
				var written []int
				step := func(work func()) {
					before := p.figure("io", "wchar")
					work()
					p.must(t, "SAVE")
					written = append(written, (p.figure("io", "wchar")-before)/megabyte)
				}
				fill := func() { p.each(t, keys, 4, func(i int) []any { return []any{"SET", i, value} }) }
				step(fill)
				full := fileSize(t, dir)
				defer p.boundMemory(t, 256*megabyte)()
				step(func() { remove(t, p, keys) })
				for i := range 3 {
					step(func() { p.must(t, "SET", "small", i) })
				}
				step(fill)
				t.Logf("filling, removing, three small changes and filling again wrote %v MB; the file went from %d to %d MB",
					written, full/megabyte, fileSize(t, dir)/megabyte)
				if written[0] < keys || slices.Max(written[1:5]) > 10+keys/100 || written[5] > written[0]*5/4 || fileSize(t, dir) > full+full/10 {
					t.Error("want the removal to cost little, at once and later, and its room to be used again")
				}
			})
		}
	}
}
