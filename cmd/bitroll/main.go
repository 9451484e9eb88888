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

	"github.com/redis/go-redis/v9/logging"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/cli"
	"github.com/bitroll/bitroll/cmd/bitroll/internal/config"
)

const usage = `Bitroll is a durable bitmap store that speaks the Redis protocol.

Usage:
  bitroll [redis.conf] [options]   serve until SHUTDOWN, SIGINT or SIGTERM
  bitroll backup FILE|-            copy a running server, which carries on
      [--host 127.0.0.1] [--port 6379] [--unixsocket PATH]
      [--password WORD, or BITROLL_PASSWORD] [--tls] [--cacert FILE] [--cert FILE --key FILE]
  bitroll restore FILE|- [--dir D] verify a backup and make a new data folder of it
  bitroll check [--dir D]          verify a stopped folder, changing nothing
      [--cut-journal]              give up a damaged journal from the damage on
  bitroll compact [--dir D]        give a stopped folder's free space back
  bitroll import redis://HOST:PORT copy and verify a live Redis's keys
      [--dir D, or a running server's --port and the rest] [--db 0,2] [--match GLOB]
      [--dry-run] [--list] [--replace] [--prune] [BITROLL_SOURCE_PASSWORD]
      [--source-cacert FILE] [--source-cert FILE --source-key FILE] with rediss://
      [--board NAME --template 'sign.{user}.{yyyy}-{MM}' --day-one-bit 0|1] fold monthly keys
  bitroll import FILE|-            check a CSV file of user_id, date and is_backup, then load it
      --board NAME [--dir D, or a running server's --port and the rest] [--db 0] [--dry-run]
      [--columns USER,DATE[,FLAG]] [--date-order dmy|mdy|ymd] [--tz ZONE] [--verbatim]
  bitroll export [FILE|-]          write keys as commands for redis-cli --pipe
      [--dir D, or a running server's --port and the rest] [--db 0,2] [--match GLOB]
      [--board NAME [--verbatim]]  or one board, as CSV that is safe in a spreadsheet
  bitroll version                  print the version

Options, each with its default or an <example>. A file takes them without the dashes.
%s
A new check-in board takes the machine's time zone, or TZ if set: TZ=Asia/Tokyo bitroll
SIGHUP reopens the log file and reloads the TLS certificates.
`

func main() {
	abortOnCrash()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	// When a pipe's reader leaves, a write must fail instead of ending the process with its folder open.
	signal.Ignore(syscall.SIGPIPE)
	go paceCollector(ctx)
	logging.Disable() // go-redis would log the errors that it also returns
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// run returns the exit status: 1 for a failure, 2 for a wrong call and 3 for incomplete work.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	err := dispatch(ctx, args, stdout, stderr)
	if errors.Is(err, config.ErrHelp) {
		_, err = fmt.Fprintf(stdout, usage, config.Help())
	}
	if err == nil {
		return 0
	}
	_, _ = fmt.Fprintln(stderr, "bitroll:", err)
	if _, wrongCall := errors.AsType[cli.UsageError](err); wrongCall {
		return 2
	}
	if _, incomplete := errors.AsType[cli.IncompleteError](err); incomplete {
		return 3
	}
	return 1
}

func dispatch(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	if len(args) > 0 {
		switch args[0] {
		case "help":
			return config.ErrHelp
		case "backup":
			return takeBackup(ctx, args[1:], stdout, stderr)
		case "restore":
			return restore(ctx, args[1:], stdout, stderr)
		case "check":
			return check(ctx, args[1:], stdout, stderr)
		case "compact":
			return compact(ctx, args[1:], stdout, stderr)
		case "import":
			return importData(ctx, args[1:], stdout, stderr)
		case "export":
			return export(ctx, args[1:], stdout, stderr)
		case "version", "--version", "-v":
			return printVersion(args[1:], stdout)
		}
	}
	// From here to the exit, SIGHUP does not end a server. One that comes early waits in the channel.
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	cfg, err := config.Load(args, os.Getenv(config.PasswordVariable))
	if errors.Is(err, config.ErrHelp) {
		return err
	} else if err != nil {
		return cli.UsageError(err.Error())
	}
	return serve(ctx, cfg, hangups, stderr)
}
