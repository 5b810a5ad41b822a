// Package codec turns Go values into bytes and back, for a cache that the same build reads again.
//
// It follows the types, so a new field is carried without a line being written for it, and a field that cannot
// be carried is an error. Unlike encoding/gob it takes unexported fields, keeps shared pointers shared and nil
// apart from empty, and decodes a string without allocating. The bytes hold no description of the types, and
// no checksum: the caller sees to both. docs/performance.md has its gain over gob.
package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"reflect"
	"sync"
	"unsafe"
)

// A Codec encodes and decodes values of type T. It is safe for concurrent use.
type Codec[T any] struct {
	plan func() *plan
}

// For returns the codec of T. Functions, channels and interfaces within T must be nil. A field with the tag
// `codec:"-"` is left out.
func For[T any]() *Codec[T] {
	return &Codec[T]{plan: sync.OnceValue(func() *plan {
		c := &compiler{plans: map[reflect.Type]*plan{}}
		return c.planFor(reflect.TypeFor[T]())
	})}
}

// Encode returns the bytes of v.
func (c *Codec[T]) Encode(v *T, known ...*Known) ([]byte, error) {
	e := &encoder{strings: map[string]int{}, pointers: map[target]int{rootOf(v): 0}, known: known}
	c.plan().encode(e, unsafe.Pointer(v))
	return e.out, e.err
}

// Decode returns the value whose bytes are data. Its strings share memory with data, which must not change afterwards.
func (c *Codec[T]) Decode(data []byte, known ...*Known) (*T, error) {
	v := new(T)
	d := decoders.Get().(*decoder)
	defer d.release()
	d.in, d.known, d.pointers = data, known, append(d.pointers, rootOf(v))
	c.plan().decode(d, unsafe.Pointer(v))
	if d.failed || d.at != len(data) {
		return nil, ErrMalformed
	}
	return v, nil
}

// Known lists values of one type that the reader has by other means. A pointer to one is written as its position,
// so the parts of a large whole can be decoded apart.
type Known struct {
	pointer   reflect.Type
	at        func(position uint64) unsafe.Pointer // nil past the end
	positions func() map[unsafe.Pointer]int
}

// KnownAs lists items. Encode and Decode must be given lists that agree.
func KnownAs[T any](items []*T) *Known {
	at := func(position int) *T {
		if position >= len(items) {
			return nil
		}
		return items[position]
	}
	return KnownBy(at, func() []*T { return items })
}

// KnownBy is KnownAs for items that are made on demand. Decode calls only at, which returns nil past the end.
func KnownBy[T any](at func(position int) *T, all func() []*T) *Known {
	return &Known{
		pointer: reflect.TypeFor[*T](),
		at:      func(position uint64) unsafe.Pointer { return unsafe.Pointer(at(int(min(position, math.MaxInt32)))) },
		positions: sync.OnceValue(func() map[unsafe.Pointer]int {
			items := all()
			positions := make(map[unsafe.Pointer]int, len(items))
			for i, item := range items {
				positions[unsafe.Pointer(item)] = i
			}
			return positions
		}),
	}
}

var nothingKnown = KnownAs[struct{}](nil)

func knownOf(known []*Known, pointer reflect.Type) *Known {
	for _, k := range known {
		if k.pointer == pointer {
			return k
		}
	}
	return nothingKnown
}

// ErrMalformed is the error for bytes that Encode did not write for this type.
var ErrMalformed = errors.New("malformed data")

// A target is what a pointer leads to. A struct and its first field share an address, but not a type.
type target struct {
	address unsafe.Pointer
	pointer reflect.Type
}

func rootOf[T any](v *T) target {
	return target{address: unsafe.Pointer(v), pointer: reflect.TypeFor[*T]()}
}

// Strings and pointers are numbered in the order in which they first appear, and are later given by their number.
type encoder struct {
	out      []byte
	strings  map[string]int
	pointers map[target]int
	known    []*Known
	err      error
}

// A number below longNumber is one byte. Any other is longNumber plus its size less 1, and then its bytes from the lowest.
// A varint would take a step for each byte of a time or a hash.
const longNumber = 256 - 8

func (e *encoder) number(n uint64) {
	if n < longNumber {
		e.out = append(e.out, byte(n))
		return
	}
	size := (bits.Len64(n) + 7) / 8
	e.out = binary.LittleEndian.AppendUint64(append(e.out, byte(longNumber+size-1)), n)
	e.out = e.out[:len(e.out)-8+size]
}

// text writes twice the length of a new string and its bytes, or twice the number of an old one plus 1.
func (e *encoder) text(s string) {
	if s == "" {
		e.number(0)
	} else if n, seen := e.strings[s]; seen {
		e.number(uint64(n)<<1 | 1)
	} else {
		e.number(uint64(len(s)) << 1)
		e.out = append(e.out, s...)
		e.strings[s] = len(e.strings)
	}
}

func (e *encoder) failf(format string, args ...any) {
	if e.err == nil {
		e.err = fmt.Errorf(format, args...)
	}
}

// After a failure a decoder reads only zeros, which end every recursion.
type decoder struct {
	in       []byte
	at       int
	strings  []string
	pointers []target
	known    []*Known
	failed   bool
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

func (d *decoder) release() {
	clear(d.strings)
	clear(d.pointers)
	*d = decoder{strings: d.strings[:0], pointers: d.pointers[:0]}
	decoders.Put(d)
}

func (d *decoder) fail() { d.failed, d.at = true, len(d.in) }

func (d *decoder) number() uint64 {
	if d.at >= len(d.in) {
		d.fail()
		return 0
	}
	first, rest := d.in[d.at], d.in[d.at+1:]
	if d.at++; first < longNumber {
		return uint64(first)
	}
	size := int(first-longNumber) + 1
	if len(rest) < 8 {
		var padded [8]byte
		copy(padded[:], d.bytes(uint64(size)))
		return binary.LittleEndian.Uint64(padded[:])
	}
	d.at += size
	return binary.LittleEndian.Uint64(rest) & (math.MaxUint64 >> (64 - 8*size))
}

// length reads the length of a slice or map. As an element takes a byte at least, a wrong one cannot exhaust memory.
func (d *decoder) length() (n int, isNil bool) {
	plusOne := d.number()
	if plusOne > uint64(len(d.in)-d.at)+1 {
		d.fail()
		return 0, true
	}
	return int(plusOne) - 1, plusOne == 0
}

func (d *decoder) bytes(n uint64) []byte {
	if n > uint64(len(d.in)-d.at) {
		d.fail()
		return nil
	}
	d.at += int(n)
	return d.in[d.at-int(n) : d.at]
}

func (d *decoder) text() string {
	code := d.number()
	switch n := code >> 1; {
	case code == 0:
		return ""
	case code&1 == 0:
		b := d.bytes(n)
		s := unsafe.String(unsafe.SliceData(b), len(b))
		d.strings = append(d.strings, s)
		return s
	case n < uint64(len(d.strings)):
		return d.strings[n]
	}
	d.fail()
	return ""
}
