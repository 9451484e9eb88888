package main

import (
	"errors"
	"fmt"
	"strings"
)

type syncPolicy string

const (
	always   syncPolicy = "always"
	everysec syncPolicy = "everysec"
)

// A product is a server program and the way to start it at a given durability.
type product struct {
	name   string
	binary string
	args   func(port, dir string, sync syncPolicy) []string
}

func (p product) isBitroll() bool { return p.name == "Bitroll" }

func bitroll(binary string) product {
	return product{"Bitroll", binary, bitrollArgs}
}

func bitrollArgs(port, dir string, sync syncPolicy) []string {
	return []string{"--port", port, "--dir", dir, "--appendfsync", string(sync)}
}

// redisArgs leaves log rewrites on, as Bitroll's checkpoints are.
func redisArgs(port, dir string, sync syncPolicy) []string {
	return []string{
		"--bind", "127.0.0.1", "--port", port, "--dir", dir,
		"--appendonly", "yes", "--appendfsync", string(sync), "--save", "",
	}
}

// kvrocksArgs stands in for everysec, which Kvrocks lacks, with a log that is never synced.
func kvrocksArgs(port, dir string, sync syncPolicy) []string {
	syncEachWrite := "yes"
	if sync == everysec {
		syncEachWrite = "no"
	}
	return []string{"--bind", "127.0.0.1", "--port", port, "--dir", dir, "--rocksdb.write_options.sync", syncEachWrite}
}

// parsePeers reads a list such as "redis,valkey=/opt/valkey-server", split by commas or spaces.
func parsePeers(list string) ([]product, error) {
	known := map[string]product{
		"redis":   {"Redis", "redis-server", redisArgs},
		"valkey":  {"Valkey", "valkey-server", redisArgs},
		"kvrocks": {"Kvrocks", "kvrocks", kvrocksArgs},
	}
	var peers []product
	for item := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		name, path, _ := strings.Cut(item, "=")
		peer, ok := known[strings.ToLower(name)]
		if !ok {
			return nil, fmt.Errorf("unknown peer %q; choose from redis, valkey and kvrocks", name)
		}
		if path != "" {
			peer.binary = path
		}
		peers = append(peers, peer)
	}
	if len(peers) == 0 {
		return nil, errors.New("-peers names no server to compare with")
	}
	return peers, nil
}
