// Command bitroll is a durable bitmap store that speaks the Redis protocol.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	_ "time/tzdata" // zone names work on a machine that has no zone files
)

const usage = `Bitroll is a durable bitmap store that speaks the Redis protocol.

Usage:
  bitroll [options]   serve until SIGINT or SIGTERM
  bitroll version     print the version

Options:
  --port 6379              TCP port; 0 picks a free one
  --bind 127.0.0.1         address to listen on
  --dir bitroll-data       data folder, created if missing
  --appendfsync always     always: sync each write before its reply
                           everysec: a power cut can lose the last second
  --checkpoint-size 64mb   journal size that starts a checkpoint

Check-ins follow the machine's time zone, or TZ if set: TZ=Asia/Tokyo bitroll
`

var errHelp = errors.New("help requested")

// usageError is a wrong call. Its text suggests the right one.
type usageError string

func (e usageError) Error() string { return string(e) }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// run returns the exit status: 1 for a failure and 2 for a wrong call.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	err := dispatch(ctx, args, stdout, stderr)
	if errors.Is(err, errHelp) {
		_, err = io.WriteString(stdout, usage)
	}
	if err == nil {
		return 0
	}
	_, _ = fmt.Fprintln(stderr, "bitroll:", err)
	if _, wrongCall := errors.AsType[usageError](err); wrongCall {
		return 2
	}
	return 1
}

func dispatch(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	if len(args) > 0 {
		switch args[0] {
		case "help":
			return errHelp
		case "version", "--version", "-v":
			return printVersion(args[1:], stdout)
		}
	}
	return serve(ctx, args, stderr)
}
