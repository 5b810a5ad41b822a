package gunzip

import (
	"compress/flate"
	"encoding/binary"
	"io"
	"slices"
)

const (
	windowSize   = 32 << 10 // how far back a match may start
	outputSize   = 256 << 10
	longestMatch = 258
	stride       = 32 // bytes that are copied at a time, and so may be written past a match
)

// A decoder inflates DEFLATE streams.
type decoder struct {
	input
	written int // of out
	oldest  int // where in out the stream starts, or 0 once that has slid away

	inBlock, lastBlock  bool
	stored              int // bytes left of a block that is not compressed, or -1 in one that is
	literals, distances table
	fixed               bool // they hold the fixed codes, which a flood of tiny blocks must not build anew
	out                 [outputSize + longestMatch + stride]byte
}

func (d *decoder) reset(from io.Reader) {
	d.from, d.err, d.position, d.end, d.before, d.written = from, nil, 0, 0, 0, 0
}

func (d *decoder) startStream() { d.oldest, d.inBlock, d.lastBlock = d.written, false, false }

// slide makes room in a full out, and keeps only the window.
func (d *decoder) slide() {
	if gone := d.written - windowSize; d.written >= outputSize {
		d.written = copy(d.out[:], d.out[gone:d.written])
		d.oldest = max(d.oldest-gone, 0)
	}
}

// inflate adds to out until that is full, or the stream ends.
func (d *decoder) inflate() (ended bool, err error) {
	for d.written < outputSize && err == nil {
		switch {
		case !d.inBlock && d.lastBlock:
			return true, nil
		case !d.inBlock:
			err = d.startBlock()
		case d.stored >= 0:
			err = d.copyStored()
		default:
			err = d.decodeSome()
		}
	}
	return false, err
}

func (d *decoder) corrupt() error { return flate.CorruptInputError(d.before + int64(d.position>>3)) }

func (d *decoder) startBlock() error {
	header, err := d.take(3)
	if err != nil {
		return err
	}
	d.inBlock, d.lastBlock, d.stored = true, header&1 != 0, -1
	switch header >> 1 {
	case 0:
		d.alignToByte()
		sizes, err := d.take(32)
		if d.stored = sizes & 0xffff; err == nil && uint16(sizes>>16) != ^uint16(sizes) {
			return d.corrupt()
		}
		return err
	case 1:
		if !d.fixed {
			d.fixed = d.literals.build(fixedLiterals, literalMeanings[:]) && d.distances.build(fixedDistances, distanceMeanings[:])
		}
		return nil
	case 2:
		d.fixed = false
		return d.readCodes()
	}
	return d.corrupt()
}

func run(length uint8, symbols int) []uint8 { return slices.Repeat([]uint8{length}, symbols) }

// The code lengths of a block that states none.
var (
	fixedLiterals  = slices.Concat(run(8, 144), run(9, 112), run(7, 24), run(8, 8))
	fixedDistances = run(5, 32)
)

func (d *decoder) copyStored() error {
	if d.stored == 0 {
		d.inBlock = false
		return nil
	}
	n, err := d.Read(d.out[d.written:min(d.written+d.stored, outputSize)])
	d.written, d.stored = d.written+n, d.stored-n
	return unexpected(err)
}

// readCodes reads the code lengths of a block, which are themselves coded (RFC 1951, 3.2.7).
func (d *decoder) readCodes() error {
	counts, err := d.take(14)
	if err != nil {
		return err
	}
	literals, distances := counts&31+257, counts>>5&31+1
	if literals > 286 || distances > 30 {
		return d.corrupt()
	}
	var ofLengths [19]uint8
	for _, symbol := range []int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}[:counts>>10+4] {
		length, err := d.take(3)
		if err != nil {
			return err
		}
		ofLengths[symbol] = uint8(length)
	}
	if !d.literals.build(ofLengths[:], literalMeanings[:]) {
		return d.corrupt()
	}
	lengths, err := d.readLengths(&d.literals, literals+distances)
	if err != nil {
		return err
	}
	if !d.literals.build(lengths[:literals], literalMeanings[:]) || !d.distances.build(lengths[literals:], distanceMeanings[:]) {
		return d.corrupt()
	}
	return nil
}

// repeats are the symbols from 16 on. The first repeats the length before it, and the others repeat 0.
var repeats = [...]struct{ least, extraBits int }{{3, 2}, {3, 3}, {11, 7}}

func (d *decoder) readLengths(code *table, n int) ([]uint8, error) {
	lengths := make([]uint8, 0, n)
	for len(lengths) < n {
		d.refill()
		e := code.lookUp(d.peek())
		if _, err := d.take(max(e.size(), 1)); err != nil {
			return nil, err
		}
		symbol := e.value()
		if e == 0 || symbol == 16 && len(lengths) == 0 {
			return nil, d.corrupt()
		}
		if symbol < 16 {
			lengths = append(lengths, uint8(symbol))
			continue
		}
		more, err := d.take(repeats[symbol-16].extraBits)
		if err != nil {
			return nil, err
		}
		var length uint8
		if symbol == 16 {
			length = lengths[len(lengths)-1]
		}
		for range repeats[symbol-16].least + more {
			lengths = append(lengths, length)
		}
	}
	if len(lengths) > n {
		return nil, d.corrupt()
	}
	return lengths, nil
}

// decodeSome decodes the symbols that surely lie within the buffer. In the
// last word of the input it decodes one, and takes it back if it was cut.
func (d *decoder) decodeSome() error {
	d.refill()
	written := d.written
	valid := d.decodeUpTo(max(8*(d.end-wordSize), d.position))
	if d.position > 8*d.end {
		d.written = written
		return unexpected(d.err)
	}
	if !valid {
		return d.corrupt()
	}
	return nil
}

// decodeUpTo decodes the symbols that start at or before the bit last, while out has room and the block lasts.
// This loop is most of the time that opening an archive takes.
func (d *decoder) decodeUpTo(last int) (valid bool) {
	position, written := d.position, d.written
	valid = true
	for position <= last && written < outputSize {
		word := binary.LittleEndian.Uint64(d.buf[position>>3&(inputSize-1):]) >> (position & 7)
		e := d.literals.lookUp(word)
		position += e.size()
		if e&kindBits == literal {
			d.out[written] = byte(e.value())
			written++
			// Literals come in runs, and the word has the bits of another.
			if e = d.literals[word>>e.size()&(1<<firstBits-1)]; e&kindBits == literal && position <= last {
				position += e.size()
				d.out[written] = byte(e.value())
				written++
			}
			continue
		}
		if e&kindBits == special {
			d.inBlock, valid = false, e.value() == endOfBlock
			break
		}
		length := e.withExtra(word)
		word >>= e.size()
		e = d.distances.lookUp(word)
		position += e.size()
		distance := e.withExtra(word)
		from := written - distance
		if e&kindBits != base || from < d.oldest {
			valid = false
			break
		}
		end := written + length
		if distance >= stride/2 {
			for ; written < end; written, from = written+stride, from+stride {
				copyStride((*[stride]byte)(d.out[written:written+stride]), (*[stride]byte)(d.out[from:from+stride]))
			}
		} else {
			for ; written < end; written, from = written+1, from+1 {
				d.out[written] = d.out[from]
			}
		}
		written = end
	}
	d.position, d.written = position, written
	return valid
}

// copyStride copies in halves, so the second may be of bytes that the first has just written.
func copyStride(to, from *[stride]byte) {
	const half = stride / 2
	*(*[half]byte)(to[:]) = *(*[half]byte)(from[:])
	*(*[half]byte)(to[half:]) = *(*[half]byte)(from[half:])
}
