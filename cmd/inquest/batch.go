package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"inquest/archive"
	"inquest/index"
	"inquest/internal/atomicfile"
	"inquest/internal/diagnose"
	builtin "inquest/internal/diagnose/rules"
	"inquest/internal/parallel"
	"inquest/internal/report"
)

// A batch exports many archives.
type batch struct {
	outDir      string
	jobs        int
	force       bool
	showSecrets bool
	rules       []*diagnose.Rule
	options     index.Options
}

// An outcome is the line that batch prints for one archive.
type outcome struct {
	Archive string `json:"archive"`
	Out     string `json:"out"`
	Exit    int    `json:"exit"`
	Error   string `json:"error"`
	Skipped bool   `json:"skipped"`
}

func (a *app) batchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "batch --out-dir DIR ARCHIVE...",
		Short: "Export many archives, one JSON file for each",
		Long: `Export each archive into DIR, and print a JSON line {archive, out, exit, error, skipped} for it, in
the order given. An archive whose export is newer than it is skipped. The exit code is 3 if any
archive failed or is damaged.`,
		Example: "  inquest batch --out-dir exports before.tar.gz must-gather.tar.gz",
		Args:    arguments(1, -1, "at least one ARCHIVE"),
	}
	a.addLimits(cmd)
	a.addShowSecrets(cmd)
	var b batch
	var rules []string
	addRules(cmd, &rules)
	cmd.Flags().StringVar(&b.outDir, "out-dir", "", "write the exports into `DIR`")
	cmd.Flags().IntVarP(&b.jobs, "jobs", "j", 2, "read `N` archives at a time; they share --memory")
	cmd.Flags().BoolVar(&b.force, "force", false, "export again what is already done")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if b.outDir == "" || b.jobs < 1 {
			return usageErrorf("batch needs --out-dir DIR, and --jobs of at least 1")
		}
		if b.rules, err = loadRules(rules); err != nil {
			return err
		}
		if b.options, err = a.input.options(a.stdin); err != nil {
			return err
		}
		b.showSecrets, b.options.KeepLogs = a.showSecrets, builtin.LogsRead(b.rules...)
		b.options.Read.Memory = max(cmp.Or(b.options.Read.Memory, archive.DefaultMemory)/int64(min(b.jobs, len(args))), 1)
		if err := os.MkdirAll(b.outDir, 0o777); err != nil {
			return err
		}
		return a.runBatch(cmd.Context(), &b, args)
	}
	return cmd
}

func (a *app) runBatch(ctx context.Context, b *batch, paths []string) (err error) {
	outcomes, printed := make([]*outcome, len(paths)), 0
	var mu sync.Mutex
	parallel.Each(b.jobs, len(paths), func(_, i int) {
		result := b.export(ctx, paths[i])
		mu.Lock()
		defer mu.Unlock()
		outcomes[i] = &result
		if result.Exit != 0 {
			a.status = exitDamaged
		}
		for ; printed < len(paths) && outcomes[printed] != nil; printed++ {
			err = cmp.Or(err, report.WriteJSON(a.out, outcomes[printed], ""), a.out.Flush())
		}
	})
	return err
}

func (b *batch) export(ctx context.Context, path string) outcome {
	result := outcome{Archive: path, Out: filepath.Join(b.outDir, b.exportName(path))}
	damaged, done := earlierExport(path, result.Out)
	result.Skipped = done && !b.force
	if !result.Skipped {
		ix, err := index.Open(ctx, []string{path}, b.options)
		if err == nil {
			defer ix.Close()
			damaged, err = ix.Damaged(), atomicfile.Write(result.Out, func(w io.Writer) error {
				return report.New(ix, b.showSecrets).Export(w, builtin.Run(ctx, ix, b.rules...), ix.Entries)
			})
		}
		if err != nil {
			return outcome{Archive: path, Exit: exitFailed, Error: err.Error()}
		}
	}
	if damaged {
		result.Exit, result.Error = exitDamaged, "part of the archive is damaged; see problems in the export"
	}
	return result
}

// exportName hashes the whole path and the settings. Archives of one name get different
// files, a second run finds the same ones, and an unmasked export never stands in for a masked one.
func (b *batch) exportName(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	name, _, _ := strings.Cut(strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), ".zip"), ".tgz"), ".tar")
	settings := fmt.Sprint(path, b.showSecrets, int64(b.options.Now), b.options.Root)
	for _, rule := range b.rules {
		settings += rule.ID + rule.LooksFor
	}
	sum := sha256.Sum256([]byte(settings))
	return fmt.Sprintf("%.100s-%x.json", strings.TrimLeft(name, "."), sum[:4])
}

// changedSince is also true of a path that cannot be read.
func changedSince(path string, t time.Time) bool {
	path, err := filepath.EvalSymlinks(path)
	return err != nil || filepath.Walk(path, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && info.ModTime().After(t) {
			return fs.ErrExist
		}
		return err
	}) != nil
}

// earlierExport reads the head of an export that is newer than its archive. Exports are written whole or not at all.
func earlierExport(path, out string) (damaged, done bool) {
	f, err := os.Open(out)
	if err != nil {
		return false, false
	}
	defer f.Close()
	if export, err := f.Stat(); err != nil || changedSince(path, export.ModTime()) {
		return false, false
	}
	decoder := json.NewDecoder(f)
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		var problems []struct{ Damage bool }
		if token == "problems" && decoder.Decode(&problems) == nil {
			return slices.Contains(problems, struct{ Damage bool }{true}), true
		}
	}
	return false, false
}
