package server_test

import (
	"context"
	"fmt"
	"log"
	"net"
	"os"

	"github.com/redis/go-redis/v9"

	"github.com/bitroll/bitroll/server"
)

func Example() {
	dir, err := os.MkdirTemp("", "bitroll")
	check(err)
	defer os.RemoveAll(dir)

	srv, err := server.Open(server.Options{Dir: dir})
	check(err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	go func() { check(srv.Serve(listener)) }()

	ctx := context.Background()
	client := redis.NewClient(&redis.Options{Addr: listener.Addr().String()})
	for _, user := range []int64{20, 30, 888888888} {
		check(client.SetBit(ctx, "active", user, 1).Err())
	}
	count, err := client.BitCount(ctx, "active", nil).Result()
	check(err)
	fmt.Println(count, "users")

	check(client.Close())
	check(srv.Close())
	// Output: 3 users
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
