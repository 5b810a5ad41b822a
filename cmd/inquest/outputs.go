package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"inquest/internal/casefile"
	"inquest/internal/casefile/marks"
)

// The flags that name a file to write, and one to read. Any command that has one is checked.
var (
	outputFlags    = []string{"out", "anonymize-map"}
	inputFileFlags = []string{"with", "rules", "marks"}
)

// checkOutputs runs before anything is read or written. args must have the archive, even where the user left it out.
func (a *app) checkOutputs(cmd *cobra.Command, args []string, moreOutputs ...string) error {
	outputs := append(flagValues(cmd, outputFlags), moreOutputs...)
	inputs := slices.Concat(args, flagValues(cmd, inputFileFlags), []string{marks.Folder(), a.cache.Dir})
	for _, out := range outputs {
		if slices.Contains(inputs, "-") && isFile(a.stdin, out) {
			return usageErrorf("%s is the input, and would be overwritten", out)
		}
	}
	if key := a.privacy.keyPath; key == "-" || isFile(a.stdout, key) {
		return usageErrorf("--anonymize-map needs a file of its own, apart from the output")
	}
	return casefile.CheckOutputs(cmd.Context(), slices.DeleteFunc(outputs, func(out string) bool { return out == "-" }), inputs)
}

func flagValues(cmd *cobra.Command, names []string) (values []string) {
	for _, name := range names {
		if list, err := cmd.Flags().GetStringArray(name); err == nil {
			values = append(values, list...)
		} else if value, _ := cmd.Flags().GetString(name); value != "" { // a command without the flag gives ""
			values = append(values, value)
		}
	}
	return values
}

// isFile reports whether a standard stream is the file or pipe at path. A terminal or the null device holds nothing to lose.
func isFile(stream any, path string) bool {
	f, ok := stream.(*os.File)
	if !ok {
		return false
	}
	opened, errOpened := f.Stat()
	named, errNamed := os.Stat(path)
	return errOpened == nil && errNamed == nil && os.SameFile(opened, named) && named.Mode()&os.ModeCharDevice == 0
}

// checkExports holds the files that batch names itself to the same rules. Its folder may lie within an archive that it exports again.
func (a *app) checkExports(ctx context.Context, b *batch, paths []string) error {
	for _, path := range paths {
		export := filepath.Join(b.outDir, b.exportName(path))
		outputs := []string{export, receiptOf(export)}
		if a.privacy.keyPath != "" {
			outputs = append(outputs, a.privacy.keyPath)
		}
		if err := casefile.CheckOutputs(ctx, outputs, nil); err != nil {
			return err
		}
	}
	return nil
}
