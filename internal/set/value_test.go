package set

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/bitroll/bitroll/internal/piece"
	"github.com/bitroll/bitroll/internal/piece/piecetest"
)

// reopen returns the set as it would be after a restart.
func reopen(t *testing.T, shelf *piecetest.Shelf, s *Set) *Set {
	t.Helper()
	thawed := new(Set)
	shelf.Reopen(t, s, thawed)
	return thawed
}

func TestCostFollowsWhatIsTouched(t *testing.T) {
	source, s := new(piecetest.Shelf), filled(10_000)
	if s.Held() != s.Footprint() {
		t.Errorf("an unsaved set holds %d of its %d bytes", s.Held(), s.Footprint())
	}
	s = reopen(t, source, s)
	held, saved := s.Held(), len(source.Saved)
	s.Remove(named(1))
	if grown := s.Held() - held; grown <= 0 || grown > 2*maxSize {
		t.Errorf("one change holds %d bytes", grown)
	}
	if source.Save(s); len(source.Saved) != saved+1 || s.Held() > held {
		t.Errorf("one change saved %d pieces and left %d bytes", len(source.Saved)-saved, s.Held()-held)
	}
	if n := CountCommon([]*Set{s, filled(3)}, 0); n != 2 || source.Reads > 4 {
		t.Errorf("found %d common members after %d reads", n, source.Reads)
	}
}

func TestThawRefusesMalformedManifests(t *testing.T) {
	head, refs := new(piecetest.Shelf).Save(filled(2000))
	for n := range head {
		if err := piece.Thaw(new(Set), head[:n], refs); err == nil {
			t.Errorf("accepted %d of %d bytes", n, len(head))
		}
	}
	if err := piece.Thaw(new(Set), head, refs[1:]); err == nil {
		t.Error("accepted too few pieces")
	}
	if err := piece.Thaw(new(Set), append(head, 0), refs); err == nil {
		t.Error("accepted a trailing byte")
	}
}

func TestDecodeRefusesMalformedPieces(t *testing.T) {
	good := blockOf(filled(5).pieces.At(0)).Encode(nil)
	bad := [][]byte{
		{0},
		append(slices.Clone(good), 0),
		pack([]item{{2, nil}, {1, nil}}).Encode(nil),
		pack([]item{{1, []byte("a")}, {1, []byte("a")}}).Encode(nil),
	}
	for n := range good {
		bad = append(bad, good[:n])
	}
	for _, data := range bad {
		if new(block).Decode(data) == nil {
			t.Errorf("accepted %q", data)
		}
	}
}

func TestScatteredAdditionsRewriteFewPieces(t *testing.T) {
	const before, added = 3000, 1000
	shelf, want := &piecetest.Shelf{Full: true}, model{}
	s := reopen(t, shelf, filled(before))
	saved := len(shelf.Saved)
	for n := range before + added {
		if want[string(named(n))] = true; n >= before {
			s.Add(named(n))
			s = reopen(t, shelf, s)
		}
	}
	if check(t, s, want); len(shelf.Saved)-saved > added/10 {
		t.Errorf("%d additions saved %d pieces", added, len(shelf.Saved)-saved)
	}
}

func TestRemovedMemberIsInNoLivePiece(t *testing.T) {
	shelf, member := &piecetest.Shelf{Full: true}, []byte("someone@example.com")
	s := reopen(t, shelf, filled(900))
	s.Add(member)
	s = reopen(t, shelf, s)
	s.Remove(member)
	live, refs := shelf.Save(s)
	for _, ref := range refs {
		live = append(live, shelf.Saved[ref.ID.Serial()-1]...)
	}
	if bytes.Contains(live, member) {
		t.Error("the member is still saved")
	}
}

func TestSmallSetsSurvivePacking(t *testing.T) {
	r, s, want := rand.New(rand.NewPCG(1, 1)), New(testSeed), model{}
	members := bytes.Split([]byte(",0,00,7,07,-7,7 ,a,64,999999999999999999,9999999999999999999,18446744073709551616,\x00,:,/"), []byte(","))
	for n := range 10 {
		members = append(members, named(100+n))
	}
	for range 5000 {
		member := members[r.IntN(len(members))]
		if s.Has(member) != want[string(member)] {
			t.Fatalf("Has(%q) is wrong", member)
		}
		if want[string(member)] = true; !s.Add(member) && r.IntN(2) == 0 {
			s.Remove(member)
			delete(want, string(member))
		}
		if s.Len() == 0 {
			continue
		}
		packed, ok := s.Pack(nil, piece.InMemory)
		if ok != (s.Len() <= maxLazy) {
			t.Fatalf("packing %d members: %v", s.Len(), ok)
		}
		if !ok {
			packed, _ = s.Pack(nil, piece.OnDisk)
		}
		if r.IntN(8) == 0 {
			clone := s.Clone()
			_ = s.Unpack([]byte{2, 'x'})
			s.Add([]byte("y"))
			check(t, clone, want)
		}
		if err := s.Unpack(packed); err != nil {
			t.Fatal(err)
		}
	}
	check(t, s, want)
}

func TestLargeChangesSpill(t *testing.T) {
	shelf, s, want := new(piecetest.Shelf), filled(900), model{}
	var members [][]byte
	for n := range 20_000 {
		members, want[string(named(n))] = append(members, named(n)), true
	}
	s.EachInOrder(members, shelf, func(member []byte) { s.Add(member) })
	for _, result := range []*Set{s, Combine(Union, []*Set{s, filled(5), s}, shelf)} {
		if result.Held() > s.size/10 {
			t.Errorf("a set of %d bytes holds %d", s.size, result.Held())
		}
		check(t, result, want)
	}
}
