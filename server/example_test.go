package server_test

import (
	"context"
	"errors"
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
	check(srv.Do("SETBIT", "online", 888888888, 1).Err())
	count, err := srv.Do("BITCOUNT", "online").Int()
	check(err)
	fmt.Println(count, "online")
	check(srv.Close())
	// Output: 1 online
}

func ExampleServer_Do() {
	srv, done := openTemporary()
	defer done()

	check(srv.Do("BITMAP.ADD", "online", 20, 888888888).Err())
	fmt.Println(srv.Do("GETBIT", "online", 20).Bool())
	fmt.Println(srv.Do("BITMAP.RANGE", "online", 0, 1<<32).Ints())
	fmt.Println(srv.Do("CHECKIN.SIGN", "daily", 1234, "2024-12-31").Field("total").Int())

	_, err := srv.Do("GET", "missing").Text()
	fmt.Println(errors.Is(err, server.ErrNil))
	fmt.Println(srv.Do("SADD", "online", 20).Err())
	// Output:
	// true <nil>
	// [20 888888888] <nil>
	// 1 <nil>
	// true
	// WRONGTYPE Operation against a key holding the wrong kind of value
}

func ExampleServer_DoAll() {
	srv, done := openTemporary()
	defer done()

	replies := srv.DoAll(
		[]any{"MULTI"},
		[]any{"SETBIT", "paid", 1234, 1},
		[]any{"INCRBY", "points:1234", 10},
		[]any{"EXEC"},
	)
	results, err := replies[3].Ints()
	check(err)
	fmt.Println(results)
	// Output: [0 10]
}

func ExampleServer_Dial() {
	srv, done := openTemporary()
	defer done()

	client := redis.NewClient(&redis.Options{Dialer: srv.Dial})
	defer client.Close()

	ctx := context.Background()
	check(client.SetBit(ctx, "online", 20, 1).Err())
	fmt.Println(client.BitCount(ctx, "online", nil).Result())
	// Output: 1 <nil>
}

func ExampleServer_Serve() {
	srv, done := openTemporary()
	defer done()

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	go func() { check(srv.Serve(listener)) }()

	client := redis.NewClient(&redis.Options{Addr: listener.Addr().String()})
	defer client.Close()
	fmt.Println(client.Ping(context.Background()).Result())
	// Output: PONG <nil>
}

func openTemporary() (srv *server.Server, done func()) {
	dir, err := os.MkdirTemp("", "bitroll")
	check(err)
	srv, err = server.Open(server.Options{Dir: dir})
	check(err)
	return srv, func() { check(errors.Join(srv.Close(), os.RemoveAll(dir))) }
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
