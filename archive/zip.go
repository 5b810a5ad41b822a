package archive

import (
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"
)

const zipEncrypted = 1 << 0

// readZip needs random access, so a zip that is not on disk is stored first.
func (p *pass) readZip(s stream) {
	var whole *io.SectionReader
	if s.place != nil {
		f, err := os.Open(s.place.Path)
		if err != nil {
			p.damage(s.path, "%s", describe(err))
			return
		}
		defer f.Close()
		whole = io.NewSectionReader(meterAt{f, p}, s.place.Offset, s.size)
	} else {
		spool := p.spool(s)
		whole = io.NewSectionReader(spool, 0, spool.Size)
	}
	if isLastOfSplitZip(whole) {
		p.damage(s.path, splitZip)
		return
	}
	zr, err := zip.NewReader(whole, whole.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		const cut = "the zip is cut short or corrupt: its directory is missing, so files at its end may be lost"
		p.damage(s.path, "%s", orSplit(cut, s.path))
		p.salvageZip(s, whole)
		return
	}
	zr.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor())
	members := p.readableMembers(s, zr)
	p.inParallel(len(members), func(i int) { p.readZipMember(s, members[i]) })
}

// readableMembers reports what cannot be read once for the zip, not for each file.
func (p *pass) readableMembers(s stream, zr *zip.Reader) (members []*zip.File) {
	locked, unknown := false, map[uint16]int{}
	for _, f := range zr.File {
		switch {
		case !p.countMember() || !f.Mode().IsRegular():
		case f.Flags&zipEncrypted != 0:
			locked = true
		case f.Method != zip.Store && f.Method != zip.Deflate && f.Method != zstd.ZipMethodWinZip:
			unknown[f.Method]++
		default:
			members = append(members, f)
		}
	}
	if locked {
		p.damage(s.path, lockedZip)
	}
	for _, method := range slices.Sorted(maps.Keys(unknown)) {
		p.damage(s.path, "%s", unknownZipMethod(method, unknown[method]))
	}
	return members
}

// isLastOfSplitZip reports whether r ends with a zip's end record that counts parts before this one.
func isLastOfSplitZip(r *io.SectionReader) bool {
	const endRecord, zip64 = 22, 0xffff
	end := make([]byte, endRecord)
	if _, err := r.ReadAt(end, r.Size()-endRecord); err != nil || string(end[:4]) != "PK\x05\x06" {
		return false
	}
	part := binary.LittleEndian.Uint16(end[4:])
	return part != 0 && part != zip64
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

// spool stores s, as a zip is read from its end.
func (p *pass) spool(s stream) *File { return p.Spool(s.path, s.r, p.withinLimits) }

type meterAt struct {
	r io.ReaderAt
	p *pass
}

func (m meterAt) ReadAt(b []byte, offset int64) (int, error) {
	n, err := m.r.ReadAt(b, offset)
	m.p.countInput(int64(n))
	return n, err
}
