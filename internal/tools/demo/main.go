// Command demo serves the dashboard on a generated year of check-ins,
// from a temporary folder that it removes when it is stopped.
package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/bitroll/bitroll/server"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bitroll-demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer) (err error) {
	dir, err := os.MkdirTemp("", "bitroll-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	srv, err := server.Open(server.Options{Dir: dir, Version: "demo"})
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, srv.Close()) }()

	fmt.Fprintln(out, "Generating a year of check-ins...")
	for _, reply := range srv.DoAll(generate(time.Now())...) {
		if err := reply.Err(); err != nil {
			return err
		}
	}
	// Free ports cannot collide with a Redis, or with a second demo.
	web, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer web.Close()
	resp, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	ended := make(chan error, 2)
	go func() { ended <- srv.ServeDashboard(web) }()
	go func() { ended <- srv.Serve(resp) }()
	fmt.Fprintf(out, "Dashboard: http://%s/\nCommands:  redis-cli -p %d\nCtrl-C stops the demo and removes its data.\n",
		web.Addr(), resp.Addr().(*net.TCPAddr).Port)
	select {
	case <-ctx.Done():
		return nil
	case err := <-ended:
		return err
	}
}
