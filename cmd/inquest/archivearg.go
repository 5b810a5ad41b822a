package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// allowCurrentArchive lets a command whose usage starts with ARCHIVE leave it out. The command itself
// always gets the archive as its first argument. Any command starts by checking its outputs, and ends by
// saying which caches it passed over.
func (a *app) allowCurrentArchive(cmd *cobra.Command) {
	check, run := cmd.Args, cmd.RunE
	if run == nil {
		return
	}
	if words := strings.Fields(cmd.Use); len(words) > 1 && words[1] == "ARCHIVE" {
		cmd.Args = cobra.ArbitraryArgs
		a.addCompletion(cmd)
	} else {
		check = nil
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		defer func() {
			for _, note := range a.cache.Notes() {
				a.warn("%s", note)
			}
		}()
		if check != nil {
			args = a.withArchive(args, func(args []string) bool { return check(cmd, args) == nil })
			if err := check(cmd, args); err != nil {
				return err
			}
		}
		if err := a.checkOutputs(cmd, args); err != nil {
			return err
		}
		return run(cmd, args)
	}
}

// withArchive puts the current archive before args, unless they name one. Their number decides where it
// can, so that "get pods" works beside a folder called pods; otherwise what exists on disk is an archive.
// The current archive brings along the --root that it was chosen with.
func (a *app) withArchive(args []string, fits func([]string) bool) []string {
	if len(args) > 0 {
		onDisk := exists(args[0])
		if fits(args) && (onDisk || looksLikeArchive(args[0])) || onDisk && endsAsArchive(args[0]) {
			return args
		}
	}
	current := a.cache.Current()
	completed := append([]string{current.Path}, args...)
	if current.Path == "" || !fits(completed) {
		return args
	}
	if a.input.root == "" {
		a.input.root = current.Root
	}
	if current.Borrowed && a.privacy.anonymize { // stderr is passed on with the rest, and a path may name the customer
		a.warn("this terminal has chosen no archive, so the last one used is read; inquest use shows which")
	} else if current.Borrowed {
		a.warn("reading %s, the last archive used; inquest use ARCHIVE chooses one for this terminal", current.Path)
	}
	return completed
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil || path == "-"
}

// looksLikeArchive keeps a mistyped archive from being taken for a kind or a topic.
func looksLikeArchive(arg string) bool {
	isPath := strings.HasSuffix(arg, "/") || strings.HasPrefix(arg, "/") || strings.HasPrefix(arg, "./") || strings.HasPrefix(arg, "../")
	return isPath || endsAsArchive(arg) || strings.HasSuffix(arg, ".yaml") || strings.HasSuffix(arg, ".json")
}

// endsAsArchive keeps a lone archive from being taken for a pod or a pattern, which may well be a path.
func endsAsArchive(arg string) bool {
	return slices.Contains([]string{".tar", ".gz", ".tgz", ".zip", ".xz", ".zst", ".bz2"}, filepath.Ext(arg))
}
