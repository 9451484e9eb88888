package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/cli"
	"github.com/bitroll/bitroll/cmd/bitroll/internal/config"
	"github.com/bitroll/bitroll/cmd/bitroll/internal/endpoint"
)

// isRedisFile goes by the endings that Redis gives its snapshots and logs.
func isRedisFile(path string) bool {
	return cli.HasExtension(path, ".rdb") || cli.HasExtension(path, ".aof")
}

// refuseRedisFolder keeps a server that was put in Redis's place from serving an
// empty database beside Redis's files.
func refuseRedisFolder(cfg config.Config) error {
	if endpoint.FindData(cfg.Dir) == nil {
		return nil
	}
	for _, name := range append([]string{"dump.rdb", "appendonlydir", "appendonly.aof"}, cfg.RedisFiles...) {
		if _, err := os.Stat(filepath.Join(cfg.Dir, name)); err == nil && name != "" {
			return fmt.Errorf(`%[1]q holds Redis's %[2]s and no Bitroll data. Bitroll does not read Redis's files; to bring the data over:
  1. start Redis on this folder as before, and stop the programs that write to it
  2. bitroll import redis://127.0.0.1:6379 --dir %[1]q
  3. stop Redis and start Bitroll again; Redis's files stay as they are
To start empty, choose another --dir`, cfg.Dir, name)
		}
	}
	return nil
}
