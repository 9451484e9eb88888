package main

import (
	"slices"
	"strconv"
	"strings"
)

// A step adds the commands for one of a lane's own items.
type step func(s *script, item string)

// family makes brief rows that repeat steps over items of one scene.
type family struct {
	scene        *scene
	items        int
	conns, depth int
}

// row takes each pass over all the items before the next.
func (f family) row(work string, passes ...step) row {
	load := func(s *script, _ product, l lane) error {
		const enough = 100_000 // to outgrow the processor's cache
		items := l.shuffled(f.items, 0)
		for _, each := range passes {
			for _, item := range items[:min(len(items), enough)] {
				each(s, strconv.Itoa(item))
			}
		}
		return nil
	}
	return row{work: work, scene: f.scene, target: 1, brief: true, gauge: throughput{conns: f.conns, depth: f.depth, load: load}}
}

// filled returns a scene in which each step has run for its number of items.
func filled(steps ...fillStep) *scene {
	return &scene{sync: always, fill: func(s *script, _ product) error {
		for _, f := range steps {
			for item := range f.items {
				f.each(s, strconv.Itoa(item))
			}
		}
		return nil
	}}
}

type fillStep struct {
	items int
	each  step
}

// command is a step of one command, in whose words # stands for the item.
func command(want string, words ...string) step {
	return func(s *script, item string) {
		args := slices.Clone(words)
		for i := range args {
			if len(args[i]) < 200 {
				args[i] = strings.ReplaceAll(args[i], "#", item)
			}
		}
		s.add(want, args...)
	}
}

// says is command for words that hold no spaces.
func says(want, words string) step { return command(want, strings.Fields(words)...) }

func inTurn(steps ...step) step {
	return func(s *script, item string) {
		for _, each := range steps {
			each(s, item)
		}
	}
}
