package bitmap

import (
	"encoding/binary"
	"fmt"
)

// container is one chunk of a payload: runs, or else an array or a bitset as its
// count decides.
type container struct {
	first  uint64
	count  int
	isRuns bool
	body   []byte
}

// payloadScanner checks a payload's structure and hands on its containers. It
// allocates nothing, so a count that lies costs nothing.
type payloadScanner struct {
	rest  []byte
	short bool // more was asked for than there was
	visit func(container) error
}

const causeTruncated = "it is cut short"

func scanPayload(payload []byte, format Format, visit func(container) error) (err error) {
	s := payloadScanner{rest: payload, visit: visit}
	if format == Portable64 {
		err = s.buckets()
	} else {
		err = s.bucket(0)
	}
	if err == nil && len(s.rest) > 0 {
		return damagedPayload(fmt.Sprintf("it ends at byte %d of %d", len(payload)-len(s.rest), len(payload)))
	}
	return err
}

func (s *payloadScanner) take(n int) (p []byte) {
	if n > len(s.rest) {
		s.short = true
		return nil
	}
	p, s.rest = s.rest[:n], s.rest[n:]
	return p
}

// number reads a number of size bytes.
func (s *payloadScanner) number(size int) uint64 {
	var padded [8]byte
	copy(padded[:], s.take(size))
	return binary.LittleEndian.Uint64(padded[:])
}

func (s *payloadScanner) buckets() error {
	const smallestBucket = 12
	n := s.number(8)
	if s.short || n > uint64(len(s.rest)/smallestBucket) {
		return damagedPayload("it is cut short, or its count of buckets is wrong")
	}
	var lowest uint64
	for range n {
		key := s.number(4)
		switch {
		case s.short:
			return damagedPayload(causeTruncated)
		case key < lowest:
			return damagedPayload("its buckets are not in ascending order")
		}
		if err := s.bucket(key * bucketBits); err != nil {
			return err
		}
		lowest = key + 1
	}
	return nil
}

// cookie reads the number of containers and, if any holds runs, a bit for each.
func (s *payloadScanner) cookie() (containers int, runFlags []byte, err error) {
	switch cookie := s.number(4); {
	case cookie == cookieWithoutRuns:
		n := s.number(4)
		if n > bucketContainers {
			return 0, nil, damagedPayload("it claims more than 65536 containers")
		}
		containers = int(n)
	case uint16(cookie) == cookieWithRuns:
		containers = int(cookie>>16) + 1
		runFlags = s.take((containers + 7) / 8)
	case !s.short:
		return 0, nil, damagedPayload("the format's cookie is missing")
	}
	return containers, runFlags, nil
}

// bucket reads a 32-bit bitmap whose offsets count from base.
func (s *payloadScanner) bucket(base uint64) error {
	size := len(s.rest)
	n, runFlags, err := s.cookie()
	if err != nil {
		return err
	}
	descriptions := s.take(4 * n)
	positions := s.take(4 * n * one(hasPositions(n, runFlags != nil)))
	if s.short {
		return damagedPayload(causeTruncated)
	}
	lowest := base
	for i := range n {
		key, countLessOne := pairAt(descriptions, i)
		c := container{first: base + uint64(key)*chunkBits, count: int(countLessOne) + 1}
		c.isRuns = runFlags != nil && runFlags[i/8]>>(i%8)&1 != 0
		position := uint32(size - len(s.rest))
		switch c.body = s.body(c); {
		case s.short:
			return damagedPayload(causeTruncated)
		case c.first > MaxOffset:
			return damagedPayload("it has offsets above 2^63-1")
		case c.first < lowest:
			return damagedPayload("its containers are not in ascending order")
		case len(positions) > 0 && binary.LittleEndian.Uint32(positions[4*i:]) != position:
			return damagedPayload("a container is not where the header says")
		}
		if err := s.visit(c); err != nil {
			return err
		}
		lowest = c.first + chunkBits
	}
	return nil
}

func (s *payloadScanner) body(c container) []byte {
	if c.isRuns {
		return s.take(4 * int(s.number(2)))
	}
	return s.take(min(2*c.count, chunkBytes))
}

// pairAt returns pair i of a series of 16-bit numbers.
func pairAt(p []byte, i int) (first, second uint32) {
	both := binary.LittleEndian.Uint32(p[4*i:])
	return both & chunkMask, both >> 16
}

// check verifies the container's contents.
func (c container) check() error {
	count := 0
	switch {
	case c.isRuns:
		var end uint32
		for i := range len(c.body) / 4 {
			first, extra := pairAt(c.body, i)
			if first < end {
				return damagedPayload("runs overlap or are out of order")
			}
			if end = first + extra + 1; end > chunkBits {
				return damagedPayload("a run reaches past its container")
			}
			count += int(extra) + 1
		}
	case c.count > maxArray:
		count = countOnes(c.body)
	case !array(c.body).ascending():
		return damagedPayload("an array is not in ascending order")
	default:
		count = array(c.body).count()
	}
	if count != c.count {
		return damagedPayload("a container's cardinality differs from its contents")
	}
	return nil
}
