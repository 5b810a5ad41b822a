package archive

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"io"
	"slices"
	"sync"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"inquest/internal/base/blocks"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"
)

// A stream is bytes of a format that is not yet known.
type stream struct {
	path    string
	r       io.Reader
	modTime time.Time
	top     bool          // it is the input itself
	nesting int           // archives around it
	layers  int           // compressions already taken off it
	place   *blocks.Place // where it lies on disk as it is, if it does
	size    int64         // known only with place
}

// member describes a file inside the archive s.
func (s stream) member(name string, modTime time.Time, r io.Reader) stream {
	name = cleanName(name)
	if !s.top {
		name = s.path + "!/" + name
	}
	return stream{path: name, r: r, modTime: modTime, nesting: s.nesting + 1}
}

func (p *pass) readStream(s stream) {
	if !s.top && isLeftover(s.path) {
		return
	}
	if p.Closed != nil && p.Closed(s.path) {
		p.readFile(s)
		return
	}
	var head []byte
	head, s.r = peek(s.r, tarBlock)
	switch format := sniff(head); {
	case format == plainFormat:
		p.readPlain(s, head)
	case format != tarFormat && format != zipFormat:
		p.readCompressed(s, format)
	case s.nesting > maxNesting:
		p.damage(s.path, "skipped: archives are nested more than %d deep", maxNesting)
	case format == tarFormat:
		p.readTar(s)
	default:
		p.readZip(s)
	}
}

func (p *pass) readPlain(s stream, head []byte) {
	if isLZ4(head) {
		p.damage(s.path, lz4File)
		return
	}
	if s.top || namedAsArchive(s.path) {
		if what := impostor(s.path, head); what != "" {
			p.damage(s.path, "%s", what)
			return
		}
		if !s.top && s.layers == 0 && len(head) > 0 {
			p.damage(s.path, "is named as an archive, but does not start as one")
		}
	}
	// Text that starts with a byte-order mark is not as it lies on disk.
	if slices.ContainsFunc([]string{"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"}, func(mark string) bool { return bytes.HasPrefix(head, []byte(mark)) }) {
		s.r, s.place = transform.NewReader(s.r, unicode.BOMOverride(transform.Nop)), nil
		head, s.r = peek(s.r, tarBlock)
	}
	if p.Unfold != nil {
		if unfold := p.Unfold(s.path, head); unfold != nil {
			unfold(s.r, func(name string, r io.Reader) { p.readPart(s, name, r) })
			return
		}
	}
	p.readFile(s)
}

// readPart reads what Unfold emits.
func (p *pass) readPart(whole stream, name string, r io.Reader) {
	if whole.r = r; name == "" {
		p.readFile(whole)
	} else if whole.top = false; p.countMember() {
		p.readFile(whole.member(name, whole.modTime, r))
	}
}

var (
	inputBuffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 128<<10) }}
	gzipReaders  = sync.Pool{New: func() any { return new(gzip.Reader) }}
)

func (p *pass) readCompressed(s stream, format format) {
	if s.layers == maxLayers {
		p.damage(s.path, "skipped: compressed more than %d times over", maxLayers)
		return
	}
	in := inputBuffers.Get().(*bufio.Reader)
	defer inputBuffers.Put(in)
	in.Reset(s.r)
	s.place = nil
	s.layers++
	var err error
	switch format {
	case gzipFormat:
		z := gzipReaders.Get().(*gzip.Reader)
		defer gzipReaders.Put(z)
		s.r, err = z, z.Reset(in)
	case zstdFormat:
		var z *zstd.Decoder
		if z, err = zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxDictionary)); err == nil {
			defer z.Close()
		}
		s.r = z
	case xzFormat:
		s.r, err = xz.NewReader(in, maxDictionary)
	default:
		s.r = bzip2.NewReader(in)
	}
	if err != nil {
		p.damage(s.path, "%s", describe(err))
		return
	}
	p.readStream(s)
}

// peek returns up to n first bytes of r, and a reader of all of r.
func peek(r io.Reader, n int) ([]byte, io.Reader) {
	head, rest := take(r, n)
	return head, io.MultiReader(bytes.NewReader(head), rest)
}

// take returns up to n first bytes of r, and a reader of the rest. An error met
// on the way is left for that reader to return.
func take(r io.Reader, n int) ([]byte, io.Reader) {
	head := make([]byte, n)
	n, err := blocks.Fill(r, head)
	if err != nil {
		r = failed{err}
	}
	return head[:n], r
}

type failed struct{ err error }

func (f failed) Read([]byte) (int, error) { return 0, f.err }
