package transfer

import (
	"cmp"
	"context"
	"hash/maphash"
	"slices"
	"sync"
	"unsafe"

	"github.com/bitroll/bitroll/bitmap/checkin"
)

// backlogBytes hold about a million months.
const backlogBytes = 32 << 20

// history is one user's check-ins in one month.
type history struct {
	user  string
	first checkin.Day
	days  uint32 // day 1 lowest
}

// A run holds histories without pointers, which the collector would keep following.
type run struct {
	packed []packedHistory
	users  []byte
}

type packedHistory struct {
	order, userStart, userEnd uint32
	first                     checkin.Day
	days                      uint32
}

func (r *run) bytes() int { return len(r.packed)*int(unsafe.Sizeof(packedHistory{})) + len(r.users) }

func (r *run) unpack(packed []packedHistory) []history {
	batch := make([]history, len(packed))
	for i, p := range packed {
		batch[i] = history{string(r.users[p.userStart:p.userEnd]), p.first, p.days}
	}
	return batch
}

// backlog passes histories on in runs that all have the users in one order. A
// board keeps its users in the order in which they joined, so it is then written
// from front to back. In SCAN's order every check-in would miss the processor's cache.
type backlog struct {
	limit int // in bytes
	visit func(context.Context, []history) error
	seed  maphash.Seed

	// One run fills while the one before it drains.
	filling, draining sync.Mutex
	run               run
}

func newBacklog(limit int, visit func(context.Context, []history) error) *backlog {
	return &backlog{limit: limit, visit: visit, seed: maphash.MakeSeed()}
}

func (b *backlog) add(ctx context.Context, months []*month) error {
	b.filling.Lock()
	for _, m := range months {
		if m.days != 0 {
			start := uint32(len(b.run.users))
			b.run.users = append(b.run.users, m.user...)
			b.run.packed = append(b.run.packed, packedHistory{uint32(maphash.String(b.seed, m.user)), start, uint32(len(b.run.users)), m.firstDay(), m.days})
		}
	}
	b.filling.Unlock()
	return b.drain(ctx, b.limit)
}

// drain passes the run on if it has atLeast bytes.
func (b *backlog) drain(ctx context.Context, atLeast int) error {
	b.filling.Lock()
	full := b.run
	if full.bytes() < atLeast {
		b.filling.Unlock()
		return nil
	}
	b.run = run{}
	b.draining.Lock()
	defer b.draining.Unlock()
	b.filling.Unlock()

	slices.SortFunc(full.packed, func(x, y packedHistory) int { return cmp.Compare(x.order, y.order) })
	return share(ctx, b.visit, func(_ context.Context, batches chan<- []history) error {
		for packed := range slices.Chunk(full.packed, batchKeys) {
			batches <- full.unpack(packed)
		}
		return nil
	})
}
