package archive

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"inquest/internal/base/blocks"

	"github.com/klauspost/compress/gzip"
)

// tarInput tracks the position in a tar stream and keeps the stream's own
// error, to tell a failing stream from a bad header.
type tarInput struct {
	r      io.Reader
	offset int64
	err    error
	ahead  []byte // read and put back
	// end is where the last member ended, with its padding.
	end int64
}

func (in *tarInput) Read(b []byte) (n int, err error) {
	switch {
	case len(in.ahead) > 0:
		n = copy(b, in.ahead)
		in.ahead = in.ahead[n:]
	case in.err != nil:
		err = in.err
	default:
		n, err = in.r.Read(b)
		in.err = err
	}
	in.offset += int64(n)
	return n, err
}

// readTar reads to the end of the stream, not just to the end marker: checksums
// come last, and another tar may have been appended.
func (p *pass) readTar(s stream) {
	in := &tarInput{r: s.r}
	last := ""
	for p.ctx.Err() == nil {
		start := in.offset
		err := p.readMembers(s, in, &last)
		where := ""
		if last != "" {
			where = " after " + last
		}
		if err != nil && in.err != nil {
			message := fmt.Sprintf("the archive is %s%s; any later files are lost", describe(err), where)
			p.damage(s.path, "%s", orSplit(message, s.path))
			return
		}
		more, litter := p.seekHeader(in)
		if err != nil || litter && more {
			p.damage(s.path, "a file header is corrupt%s; that file is lost", where)
		} else if size := (in.offset - start) &^ (tarBlock - 1); !litter && !isTarPadding(start+size-in.end, size) {
			p.damage(s.path, "the archive has zeros in place of files%s, as after an unfinished download; those files are lost", where)
		}
		if more {
			continue
		}
		// ErrHeader here is padding behind a member whose checksum was good.
		if in.err != nil && !errors.Is(in.err, io.EOF) && !errors.Is(in.err, gzip.ErrHeader) {
			p.damage(s.path, "the archive is %s; its files could not be verified", describe(in.err))
		}
		return
	}
}

// readMembers returns nil at the end marker. It keeps the last member's name in last.
func (p *pass) readMembers(s stream, in *tarInput, last *string) error {
	tr := tar.NewReader(in)
	for p.countMember() {
		before := in.offset
		in.end = (before + tarBlock - 1) &^ (tarBlock - 1)
		h, err := tr.Next()
		if errors.Is(err, io.EOF) {
			if in.offset-before < tarBlock {
				return io.ErrUnexpectedEOF
			}
			return nil
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return err
		}
		m := s.member(h.Name, h.ModTime, tr)
		*last = m.path
		switch h.Typeflag {
		case tar.TypeLink:
			p.mu.Lock()
			p.links = append(p.links, hardLink{m, s.member(h.Linkname, h.ModTime, nil).path})
			p.mu.Unlock()
		case tar.TypeReg, tar.TypeCont, tar.TypeGNUSparse:
			if !isSparse(h) {
				m.place, m.size = s.place.Plus(in.offset), h.Size
			}
			p.readStream(m)
		}
		if err := p.discard(tr); err != nil {
			return err
		}
	}
	return nil
}

func isSparse(h *tar.Header) bool {
	for key := range h.PAXRecords {
		if strings.HasPrefix(key, "GNU.sparse.") {
			return true
		}
	}
	return h.Typeflag == tar.TypeGNUSparse
}

// seekHeader advances to the next header, if any, and says whether it passed anything but zeros.
func (p *pass) seekHeader(in *tarInput) (found, litter bool) {
	block := make([]byte, tarBlock)
	for {
		n, _ := blocks.Fill(in, block)
		if n < tarBlock || !p.countUnpacked(n) {
			return false, litter
		}
		if isTarHeader(block) {
			in.ahead = block
			in.offset -= tarBlock
			return true, litter
		}
		litter = litter || bytes.Count(block, []byte{0}) != n
	}
}

// A hardLink is a member whose content is that of an earlier one.
type hardLink struct {
	stream
	target string
}

func (p *pass) readHardLinks() {
	byPath := make(map[string]*File, len(p.Files()))
	for _, f := range p.Files() {
		byPath[f.Path] = f
	}
	for _, link := range p.links {
		if target := byPath[link.target]; target != nil && !isLeftover(link.path) {
			link.r, link.place = target.Open(), blocks.PlaceOf(target)
			p.readFile(link.stream)
		} else if p.Want != nil && p.Want(link.path) && !p.Want(link.target) && !isLeftover(link.path) {
			p.damage(link.path, "%s to %s, which was passed over; unpack the archive to read it", skippedLink, link.target)
		}
	}
}

const skippedLink = "skipped: a hard link"

// SkippedLinks reports whether a file that was wanted is a hard link to one that was not. A pass that wants both reads it.
func SkippedLinks(a *Archive) bool {
	return slices.ContainsFunc(a.Problems, func(p Problem) bool { return strings.HasPrefix(p.Message, skippedLink) })
}
