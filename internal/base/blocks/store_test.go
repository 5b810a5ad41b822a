package blocks

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestAStoreThatOutgrowsItsBudgetGivesUpItsMemoryAndKeepsEveryBlock(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	s := &store{budget: 2*slabSize + slabSize/2}
	defer s.close()
	random := rand.NewChaCha8([32]byte{})
	kept := map[location][]byte{}
	fillTo := func(end int64) {
		t.Helper()
		for s.end < end {
			block := make([]byte, 700_000+len(kept)) // no slab is filled to its last byte
			_, _ = random.Read(block)
			at, err := s.put(block, new([]byte))
			if err != nil {
				t.Fatal(err)
			}
			kept[at] = block
		}
		for at, want := range kept {
			if got, err := s.unpack(at, nil); err != nil || !bytes.Equal(got, want) {
				t.Fatalf("with %d bytes stored, the block at %d has other bytes, or %v", s.end, at.offset, err)
			}
		}
	}
	if fillTo(2*slabSize + 1); len(s.slabs) != 3 || s.spill != nil {
		t.Errorf("within the budget: got %d slabs and file %v, want 3 and none", len(s.slabs), s.spill)
	}
	if fillTo(3 * slabSize); len(s.slabs) != 0 {
		t.Errorf("past the budget: %d slabs are still held", len(s.slabs))
	}
}
