package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/bitroll/bitroll/cmd/bitroll/internal/config"
	"github.com/bitroll/bitroll/server"
	"github.com/bitroll/bitroll/storage"
)

// serve runs the server until ctx ends, a client says SHUTDOWN, or the disk or
// a listener fails.
func serve(ctx context.Context, cfg config.Config, hangups <-chan os.Signal, stderr io.Writer) (err error) {
	local, err := machineZone()
	if err != nil {
		return err
	}
	if cfg.Dir, err = filepath.Abs(cfg.Dir); err != nil {
		return err
	}
	if err := refuseRedisFolder(cfg); err != nil {
		return err
	}
	// The listeners come first, so that a busy port leaves no folder behind.
	open, err := listen(ctx, cfg)
	if err != nil {
		return err
	}
	defer open.close()

	if err := makeDirFor(cfg.LogFile, cfg.Dir); err != nil {
		return err
	}
	level := new(slog.LevelVar)
	level.Set(cfg.LogLevel)
	log, err := openLog(cfg.LogFile, level, stderr)
	if err != nil {
		return err
	}
	defer func() { log.close(err) }()
	defer onEach(hangups, func() { reload(log, open.encryption()) })()
	if len(cfg.Ignored) > 0 {
		log.Info("these directives have no effect here", "directives", strings.Join(cfg.Ignored, " "))
	}

	srv, err := server.Open(server.Options{
		Dir: cfg.Dir, SyncEverySecond: cfg.Sync == storage.SyncEverySecond, CheckpointBytes: cfg.CheckpointBytes, MaxMemory: cfg.MaxMemory,
		Databases: cfg.Databases, MaxClients: cfg.MaxClients, Timeout: cfg.Timeout,
		SlowlogMicros: &cfg.SlowlogMicros, SlowlogLength: &cfg.SlowlogLength,
		Password: cfg.Password, KeepPassword: cfg.ProtectedMode && open.beyondLoopback(),
		Zone: local, Log: log.Logger, LogLevel: level, Version: currentVersion(), Config: open.chosenPorts(cfg).Report(),
	})
	if errors.Is(err, storage.ErrInUse) {
		return fmt.Errorf("%w; choose another --dir", err)
	} else if err != nil {
		return err
	}
	// Only the folder's owner may replace the pid file.
	defer writePidFile(cfg.PidFile, log.Logger)()
	log.With("version", currentVersion()).With(open.addresses()...).
		Info("ready", "dir", cfg.Dir, "zone", describeZone(local), "appendfsync", cfg.Sync)
	if err := serveAll(ctx, srv, open, cfg.HTTP.Names(), log.Logger); err != nil {
		return err
	}
	log.Info("stopped")
	return nil
}

// serveAll closes srv when ctx or any one listener ends.
func serveAll(ctx context.Context, srv *server.Server, open listeners, httpNames []string, log *slog.Logger) error {
	defer context.AfterFunc(ctx, func() {
		log.Info("stopping")
		_ = srv.Close() // Serve returns the same error
	})()
	results := make(chan error, len(open))
	for _, l := range open {
		go func() {
			switch {
			case l.dashboard:
				results <- srv.ServeDashboard(l.Listener, httpNames...)
			case l.tls != nil:
				results <- srv.ServeTLS(l.Listener, l.tls.config())
			default:
				results <- srv.Serve(l.Listener)
			}
		}()
	}
	err := cmp.Or(<-results, srv.Close())
	for range len(open) - 1 {
		err = cmp.Or(err, <-results)
	}
	return err
}

// onEach calls act for every signal. stop waits for a call that is under way.
func onEach(signals <-chan os.Signal, act func()) (stop func()) {
	done := make(chan struct{})
	go func() {
		for {
			select {
			case <-signals:
				act()
			case <-done:
				return
			}
		}
	}()
	return func() { done <- struct{}{} }
}

// reload answers SIGHUP. encryption is nil without a TLS port.
func reload(log *serverLog, encryption *serverTLS) {
	log.reopen()
	if encryption != nil {
		if err := encryption.load(); err != nil {
			log.Error("cannot reload the certificates; the old ones stay in use", "error", err)
		} else {
			log.Info("reloaded the certificates")
		}
	}
	if log.path == "" && encryption == nil {
		log.Info("SIGHUP found no log file or certificate to reload")
	}
}

// makeDirFor creates the data folder ahead of the store, if file is to lie in it.
func makeDirFor(file, dir string) error {
	parent, err := filepath.Abs(filepath.Dir(file))
	if file == "" || err != nil || parent != dir {
		return err
	}
	return storage.MakeFolder(dir)
}

// writePidFile only warns if it fails, as Redis does: stock files name a folder
// that only root can write to.
func writePidFile(path string, log *slog.Logger) (remove func()) {
	if path == "" {
		return func() {}
	}
	if err := os.WriteFile(path, fmt.Appendln(nil, os.Getpid()), 0o600); err != nil {
		log.Warn("cannot write the pid file", "error", err)
		return func() {}
	}
	return func() { _ = os.Remove(path) }
}
