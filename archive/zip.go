package archive

import (
	"errors"
	"io"
	"os"
	"sync/atomic"

	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"
)

const zipEncrypted = 1 << 0

const lockedZip = "is a password-protected zip: unzip it with the password, then open the folder"

// readZip needs random access, so a zip that is not on disk is stored first.
func (p *pass) readZip(s stream) {
	var whole *io.SectionReader
	if s.place != nil {
		f, err := os.Open(s.place.path)
		if err != nil {
			p.damage(s.path, "%s", describe(err))
			return
		}
		defer f.Close()
		whole = io.NewSectionReader(meterAt{f, p}, s.place.offset, s.size)
	} else {
		spool := p.spool(s)
		whole = io.NewSectionReader(spool, 0, spool.Size)
	}
	zr, err := zip.NewReader(whole, whole.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		p.damage(s.path, "the zip is cut short or corrupt: its directory is missing, so files at its end may be lost")
		p.salvageZip(s, whole)
		return
	}
	zr.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor())
	var locked atomic.Bool
	p.inParallel(len(zr.File), func(i int) {
		switch f := zr.File[i]; {
		case !p.countMember() || !f.Mode().IsRegular():
		case f.Flags&zipEncrypted != 0:
			locked.Store(true)
		default:
			p.readZipMember(s, f)
		}
	})
	if locked.Load() {
		p.damage(s.path, lockedZip)
	}
}

func (p *pass) readZipMember(s stream, f *zip.File) {
	if n := len(f.Name); n > 0 && f.Name[n-1] == '\\' {
		return
	}
	r, err := f.Open()
	m := s.member(f.Name, f.Modified, r)
	if err != nil {
		p.damage(m.path, "%s", describe(err))
		return
	}
	defer r.Close()
	p.readStream(m)
}

// spool stores s in small pieces, as a zip reader asks for a few kilobytes at a time.
func (p *pass) spool(s stream) *File {
	f := &File{Path: s.path, store: p.store}
	piece := make([]byte, 8<<10)
	var scratch []byte
	for {
		n, readErr := fill(s.r, piece)
		if n > 0 {
			at, err := p.store.put(piece[:n], &scratch)
			if err != nil {
				p.abort(err)
			}
			f.extents = append(f.extents, &extent{offset: f.Size, size: n, stored: at})
			f.Size += int64(n)
		}
		if readErr != nil && !errors.Is(readErr, io.EOF) {
			p.damage(s.path, "%s", describe(readErr))
		}
		if readErr != nil || !p.withinLimits(f.Size) {
			return f
		}
	}
}

type meterAt struct {
	r io.ReaderAt
	p *pass
}

func (m meterAt) ReadAt(b []byte, offset int64) (int, error) {
	n, err := m.r.ReadAt(b, offset)
	m.p.countInput(int64(n))
	return n, err
}
