package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// A scene is servers and their data. Consecutive rows of one scene share them.
type scene struct {
	sync syncPolicy
	fill func(s *script, p product) error // nil leaves the servers empty
	// preload writes Bitroll's folder before it starts, where commands would take too long.
	preload   func(dir string) error
	secure    bool   // measures over TLS
	maxMemory string // Bitroll's budget, if not the default
	// cached reads a server's files before each round, so that both find them in
	// the page cache, whatever the machine has dropped meanwhile.
	cached bool
	// peers names whom to compare with. The default is Redis and Valkey.
	peers []string
	skip  string // why the scene cannot be set up here, if so
}

func (sc *scene) includes(p product) bool {
	if sc.peers == nil {
		return p.name != "Kvrocks"
	}
	return p.isBitroll() || slices.Contains(sc.peers, p.name)
}

// A stage holds the running servers of one scene, Bitroll first.
type stage struct {
	scene   *scene
	servers []*server
}

// set starts and fills the servers of sc, unless they are running already.
func (st *stage) set(ctx context.Context, sc *scene, s settings) error {
	if st.scene == sc {
		for _, srv := range st.servers {
			if err := srv.finishLoops(); err != nil {
				return err
			}
		}
		return nil
	}
	if err := st.clear(); err != nil {
		return err
	}
	st.scene = sc
	var filling sync.WaitGroup
	errs := make([]error, len(s.products))
	for i, p := range s.products {
		if !sc.includes(p) {
			continue
		}
		srv := &server{ctx: ctx, product: p, scene: sc, parent: s.dir}
		st.servers = append(st.servers, srv)
		filling.Go(func() {
			if err := srv.startFilled(); err != nil {
				errs[i] = fmt.Errorf("%s: %w", p.name, err)
			}
		})
	}
	filling.Wait()
	return errors.Join(errs...)
}

func (st *stage) clear() (err error) {
	for _, srv := range st.servers {
		err = errors.Join(err, srv.close())
	}
	*st = stage{}
	return err
}

func readFiles(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return nil // a running server may delete files
		}
		f, err := os.Open(path)
		if err != nil {
			return nil
		}
		defer f.Close()
		_, err = io.Copy(io.Discard, f)
		return err
	})
}
