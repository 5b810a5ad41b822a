package gunzip

import (
	"encoding/binary"
	"io"
)

const (
	inputSize = 128 << 10
	// wordSize bytes are loaded for each symbol, wherever it starts. That gives 57 bits, and a match takes 48 at most.
	wordSize = 8
)

// An input is a buffer that is read by the bit.
type input struct {
	from     io.Reader
	err      error // of from, for when buf is used up
	position int   // in bits
	end      int   // in bytes
	before   int64 // bytes that have left buf
	buf      [inputSize + wordSize]byte
}

// peek returns the next bits, the first of them lowest. Those past the end mean nothing.
func (in *input) peek() uint64 {
	return binary.LittleEndian.Uint64(in.buf[in.position>>3:]) >> (in.position & 7)
}

// refill makes sure of a whole word ahead, unless the input ends before that.
func (in *input) refill() {
	start := in.position >> 3
	if in.end-start >= wordSize || in.err != nil {
		return
	}
	in.end = copy(in.buf[:], in.buf[start:in.end])
	in.position -= 8 * start
	in.before += int64(start)
	for in.end < wordSize && in.err == nil {
		var n int
		n, in.err = in.from.Read(in.buf[in.end:inputSize])
		in.end += n
	}
}

// take reads a number of up to 32 bits.
func (in *input) take(bits int) (int, error) {
	in.refill()
	if in.position+bits > 8*in.end {
		return 0, unexpected(in.err)
	}
	n := in.peek() & (1<<bits - 1)
	in.position += bits
	return int(n), nil
}

func (in *input) alignToByte() { in.position = (in.position + 7) &^ 7 }

// Read is for a position at the start of a byte.
func (in *input) Read(p []byte) (int, error) {
	in.refill()
	if in.position == 8*in.end {
		return 0, in.err
	}
	n := copy(p, in.buf[in.position>>3:in.end])
	in.position += 8 * n
	return n, nil
}
