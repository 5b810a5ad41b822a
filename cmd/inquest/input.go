package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"inquest/archive"
	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/base/prose"
	"inquest/internal/base/scanplan"
	"inquest/internal/casefile"
	"inquest/internal/view/report"
	"inquest/internal/view/show"
)

// inputFlags say how to read an archive.
type inputFlags struct {
	with            []string
	now, root       string
	maxSize, memory size
	workers         int
}

// addLimits adds the flags of every command that reads archives.
func (a *app) addLimits(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&a.input.now, "now", "", "count ages from `TIME` instead of the end of the gather")
	flags.StringVar(&a.input.root, "root", "", "read the cluster in the folder `PATH`, where the archive holds several")
	flags.Var(&a.input.maxSize, "max-size", "refuse input that unpacks to more than this (default 200GiB)")
	flags.Var(&a.input.memory, "memory", "hold up to this much file content in memory, or else use a temporary file (default 512MiB)")
	flags.IntVar(&a.input.workers, "workers", 0, "parse with `N` workers (default: one for each core)")
}

// addInput adds the flags of the commands that build one timeline.
func (a *app) addInput(cmd *cobra.Command) {
	a.addLimits(cmd)
	cmd.Flags().StringArrayVar(&a.input.with, "with", nil, "merge `PATH`, more of the same cluster; repeatable")
}

func (f *inputFlags) paths(first string) []string { return append([]string{first}, f.with...) }

func (f *inputFlags) options(stdin io.Reader) (index.Options, error) {
	opts := index.Options{
		Root: f.root,
		Read: archive.Options{MaxSize: int64(f.maxSize), Memory: int64(f.memory), Workers: f.workers, Stdin: stdin},
	}
	if f.workers < 0 || f.workers > 256 {
		return opts, usageErrorf("--workers: %d is not between 1 and 256", f.workers)
	}
	if f.now != "" {
		// Only a time with a date reads the same from two starting points.
		now, err := index.ParseMoment(f.now, 0)
		if other, _ := index.ParseMoment(f.now, index.Time(48*time.Hour)); err != nil || other != now {
			return opts, usageErrorf("--now: %q is not a date and time such as 2021-08-03T10:14:13Z", f.now)
		}
		opts.Now = now
	}
	return opts, nil
}

// caseOptions turns the shared flags into the options of a case. Every command that reads an archive starts here.
func (a *app) caseOptions() (casefile.Options, error) {
	opts, err := a.input.options(a.stdin)
	opts.Cache, opts.SparesTimeline = a.cache.Find, a.fewEntries
	p := &a.privacy
	return casefile.Options{
		Index: opts, AllLogs: a.allLogs,
		LogsShown: show.LogsRead(), Topics: show.Names(),
		ShowSecrets: p.showSecrets, RawOnly: !p.apply, Anonymize: p.anonymize, Key: &p.key,
	}, err
}

// openCase reads path and the --with paths, and lists their problems on stderr. Without
// a selection, it keeps only the log text that the built-in rules and the given ones read.
func (a *app) openCase(
	ctx context.Context, path string, only *scanplan.Selection, rules ...*diagnose.Rule,
) (*casefile.Case, error) {
	opts, err := a.caseOptions()
	if err != nil {
		return nil, err
	}
	opts.Rules = rules
	opts.Index.Only = only
	return a.openWith(ctx, path, opts)
}

func (a *app) openWith(ctx context.Context, path string, opts casefile.Options) (*casefile.Case, error) {
	opts.Index.Read.Progress = new(archive.Progress)
	stop := a.showProgress(opts.Index.Read.Progress)
	c, err := casefile.Open(ctx, a.input.paths(path), opts)
	stop()
	if err != nil {
		return nil, err
	}
	a.listProblems(c, c.Problems)
	a.anonymized.Anonymizer = c.Anonymizer
	return c, nil
}

func (a *app) listProblems(c *casefile.Case, problems []index.Problem) {
	const most = 20
	var damage, notes []index.Problem
	for _, p := range problems {
		if p.Damage {
			damage = append(damage, p)
		} else {
			notes = append(notes, p)
		}
	}
	if len(damage) > 0 {
		a.status = max(a.status, exitDamaged)
	}
	// Damage goes first, so that it is never among what is left unlisted.
	ordered := slices.Concat(damage, notes)
	for _, p := range ordered[:min(len(ordered), most)] {
		a.warn("%s", prose.OneLine(c.Masker.Mask(report.ProblemText(c.Index, p))))
	}
	if more := len(problems) - most; more > 0 {
		a.warn("%s more; diagnose -o json lists them all", prose.Count(more, "problem"))
	}
}

// showProgress draws a line on a terminal's stderr until stop is called.
func (a *app) showProgress(p *archive.Progress) (stop func()) {
	width := terminalWidth(a.stderr)
	if width == 0 {
		return func() {}
	}
	done := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		defer fmt.Fprint(a.stderr, "\r"+ansi.EraseLineRight)
		for tick := time.Tick(100 * time.Millisecond); ; {
			select {
			case <-done:
				return
			case <-tick:
				fmt.Fprint(a.stderr, "\r", ansi.Truncate(report.Loading(p), width-1, ""), ansi.EraseLineRight)
			}
		}
	})
	return func() {
		close(done)
		drawing.Wait()
	}
}
