package mask

import (
	"hash/maphash"
	"sync/atomic"
)

// cleanTexts remembers texts that hold no credential, as most messages and values recur. It forgets one that another
// displaces, which is then only searched again. It is safe for concurrent use.
type cleanTexts struct {
	seed   maphash.Seed // drawn anew for each run, so no text can be made to pass for another
	hashes [1 << 17]atomic.Uint64
}

func newCleanTexts() *cleanTexts { return &cleanTexts{seed: maphash.MakeSeed()} }

// mask returns text if it is known to be clean, and otherwise what search makes of it.
func (c *cleanTexts) mask(text string, search func(string) string) string {
	hash := maphash.String(c.seed, text)
	slot := &c.hashes[hash%uint64(len(c.hashes))]
	if slot.Load() == hash {
		return text
	}
	masked := search(text)
	if masked == text {
		slot.Store(hash)
	}
	return masked
}
