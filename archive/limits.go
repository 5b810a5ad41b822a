package archive

import (
	"errors"
	"fmt"
	"io"
	"sync"
)

const (
	maxNesting     = 3       // archives within the outermost one
	maxLayers      = 4       // compressions around one stream
	maxDictionary  = 2 << 30 // of xz and zstd
	maxExpansion   = 1000
	expansionGrace = 1 << 30 // unpacked bytes before expansion is judged
)

// maxFiles is a variable only so that a test can lower it.
var maxFiles int64 = 2_000_000

// ErrLimit is wrapped by the error for input that is too large to accept.
var ErrLimit = errors.New("refused")

func (p *pass) countInput(n int64) {
	p.input.Add(n)
	p.Progress.Read.Add(n)
}

// countUnpacked reports whether the pass may go on after n more bytes.
func (p *pass) countUnpacked(n int) bool {
	p.Progress.Unpacked.Add(int64(n))
	return p.withinLimits(p.unpacked.Add(int64(n)))
}

// withinLimits ends the pass, and returns false, if total bytes are too many.
func (p *pass) withinLimits(total int64) bool {
	switch {
	case total > p.MaxSize:
		p.abort(fmt.Errorf("%w: it unpacks to more than the size limit of %d bytes (--max-size)", ErrLimit, p.MaxSize))
	case total > expansionGrace && total/maxExpansion > p.input.Load():
		p.abort(fmt.Errorf("%w: it expands past the limit of %d:1, as a decompression bomb does", ErrLimit, maxExpansion))
	}
	return p.ctx.Err() == nil
}

// countMember reports whether the pass may go on after one more member of any type.
func (p *pass) countMember() bool {
	if p.count.Add(1) > maxFiles {
		p.abort(fmt.Errorf("%w: it holds more than the limit of %d files", ErrLimit, maxFiles))
	}
	return p.ctx.Err() == nil
}

var discarded = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// discard reads the rest of r, which counts towards the limits although nobody wants it.
func (p *pass) discard(r io.Reader) error {
	buf := discarded.Get().(*[32 << 10]byte)
	defer discarded.Put(buf)
	for {
		n, err := r.Read(buf[:])
		if !p.countUnpacked(n) {
			return p.ctx.Err()
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
