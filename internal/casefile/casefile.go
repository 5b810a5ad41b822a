// Package casefile holds one open case, and answers as values every question that a front end can ask of it.
// It knows nothing of flags, screens or output formats. Each question has a file of its own.
package casefile

import (
	"context"
	"slices"
	"strings"
	"sync"
	"unicode"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules"
	"inquest/internal/base/collector"
	"inquest/internal/casefile/mask"
)

// Options say how to open a case.
type Options struct {
	Index index.Options
	// Rules are a user's own, which run after the built-in ones.
	Rules []*diagnose.Rule
	// AllLogs keeps the text of every log, for a case that answers more than one question. Without it and
	// without Index.Only, only the logs that the rules and topics read can be read again.
	AllLogs bool
	// LogsShown are the namespaces whose logs the views read, and Topics the names of those views, which get no stand-ins.
	LogsShown, Topics []string
	// ShowSecrets turns masking off.
	ShowSecrets bool
	// RawOnly is for a case that will only show files as they are. It saves masking the index.
	RawOnly bool
	// MaskAll masks those answers too: Raw is then the masked index.
	MaskAll bool
	// Anonymize gives the case an Anonymizer. Key, if set, gets the way back from its stand-ins.
	Anonymize bool
	Key       *mask.Key
}

// A Case is the archives of one cluster, opened once. Its methods are safe for concurrent use.
type Case struct {
	// Index holds only masked text, so no rule or front end can cut or reword a credential past recognition.
	*index.Index
	// Raw is for the answers that show files as they are: get, logs, grep and a view of the source.
	Raw *index.Index
	// Masker is nil where credentials are to be shown.
	Masker *mask.Masker
	// Anonymizer is nil unless asked for. Index keeps the real names, so that findings and ids are the
	// same with and without it; a front end passes its whole output through it.
	*mask.Anonymizer

	opts     Options
	unmasked *index.Index // Raw, even with MaskAll
	kept     *keptAnswers // nil unless they are from the cache

	mu        sync.Mutex
	diagnosis *diagnose.Diagnosis

	graphMu sync.Mutex
	graph   *graph.Graph
}

// Open reads the archives at paths, which must be of one cluster. The caller closes the Case.
func Open(ctx context.Context, paths []string, opts Options) (*Case, error) {
	if opts.Anonymize && opts.Index.Only != nil { // any object may state a name
		opts.Index.Only, opts.AllLogs = nil, true
	}
	if !opts.AllLogs && opts.Index.Only == nil {
		if read := rules.LogsRead(opts.Rules...); read != nil {
			opts.Index.KeepLogs = slices.Concat(read, opts.LogsShown)
		}
	}
	if c := openKept(ctx, paths, opts); c != nil {
		return c, nil
	}
	collector.ExpectPass()
	ix, err := index.Open(ctx, paths, opts.Index)
	if err != nil {
		return nil, err
	}
	return New(ix, opts), nil
}

// New makes a case of an index that is already open.
func New(ix *index.Index, opts Options) *Case { return newCases(opts, nil, ix)[0] }

// Together makes two cases for comparing them: what is secret in one is masked in both, and they share stand-ins.
func Together(a, b *index.Index, opts Options) (*Case, *Case) {
	cases := newCases(opts, nil, a, b)
	return cases[0], cases[1]
}

// Beside opens another gather, and returns it Together with this one. Only other is to be closed.
func (c *Case) Beside(ctx context.Context, path string) (own, other *Case, err error) {
	if c.Anonymizer != nil {
		return nil, nil, Invalidf("the other gather's names have no stand-ins here; use inquest diff --anonymize")
	}
	opts := c.opts.Index
	opts.Root, opts.Now, opts.Only, opts.Read.Progress = "", 0, nil, nil // they were about this archive
	ix, err := index.Open(ctx, []string{path}, opts)
	if err != nil {
		return nil, nil, err
	}
	own, other = Together(c.unmasked, ix, c.opts)
	return own, other, nil
}

// newCases takes kept answers, which may be nil, only for one index.
func newCases(opts Options, kept *keptAnswers, indexes ...*index.Index) (cases []*Case) {
	var masker *mask.Masker
	if kept != nil {
		masker = mask.Again(kept.credentials, indexes...)
	} else if !opts.ShowSecrets {
		masker = mask.New(indexes...)
	}
	var masked []*index.Index
	for _, raw := range indexes {
		ix := raw
		if kept != nil {
			ix = raw.MaskedAgain(masker, kept.redactions)
		} else if masker != nil && !opts.RawOnly {
			ix = raw.Masked(masker)
		}
		c := &Case{Index: ix, Raw: raw, unmasked: raw, Masker: masker, opts: opts, kept: kept}
		if opts.MaskAll {
			c.Raw = ix
		}
		masked, cases = append(masked, ix), append(cases, c)
	}
	if opts.Anonymize {
		anonymizer := mask.NewAnonymizer(opts.Key, append(ownWords(opts.Rules), opts.Topics...), masked...)
		for _, c := range cases {
			c.Anonymizer = anonymizer
		}
	}
	return cases
}

// ownWords are the ids of rules, which scripts look for, and the words in which the rules speak of faults.
func ownWords(own []*diagnose.Rule) (words []string) {
	for _, rule := range slices.Concat(rules.All(), own) {
		words = append(words, rule.ID)
	}
	for _, rule := range rules.All() {
		words = append(words, strings.FieldsFunc(strings.ToLower(rule.LooksFor), func(r rune) bool { return !unicode.IsLetter(r) })...)
	}
	return words
}

// Mask makes any text fit to be passed on: without credentials, and with stand-ins if the case has them.
func (c *Case) Mask(text string) string { return c.Anonymize(c.Masker.Mask(text)) }

// Diagnose runs the rules on its first call, and returns the same findings afterwards.
// A run that ctx cuts short lacks findings, and is not kept.
func (c *Case) Diagnose(ctx context.Context) *diagnose.Diagnosis {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.diagnosis != nil {
		return c.diagnosis
	}
	d := c.findOut(ctx)
	c.completeCommands(d)
	if ctx.Err() == nil {
		c.diagnosis = d
	}
	return d
}
