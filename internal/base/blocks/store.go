package blocks

import (
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"
)

const slabSize = 16 << 20

// A store holds S2-compressed blocks: in slabs up to its budget, then in a
// temporary file that has no name. That of a restored archive has them all in saved.
type store struct {
	mu      sync.RWMutex
	budget  int64 // bytes that may still go to slabs
	slabs   [][]byte
	used    int // of the last slab
	spill   *os.File
	spilled int64
	closed  bool

	saved    Saved
	original *original
}

// location is where a block lies in a store. Its zero value is nowhere.
type location struct {
	offset int64
	slab   int32 // or inSpill, or inSaved
	size   int32
	sum    uint32 // only inSaved
}

const (
	inSpill = -1
	inSaved = -2
)

func checksum(packed []byte) uint32 { return crc32.ChecksumIEEE(packed) }

var errClosed = errors.New("the archive is closed")

// put stores data, using scratch as working space.
func (s *store) put(data []byte, scratch *[]byte) (location, error) {
	packed := compress(data, scratch)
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

func compress(data []byte, scratch *[]byte) []byte {
	*scratch = slices.Grow((*scratch)[:0], s2.MaxEncodedLen(len(data)))
	return s2.Encode((*scratch)[:cap(*scratch)], data)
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
		at = location{offset: s.spilled, slab: inSpill, size: int32(n)}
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
	at = location{offset: int64(s.used), slab: int32(last), size: int32(n)}
	room = s.slabs[last][s.used : s.used+n]
	s.used += n
	s.budget -= int64(n)
	return at, room, nil
}

func spillError(err error) error {
	return fmt.Errorf("cannot write to the temporary folder %s: %w; point TMPDIR at one with room, or raise --memory",
		os.TempDir(), WithoutPath(err))
}

// unpack decodes a block, into buf if that is large enough.
func (s *store) unpack(at location, buf []byte) (data []byte, err error) {
	err = s.withPacked(at, func(packed []byte) (err error) {
		data, err = s2.Decode(buf, packed)
		return err
	})
	return data, err
}

// withPacked lends a block, as it is stored, to use.
func (s *store) withPacked(at location, use func(packed []byte) error) error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	switch {
	case s.closed:
		return errClosed
	case at.size == 0:
		return ErrNotKept
	case at.slab >= 0:
		return use(s.slabs[at.slab][at.offset : at.offset+int64(at.size)])
	}
	scratch := newBuffer()
	defer releaseBuffer(scratch)
	packed := slices.Grow((*scratch)[:0], int(at.size))[:at.size]
	if at.slab == inSaved {
		if n, _ := s.saved.ReadAt(packed, at.offset); n < len(packed) || checksum(packed) != at.sum {
			return errCorrupt
		}
	} else if _, err := s.spill.ReadAt(packed, at.offset); err != nil {
		return fmt.Errorf("reading the temporary file: %w", WithoutPath(err))
	}
	return use(packed)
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
	if s.saved != nil && !s.closed {
		_ = s.saved.Close() // it was only read
	}
	if s.original != nil {
		s.original.close()
	}
	s.slabs, s.spill, s.closed = nil, nil, true
}
