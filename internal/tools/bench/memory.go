package main

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// memory gauges how much a server's anonymous resident memory has grown with its scene's data.
type memory struct {
	item string
	// items says how many the scene stores.
	items func(p product) int
	// touch, if set, reads the data, for a server that loads it on demand.
	touch func(s *script, p product)
}

func (m memory) conditions() string { return "memory per " + m.item }

func (memory) unit() unit { return unit{formatBytes, lowerWins} }

func (m memory) prepare(s *server) (sampler, error) {
	if err := s.play(scriptFor(s.product, m.touch)); err != nil {
		return nil, err
	}
	return func(time.Duration) (sample, error) {
		time.Sleep(time.Second) // for allocators to return what is free
		if _, err := s.awaitIdle(); err != nil {
			return sample{}, err
		}
		used, err := anonymousMemory(s.pid)
		if err == nil && used <= s.emptyMemory {
			err = errors.New("memory did not grow; the scene stores too few items to measure")
		}
		return sample{figure: float64(used-s.emptyMemory) / float64(m.items(s.product))}, err
	}, nil
}

// diskSize gauges the file that SAVE leaves: Bitroll's database, or an RDB file.
type diskSize struct{}

func (diskSize) conditions() string { return "saved file" }

func (diskSize) unit() unit { return unit{formatBytes, lowerWins} }

func (diskSize) prepare(s *server) (sampler, error) {
	var save script
	save.add(okReply, "SAVE")
	name := "dump.rdb"
	if s.product.isBitroll() {
		name = "bitroll.db"
	}
	return func(time.Duration) (sample, error) {
		info, err := os.Stat(filepath.Join(s.dir, name))
		if err != nil {
			return sample{}, err
		}
		return sample{figure: float64(info.Size())}, nil
	}, s.play(&save)
}

// peak gauges the most anonymous resident memory that a server has had, from
// the filling of its scene to the end of one more job.
type peak struct{ job func(s *server) error }

func (peak) conditions() string { return "peak memory" }

func (peak) unit() unit { return unit{formatBytes, lowerWins} }

func (p peak) prepare(s *server) (sampler, error) {
	return func(time.Duration) (sample, error) { return sample{figure: float64(s.peakMemory.Load())}, nil }, p.job(s)
}

// watchMemory samples a process that has a budget, as the kernel keeps no peak of anonymous memory.
func (s *server) watchMemory(pid int, exited <-chan struct{}) {
	for tick := time.Tick(10 * time.Millisecond); s.scene.maxMemory != "" && s.product.isBitroll(); {
		select {
		case <-tick:
			if used, err := anonymousMemory(pid); err == nil && used > s.peakMemory.Load() {
				s.peakMemory.Store(used)
			}
		case <-exited:
			return
		}
	}
}

// heldMemory gauges the sum of MEMORY USAGE over a data set's bitmaps, which are too
// small to show in the size of a process.
type heldMemory struct{}

func (heldMemory) conditions() string { return "memory held" }

func (heldMemory) unit() unit { return unit{formatBytes, lowerWins} }

func (heldMemory) prepare(s *server) (sampler, error) {
	c, err := dial(s.addr)
	if err != nil {
		return nil, err
	}
	defer c.conn.Close()
	for i, sum := 0, 0; ; i++ {
		reply, err := c.ask("MEMORY", "USAGE", bitmapKey(i))
		if err != nil {
			return nil, err
		}
		if string(reply) == "$-1\r\n" {
			return func(time.Duration) (sample, error) { return sample{figure: float64(sum)}, nil }, nil
		}
		size, err := strconv.Atoi(strings.Trim(string(reply), ":\r\n"))
		if err != nil {
			return nil, err
		}
		sum += size
	}
}
