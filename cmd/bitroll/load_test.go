package main

import (
	"fmt"
	"slices"
	"strconv"
	"time"
)

// load is one connection's series of writes, on keys of its own. After a kill
// the keys must show exactly a prefix of it, which holds every write that was
// acknowledged.
type load struct {
	mix  *mix
	twin pipeliner

	// Since the last verify:
	answered   []request // the requests of acknowledged writes
	replies    []reply   // and their replies
	unanswered []write
	killed     time.Time

	acknowledged, survived int
}

// send writes one pipeline, and notes how far the replies got.
func (l *load) send(c pipeliner, writes []write) error {
	replies, err := c.exchange(slices.Concat(writes...)...)
	for len(writes) > 0 && len(writes[0]) <= len(replies) {
		n := len(writes[0])
		l.answered, l.replies = append(l.answered, writes[0]...), append(l.replies, replies[:n]...)
		writes, replies = writes[1:], replies[n:]
		l.acknowledged++
	}
	l.unanswered = writes
	return err
}

// verify brings the twin to the prefix that the restarted server shows.
func (l *load) verify(c pipeliner) error {
	for i, r := range l.answered {
		if r[0] == "SPOP" { // The twin would choose other members.
			l.answered[i], l.replies[i] = append(words("SREM", r[1]), l.replies[i]...), reply{r[2]}
		}
	}
	if err := l.twin.expect(l.answered, l.replies); err != nil {
		return fmt.Errorf("before the kill, %w", err)
	}
	err := l.findPrefix(c)
	l.answered, l.replies, l.unanswered = nil, nil, nil
	if err != nil {
		return err
	}
	return l.checkBriefKey(c)
}

// findPrefix gives the twin unanswered writes until it equals the server. The
// last mark that survived says where to start comparing.
func (l *load) findPrefix(c pipeliner) error {
	reads := append([]request{words("GET", l.mix.key("mark")), words("SMEMBERS", l.mix.key("pool"))}, l.mix.everything()...)
	got, err := c.exchange(reads...)
	if err != nil {
		return err
	}
	mark, pool := got[0][0], got[1]
	marked := slices.IndexFunc(l.unanswered, func(w write) bool {
		return slices.Equal(w[0], words("SET", l.mix.key("mark"), mark))
	})
	for i := 0; ; i++ {
		if i > marked {
			if err = l.twin.expect(reads, got); err == nil {
				l.survived += i
				return nil
			}
		}
		if i == len(l.unanswered) || i > marked+writesPerMark {
			return fmt.Errorf("no prefix of the %d unanswered writes fits; with %d of them, %w", len(l.unanswered), i, err)
		}
		if err := l.giveTwin(l.unanswered[i], pool); err != nil {
			return err
		}
	}
}

// giveTwin runs an unanswered write. If it is a SPOP, it takes members that the
// server's pool lacks, since none is ever added twice.
func (l *load) giveTwin(w write, pool reply) error {
	if w[0][0] == "SPOP" {
		members, err := l.twin.exchange(words("SMEMBERS", w[0][1]))
		if err != nil {
			return err
		}
		// Those that the server kept come last, and make the comparison fail.
		var lacked, kept []string
		for _, member := range members[0] {
			if _, found := slices.BinarySearch(pool, member); found {
				kept = append(kept, member)
			} else {
				lacked = append(lacked, member)
			}
		}
		w = write{append(words("SREM", w[0][1]), append(lacked, kept...)[:popped]...)}
	}
	_, err := l.twin.exchange(w...)
	return err
}

// checkBriefKey fails if recovery dropped a relative TTL, or counted it anew.
func (l *load) checkBriefKey(c pipeliner) error {
	got, err := c.exchange(inDatabase(briefDatabase, words("PEXPIRETIME", l.mix.key("brief")))...)
	if err != nil {
		return err
	}
	deadline, _ := strconv.ParseInt(got[1][0], 10, 64)
	if latest := l.killed.Add(longestBriefTTL).UnixMilli(); deadline == -1 || deadline > latest {
		return fmt.Errorf("a key that was to expire by %d has the deadline %d", latest, deadline)
	}
	return nil
}
