// Package entryid computes the ids of timeline entries. Saved marks refer to
// them, so the hash must never change.
package entryid

import (
	"encoding/binary"

	"github.com/cespare/xxhash/v2"

	"inquest/index/internal/kinds"
)

// Hash identifies what a source says of an object at a time. Parts tell apart what is otherwise alike.
func Hash(source string, at int64, object kinds.Ref, parts ...string) uint64 {
	var room [512]byte
	buf := binary.BigEndian.AppendUint64(append(room[:0], source...), uint64(at))
	for _, part := range [...]string{object.Group, object.Kind, object.Namespace, object.Name} {
		buf = append(append(buf, 0), part...)
	}
	for i, part := range parts {
		if len(buf)+len(part) >= len(room) { // a message, which is hashed where it lies
			return hashInPlace(buf, parts[i:])
		}
		buf = append(append(buf, 0), part...)
	}
	return xxhash.Sum64(buf)
}

func hashInPlace(start []byte, parts []string) uint64 {
	sum := xxhash.New()
	_, _ = sum.Write(start) // a Digest never fails
	for _, part := range parts {
		_, _ = sum.WriteString("\x00")
		_, _ = sum.WriteString(part)
	}
	return sum.Sum64()
}
