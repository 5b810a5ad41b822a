package tui

import (
	"slices"

	"inquest/internal/casefile"
)

// ownFiles are those that this run reads, and those that it writes as it ends. No save may replace one.
type ownFiles struct{ inputs, outputs []string }

func (f *ownFiles) add(opts Options) {
	f.inputs = slices.Concat(f.inputs, opts.Rules, []string{opts.Marks})
	if opts.AnonymizeMap != "" {
		f.outputs = append(f.outputs, opts.AnonymizeMap)
	}
}

func (m *model) checkSave(path string) error {
	return casefile.CheckOutputs(m.ctx, append([]string{path}, m.files.outputs...), m.files.inputs)
}
