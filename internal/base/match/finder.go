package match

import (
	"iter"
	"slices"
	"strings"
)

// A Finder looks for many words in one pass over a text. It slides a window of a few bytes along,
// and compares words only where the window's hash is that of some word's start.
type Finder struct {
	width   int
	fold    byte // set in every byte that is compared
	starts  [1 << 16]bool
	byStart map[uint64][]string // the longest first
}

// How a Finder compares letters.
const (
	ExactCase = 0
	AnyCase   = 0x20
)

// NewFinder leaves out words of fewer than width bytes, which is at most 8. It returns nil for no words.
func NewFinder(words []string, width int, fold byte) *Finder {
	if len(words) == 0 {
		return nil
	}
	f := &Finder{width: width, fold: fold, byStart: map[uint64][]string{}}
	longestFirst := func(a, b string) int {
		if len(a) != len(b) {
			return len(b) - len(a)
		}
		return strings.Compare(a, b)
	}
	for _, word := range slices.Compact(slices.SortedFunc(slices.Values(words), longestFirst)) {
		if len(word) < width {
			break
		}
		var window uint64
		for _, c := range []byte(word[:width]) {
			window = window<<8 | uint64(c|fold)
		}
		f.starts[hash16(window)] = true
		f.byStart[window] = append(f.byStart[window], word)
	}
	return f
}

func hash16(window uint64) uint16 { return uint16(window * 0x9e3779b97f4a7c15 >> 48) }

// A Hit is a place where a text has the first bytes of a word, and maybe all of it.
type Hit struct {
	From, To int
	Word     string
}

// IsWhole reports whether the text has all of the word.
func (m Hit) IsWhole() bool { return m.To-m.From == len(m.Word) }

// In yields the hits in text from left to right.
func (f *Finder) In(text string) iter.Seq[Hit] {
	return func(yield func(Hit) bool) {
		if f == nil {
			return
		}
		var window uint64
		for end := 0; ; {
			if end, window = f.slide(text, end, window); end < 0 {
				return
			}
			for _, word := range f.byStart[window] {
				m := Hit{From: end - f.width, To: end, Word: word}
				for !m.IsWhole() && m.To < len(text) && text[m.To]|f.fold == word[m.To-m.From]|f.fold {
					m.To++
				}
				if !yield(m) {
					return
				}
			}
		}
	}
}

// AnyIn reports whether text has all of some word.
func (f *Finder) AnyIn(text string) bool {
	for hit := range f.In(text) {
		if hit.IsWhole() {
			return true
		}
	}
	return false
}

// slide moves the window on from end until it may hold a word's start. It returns -1 at the end of text.
func (f *Finder) slide(text string, end int, window uint64) (int, uint64) {
	keep, fold, starts := uint64(1)<<(8*f.width)-1, f.fold, &f.starts
	for i := end; i < len(text); i++ {
		window = window<<8 | uint64(text[i]|fold)
		if starts[hash16(window&keep)] && i+1 >= f.width {
			return i + 1, window & keep
		}
	}
	return -1, 0
}
