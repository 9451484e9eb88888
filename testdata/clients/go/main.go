// Command clients runs go-zero's Bloom filter, which is built on bitmaps and scripts.
//
// Usage: clients host port. Needs an empty server.
// It is a module of its own to keep that library out of the server's.
package main

import (
	"fmt"
	"log"
	"net"
	"os"

	"github.com/zeromicro/go-zero/core/bloom"
	"github.com/zeromicro/go-zero/core/stores/redis"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	store := must(redis.NewRedis(redis.RedisConf{Host: net.JoinHostPort(os.Args[1], os.Args[2]), Type: redis.NodeType}))
	const users, bits, hashes = 100, 1 << 20, 14
	name := func(user int) []byte { return fmt.Appendf(nil, "user:%d", user) }

	filter := bloom.New(store, "seen", bits)
	if must(filter.Exists(name(0))) {
		log.Fatal("an empty filter has a member")
	}
	for user := range users {
		check(filter.Add(name(user)))
	}
	// The hashes are fixed, and the filter is too sparse for a false positive among these.
	for user := range 2 * users {
		if got := must(filter.Exists(name(user))); got != (user < users) {
			log.Fatalf("Exists(%s) = %t", name(user), got)
		}
	}
	if set := must(store.BitCount("seen", 0, -1)); set > users*hashes || set < users*hashes*99/100 {
		log.Fatalf("%d users set %d bits", users, set)
	}
	fmt.Println("passed with go-zero")
}
