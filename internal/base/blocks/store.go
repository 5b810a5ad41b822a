package blocks

import (
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/s2"
)

const slabSize = 16 << 20

// A store holds S2-compressed blocks in one place: in slabs while they fit its budget, and from then on in a
// temporary file that has no name. That of a restored archive has them in saved.
type store struct {
	mu     sync.RWMutex
	budget int64
	end    int64 // of the last block
	slabs  [][]byte
	spill  *os.File
	closed bool

	saved    Saved
	original *original

	lastLong atomic.Pointer[longBlock]
}

// location is where a block lies in a store. Its zero value is nowhere.
type location struct {
	offset int64 // in the file, or in the slabs laid end to end
	size   int32
	sum    uint32 // only in saved
}

func checksum(packed []byte) uint32 { return crc32.ChecksumIEEE(packed) }

var errClosed = errors.New("the archive is closed")

// put stores data, using scratch as working space.
func (s *store) put(data []byte, scratch *[]byte) (location, error) {
	packed := compress(data, scratch)
	at, err := s.reserve(int64(len(packed)))
	if err != nil {
		return at, err
	}
	s.mu.RLock() // the slabs may have been moved since, and then its place is in the file
	defer s.mu.RUnlock()
	if s.slabs != nil {
		copy(s.inSlab(at), packed)
	} else if _, err := s.spill.WriteAt(packed, at.offset); err != nil {
		return at, spillError(err)
	}
	return at, nil
}

func compress(data []byte, scratch *[]byte) []byte {
	*scratch = slices.Grow((*scratch)[:0], s2.MaxEncodedLen(len(data)))
	return s2.Encode((*scratch)[:cap(*scratch)], data)
}

func (s *store) reserve(size int64) (at location, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.spill == nil && s.end+size > s.budget {
		if err := s.moveToSpill(); err != nil {
			return at, spillError(err)
		}
	}
	if room := int64(len(s.slabs)) * slabSize; s.spill == nil && s.end+size > room {
		slab, err := allocateSlab()
		if err != nil {
			return at, fmt.Errorf("out of memory (lower --memory): %w", err)
		}
		s.slabs, s.end = append(s.slabs, slab), room
	}
	at = location{offset: s.end, size: int32(size)}
	s.end += size
	return at, nil
}

func (s *store) inSlab(at location) []byte {
	return s.slabs[at.offset/slabSize][at.offset%slabSize:][:at.size]
}

// moveToSpill gives up the slabs: an archive that outgrows the budget has a large index, which needs the memory more.
func (s *store) moveToSpill() error {
	spill, err := createUnlinked(os.TempDir())
	if err != nil {
		return err
	}
	for i, slab := range s.slabs {
		if _, err := spill.Write(slab[:min(slabSize, s.end-int64(i)*slabSize)]); err != nil {
			_ = spill.Close() // its content is being thrown away
			return err
		}
	}
	s.freeSlabs()
	s.spill = spill
	return nil
}

func (s *store) freeSlabs() {
	for _, slab := range s.slabs {
		freeSlab(slab)
	}
	s.slabs = nil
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
	case s.slabs != nil:
		return use(s.inSlab(at))
	}
	scratch := newBuffer()
	defer releaseBuffer(scratch)
	packed := slices.Grow((*scratch)[:0], int(at.size))[:at.size]
	if s.saved != nil {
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
	s.freeSlabs()
	if s.spill != nil {
		_ = s.spill.Close() // its content is being thrown away
	}
	if s.saved != nil && !s.closed {
		_ = s.saved.Close() // it was only read
	}
	if s.original != nil {
		s.original.close()
	}
	s.spill, s.closed = nil, true
	s.lastLong.Store(nil)
}
