package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"inquest/archive"
	"inquest/index"
	"inquest/internal/base/prose"
	"inquest/internal/casefile/cache"
)

func (a *app) useCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "use [ARCHIVE]",
		Short: "Keep an archive open, so that later commands are fast and may leave it out",
		Long: `Read ARCHIVE once into your cache folder, and make it the current archive of this terminal: later commands may
leave ARCHIVE out, and the shell completes its kinds, namespaces and names. Without ARCHIVE, list what is kept.

The cache holds the archive's credentials, and only you can read it. --forget removes that of
ARCHIVE, or of the current one. Any use removes those of archives that are gone or have changed.`,
		Example: `  inquest use must-gather.tar.gz
  inquest get co
  inquest use
  inquest use --forget`,
		Args: arguments(0, 1, ""),
	}
	a.addLimits(cmd)
	forget := cmd.Flags().Bool("forget", false, "remove the cache of ARCHIVE, or of the current archive")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case cmd.Flags().Changed("now"):
			return usageErrorf("use does not keep --now; give it to each command")
		case *forget:
			defer a.sweep()
			return a.forget(append(args, a.cache.Current().Path)[0])
		case len(args) == 0:
			return a.listKept(a.sweep())
		}
		a.sweep()
		err := a.use(cmd.Context(), args[0])
		if current := a.cache.Current().Path; err != nil && current != "" && current != cache.Resolve(args[0]) {
			return fmt.Errorf("%w; the current archive is still %s", err, current)
		}
		return err
	}
	_ = cmd.Flags().MarkHidden("now") // it fails only for a flag that is missing
	return cmd
}

// sweep removes the caches that can never be used again, as they hold credentials. A failure stops nothing else.
func (a *app) sweep() []cache.Kept {
	removed, err := a.cache.Sweep()
	for _, kept := range removed {
		a.warn("removed the cache of %s, as %v", kept.Path, kept.Stale)
	}
	if err != nil {
		a.warn("a cache that is of no more use could not be removed: %v", err)
	}
	return removed
}

func (a *app) use(ctx context.Context, path string) error {
	opts, err := a.caseOptions()
	if err != nil {
		return err
	}
	opts.Index.Read.Progress = new(archive.Progress)
	stop := a.showProgress(opts.Index.Read.Progress)
	err = a.cache.Keep(ctx, path, opts.Index)
	stop()
	if err != nil {
		return err
	}
	opts.AllLogs, opts.RawOnly = true, false
	c, err := a.openWith(ctx, path, opts)
	if err != nil {
		if a.cache.Current().Path != cache.Resolve(path) {
			_, forgetErr := a.cache.Forget(path)
			err = errors.Join(err, forgetErr)
		}
		return err
	}
	defer c.Close()
	if err := cmp.Or(a.cache.KeepNames(path, c.Raw), c.KeepAnswers(ctx, a.cache)); err != nil {
		return err
	}
	if err := a.cache.SetCurrent(cache.Current{Path: path, Root: index.RootWithin(path, a.input.root)}); err != nil {
		return err
	}
	return a.sayUsing(c.Raw.Archives[0])
}

func (a *app) sayUsing(read *index.Archive) error {
	page := a.page()
	page.Line(page.Paint("", fmt.Sprintf("Using %s: %s, %s. Commands may now leave it out.",
		read.Path, prose.Count(len(read.Files), "file"), prose.Bytes(read.Bytes))))
	return page.Err
}

func (a *app) forget(path string) error {
	if path == "" {
		a.warn("there is no current archive to forget")
		return nil
	}
	found, err := a.cache.Forget(path)
	if err != nil {
		return err
	}
	if !found {
		a.warn("nothing is kept of %s", path)
		return nil
	}
	page := a.page()
	page.Line(page.Paint("", "Forgot "+path+"."))
	return page.Err
}

func (a *app) listKept(removed []cache.Kept) error {
	list, err := a.cache.List()
	if err != nil {
		return err
	}
	if len(list)+len(removed) == 0 {
		a.warn("nothing is kept; inquest use ARCHIVE keeps one")
		return nil
	}
	var rows [][]string
	var total int64
	for _, kept := range list {
		mark := ""
		if kept.Current {
			mark = "*"
		}
		state := "ready"
		if kept.Stale != nil {
			state = kept.Stale.Error()
		}
		rows = append(rows, []string{mark, kept.Path, prose.Bytes(kept.Bytes), state})
		total += kept.Bytes
	}
	for _, kept := range removed {
		rows = append(rows, []string{"", kept.Path, "-", "removed, as " + kept.Stale.Error()})
	}
	page := a.page()
	page.Table([]string{"CURRENT", "ARCHIVE", "SIZE", "STATE"}, rows)
	page.Line()
	page.Line(page.Paint("", prose.Bytes(total)+" in "+a.cache.Dir))
	return page.Err
}
