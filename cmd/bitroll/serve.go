package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"path/filepath"
	"strconv"

	"github.com/bitroll/bitroll/server"
	"github.com/bitroll/bitroll/storage"
)

// serve runs the server until ctx ends or the disk fails.
func serve(ctx context.Context, args []string, stderr io.Writer) error {
	cfg, err := parseFlags(args)
	if err != nil {
		return err
	}
	zone, err := localZone()
	if err != nil {
		return err
	}
	dir, err := filepath.Abs(cfg.dir)
	if err != nil {
		return err
	}
	// The port comes first, so that a busy one leaves no folder behind.
	listener, err := net.Listen("tcp", net.JoinHostPort(cfg.bind, strconv.Itoa(cfg.port)))
	if err != nil {
		return fmt.Errorf("%w; choose another --port or --bind", err)
	}
	log := slog.New(slog.NewTextHandler(stderr, nil))
	srv, err := server.Open(server.Options{Dir: dir, Sync: cfg.sync, CheckpointBytes: cfg.checkpointBytes, Log: log})
	if err != nil {
		_ = listener.Close()
		if errors.Is(err, storage.ErrInUse) {
			return fmt.Errorf("%w; choose another --dir", err)
		}
		return err
	}
	log.Info("ready", "version", currentVersion(), "address", listener.Addr(), "dir", dir,
		"zone", zone, "appendfsync", cfg.sync)

	defer context.AfterFunc(ctx, func() {
		log.Info("stopping")
		_ = srv.Close() // Serve returns the same error
	})()
	if err := cmp.Or(srv.Serve(listener), srv.Close()); err != nil {
		return err
	}
	log.Info("stopped")
	return nil
}
