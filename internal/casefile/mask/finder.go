package mask

import (
	"iter"
	"slices"
	"strings"
)

// A finder looks for many words in one pass over a text. It slides a window of a few bytes along,
// and compares words only where the window's hash is that of some word's start.
type finder struct {
	width   int
	fold    byte // set in every byte that is compared
	starts  [1 << 16]bool
	byStart map[uint64][]string // the longest first
}

// The values of finder.fold.
const (
	exactCase = 0
	anyCase   = 0x20
)

// newFinder leaves out words of fewer than width bytes, which is at most 8. It returns nil for no words.
func newFinder(words []string, width int, fold byte) *finder {
	if len(words) == 0 {
		return nil
	}
	f := &finder{width: width, fold: fold, byStart: map[uint64][]string{}}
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

// A match is a place where a text has the first bytes of a word, and maybe all of it.
type match struct {
	span
	word string
}

func (m match) isWhole() bool { return m.to-m.from == len(m.word) }

// in yields the matches in text from left to right.
func (f *finder) in(text string) iter.Seq[match] {
	return func(yield func(match) bool) {
		if f == nil {
			return
		}
		var window uint64
		for end := 0; ; {
			if end, window = f.slide(text, end, window); end < 0 {
				return
			}
			for _, word := range f.byStart[window] {
				m := match{span: span{from: end - f.width, to: end}, word: word}
				for !m.isWhole() && m.to < len(text) && text[m.to]|f.fold == word[m.to-m.from]|f.fold {
					m.to++
				}
				if !yield(m) {
					return
				}
			}
		}
	}
}

// slide moves the window on from end until it may hold a word's start. It returns -1 at the end of text.
func (f *finder) slide(text string, end int, window uint64) (int, uint64) {
	keep, fold, starts := uint64(1)<<(8*f.width)-1, f.fold, &f.starts
	for i := end; i < len(text); i++ {
		window = window<<8 | uint64(text[i]|fold)
		if starts[hash16(window&keep)] && i+1 >= f.width {
			return i + 1, window & keep
		}
	}
	return -1, 0
}
