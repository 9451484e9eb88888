package main

import (
	"bytes"
	"fmt"
	"strconv"
	"time"
)

// walk gauges the keys a second that one connection gets from SCAN.
type walk struct{ count int }

func (w walk) conditions() string { return "COUNT " + strconv.Itoa(w.count) }

func (walk) unit() unit { return unit{formatRate, higherWins} }

func (w walk) prepare(s *server) (sampler, error) {
	cursor := "0"
	return func(round time.Duration) (sample, error) {
		if _, err := s.awaitIdle(); err != nil {
			return sample{}, err
		}
		c, err := dial(s.addr)
		if err != nil {
			return sample{}, err
		}
		defer c.conn.Close()
		keys, start := 0, time.Now()
		for time.Since(start) < round {
			var found int
			if cursor, found, err = w.step(c, cursor); err != nil {
				return sample{}, err
			}
			keys += found
		}
		return sample{figure: float64(keys) / time.Since(start).Seconds()}, nil
	}, nil
}

func (w walk) step(c *client, cursor string) (next string, keys int, err error) {
	reply, err := c.ask("SCAN", cursor, "COUNT", strconv.Itoa(w.count))
	if err != nil {
		return "", 0, err
	}
	// The lines are *2, the cursor's length, the cursor, and *keys.
	lines := bytes.SplitN(reply, []byte("\r\n"), 5)
	if len(lines) < 5 || string(lines[0]) != "*2" {
		return "", 0, fmt.Errorf("SCAN got %.120q", reply)
	}
	keys, err = strconv.Atoi(string(lines[3][1:]))
	return string(lines[2]), keys, err
}

// scanAll walks the whole keyspace and checks how many keys it has.
func scanAll(s *server, want int) error {
	c, err := dial(s.addr)
	if err != nil {
		return err
	}
	defer c.conn.Close()
	for cursor, keys := "0", 0; ; {
		var found int
		if cursor, found, err = (walk{count: 1000}).step(c, cursor); err != nil {
			return err
		}
		if keys += found; cursor == "0" {
			if keys != want {
				return fmt.Errorf("SCAN found %d keys, want %d", keys, want)
			}
			return nil
		}
	}
}
