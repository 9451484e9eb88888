package config

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// ErrHelp means that the arguments ask for help.
var ErrHelp = errors.New("help requested")

// parseArgs splits the arguments as redis-server does: an optional file, then
// flags, each with the values up to the next flag. A value may start with one
// dash, as in "--bind -::1".
func parseArgs(args []string) (file string, flags []statement, err error) {
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		if file, args = args[0], args[1:]; looksLikeCommand(file) {
			return "", nil, unknownCommand(file)
		}
	}
	for _, arg := range args {
		switch {
		case arg == "--help" || arg == "-h":
			return "", nil, ErrHelp
		case strings.HasPrefix(arg, "--") || len(flags) == 0 && strings.HasPrefix(arg, "-"):
			flag, err := parseFlag(arg)
			if err != nil {
				return "", nil, err
			}
			flags = append(flags, flag)
		case len(flags) == 0:
			return "", nil, errors.New("only options can follow the file; try: bitroll redis.conf --port 6380")
		default:
			last := &flags[len(flags)-1]
			// An ignored flag would swallow the file, and its password with it.
			if len(last.values) > 0 && strings.HasSuffix(arg, ".conf") {
				return "", nil, errors.New("the file goes before the options; try: bitroll redis.conf --port 6380")
			}
			last.values = append(last.values, arg)
		}
	}
	return file, flags, nil
}

// parseFlag reads "--name", "--name=value", or "--name value" in one argument,
// which is how container manifests often hold it.
func parseFlag(arg string) (statement, error) {
	arg = strings.TrimLeft(arg, "-")
	end := strings.IndexAny(arg, "= ")
	if end < 0 {
		return statement{name: strings.ToLower(arg)}, nil
	}
	flag := statement{name: strings.ToLower(arg[:end]), values: []string{arg[end+1:]}}
	if arg[end] == ' ' {
		words, err := splitWords(arg)
		if err != nil {
			return flag, fmt.Errorf("an option has %w", err)
		}
		for _, word := range words {
			if strings.HasPrefix(word, "--") {
				return flag, errors.New("one argument holds several options; pass each on its own")
			}
		}
		flag.values = words[min(1, len(words)):]
	}
	return flag, nil
}

// looksLikeCommand is true of a bare word that names no file.
func looksLikeCommand(arg string) bool {
	info, err := os.Stat(arg)
	return (err != nil || info.IsDir()) && !strings.ContainsAny(arg, `./\`)
}

func unknownCommand(arg string) error {
	suggestion := "bitroll --help"
	if _, err := strconv.ParseUint(arg, 10, 16); err == nil {
		suggestion = "bitroll --port " + arg
	}
	return fmt.Errorf("unknown command or file%s; try: %s", quoteName(arg), suggestion)
}
