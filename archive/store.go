package archive

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"
)

const slabSize = 16 << 20

// A store holds S2-compressed blocks: in slabs up to its budget, then in a
// temporary file that has no name.
type store struct {
	mu      sync.RWMutex
	budget  int64 // bytes that may still go to slabs
	slabs   [][]byte
	used    int // of the last slab
	spill   *os.File
	spilled int64
	closed  bool
}

// location is where a block lies in a store. Its zero value is nowhere.
type location struct {
	offset int64
	slab   int32 // or inSpill
	size   int32
}

const inSpill = -1

// put compresses data, using scratch as working space.
func (s *store) put(data []byte, scratch *[]byte) (location, error) {
	*scratch = slices.Grow((*scratch)[:0], s2.MaxEncodedLen(len(data)))
	packed := s2.Encode((*scratch)[:cap(*scratch)], data)
	at, room, err := s.reserve(len(packed))
	if err != nil {
		return at, err
	}
	if at.slab != inSpill {
		copy(room, packed)
	} else if _, err := s.spill.WriteAt(packed, at.offset); err != nil {
		return at, spillError(err)
	}
	return at, nil
}

func (s *store) reserve(n int) (at location, room []byte, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if int64(n) > s.budget {
		if s.spill == nil {
			if s.spill, err = createUnlinked(os.TempDir()); err != nil {
				return at, nil, spillError(err)
			}
		}
		at = location{s.spilled, inSpill, int32(n)}
		s.spilled += int64(n)
		return at, nil, nil
	}
	if len(s.slabs) == 0 || s.used+n > slabSize {
		slab, err := allocateSlab()
		if err != nil {
			return at, nil, fmt.Errorf("out of memory (lower --memory): %w", err)
		}
		s.slabs, s.used = append(s.slabs, slab), 0
	}
	last := len(s.slabs) - 1
	at, room = location{int64(s.used), int32(last), int32(n)}, s.slabs[last][s.used:s.used+n]
	s.used += n
	s.budget -= int64(n)
	return at, room, nil
}

func spillError(err error) error {
	return fmt.Errorf("cannot write to the temporary folder %s: %w; point TMPDIR at one with room, or raise --memory",
		os.TempDir(), withoutPath(err))
}

// get decodes a block into buf, which has its exact size.
func (s *store) get(at location, buf []byte) error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	var packed []byte
	switch {
	case s.closed:
		return errors.New("the archive is closed")
	case at.size == 0:
		return ErrNotKept
	case at.slab == inSpill:
		scratch := newBuffer()
		defer releaseBuffer(scratch)
		packed = slices.Grow((*scratch)[:0], int(at.size))[:at.size]
		if _, err := s.spill.ReadAt(packed, at.offset); err != nil {
			return fmt.Errorf("reading the temporary file: %w", withoutPath(err))
		}
	default:
		packed = s.slabs[at.slab][at.offset : at.offset+int64(at.size)]
	}
	_, err := s2.Decode(buf, packed)
	return err
}

func (s *store) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, slab := range s.slabs {
		freeSlab(slab)
	}
	if s.spill != nil {
		_ = s.spill.Close() // its content is being thrown away
	}
	s.slabs, s.spill, s.closed = nil, nil, true
}
