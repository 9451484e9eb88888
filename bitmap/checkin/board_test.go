package checkin

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/piece/piecetest"
)

const someDay Day = 20_000

func numeric(n int) []byte { return strconv.AppendInt(nil, int64(n), 10) }

func sign(t testing.TB, b *Board, user []byte, day Day) {
	c, err := Sign(user, day)
	if err != nil {
		t.Fatal(err)
	}
	b.Apply(c)
}

// crowd returns a board on which the users 0 to n-1 signed on someDay.
func crowd(t testing.TB, n int) *Board {
	b := NewBoard(1)
	for user := range n {
		sign(t, b, numeric(user), someDay)
	}
	return b
}

func TestNilBoardIsEmpty(t *testing.T) {
	var b *Board
	if b.User([]byte("u")).Total() != 0 || b.Signed(someDay) != 0 || b.Footprint() != 0 || b.Clone() != nil {
		t.Error("a nil board holds something")
	}
}

func TestDaysOutOfRangeAreUnmarked(t *testing.T) {
	b, name := NewBoard(1), []byte("u")
	for day := MinDay; day <= MaxDay; day++ {
		sign(t, b, name, day)
	}
	user := b.User(name)
	if want := int(MaxDay) + 1; user.Run(someDay) != want || user.Longest(All()) != want {
		t.Errorf("run %d, longest %d, want %d", user.Run(someDay), user.Longest(All()), want)
	}
	for _, day := range []Day{-1, -100_000, MaxDay + 2, 1024 * blockDays} {
		if user.Streak(day)+user.LiveStreak(day)+user.Run(day)+user.Count(day.Period())+user.Longest(day.Period()) != 0 {
			t.Errorf("day %d reads as signed", day)
		}
		if _, err := Sign(name, day); err == nil {
			t.Errorf("day %d can be signed", day)
		}
	}
}

func TestUsersWithOneHashStayApart(t *testing.T) {
	b := NewBoard(1)
	var first, second []byte
	for seen, n := map[uint32][]byte{}, 0; first == nil; n++ {
		second = numeric(n)
		first, seen[b.hash(second)] = seen[b.hash(second)], second
	}
	sign(t, b, first, someDay)
	sign(t, b, second, someDay)
	sign(t, b, second, someDay+1)
	if b = new(shelf).reopen(t, b); b.User(first).Total() != 1 || b.User(second).Total() != 2 {
		t.Errorf("totals are %d and %d, want 1 and 2", b.User(first).Total(), b.User(second).Total())
	}
}

func TestOneSignLoadsAndSavesFewPieces(t *testing.T) {
	source := new(shelf)
	b := source.reopen(t, crowd(t, 100_000))
	if source.Reads != 0 {
		t.Fatalf("Thaw read %d pieces", source.Reads)
	}
	for _, user := range []string{"4711", "newcomer"} {
		reads, saved, held := source.Reads, len(source.Saved), (*view)(b).Held()
		sign(t, b, []byte(user), someDay+1)
		if grown := (*view)(b).Held() - held; grown <= 0 || grown > 48<<10 {
			t.Errorf("signing %s holds %d bytes more", user, grown)
		}
		source.save(b)
		if reads, saved = source.Reads-reads, len(source.Saved)-saved; reads > 5 || saved > 6 {
			t.Errorf("signing %s read %d pieces and saved %d", user, reads, saved)
		}
	}
}

func TestHeldFollowsUnsavedPieces(t *testing.T) {
	b, source := crowd(t, 5000), new(shelf)
	for _, state := range []string{"unsaved", "evicted"} {
		if held, footprint := (*view)(b).Held(), b.Footprint(); held < footprint*9/10 || held > footprint*11/10 {
			t.Errorf("an %s board holds %d bytes, but takes %d", state, held, footprint)
		}
		source.save(b)
	}
}

func TestSignDoesNotAllocate(t *testing.T) {
	b, name := crowd(t, 1000), []byte("7")
	day := someDay
	for ; day < someDay+20; day++ {
		sign(t, b, []byte("999"), day)
	}
	if allocs := testing.AllocsPerRun(15, func() { day--; sign(t, b, name, day) }); allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}

func TestUnreadablePieceLeavesBoardUnchanged(t *testing.T) {
	const users = 3 * maxBucket // The next to join starts a page.
	source := new(shelf)
	head, refs := source.save(crowd(t, users))
	join, _ := Sign([]byte("newcomer"), someDay)
	leave, _ := Unsign([]byte("7"), All())
	forget, _ := Forget([]byte("7"))
	earlier, _ := Sign([]byte("7"), someDay-1)
	for _, change := range []Change{join, leave, forget, earlier} {
		faults := 0
		for _, ref := range refs {
			b, err := thaw(head, refs)
			if err != nil {
				t.Fatal(err)
			}
			source.Unreadable = func(id piece.ID) bool { return id == ref.ID }
			if !errors.Is(faultOf(func() { b.Apply(change) }), piecetest.ErrUnreadable) {
				continue
			}
			faults++
			source.Unreadable = nil
			if after, afterRefs := source.save(b); !slices.Equal(after, head) || !slices.Equal(afterRefs, refs) {
				t.Errorf("a fault in piece %d changed the board", ref.ID)
			}
		}
		if faults < 3 {
			t.Errorf("%d faults, want one each for a bucket, a page and a roll", faults)
		}
	}
}

func TestForgetLeavesNoTraceOfTheName(t *testing.T) {
	b, name := crowd(t, 100), []byte("someone@example.com")
	sign(t, b, name, someDay)
	forget, _ := Forget(name)
	b.Apply(forget)
	source := new(shelf)
	b = source.reopen(t, b)
	saved := bytes.Join(source.Saved, nil)
	if bytes.Contains(saved, name) || bytes.Contains(saved, appendWords(nil, []entry{newEntry(b.hash(name), 100)})) {
		t.Error("the saved board holds the name or its hash")
	}
	sign(t, b, name, someDay)
	if number, _, _ := b.find(name); number != 101 {
		t.Errorf("the user came back with number %d", number)
	}
}

func TestFullBoardRefusesOnlyNewUsers(t *testing.T) {
	b := crowd(t, 1)
	b.joined = maxJoined
	known, _ := Sign([]byte("0"), someDay+1)
	unknown, _ := Excuse([]byte("1"), someDay.Period())
	if b.Check(known) != nil || b.Apply(known) != 1 {
		t.Error("a known user cannot sign")
	}
	if !errors.Is(b.Check(unknown), errFull) || b.Apply(unknown) != 0 {
		t.Error("a new user can join")
	}
}

func faultOf(f func()) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = r.(piece.Fault).Err
		}
	}()
	f()
	return nil
}

func TestDecodersRefuseDamage(t *testing.T) {
	b := crowd(t, 100)
	sign(t, b, []byte("0"), someDay+100)
	head, refs := new(shelf).save(b)
	change, _ := Sign([]byte("user"), someDay)
	for name, c := range map[string]struct {
		data   []byte
		decode func([]byte) error
	}{
		"head":   {head, func(data []byte) error { _, err := thaw(data, refs); return err }},
		"change": {change.Encode(nil), func(data []byte) error { _, err := DecodeChange(data); return err }},
		"page":   {b.page(0).Encode(nil), func(data []byte) error { return new(page).Decode(data) }},
	} {
		if err := c.decode(c.data); err != nil {
			t.Errorf("a whole %s: %v", name, err)
		}
		if c.decode(append(slices.Clone(c.data), 0)) == nil {
			t.Errorf("a %s with a byte too many passes", name)
		}
		for i := range c.data {
			if c.decode(c.data[:i]) == nil {
				t.Errorf("a %s cut to %d bytes passes", name, i)
			}
			flipped := slices.Clone(c.data)
			flipped[i] ^= 0xff
			_ = c.decode(flipped) // It may be another valid value, but must not panic.
		}
	}
	if _, err := thaw(head, refs[1:]); err == nil {
		t.Error("a head with a piece too few passes")
	}
	for _, data := range [][]byte{{1}, appendWords(nil, []entry{2, 1})} {
		if new(bucket).Decode(data) == nil {
			t.Errorf("bucket %x passes", data)
		}
	}
	for _, words := range [][]word{{0}, {1, 2}, {emptyWord(0, 3) | 1}, {emptyWord(MaxDay.block(), kindSigned) | wholeBlock}} {
		p := page{words: words}
		p.occupy(pageUsers-1, []byte("u"))
		p.starts[pageUsers].word = uint32(len(words))
		if new(page).Decode(p.Encode(nil)) == nil {
			t.Errorf("history %x passes", words)
		}
	}
}

// BenchmarkSignDays loads users who signed on every third day of a year.
func BenchmarkSignDays(b *testing.B) {
	board, days := NewBoard(1), make([]Day, 120)
	for user := 0; b.Loop(); user++ {
		for i := range days {
			days[i] = someDay + Day(3*i+user%3)
		}
		change, _ := SignDays(numeric(user), days)
		board.Apply(change)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(days)), "ns/day")
}

// BenchmarkSign signs each of a million users once a day, in random order.
func BenchmarkSign(b *testing.B) {
	const users = 1_000_000
	board, order := crowd(b, users), rand.New(rand.NewPCG(1, 1)).Perm(users)
	var name []byte
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		name = strconv.AppendInt(name[:0], int64(order[i%users]), 10)
		sign(b, board, name, someDay+1+Day(i/users))
	}
}

func TestPrefetchedUserMayBeForgottenAndReturn(t *testing.T) {
	b, name := crowd(t, 5000), numeric(7)
	(*view)(b).Prefetch([][]byte{name}, true)
	forget, _ := Forget(name)
	if b.Apply(forget); b.User(name).Total() != 0 {
		t.Error("a forgotten user is still found")
	}
	if sign(t, b, name, someDay+1); b.User(name).Total() != 1 || b.UserCount() != 5000 {
		t.Errorf("after returning, the user has %d check-ins among %d users", b.User(name).Total(), b.UserCount())
	}
}
