package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/bitroll/bitroll/storage"
)

// config is how to serve.
type config struct {
	port            int
	bind            string
	dir             string
	sync            storage.SyncPolicy
	checkpointBytes int64
}

// option is one setting, by its Redis name where it has one.
type option struct {
	name, example string
	wants         string // completes "--name takes ..."
	set           func(c *config, value string) (ok bool)
}

func options() []option {
	return []option{
		{"port", "6380", "a number from 0 to 65535", func(c *config, value string) bool {
			port, err := strconv.ParseUint(value, 10, 16)
			c.port = int(port)
			return err == nil
		}},
		// An empty address would listen on every interface.
		{"bind", "127.0.0.1", "an address", func(c *config, value string) bool {
			c.bind = strings.Trim(value, "[]")
			return c.bind != ""
		}},
		{"dir", "bitroll-data", "a folder", func(c *config, value string) bool {
			c.dir = value
			return value != ""
		}},
		{"appendfsync", "everysec", "always or everysec", func(c *config, value string) (ok bool) {
			c.sync, ok = parseSyncPolicy(value)
			return ok
		}},
		{"checkpoint-size", "64mb", "a size above zero", func(c *config, value string) (ok bool) {
			c.checkpointBytes, ok = parseSize(value)
			return ok
		}},
	}
}

// parseFlags reads "--name value" and "--name=value". It stands in for the flag
// package, whose errors neither say what is wanted nor spell a flag as we do.
func parseFlags(args []string) (config, error) {
	cfg := config{port: 6379, bind: "127.0.0.1", dir: "bitroll-data", checkpointBytes: 64 << 20}
	for len(args) > 0 {
		name, value, joined := strings.Cut(args[0], "=")
		opt, err := findOption(name)
		if err != nil {
			return cfg, err
		}
		args = args[1:]
		if !joined && len(args) > 0 && !strings.HasPrefix(args[0], "--") {
			value, args = args[0], args[1:]
		}
		if !opt.set(&cfg, value) {
			return cfg, usageError(fmt.Sprintf("--%s takes %s, not %q; try: %s", opt.name, opt.wants, value, opt.call()))
		}
	}
	return cfg, nil
}

// findOption looks up an argument, or suggests the option that starts like it.
func findOption(arg string) (option, error) {
	name := strings.ToLower(strings.TrimLeft(arg, "-"))
	kind, suggestion := "command", "bitroll --help"
	isFlag := strings.HasPrefix(arg, "-")
	if isFlag {
		kind = "option"
	}
	if isFlag && (name == "h" || name == "help") {
		return option{}, errHelp
	}
	for _, opt := range options() {
		if isFlag && name == opt.name {
			return opt, nil
		}
		if name != "" && strings.HasPrefix(opt.name, name[:min(len(name), 2)]) {
			suggestion = opt.call()
		}
	}
	if _, err := strconv.ParseUint(arg, 10, 16); err == nil {
		suggestion = "bitroll --port " + arg
	}
	return option{}, usageError(fmt.Sprintf("unknown %s %q; try: %s", kind, arg, suggestion))
}

func (o option) call() string { return "bitroll --" + o.name + " " + o.example }

func parseSyncPolicy(text string) (storage.SyncPolicy, bool) {
	for _, policy := range []storage.SyncPolicy{storage.SyncAlways, storage.SyncEverySecond} {
		if strings.EqualFold(text, policy.String()) {
			return policy, true
		}
	}
	return storage.SyncAlways, false
}

// parseSize reads a positive size in Redis's units: 1k is 1000 and 1kb is 1024.
func parseSize(text string) (int64, bool) {
	units := map[string]int64{
		"": 1, "b": 1,
		"k": 1e3, "kb": 1 << 10, "kib": 1 << 10,
		"m": 1e6, "mb": 1 << 20, "mib": 1 << 20,
		"g": 1e9, "gb": 1 << 30, "gib": 1 << 30,
	}
	suffix := strings.TrimLeft(text, "0123456789")
	n, err := strconv.ParseInt(strings.TrimSuffix(text, suffix), 10, 64)
	unit, known := units[strings.ToLower(strings.TrimSpace(suffix))]
	if err != nil || !known || n == 0 || n > math.MaxInt64/unit {
		return 0, false
	}
	return n * unit, true
}
