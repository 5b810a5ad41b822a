package gunzip

import "math/bits"

// An entry says what the next bits of the input stand for:
//
//	bits 0-5    how many of them to take: the code, and the extra bits after it
//	bits 8-13   how many of those are the code
//	bits 14-15  its kind
//	bits 16-31  a literal byte, the base of a length or distance, or the start of a subtable
//
// The entry of bits that are no code is 0.
type entry uint32

// The kinds of entry.
const (
	special  entry = iota << 14 // the end of the block, or no code
	literal                     // also a code length
	base                        // to which the extra bits are added
	subtable                    // the code goes on past the first table's bits
	kindBits = subtable
)

func (e entry) size() int  { return int(e & 63) }
func (e entry) value() int { return int(e >> 16) }

// withExtra returns the length or distance at the start of word.
func (e entry) withExtra(word uint64) int {
	return e.value() + int(word&(1<<(e&63)-1)>>(e>>8&63))
}

const (
	longestCode = 15
	firstBits   = 10
	restBits    = longestCode - firstBits
	// tableSize has room for the first table, and for a subtable for every two of 288 symbols.
	tableSize = 1 << 13
)

// A table decodes one Huffman code.
type table [tableSize]entry

func (t *table) lookUp(word uint64) entry {
	e := t[word&(1<<firstBits-1)]
	if e&kindBits == subtable {
		e = t[(e.value()+int(word>>firstBits&(1<<restBits-1)))&(tableSize-1)]
	}
	return e
}

// build fills t for the given code length of each symbol. meanings are the symbols' entries, without their codes.
// It reports whether the lengths make a code: one that uses all bits, has a single symbol, or has none.
func (t *table) build(lengths []uint8, meanings []entry) bool {
	var count, next [longestCode + 1]int
	for _, length := range lengths {
		count[length]++
	}
	used := 0 // of the codes of the current length
	for length := 1; length <= longestCode; length++ {
		next[length] = used * 2
		used = next[length] + count[length]
	}
	if single := count[1] == 1 && used == 1<<(longestCode-1); used != 1<<longestCode && used != 0 && !single {
		return false
	}
	clear(t[:1<<firstBits])
	free := 1 << firstBits
	for symbol, length := range lengths {
		if length == 0 {
			continue
		}
		code := int(bits.Reverse16(uint16(next[length])) >> (16 - length))
		next[length]++
		e := meanings[symbol] + entry(length) + entry(length)<<8
		into, step := t[:1<<firstBits], 1<<length
		if length > firstBits {
			link := &t[code&(1<<firstBits-1)]
			if *link == 0 {
				*link = subtable | entry(free)<<16
				free += 1 << restBits
			}
			into, step, code = t[link.value():][:1<<restBits], step>>firstBits, code>>firstBits
		}
		for ; code < len(into); code += step {
			into[code] = e
		}
	}
	return true
}

// endOfBlock is the value of the one special entry that is valid.
const endOfBlock = 1

// What the symbols of the three codes mean (RFC 1951, 3.2.5). The last two lengths and distances mean nothing.
var literalMeanings, distanceMeanings = func() (literals [288]entry, distances [32]entry) {
	for b := range entry(256) {
		literals[b] = literal | b<<16
	}
	literals[256] = special | endOfBlock<<16
	for i, length := 0, entry(3); i < 28; i++ {
		extra := entry(max(i/4-1, 0))
		literals[257+i] = base | length<<16 | extra
		length += 1 << extra
	}
	literals[285] = base | longestMatch<<16
	for i, distance := 0, entry(1); i < 30; i++ {
		extra := entry(max(i/2-1, 0))
		distances[i] = base | distance<<16 | extra
		distance += 1 << extra
	}
	return literals, distances
}()
