package cache

import (
	"cmp"
	"encoding/json"
	"hash/crc32"
	"io"
	"runtime"
	"slices"

	"github.com/klauspost/compress/s2"

	"inquest/internal/base/parallel"
)

// The answers of an entry are a header in JSON, and parts that are compressed one by one.
type answersHeader struct {
	Entry header       `json:"entry"`
	Key   string       `json:"key"`
	Parts []storedPart `json:"parts"`
	// Sum covers Parts, so that none can be lost unseen.
	Sum uint32 `json:"sum"`
}

type storedPart struct {
	Offset, Size int64
	Sum          uint32
}

func (h answersHeader) sum() uint32 {
	text, _ := json.Marshal(h.Parts) // numbers encode
	return crc32.ChecksumIEEE(text)
}

// KeepAnswers adds to the entry of the archive at path what was worked out from it. key stands for the options that this depends on.
func (c *Cache) KeepAnswers(path, key string, parts [][]byte) error {
	e, err := c.openEntry(path)
	if err != nil {
		return nil // it was forgotten or has changed meanwhile, and its next reader says so
	}
	defer e.Close()
	packed := make([][]byte, len(parts))
	parallel.Each(runtime.GOMAXPROCS(0), len(parts), func(_, i int) { packed[i] = s2.Encode(nil, parts[i]) })
	h, offset := answersHeader{Entry: e.header, Key: key}, int64(0)
	for _, part := range packed {
		h.Parts = append(h.Parts, storedPart{Offset: offset, Size: int64(len(part)), Sum: crc32.ChecksumIEEE(part)})
		offset += int64(len(part))
	}
	h.Sum = h.sum()
	line, err := json.Marshal(h)
	if err != nil {
		return err
	}
	return c.write(fileOf(path, answersSuffix), func(w io.Writer) error {
		for _, part := range append([][]byte{line}, packed...) {
			if _, err := w.Write(part); err != nil {
				return err
			}
		}
		return nil
	})
}

// Answers returns the parts that were kept under key, or nil.
func (e *entry) Answers(key string) [][]byte {
	f, err := e.cache.open(fileOf(e.named, answersSuffix))
	if err != nil {
		return nil
	}
	defer f.Close()
	var h answersHeader
	decoder := json.NewDecoder(f)
	if decoder.Decode(&h) != nil || h.Sum != h.sum() {
		e.cache.passOver(e.named, errDamaged)
		return nil
	}
	if h.Entry != e.header || h.Key != key {
		return nil
	}
	parts, errs := make([][]byte, len(h.Parts)), make([]error, len(h.Parts))
	buffers := make([][]byte, runtime.GOMAXPROCS(0))
	parallel.Each(len(buffers), len(parts), func(worker, i int) {
		stored := h.Parts[i]
		packed := slices.Grow(buffers[worker][:0], int(stored.Size))[:stored.Size]
		buffers[worker], errs[i] = packed, errDamaged
		if _, err := f.ReadAt(packed, decoder.InputOffset()+stored.Offset); err == nil && crc32.ChecksumIEEE(packed) == stored.Sum {
			parts[i], errs[i] = s2.Decode(nil, packed)
		}
	})
	if cmp.Or(errs...) != nil {
		e.cache.passOver(e.named, errDamaged)
		return nil
	}
	return parts
}
