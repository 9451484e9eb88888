//go:build compat

package compat

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func newPair(t *testing.T) *pair {
	bitroll, _ := startBitroll(t, t.TempDir())
	return &pair{name: "main", bitroll: dial(t, bitroll, resp3), redis: dial(t, startRedis(t), resp3), log: new(history)}
}

// The random streams never get as far as a dense sketch.
func TestSketchesHaveRedisBytes(t *testing.T) {
	p, next := newPair(t), 0
	for round := range 120 {
		add := request{"PFADD", fmt.Sprint("day", round%3)}
		for range 1 + round*round/20*(round%3) {
			add, next = append(add, strconv.Itoa(next)), next+1
		}
		p.check(add...)
		p.check(add[:3]...)
		p.check("GET", add[1])
		p.check("PFCOUNT", add[1])
		p.check("PFCOUNT", "day0", "day1")
		p.check("PFMERGE", "week", fmt.Sprint("day", round%2))
		p.check("GET", "week")
	}
}

// Each length and number here takes another form in a payload or a listpack.
func TestPayloadsOfEveryFormAreExchanged(t *testing.T) {
	p, random := newPair(t), rand.New(rand.NewPCG(1, 2))
	words := []string{"", "127", "128", "-4096", "4096", "-32768", "8388607", "-2147483648", "9223372036854775807"}
	for _, length := range []int{63, 64, 125, 126, 4095, 4096, 16377, 16378, 16379, 70_000} {
		words = append(words, strings.Repeat("w", length))
	}
	for _, elements := range []int{3, len(words), 3000} {
		list, set, integers, hash, zset := request{"RPUSH", "list"}, request{"SADD", "set"}, request{"SADD", "integers"}, request{"HSET", "hash"}, request{"ZADD", "zset"}
		for i := range elements {
			word := strconv.Itoa(i)
			if i < len(words) {
				word = words[i]
			}
			list, set, integers = append(list, word), append(set, word), append(integers, strconv.Itoa(i<<(2*min(i, 20))))
			hash, zset = append(hash, strconv.Itoa(i), word), append(zset, fmt.Sprint(random.NormFloat64()*1e6), word)
		}
		for _, write := range []request{list, set, integers, hash, zset, {"SETBIT", "bits", strconv.Itoa(elements * 9999), "1"}} {
			p.check(write...)
			p.check("DUMP", write[1])
		}
	}
}

// A small hash lists its fields in Redis's order, which the random streams leave open.
func TestSmallHashKeepsItsOrder(t *testing.T) {
	p, random := newPair(t), rand.New(rand.NewPCG(1, 2))
	for range 20 {
		set := request{"HSET", "hash"}
		for range 100 {
			set = append(set, strconv.Itoa(random.IntN(512)), strings.Repeat("v", random.IntN(65)))
		}
		p.check(set...)
		p.check("HDEL", "hash", set[2], set[10])
		if got, want := p.bitroll.do("HGETALL", "hash"), p.redis.do("HGETALL", "hash"); !exact(got, want) {
			t.Fatalf("got %.200s\nwant %.200s", got, want)
		}
	}
}
