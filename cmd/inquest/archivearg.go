package main

import (
	"os"
	"strings"

	"github.com/spf13/cobra"
)

// allowCurrentArchive lets a command whose usage starts with ARCHIVE leave it out. The command itself
// always gets the archive as its first argument.
func (a *app) allowCurrentArchive(cmd *cobra.Command) {
	if words := strings.Fields(cmd.Use); len(words) < 2 || words[1] != "ARCHIVE" {
		return
	}
	check, run := cmd.Args, cmd.RunE
	cmd.Args = cobra.ArbitraryArgs
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		fits := func(args []string) bool { return check(cmd, args) == nil }
		args = a.withArchive(args, fits)
		if err := check(cmd, args); err != nil {
			return err
		}
		return run(cmd, args)
	}
}

// withArchive puts the current archive before args, unless they name one. Their number decides where it
// can, so that "get pods" works beside a folder called pods; otherwise what exists on disk is an archive.
func (a *app) withArchive(args []string, fits func([]string) bool) []string {
	if len(args) > 0 && fits(args) && exists(args[0]) || a.currentArchive == nil {
		return args
	}
	current := a.currentArchive()
	if current == "" || len(args) > 0 && looksLikeArchive(args[0]) {
		return args
	}
	if completed := append([]string{current}, args...); fits(completed) {
		return completed
	}
	return args
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil || path == "-"
}

// looksLikeArchive keeps a mistyped or lone archive from being taken for a kind, a pod or a pattern.
func looksLikeArchive(arg string) bool {
	for _, ending := range []string{".tar", ".gz", ".tgz", ".zip", ".xz", ".zst", ".bz2"} {
		if strings.HasSuffix(arg, ending) {
			return true
		}
	}
	return false
}
