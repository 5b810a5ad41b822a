package mask

import (
	"cmp"
	"encoding/json"
	"io"
	"slices"
	"sync"
)

// A Key is the way back from stand-ins. It may be shared by the Anonymizers of several archives.
type Key struct {
	mu    sync.Mutex
	pairs []Pair
}

// A Pair says what a stand-in means in the output of one archive.
type Pair struct {
	Archive  string `json:"archive"`
	StandIn  string `json:"standIn"`
	Original string `json:"original"`
}

func (k *Key) add(p Pair) {
	if k == nil {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.pairs = append(k.pairs, p)
}

// Write writes the pairs so far as a JSON array, by archive and stand-in.
func (k *Key) Write(w io.Writer) error {
	k.mu.Lock()
	pairs := append([]Pair{}, k.pairs...)
	k.mu.Unlock()
	slices.SortFunc(pairs, func(a, b Pair) int {
		return cmp.Or(cmp.Compare(a.Archive, b.Archive), cmp.Compare(a.StandIn, b.StandIn))
	})
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(slices.Compact(pairs))
}
