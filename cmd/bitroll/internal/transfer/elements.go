package transfer

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/bitroll/bitroll/storage/types"
	"github.com/bitroll/bitroll/storage/value"
)

// This file reads, compares and writes the elements of any type that has them, with the
// commands that the table of types names.

// collectionOf returns nil for a kind whose values are not made of elements.
func collectionOf(k kind) *value.Collection {
	if t := types.Named(string(k)); t != nil {
		return t.Collection
	}
	return nil
}

// elements are some of a value's, as replies list them: each name, and then its detail
// if the type has one.
type elements struct {
	of    *value.Collection
	words []string
	index int64 // of the first, if they have an order
}

func (e elements) width() int {
	if e.of == nil || e.of.Detail == value.NoDetail {
		return 1
	}
	return 2
}

func (e elements) count() int64 { return int64(len(e.words) / e.width()) }

// add returns the command that puts the elements into a key.
func (e elements) add(key string) command {
	words := append(make(command, 0, 2+len(e.words)), e.of.Commands.Add, key)
	for _, word := range e.words {
		words = append(words, word)
	}
	for at := 2; e.of.Detail == value.WithScore && at < len(words); at += 2 {
		words[at], words[at+1] = words[at+1], words[at]
	}
	return words
}

// after returns a command that ends with the elements' names.
func (e elements) after(start ...any) command {
	for element := range slices.Chunk(e.words, e.width()) {
		start = append(start, element[0])
	}
	return start
}

// ask makes a command that checks whether a key has the elements. heldBy reads its reply.
func (e elements) ask(ctx context.Context, key string) *redis.SliceCmd {
	if commands := e.of.Commands; commands.Range != "" {
		return redis.NewSliceCmd(ctx, commands.Range, key, e.index, e.index+e.count()-1)
	}
	return redis.NewSliceCmd(ctx, e.after(e.of.Commands.Find, key)...)
}

func (e elements) heldBy(reply *redis.SliceCmd) bool {
	return slices.EqualFunc(reply.Val(), slices.Collect(slices.Chunk(e.words, e.width())), func(found any, element []string) bool {
		text, isText := found.(string)
		if want := element[len(element)-1]; isText && e.of.Detail == value.WithScore { // Servers differ in their digits.
			a, _ := strconv.ParseFloat(text, 64)
			b, _ := strconv.ParseFloat(want, 64)
			return a == b
		} else if isText {
			return text == want
		}
		return found == int64(1)
	})
}

// askAll makes the command that lists a whole value.
func askAll(ctx context.Context, of *value.Collection, key string) *redis.StringSliceCmd {
	words := command{}
	for word := range strings.FieldsSeq(of.Commands.All) {
		words = append(words, word)
	}
	return redis.NewStringSliceCmd(ctx, slices.Insert(words, 1, any(key))...)
}

// A page is a request for about count elements, from a cursor on.
type page struct {
	redis.Cmder
	of     *value.Collection
	cursor uint64
	count  int64
}

func askPage(ctx context.Context, of *value.Collection, key string, cursor uint64, count int64) page {
	if of.Commands.Range != "" {
		return page{redis.NewStringSliceCmd(ctx, of.Commands.Range, key, cursor, int64(cursor)+count-1), of, cursor, count}
	}
	return page{redis.NewScanCmd(ctx, nil, of.Commands.Scan, key, cursor, "count", count), of, cursor, count}
}

// result returns the elements, and the cursor of the next page or 0.
func (p page) result() (found elements, next uint64) {
	found = elements{of: p.of, index: int64(p.cursor)}
	if scan, isScan := p.Cmder.(*redis.ScanCmd); isScan {
		found.words, next = scan.Val()
	} else if found.words = p.Cmder.(*redis.StringSliceCmd).Val(); found.count() == p.count {
		next = p.cursor + uint64(p.count)
	}
	return found, next
}

// elementChunks sizes each page by the one before it, and by the value's weight if that is known.
func (s *side) elementChunks(ctx context.Context, e *entry, visit visitor) (complete bool, err error) {
	of, most := collectionOf(e.kind), min(max(1, chunkBytes*e.size/max(e.bytes, 1)), chunkMembers)
	part, cursor, size := chunk{elements: e.elements}, e.cursor, e.size
	for seen, started := int64(0), s.exact; ; started = true {
		count := most
		if n := part.count(); n > 0 {
			if more, err := visit(part); !more || err != nil {
				return false, err
			}
			seen, count = seen+n, min(max(1, n*pageBytes/int64(part.bytes()+1)), most)
		}
		if started && cursor == 0 {
			return seen >= min(e.size, size), nil
		}
		read, counted := askPage(ctx, of, e.key, cursor, count), redis.NewIntCmd(ctx, of.Commands.Count, e.key)
		if err := s.send(ctx, read.Cmder, counted); err != nil || counted.Val() == 0 {
			return false, err
		}
		part.elements, cursor = read.result()
		size = counted.Val()
	}
}

// hasLifetimes reports whether any of a value's elements will expire by itself.
func (s *side) hasLifetimes(ctx context.Context, e entry) (found bool, err error) {
	of := collectionOf(e.kind)
	if of == nil || of.Commands.Lifetimes == "" || s.info.Database(s.db).ExpiringInside == 0 {
		return false, nil
	}
	_, err = s.elementChunks(ctx, &e, func(c chunk) (bool, error) {
		lifetimes := redis.NewIntSliceCmd(ctx, c.after(of.Commands.Lifetimes, e.key, "fields", c.count())...)
		err := s.send(ctx, lifetimes)
		found = slices.ContainsFunc(lifetimes.Val(), func(millis int64) bool { return millis >= 0 })
		return !found, err
	})
	return found, err
}

// weighElements learns how much reading each value would take, which its size does not tell.
func (s *side) weighElements(ctx context.Context, entries []*entry) error {
	const perElement = 32 // its header and reply, where Redis may keep 2 bytes
	entries = filter(entries, func(e *entry) bool { return e.kind != kindString })
	replies, err := ask(ctx, s, entries, func(e *entry) *redis.IntCmd {
		return redis.NewIntCmd(ctx, "memory", "usage", e.key, "samples", chunkMembers)
	})
	for i, e := range entries {
		e.bytes = replies[i].Val() + perElement*e.size
	}
	return err
}
