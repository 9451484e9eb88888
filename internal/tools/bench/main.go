// Command bench measures Bitroll beside other servers and prints a Markdown table.
//
// For each scene it starts and fills every server at the same durability. For each row
// it lets them take turns for several rounds, and reports medians. A wrong reply fails the run.
// Rows are declared in the suite_*.go files and listed in allRows.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"syscall"
	"time"
)

type settings struct {
	products []product // Bitroll first, then the peers
	filter   *regexp.Regexp
	rounds   int
	duration time.Duration
	dir      string
	data     string
	chart    string
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bitroll-bench:", err)
		os.Exit(1)
	}
}

func run() error {
	s, err := parseFlags(os.Args[1:])
	if err != nil {
		return err
	}
	// The load shares the machine with the server; more threads would only spin.
	runtime.GOMAXPROCS(1)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	results, err := runRows(ctx, s, os.Stderr)
	if len(results) > 0 {
		fmt.Printf("%s\nMedians of %d interleaved rounds of %v; %s/%s, %d cores shared with the load.\n",
			table(s.products, results), s.rounds, s.duration, runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	}
	if s.chart != "" && err == nil {
		err = os.WriteFile(s.chart, []byte(chart(s.products, results)), 0o644)
	}
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	return err
}

func parseFlags(args []string) (s settings, err error) {
	flags := flag.NewFlagSet("bitroll-bench", flag.ExitOnError)
	binary := flags.String("bitroll", "bin/bitroll", "`path` of the Bitroll binary")
	peers := flags.String("peers", "redis,valkey", "`list` of redis, valkey and kvrocks, each as name or name=path")
	filter := flags.String("run", "", "measure only the rows that match this `regexp`")
	flags.IntVar(&s.rounds, "rounds", 3, "measurements of each row on each server")
	flags.DurationVar(&s.duration, "duration", 5*time.Second, "length of a timed round; short ones miss checkpoints and log rewrites")
	flags.StringVar(&s.dir, "dir", os.TempDir(), "`folder` for the servers' files, on a real disk")
	flags.StringVar(&s.data, "data", os.Getenv("BITROLL_DATA"), "`folder` of the public data sets")
	flags.StringVar(&s.chart, "chart", "", "`file` to draw the ratios in, as SVG")
	if err := flags.Parse(args); err != nil {
		return s, err
	}
	if flags.NArg() > 0 {
		return s, fmt.Errorf("unexpected argument %q; pick rows with -run", flags.Arg(0))
	}
	if s.rounds < 1 || s.duration <= 0 {
		return s, errors.New("-rounds and -duration must be positive")
	}
	if s.dir, err = filepath.Abs(s.dir); err != nil {
		return s, err
	}
	if s.filter, err = regexp.Compile(*filter); err != nil {
		return s, fmt.Errorf("-run: %w", err)
	}
	others, err := parsePeers(*peers)
	s.products = append([]product{bitroll(*binary)}, others...)
	return s, err
}

// runRows returns what it measured before any error, too.
func runRows(ctx context.Context, s settings, progress io.Writer) (results []result, err error) {
	var st stage
	defer func() { err = errors.Join(err, st.clear()) }()
	for _, r := range allRows(s.data) {
		if !s.filter.MatchString(r.title()) {
			continue
		}
		fmt.Fprintln(progress, r.title())
		res := result{row: r}
		if r.scene.skip == "" {
			if err = st.set(ctx, r.scene, s); err == nil {
				res, err = r.run(st.servers, s, progress)
			}
			if err != nil {
				return results, fmt.Errorf("%s: %w", r.title(), err)
			}
		}
		results = append(results, res)
	}
	if len(results) == 0 {
		return nil, fmt.Errorf("no row matches %q", s.filter)
	}
	return results, nil
}
