package main

import (
	"fmt"
	"slices"

	"inquest/internal/base/prose"
	"inquest/internal/casefile/mask"
)

// warn writes to stderr, after whatever stdout holds. Under --anonymize, a warning waits until the names in the archive are known.
func (a *app) warn(format string, args ...any) {
	a.warnings = append(a.warnings, fmt.Sprintf(format, args...))
	if !a.privacy.anonymize || a.anonymized.Anonymizer != nil {
		a.writeWarnings(a.anonymized.Anonymizer)
	}
}

// finishWarnings writes those that still wait. Where no archive could be opened, the paths in args are all the names there are.
func (a *app) finishWarnings(args []string) {
	names := a.anonymized.Anonymizer
	if names == nil && a.privacy.anonymize {
		paths := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return !exists(arg) && !looksLikeArchive(arg) })
		names = mask.ForPaths(nil, append(paths, a.input.with...)...)
	}
	a.writeWarnings(names)
}

func (a *app) writeWarnings(names *mask.Anonymizer) {
	_ = a.out.Flush() // the writer keeps its error for run
	for _, text := range a.warnings {
		fmt.Fprintln(a.stderr, "inquest: "+prose.Printable(names.AnonymizeRemark(text)))
	}
	a.warnings = nil
}
