package archive

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"strings"
	"time"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zip"
)

// localHeader precedes each member's name and data in a zip.
type localHeader struct {
	Magic                              uint32
	Version, Flags, Method, Time, Date uint16
	CRC, PackedSize, Size              uint32
	NameLength, ExtraLength            uint16
}

// salvageZip reads a zip from the front, for when the directory at its end is gone.
func (p *pass) salvageZip(s stream, r io.Reader) {
	in := bufio.NewReaderSize(r, 64<<10)
	for seekLocalHeader(in) && p.countMember() {
		var h localHeader
		if binary.Read(in, binary.LittleEndian, &h) != nil {
			return
		}
		fields := make([]byte, int(h.NameLength)+int(h.ExtraLength))
		if _, err := io.ReadFull(in, fields); err != nil {
			return
		}
		if h.Flags&zipEncrypted != 0 {
			p.damage(s.path, lockedZip)
			return
		}
		var content io.Reader
		switch h.Method {
		case zip.Deflate:
			content = flate.NewReader(in)
		case zip.Store:
			content = io.LimitReader(in, int64(h.PackedSize))
		default:
			continue
		}
		if name := string(fields[:h.NameLength]); !strings.HasSuffix(name, "/") {
			p.readStream(s.member(name, h.modTime(), content))
		}
		// The zip is already reported as damaged; an error here adds nothing.
		_ = p.discard(content)
	}
}

func (h localHeader) modTime() time.Time {
	d, t := int(h.Date), int(h.Time)
	return time.Date(1980+d>>9, time.Month(d>>5&15), d&31, t>>11, t>>5&63, t&31*2, 0, time.UTC)
}

func seekLocalHeader(in *bufio.Reader) bool {
	magic := []byte("PK\x03\x04")
	for {
		ahead, err := in.Peek(4096)
		if i := bytes.Index(ahead, magic); i >= 0 {
			_, err = in.Discard(i)
			return err == nil
		}
		if err != nil {
			return false
		}
		if _, err := in.Discard(len(ahead) - len(magic)); err != nil {
			return false
		}
	}
}
