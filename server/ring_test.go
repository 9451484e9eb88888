package server_test

import (
	"context"
	"fmt"
	"hash/crc32"
	"net"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/bitroll/bitroll/server/servertest"
)

func newRing(addrs map[string]string) *redis.Ring {
	return redis.NewRing(&redis.RingOptions{
		Addrs: addrs, // keys are placed by the names, so a server may change its address
		// By default the keys of a server that is down go to the others, where they read as empty.
		HeartbeatFn: func(context.Context, *redis.Client) bool { return true },
	})
}

// shardOf returns the one server that holds all the keys.
func shardOf(ring *redis.Ring, first string, others ...string) (*redis.Client, error) {
	shard, err := ring.GetShardClientForKey(first)
	for _, key := range others {
		if other, _ := ring.GetShardClientForKey(key); other != shard {
			return nil, fmt.Errorf("%s and %s are on different servers", first, key)
		}
	}
	return shard, err
}

const boards = 16

func boardOf(user string) string {
	return fmt.Sprint("daily:", crc32.ChecksumIEEE([]byte(user))%boards)
}

func active(ctx context.Context, ring *redis.Ring, period string) (users int, err error) {
	for i := range boards {
		n, err := ring.Do(ctx, "CHECKIN.ACTIVE", fmt.Sprint("daily:", i), period).Int()
		if err != nil {
			return 0, err
		}
		users += n
	}
	return users, nil
}

var ringTime = time.Date(2024, time.October, 14, 12, 0, 0, 0, time.UTC)

// startShards returns three servers and their addresses, by name.
func startShards(t *testing.T) (map[string]*servertest.Server, map[string]string) {
	servers, addrs := map[string]*servertest.Server{}, map[string]string{}
	for _, name := range []string{"a", "b", "c"} {
		servers[name] = servertest.Start(t, ringTime)
		addrs[name] = servers[name].Addr()
	}
	return servers, addrs
}

func startRing(t *testing.T) (*redis.Ring, map[string]*servertest.Server) {
	servers, addrs := startShards(t)
	ring := newRing(addrs)
	t.Cleanup(func() { ring.Close() })
	return ring, servers
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// keyApartFrom returns a key that is not on the server of other.
func keyApartFrom(ring *redis.Ring, other, format string) string {
	for i := 0; ; i++ {
		key := fmt.Sprintf(format, i)
		if _, err := shardOf(ring, key, other); err != nil {
			return key
		}
	}
}

func TestRingKeepsTaggedKeysTogether(t *testing.T) {
	ring, _ := startRing(t)
	ctx := t.Context()
	for i := range 20 {
		both, monday, tuesday := fmt.Sprintf("{%d}:both", i), fmt.Sprintf("{%d}:mon", i), fmt.Sprintf("{%d}:tue", i)
		must(ring.Do(ctx, "BITMAP.ADD", monday, 1, 2, 1<<40).Result())
		must(ring.Do(ctx, "BITMAP.ADD", tuesday, 2, 3, 1<<40).Result())
		must(ring.BitOpAnd(ctx, both, monday, tuesday).Result())
		stored := must(ring.BitCount(ctx, both, nil).Result())

		shard, err := shardOf(ring, monday, tuesday)
		if err != nil {
			t.Fatal(err)
		}
		count, err := shard.Do(ctx, "BITMAP.COUNT", "AND", monday, tuesday).Int()
		if stored != 2 || count != 2 || err != nil {
			t.Errorf("tag %d: BITOP gave %d, and BITMAP.COUNT %d, %v", i, stored, count, err)
		}
	}
}

func TestRingPlacesKeysByTheNamesOfServers(t *testing.T) {
	const keys = 100
	ctx := t.Context()
	ring, servers := startRing(t)
	for i := range keys {
		must(ring.SetBit(ctx, fmt.Sprint("key:", i), 7, 1).Result())
	}
	var stored atomic.Int64
	check(ring.ForEachShard(ctx, func(ctx context.Context, shard *redis.Client) error {
		stored.Add(must(shard.DBSize(ctx).Result()))
		return nil
	}))
	if one := must(ring.DBSize(ctx).Result()); one == keys || stored.Load() != keys {
		t.Errorf("DBSIZE gives %d, and %d on each server in turn", one, stored.Load())
	}

	found := func(addrs map[string]string) (n int64) {
		ring := newRing(addrs)
		defer ring.Close()
		for i := range keys {
			n += must(ring.BitCount(ctx, fmt.Sprint("key:", i), nil).Result())
		}
		return n
	}
	moved := map[string]string{}
	for name, srv := range servers {
		listener := must(net.Listen("tcp", "127.0.0.1:0"))
		go func() { _ = srv.Serve(listener) }()
		moved[name] = listener.Addr().String()
	}
	if n := found(moved); n != keys {
		t.Errorf("%d keys are found at new addresses", n)
	}
	moved["d"] = servertest.Start(t, ringTime).Addr()
	if n := found(moved); n == 0 || n == keys {
		t.Errorf("%d keys are found with one more server", n)
	}
}

func TestRingCodeInTheManualIsThisFile(t *testing.T) {
	tested := string(must(os.ReadFile("ring_test.go")))
	quotes := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllSubmatch(must(os.ReadFile("../docs/operations.md")), -1)
	if len(quotes) == 0 {
		t.Error("the manual quotes nothing")
	}
	for _, quote := range quotes {
		if !strings.Contains(tested, string(quote[1])) {
			t.Errorf("not tested:\n%s", quote[1])
		}
	}
}

// These are the traps that the manual warns of. If one closes, it should say so.
func TestRingMisroutesSilently(t *testing.T) {
	ring, _ := startRing(t)
	ctx := t.Context()
	key := keyApartFrom(ring, "OR", "day:%d")
	must(ring.SetBit(ctx, key, 7, 1).Result())
	if n := must(ring.Do(ctx, "BITMAP.COUNT", "OR", key).Int()); n != 0 {
		t.Errorf("BITMAP.COUNT is no longer routed by its operation: %d", n)
	}
	if n := must(ring.BitOpOr(ctx, keyApartFrom(ring, key, "result:%d"), key).Result()); n != 0 {
		t.Errorf("BITOP read a key of another server: %d", n)
	}
}

// Ring knows Redis's commands, and takes the first argument of any other for its key.
func TestRingFindsTheKeyOfAllButOneCommand(t *testing.T) {
	var misrouted []string
	for _, command := range must(servertest.Start(t, ringTime).Do("COMMAND").List()) {
		fields := must(command.List())
		if name := must(fields[0].Text()); strings.Contains(name, ".") && must(fields[3].Int()) != 1 {
			misrouted = append(misrouted, name)
		}
	}
	if !slices.Equal(misrouted, []string{"bitmap.count"}) {
		t.Errorf("docs/operations.md must warn of %v", misrouted)
	}
}

func TestRingFailsForAServerThatIsDown(t *testing.T) {
	servers, addrs := startShards(t)
	ctx, pinned := t.Context(), newRing(addrs)
	defer pinned.Close()
	drifting := redis.NewRing(&redis.RingOptions{Addrs: addrs, HeartbeatFrequency: time.Millisecond, DialerRetries: 1, MaxRetries: -1})
	defer drifting.Close()
	must(pinned.Do(ctx, "CHECKIN.SIGN", "daily", 7).Result())
	for _, srv := range servers {
		if must(srv.Do("EXISTS", "daily").Bool()) {
			check(srv.Close())
		}
	}

	for drifting.Len() == len(addrs) {
		time.Sleep(time.Millisecond)
	}
	if streak := must(drifting.Do(ctx, "CHECKIN.STREAK", "daily", 7).Int()); streak != 0 {
		t.Errorf("a default ring no longer loses the streak: %d", streak)
	}
	shard := must(shardOf(pinned, "daily"))
	if !pinned.Options().HeartbeatFn(ctx, shard) {
		t.Error("the pinned ring would give the server up")
	}
	if streak, err := pinned.Do(ctx, "CHECKIN.STREAK", "daily", 7).Int(); err == nil {
		t.Errorf("the pinned ring answered %d", streak)
	}
}
