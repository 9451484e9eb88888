//go:build compat

package compat

import (
	"errors"
	"net"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/helper"
	"github.com/redis/rueidis"
)

func startBinary(t *testing.T) net.Addr {
	t.Helper()
	return launch(t, tool(t, "BITROLL"))
}

// expect returns a check of a client call's two results.
func expect[T any](t *testing.T, want T) func(T, error) {
	return func(got T, err error) {
		t.Helper()
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %#v, %v; want %#v", got, err, want)
		}
	}
}

// runClient runs a program whose last arguments are the host and port of an empty server.
func runClient(t *testing.T, program string, args ...string) {
	t.Helper()
	host, port := hostPort(startBinary(t))
	if out := run(t, nil, program, append(args, host, port)...); !strings.HasPrefix(out, "passed with") {
		t.Fatalf("the client warned or stopped early:\n%s", out)
	}
}

func TestClientScripts(t *testing.T) {
	for script, interpreter := range map[string]string{
		"redis_py.py": "PYTHON", "node-redis.js": "NODE", "node-redis-4.js": "NODE", "ioredis.js": "NODE", "phpredis.php": "PHP",
	} {
		t.Run(script, func(t *testing.T) {
			runClient(t, tool(t, interpreter), filepath.Join(testdata, "clients", script))
		})
	}
}

func TestClientGoZero(t *testing.T) {
	runClient(t, tool(t, "GO_CLIENTS"))
}

func TestClientGoRedis(t *testing.T) {
	ctx, r := t.Context(), redis.NewClient(&redis.Options{Addr: startBinary(t).String()})
	defer r.Close()

	for _, day := range []int64{1, 3, 4, 6} {
		expect(t, int64(0))(r.SetBit(ctx, "month", day, 1).Result())
	}
	expect(t, "Z")(r.Get(ctx, "month").Result())
	expect(t, []int64{90})(r.BitField(ctx, "month", "GET", "u8", 0).Result())
	expect(t, int64(1))(r.BitOpNot(ctx, "missed", "month").Result())
	expect(t, int64(1))(r.BitPos(ctx, "missed", 0).Result())

	pipeline := r.Pipeline()
	for user := range int64(1000) {
		pipeline.SetBit(ctx, "online", user*1000, 1)
	}
	online := pipeline.BitCount(ctx, "online", nil)
	_, err := pipeline.Exec(ctx)
	expect(t, int64(1000))(online.Val(), err)

	transaction := r.TxPipeline()
	transaction.Incr(ctx, "visits")
	transaction.SAdd(ctx, "joined", "7")
	joined := transaction.SMembers(ctx, "joined")
	_, err = transaction.Exec(ctx)
	expect(t, []string{"7"})(joined.Val(), err)

	err = r.Watch(ctx, func(tx *redis.Tx) error {
		r.Incr(ctx, "visits") // on another connection of the pool
		_, err := tx.TxPipelined(ctx, func(p redis.Pipeliner) error { return p.Incr(ctx, "visits").Err() })
		return err
	}, "visits")
	if !errors.Is(err, redis.TxFailedErr) {
		t.Fatalf("EXEC after a watched key changed: %v", err)
	}
	expect(t, "2")(r.Get(ctx, "visits").Result())

	expect(t, true)(r.SetNX(ctx, "lock", "ada", time.Hour).Result())
	expect(t, int64(0))(r.DelExArgs(ctx, "lock", redis.DelExArgs{Mode: "IFEQ", MatchValue: "bob"}).Result())
	expect(t, helper.DigestString("ada"))(r.Digest(ctx, "lock").Result())
	expect(t, int64(1))(r.DelExArgs(ctx, "lock", redis.DelExArgs{Mode: "IFDEQ", MatchDigest: helper.DigestString("ada")}).Result())

	r.Do(ctx, "CHECKIN.SIGN", "daily", 7, "2024-12-31")
	signed := map[any]any{"new": int64(1), "date": "2025-01-01", "streak": int64(2), "total": int64(2), "rank": int64(1)}
	expect[any](t, signed)(r.Do(ctx, "CHECKIN.SIGN", "daily", 7, "2025-01-01").Result())
	expect(t, "0110")(r.Do(ctx, "CHECKIN.CALENDAR", "daily", 7, "2024-12-30..2025-01-02").Text())
}

func connectRueidis(t *testing.T, addr net.Addr) rueidis.Client {
	t.Helper()
	r, err := rueidis.NewClient(rueidis.ClientOption{InitAddress: []string{addr.String()}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return r
}

func TestClientRueidis(t *testing.T) {
	ctx, r := t.Context(), connectRueidis(t, startBinary(t))

	for _, day := range []int64{1, 3, 4, 6} {
		expect(t, int64(0))(r.Do(ctx, r.B().Setbit().Key("month").Offset(day).Value(1).Build()).AsInt64())
	}
	expect(t, "Z")(r.Do(ctx, r.B().Get().Key("month").Build()).ToString())
	expect(t, int64(1))(r.Do(ctx, r.B().Bitop().Not().Destkey("missed").Key("month").Build()).AsInt64())

	var pipeline rueidis.Commands
	for user := range int64(1000) {
		pipeline = append(pipeline, r.B().Setbit().Key("online").Offset(user*1000).Value(1).Build())
	}
	pipeline = append(pipeline, r.B().Bitcount().Key("online").Build())
	expect(t, int64(1000))(r.DoMulti(ctx, pipeline...)[1000].AsInt64())

	transaction := r.DoMulti(ctx, r.B().Multi().Build(), r.B().Incr().Key("visits").Build(),
		r.B().Bitcount().Key("month").Build(), r.B().Exec().Build())
	expect(t, []int64{1, 4})(transaction[3].AsIntSlice())

	checkin := func(name, period string) rueidis.RedisResult {
		return r.Do(ctx, r.B().Arbitrary(name).Keys("daily").Args("7", period).Build())
	}
	checkin("CHECKIN.SIGN", "2024-12-31")
	signed := map[string]any{"new": int64(1), "date": "2025-01-01", "streak": int64(2), "total": int64(2), "rank": int64(1)}
	expect[any](t, signed)(checkin("CHECKIN.SIGN", "2025-01-01").ToAny())
	expect(t, "0110")(checkin("CHECKIN.CALENDAR", "2024-12-30..2025-01-02").ToString())
}

func TestClientRueidisCacheSeesAnotherClientsWrite(t *testing.T) {
	addr := startBinary(t)
	r, writer := connectRueidis(t, addr), dial(t, addr, resp2)
	count := func() rueidis.RedisResult {
		return r.DoCache(t.Context(), r.B().Bitcount().Key("online").Cache(), time.Hour)
	}
	for bits, offset := range []string{"7", "70", "700000"} {
		expect(t, int64(bits))(count().AsInt64())
		if cached := count(); !cached.IsCacheHit() {
			t.Fatal("a repeated read was not served from the cache")
		}
		writer.do("SETBIT", "online", offset, "1")
		for deadline := time.Now().Add(patience); count().IsCacheHit(); time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("the cache was never invalidated")
			}
		}
	}
	expect(t, int64(3))(count().AsInt64())
}
