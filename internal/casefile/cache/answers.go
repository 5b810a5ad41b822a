package cache

import (
	"cmp"
	"encoding/json"
	"hash/crc32"
	"io"
	"runtime"

	"inquest/internal/base/parallel"
)

// The answers of an entry are a header in JSON, and their parts.
type answersHeader struct {
	Entry header       `json:"entry"`
	Key   string       `json:"key"`
	Parts []storedPart `json:"parts"`
	// Sum covers Parts, so that no wrong size is believed.
	Sum uint32 `json:"sum"`
}

type storedPart struct {
	Size int
	Sum  uint32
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
	h := answersHeader{Entry: e.header, Key: key}
	for _, part := range parts {
		h.Parts = append(h.Parts, storedPart{Size: len(part), Sum: crc32.ChecksumIEEE(part)})
	}
	h.Sum = h.sum()
	line, err := json.Marshal(h)
	if err != nil {
		return err
	}
	return c.write(fileOf(path, answersSuffix), func(w io.Writer) error {
		for _, part := range append([][]byte{line}, parts...) {
			if _, err := w.Write(part); err != nil {
				return err
			}
		}
		return nil
	})
}

// Answers returns the parts that were kept under key, or nil.
func (e *entry) Answers(key string) [][]byte {
	parts, err := e.readAnswers(func(kept string) bool { return kept == key })
	if err != nil {
		e.cache.passOver(e.named, err)
	}
	return parts
}

// checkAnswers reads all of the entry's answers, if it has any.
func (e *entry) checkAnswers() error {
	_, err := e.readAnswers(func(string) bool { return true })
	return err
}

// readAnswers returns no parts where there are none of this entry, or their key is not wanted.
func (e *entry) readAnswers(wanted func(key string) bool) ([][]byte, error) {
	f, err := e.cache.open(fileOf(e.named, answersSuffix))
	if err != nil {
		return nil, nil
	}
	defer f.Close()
	var h answersHeader
	decoder := json.NewDecoder(f)
	if decoder.Decode(&h) != nil || h.Entry == e.header && h.Sum != h.sum() {
		return nil, errDamaged
	}
	if h.Entry != e.header || !wanted(h.Key) {
		return nil, nil
	}
	offsets := []int64{decoder.InputOffset()}
	for i, stored := range h.Parts {
		offsets = append(offsets, offsets[i]+int64(stored.Size))
	}
	parts, errs := make([][]byte, len(h.Parts)), make([]error, len(h.Parts))
	parallel.Each(runtime.GOMAXPROCS(0), len(parts), func(_, i int) {
		parts[i] = make([]byte, h.Parts[i].Size)
		if n, _ := f.ReadAt(parts[i], offsets[i]); n < len(parts[i]) || crc32.ChecksumIEEE(parts[i]) != h.Parts[i].Sum {
			errs[i] = errDamaged
		}
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	return parts, nil
}
