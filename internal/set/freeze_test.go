package set

import (
	"slices"
	"testing"

	"github.com/bitroll/bitroll/internal/piece"
)

// memorySource keeps saved pieces in memory and counts its reads.
type memorySource struct {
	saved [][]byte // by ID, less one
	reads int
}

func (m *memorySource) Read(id piece.ID, decode func([]byte) error) error {
	m.reads++
	return decode(m.saved[id-1])
}

func (*memorySource) Crowded() bool { return false }

func (*memorySource) Loaded(piece.Piece, int) {}

func (m *memorySource) save(s *Set) (head []byte, refs []piece.Ref) {
	head, pieces := s.Freeze()
	for _, p := range pieces {
		if p.ID() == 0 {
			m.saved = append(m.saved, p.Encode(nil))
			p.Saved(piece.Ref{Source: m, ID: piece.ID(len(m.saved))})
		}
		refs = append(refs, piece.Ref{Source: m, ID: p.ID()})
	}
	return head, refs
}

// reopen returns the set as it would be after a restart.
func (m *memorySource) reopen(t *testing.T, s *Set) *Set {
	t.Helper()
	thawed, err := Thaw(m.save(s))
	if err != nil {
		t.Fatal(err)
	}
	return thawed
}

func TestCostFollowsWhatIsTouched(t *testing.T) {
	source, s := new(memorySource), filled(20_000)
	if s.Held() != s.Footprint() {
		t.Errorf("an unsaved set holds %d of its %d bytes", s.Held(), s.Footprint())
	}
	s = source.reopen(t, s)
	held, saved := s.Held(), len(source.saved)
	s.Remove(named(1))
	if grown := s.Held() - held; grown <= 0 || grown > 2*maxSize {
		t.Errorf("one change holds %d bytes", grown)
	}
	if source.save(s); len(source.saved) != saved+1 || s.Held() > held {
		t.Errorf("one change saved %d pieces and left %d bytes", len(source.saved)-saved, s.Held()-held)
	}
	if n := CountCommon([]*Set{s, filled(3)}, 0); n != 2 || source.reads > 4 {
		t.Errorf("found %d common members after %d reads", n, source.reads)
	}
}

func TestThawRefusesMalformedHeads(t *testing.T) {
	head, refs := new(memorySource).save(filled(2000))
	for n := range head {
		if _, err := Thaw(head[:n], refs); err == nil {
			t.Errorf("accepted %d of %d bytes", n, len(head))
		}
	}
	if _, err := Thaw(head, refs[1:]); err == nil {
		t.Error("accepted too few pieces")
	}
	if _, err := Thaw(append(head, 0), refs); err == nil {
		t.Error("accepted a trailing byte")
	}
}

func TestDecodeRefusesMalformedPieces(t *testing.T) {
	good := filled(5).block(0).Encode(nil)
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
