// Package casefile holds one open case, and answers as values every question that a front end can ask of it.
// It knows nothing of flags, screens or output formats. Each question has a file of its own.
package casefile

import (
	"context"
	"sync"

	"inquest/index"
	"inquest/internal/diagnose"
	"inquest/internal/diagnose/rules"
	"inquest/internal/mask"
)

// Options say how to open a case.
type Options struct {
	Index index.Options
	// Rules are a user's own, which run after the built-in ones.
	Rules []*diagnose.Rule
	// AllLogs keeps the text of every log, for a case that answers more than one question. Without it and
	// without Index.Only, only the logs that the rules read can be read again.
	AllLogs bool
	// ShowSecrets turns masking off.
	ShowSecrets bool
}

// A Case is the archives of one cluster, opened once. Its methods are safe for concurrent use.
type Case struct {
	// Index is what every answer that may be passed on is made from.
	*index.Index
	// Raw is for the answers that show files as they are: get, logs, grep and a view of the source.
	Raw *index.Index
	// Masker is nil where credentials are to be shown.
	*mask.Masker

	opts Options

	mu        sync.Mutex
	diagnosis *diagnose.Diagnosis
}

// Open reads the archives at paths, which must be of one cluster. The caller closes the Case.
func Open(ctx context.Context, paths []string, opts Options) (*Case, error) {
	if !opts.AllLogs && opts.Index.Only == nil {
		opts.Index.KeepLogs = rules.LogsRead(opts.Rules...)
	}
	ix, err := index.Open(ctx, paths, opts.Index)
	if err != nil {
		return nil, err
	}
	return New(ix, opts), nil
}

// New makes a case of an index that is already open.
func New(ix *index.Index, opts Options) *Case { return newCases(opts, ix)[0] }

// Together returns two cases anew, for comparing them: what is known to be secret in one is masked in both.
func Together(a, b *Case) (*Case, *Case) {
	cases := newCases(a.opts, a.Raw, b.Raw)
	return cases[0], cases[1]
}

func newCases(opts Options, indexes ...*index.Index) (cases []*Case) {
	var masker *mask.Masker
	if !opts.ShowSecrets {
		masker = mask.New(indexes...)
	}
	for _, ix := range indexes {
		cases = append(cases, &Case{Index: ix, Raw: ix, Masker: masker, opts: opts})
	}
	return cases
}

// Diagnose runs the rules on its first call, and returns the same findings afterwards.
// A run that ctx cuts short lacks findings, and is not kept.
func (c *Case) Diagnose(ctx context.Context) *diagnose.Diagnosis {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.diagnosis != nil {
		return c.diagnosis
	}
	d := rules.Run(ctx, c.Index, c.opts.Rules...)
	if ctx.Err() == nil {
		c.diagnosis = d
	}
	return d
}
