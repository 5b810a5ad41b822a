package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"inquest/archive"
	"inquest/internal/base/atomicfile"
	"inquest/internal/base/parallel"
	"inquest/internal/casefile"
	"inquest/internal/casefile/cache"
	"inquest/internal/casefile/mask"
	"inquest/internal/view/report"
)

// A batch exports many archives.
type batch struct {
	outDir  string
	jobs    int
	force   bool
	options casefile.Options
	// madeBy identifies the program and the rules, and is "" where that cannot be done.
	madeBy string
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
the order given. An export is skipped while its archive, the rules and inquest itself are the same as
when it was made. The exit code is 3 if any archive failed or is damaged.`,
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
		if b.options, err = a.caseOptions(); err != nil {
			return err
		}
		b.force = b.force || a.privacy.keyPath != "" // a skipped export would be missing from the map
		b.madeBy = identifyMaker(rules)
		if b.options.Rules, err = loadRules(rules); err != nil {
			return err
		}
		read := &b.options.Index.Read
		read.Memory = max(cmp.Or(read.Memory, archive.DefaultMemory)/int64(min(b.jobs, len(args))), 1)
		if err := os.MkdirAll(b.outDir, 0o777); err != nil {
			return err
		}
		if err := a.checkExports(cmd.Context(), &b, args); err != nil {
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
		if b.options.Anonymize {
			names := mask.ForPaths(b.options.Key, paths[i])
			result.Archive, result.Error = names.Anonymize(result.Archive), names.AnonymizeRemark(result.Error)
		}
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
	// This is taken first, so that a change during the export shows next time. Opening reports any error.
	source, err := cache.Fingerprint(path)
	repeatable := err == nil && b.madeBy != ""
	done := readReceipt(result.Out)
	result.Skipped = repeatable && !b.force && done.Archive == source && done.MadeBy == b.madeBy
	if !result.Skipped {
		done = receipt{Archive: source, MadeBy: b.madeBy}
		done.Damaged, err = b.writeExport(ctx, path, result.Out)
		if err == nil && repeatable {
			err = done.write(result.Out)
		}
		if err != nil {
			return outcome{Archive: path, Exit: exitFailed, Error: err.Error()}
		}
	}
	if done.Damaged {
		result.Exit, result.Error = exitDamaged, "part of the archive is damaged; see problems in the export"
	}
	return result
}

func (b *batch) writeExport(ctx context.Context, path, out string) (damaged bool, err error) {
	c, err := casefile.Open(ctx, []string{path}, b.options)
	if err != nil {
		return false, err
	}
	defer c.Close()
	return c.Damaged(), c.WriteFile(out, func(w io.Writer) error {
		return report.Of(c).Export(w, c.Diagnose(ctx), c.Entries())
	})
}

// exportName hashes the whole path and the settings. Archives of one name get different
// files, a second run finds the same ones, and an unmasked export never stands in for a masked one.
func (b *batch) exportName(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	name, _, _ := strings.Cut(strings.TrimSuffix(strings.TrimSuffix(filepath.Base(path), ".zip"), ".tgz"), ".tar")
	settings := fmt.Sprint(path, b.options.ShowSecrets, int64(b.options.Index.Now), b.options.Index.Root)
	if b.options.Anonymize {
		name, settings = "anonymized", settings+" anonymized"
	}
	for _, rule := range b.options.Rules {
		settings += rule.ID + rule.LooksFor
	}
	sum := sha256.Sum256([]byte(settings))
	return fmt.Sprintf("%.100s-%x.json", strings.TrimLeft(name, "."), sum[:4])
}

func identifyMaker(rulePaths []string) string {
	maker, err := cache.Build()
	if err != nil {
		return ""
	}
	for _, path := range rulePaths {
		files := []string{path}
		if listed, err := os.ReadDir(path); err == nil { // one by one, as they may be links
			files = nil
			for _, entry := range listed {
				if ext := filepath.Ext(entry.Name()); ext == ".yaml" || ext == ".yml" {
					files = append(files, filepath.Join(path, entry.Name()))
				}
			}
		}
		for _, file := range files {
			fingerprint, err := cache.Fingerprint(file)
			if err != nil {
				return ""
			}
			maker += " " + fingerprint
		}
	}
	return maker
}

// A receipt lies hidden beside an export, and says what that was made from.
type receipt struct {
	Archive string `json:"archive"`
	MadeBy  string `json:"madeBy"`
	Export  string `json:"export"`
	Damaged bool   `json:"damaged"`
}

func receiptOf(export string) string {
	return filepath.Join(filepath.Dir(export), "."+strings.TrimSuffix(filepath.Base(export), ".json")+".done")
}

// readReceipt returns an empty one unless the export is still the file that it was written for.
func readReceipt(export string) receipt {
	var r receipt
	text, err := os.ReadFile(receiptOf(export))
	if err != nil || json.Unmarshal(text, &r) != nil {
		return receipt{}
	}
	if now, err := cache.Fingerprint(export); err != nil || now != r.Export {
		return receipt{}
	}
	return r
}

func (r receipt) write(export string) (err error) {
	if r.Export, err = cache.Fingerprint(export); err != nil {
		return err
	}
	return atomicfile.Write(receiptOf(export), func(w io.Writer) error { return json.NewEncoder(w).Encode(r) })
}
