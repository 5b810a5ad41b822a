package report

import (
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/errtext"
)

// A quotation is the error of a chain, which is given once. The zero value is repeated by no text.
type quotation struct {
	whole string
	// marks are the starts of its last clauses, which every repeat has, however it was wrapped or cut.
	marks []string
}

func quotationOf(err index.Note) quotation {
	const enough, longest = 30, 60
	q, length := quotation{whole: errtext.WithoutFileContent(err.Text)}, 0
	for _, clause := range slices.Backward(errtext.Clauses(q.whole)) {
		if length < enough {
			clause, _, _ = strings.Cut(clause[:min(len(clause), longest)], ". ")
			q.marks, length = append(q.marks, clause), length+len(clause)
		}
	}
	return q
}

// isIn reports whether text repeats the error, or is a part of it.
func (q quotation) isIn(text string) bool {
	const shortest = 20
	text = strings.TrimRight(text, ". …")
	lacks := func(mark string) bool { return !strings.Contains(text, mark) }
	return len(q.marks) > 0 && !slices.ContainsFunc(q.marks, lacks) || len(text) >= shortest && strings.Contains(q.whole, text)
}

// cutFrom returns what stands before the error in "what: error", and any other text as it is.
func (q quotation) cutFrom(text string) string {
	if what, rest, found := strings.Cut(text, ": "); found && q.isIn(rest) {
		return what
	}
	return text
}

// dropFrom returns a paragraph without the sentences that repeat the error or the headline.
func (q quotation) dropFrom(paragraph, headline string) string {
	sentences := slices.DeleteFunc(strings.SplitAfter(paragraph, ". "), func(s string) bool {
		return q.isIn(s) || q.cutFrom(s) != s || strings.TrimRight(s, ". ") == headline
	})
	return strings.TrimSpace(strings.Join(sentences, ""))
}
