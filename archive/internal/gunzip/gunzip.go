// Package gunzip reads gzip (RFC 1952) and the DEFLATE within it (RFC 1951).
//
// One core must decompress the whole of a .tar.gz, so that sets the time of a pass, and the libraries are made for
// any reader and a small window. This decoder owns two large buffers, and so can take eight bytes of input and
// copy 32 of output at a time. compress/gzip is its reference in tests, and lends it its errors.
package gunzip

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
)

// A Reader decompresses gzip members, one after another. Before an error it gives all that could be decoded.
type Reader struct {
	d        decoder
	given    int  // of d.out
	inMember bool // its header has been read, and its trailer has not
	sum      uint32
	size     uint32
	err      error
}

// Reset starts on r, and reads the first header.
func (z *Reader) Reset(r io.Reader) error {
	z.d.reset(r)
	z.given = 0
	z.err = z.readHeader()
	return z.err
}

func (z *Reader) Read(p []byte) (int, error) {
	for z.given == z.d.written && z.err == nil {
		z.err = z.advance()
	}
	n := copy(p, z.d.out[z.given:z.d.written])
	z.given += n
	if z.given < z.d.written {
		return n, nil
	}
	return n, z.err
}

// advance may be called only when all output has been given.
func (z *Reader) advance() error {
	if !z.inMember {
		return z.readHeader()
	}
	z.d.slide()
	z.given = z.d.written
	ended, err := z.d.inflate()
	fresh := z.d.out[z.given:z.d.written]
	z.sum = crc32.Update(z.sum, crc32.IEEETable, fresh)
	z.size += uint32(len(fresh))
	if err != nil || !ended {
		return err
	}
	return z.readTrailer()
}

// The flags of a header.
const (
	hasChecksum = 1 << (iota + 1)
	hasExtra
	hasName
	hasComment
)

// readHeader returns io.EOF where the input ends before it.
func (z *Reader) readHeader() error {
	sum := crc32.NewIEEE()
	in := io.TeeReader(&z.d.input, sum)
	var fixed [10]byte
	if _, err := io.ReadFull(in, fixed[:]); err != nil {
		return err
	}
	if !bytes.HasPrefix(fixed[:], []byte("\x1f\x8b\x08")) {
		return gzip.ErrHeader
	}
	flags := fixed[3]
	var word uint16
	var err error
	if flags&hasExtra != 0 {
		if err = binary.Read(in, binary.LittleEndian, &word); err == nil {
			_, err = io.CopyN(io.Discard, in, int64(word))
		}
	}
	for _, text := range []byte{hasName, hasComment} {
		for last := []byte{flags & text}; err == nil && last[0] != 0; { // it ends with a zero
			_, err = io.ReadFull(in, last)
		}
	}
	if want := uint16(sum.Sum32()); err == nil && flags&hasChecksum != 0 {
		if err = binary.Read(in, binary.LittleEndian, &word); err == nil && word != want {
			return gzip.ErrHeader
		}
	}
	z.inMember, z.sum, z.size = true, 0, 0
	z.d.startStream()
	return unexpected(err)
}

func (z *Reader) readTrailer() error {
	z.inMember = false
	z.d.alignToByte()
	var trailer [8]byte
	if _, err := io.ReadFull(&z.d.input, trailer[:]); err != nil {
		return unexpected(err)
	}
	if binary.LittleEndian.Uint32(trailer[:]) != z.sum || binary.LittleEndian.Uint32(trailer[4:]) != z.size {
		return gzip.ErrChecksum
	}
	return nil
}

func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
