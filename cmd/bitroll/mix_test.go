package main

import (
	"fmt"
	"math/rand/v2"
	"time"
)

// write is requests that take effect together or not at all.
type write []request

// The sizes bound the keys, so the last round costs what the first did.
const (
	smallKeys     = 40
	denseBytes    = 12 << 13 // 12 pieces
	scatteredBits = 2500     // more than a piece lists
	setMembers    = 1000
	boardUsers    = 70 // more than a page holds
	popped        = 2
	writesPerMark = 4

	briefDatabase   = 15 // its keys expire by the real clock, so the twin's differ
	longestBriefTTL = 300 * time.Millisecond
)

// mix makes up one connection's writes. Many give another result if they run
// twice or out of order.
type mix struct {
	*rand.Rand
	db     int // its second database
	serial int
}

func newMix(db int, seed uint64) *mix { return &mix{Rand: rand.New(rand.NewPCG(seed, 0)), db: db} }

func (m *mix) key(name string) string { return fmt.Sprint(m.db, ":", name) }

func (m *mix) oneOf(names ...string) string { return names[m.IntN(len(names))] }

func (m *mix) small(name string) string { return m.key(fmt.Sprint(name, m.IntN(smallKeys))) }

func (m *mix) scattered() int64 { return m.Int64N(scatteredBits) * 1_000_000_007 }

func memberName(i int) string { return fmt.Sprint("a member of a set ", i) }

func (m *mix) member() string { return memberName(m.IntN(setMembers)) }

func (m *mix) unique() string {
	m.serial++
	return fmt.Sprintf("%020d", m.serial)
}

func (m *mix) noise(length int) string {
	b := make([]byte, length)
	for i := range b {
		b[i] = byte(m.Uint32())
	}
	return string(b)
}

func inDatabase(db int, requests ...request) write {
	return append(append(write{words("SELECT", db)}, requests...), words("SELECT", 0))
}

// opening makes the values that must be large from the start.
func (m *mix) opening() []write {
	w := write{words("SET", m.key("dense"), m.noise(denseBytes))}
	for range setMembers {
		w = append(w, words("SADD", m.key("pool"), m.unique()), words("SADD", m.key("left"), m.member()),
			words("BITMAP.ADD", m.key("scattered"), m.scattered(), m.scattered()),
			words("HSET", m.key("hash"), m.member(), 1), words("ZADD", m.key("points"), 1, m.member()), words("RPUSH", m.key("queue"), m.member()))
	}
	return []write{w}
}

// pipeline has a mark after every few writes, to show how far the server got.
func (m *mix) pipeline() (writes []write) {
	families := []func() []write{m.bits, m.bits, m.ranges, m.counters, m.sets, m.board, m.deadlines, m.moves, m.transaction, m.collections, m.script}
	for range 1 + m.IntN(24) {
		writes = append(writes, families[m.IntN(len(families))]()...)
		writes = append(writes, write{words("SET", m.key("mark"), m.unique())})
	}
	return writes
}

// choose returns one of the requests, as a write.
func (m *mix) choose(requests ...request) []write { return []write{{requests[m.IntN(len(requests))]}} }

// bits are in a row on one key, as the server runs those under one claim.
func (m *mix) bits() (writes []write) {
	key, span := m.small("short"), 1024
	if m.IntN(3) > 0 {
		key, span = m.key("dense"), denseBytes*8
	}
	for range 1 + m.IntN(writesPerMark) {
		writes = append(writes, write{words("SETBIT", key, m.IntN(span), m.IntN(2))})
	}
	return writes
}

func (m *mix) ranges() []write {
	dense, scattered, first := m.key("dense"), m.key("scattered"), m.IntN(denseBytes*8-70_000)
	return m.choose(
		words("SETBIT", scattered, m.scattered(), m.IntN(2)),
		words("BITMAP.ADD", scattered, m.scattered(), m.scattered()),
		words("BITMAP.REM", scattered, m.scattered(), m.scattered()),
		words("BITMAP.FILL", m.key("xor"), first, first+m.IntN(70_000), m.IntN(2)),
		words("SETRANGE", dense, first/8, m.noise(1+m.IntN(300))),
		words("BITOP", "XOR", m.key("xor"), m.key("xor"), m.key(m.oneOf("dense", "short0", "short1"))),
		words("BITOP", "XOR", m.key("sieve"), m.key("sieve"), scattered),
		words("BITOP", m.oneOf("AND", "OR", "XOR"), m.small("short"), m.small("short"), m.small("short")),
	)
}

func (m *mix) counters() []write {
	return m.choose(
		words("INCRBY", m.small("counter"), 1+m.IntN(1000)),
		words("BITFIELD", m.key("dense"), "INCRBY", "u32", 0, 1, "INCRBY", "u32", denseBytes*8-32, 1),
		words("BITFIELD", m.small("short"), "INCRBY", "u16", m.IntN(1000), 1),
	)
}

func (m *mix) sets() []write {
	left, right, pool := m.key("left"), m.key("right"), m.key("pool")
	if m.IntN(3) == 0 {
		return []write{{words("SADD", pool, m.unique(), m.unique())}, {words("SPOP", pool, popped)}}
	}
	return m.choose(
		words("SADD", m.oneOf(left, right), m.member(), m.member()),
		words("SREM", m.oneOf(left, right), m.member()),
		words("SMOVE", left, right, m.member()),
		words(m.oneOf("SINTERSTORE", "SUNIONSTORE", "SDIFFSTORE"), m.key("stored"), m.oneOf(left, right), m.oneOf(right, m.key("stored"))),
	)
}

func (m *mix) collections() []write {
	hash, points, queue, rank := m.key("hash"), m.key("points"), m.key("queue"), m.IntN(setMembers)
	return m.choose(
		words("HINCRBY", hash, m.member(), 1), words("HDEL", hash, m.member()), words("HINCRBY", m.small("fields"), m.IntN(5), 1),
		words("ZINCRBY", points, 1+m.IntN(9), m.member()), words("ZINCRBY", points, 0.5, m.member()), words("ZPOPMAX", points),
		words("ZREMRANGEBYRANK", points, rank, rank+1), words("ZUNIONSTORE", m.key("total"), 2, points, m.key("right")),
		words("LPUSH", queue, m.unique(), m.member()), words("RPOP", queue), words("LREM", queue, 0, m.member()),
		words("LMOVE", queue, queue, "RIGHT", "LEFT"), words("LTRIM", queue, 0, setMembers), words("PFADD", m.key("sketch"), m.unique(), m.unique()),
	)
}

// script changes large values, and then a key that it has not declared. Every other one
// is new to the server, and so is undone and run again.
func (m *mix) script() []write {
	source := `redis.call('ZINCRBY', KEYS[1], redis.call('HINCRBY', KEYS[2], ARGV[1], 1), ARGV[1]) return redis.call('INCR', ARGV[2]) --`
	return m.choose(words("EVAL", source+m.oneOf("", m.unique()), 2, m.key("points"), m.key("hash"), m.member(), m.small("counter")))
}

func (m *mix) board() []write {
	board, user, date := m.key("board"), m.IntN(boardUsers), fmt.Sprintf("2024-01-%02d", 1+m.IntN(31))
	sign := words("CHECKIN.SIGN", board, user, date)
	return m.choose(sign, sign, sign, sign, words("CHECKIN.UNSIGN", board, user, date), words("CHECKIN.FORGET", board, user))
}

func (m *mix) deadlines() []write {
	if m.IntN(4) == 0 {
		ttl := 1 + m.Int64N(longestBriefTTL.Milliseconds())
		return []write{inDatabase(briefDatabase, words("SET", m.key("brief"), 1, "PX", ttl))}
	}
	key, far := m.small(m.oneOf("short", "counter")), 1<<43+m.Int64N(1<<30)
	return m.choose(words("PEXPIREAT", key, far), words("PEXPIREAT", key, 1), words("PERSIST", key),
		words("SET", m.small("counter"), m.IntN(1000), "PXAT", far))
}

func (m *mix) moves() []write {
	switch from := m.small("counter"); m.IntN(12) {
	case 0:
		return []write{inDatabase(m.db, words("FLUSHDB"))}
	case 1, 2, 3:
		return []write{{words("INCR", from)}, {words("RENAME", from, m.small("counter"))}}
	case 4:
		return []write{{words("COPY", m.key("dense"), m.key("spare"), "REPLACE")}, {words("RENAME", m.key("spare"), m.key("xor"))}}
	default:
		key := m.key(m.oneOf("dense", "left", "board", "counter0"))
		return m.choose(words("COPY", key, key, "DB", m.db, "REPLACE"), words("DEL", m.small("short"), from))
	}
}

func (m *mix) transaction() []write {
	w := write{words("MULTI")}
	for _, family := range []func() []write{m.counters, m.bits, m.board, m.ranges, m.counters, m.collections, m.script} {
		w = append(w, family()[0]...)
	}
	return []write{append(w, words("EXEC"))}
}

// everything reads all that the writes can change, but for the mark and the pool.
func (m *mix) everything() []request {
	shared := []request{
		words("GET", m.key("dense")), words("BITCOUNT", m.key("dense")), words("SMEMBERS", m.key("left")),
		words("GET", m.key("counter0")), words("CHECKIN.DAILY", m.key("board"), "2024-01"),
	}
	for user := range boardUsers {
		shared = append(shared, words("CHECKIN.CALENDAR", m.key("board"), user, "2024-01"))
	}
	reads := append(inDatabase(m.db, append(shared, words("DBSIZE"))...), shared...)
	for _, name := range []string{"scattered", "sieve"} {
		reads = append(reads, words("BITMAP.RANGE", m.key(name), "-", "+"), words("STRLEN", m.key(name)))
	}
	for i := range smallKeys {
		for _, name := range []string{"short", "counter"} {
			key := m.key(fmt.Sprint(name, i))
			reads = append(reads, words("GET", key), words("PEXPIRETIME", key))
		}
		reads = append(reads, words("HGETALL", m.key(fmt.Sprint("fields", i))))
	}
	fields := words("HMGET", m.key("hash"))
	for i := range setMembers {
		fields = append(fields, words(memberName(i))...)
	}
	reads = append(reads, fields, words("LRANGE", m.key("queue"), 0, -1), words("GET", m.key("sketch")),
		words("ZRANGE", m.key("points"), 0, -1, "WITHSCORES"), words("ZRANGE", m.key("total"), 0, -1, "WITHSCORES"))
	return append(reads, words("GET", m.key("xor")), words("EXISTS", m.key("spare")),
		words("SMEMBERS", m.key("right")), words("SMEMBERS", m.key("stored")))
}
