package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/casefile"
	"inquest/internal/casefile/marks"
	"inquest/internal/view/report"
)

func (a *app) notesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "notes ARCHIVE",
		Short: "Print the case's write-up: cluster, cause, the marked story and next steps",
		Long: `Print the case's write-up: the cluster, the cause and its chain, what you marked in the terminal UI, in
time order with your notes, and the next steps. Where the archive identifies its cluster, marks of an earlier gather are in it too.`,
		Example: `  inquest notes must-gather.tar.gz > case.md
  inquest notes must-gather.tar.gz -o json > case.json
  inquest notes must-gather.tar.gz --marks case.json`,
		Args: arguments(1, 1, "ARCHIVE"),
	}
	a.addInput(cmd)
	a.addShowSecrets(cmd)
	var rules []string
	addRules(cmd, &rules)
	output := addOutput(cmd, "markdown", "json")
	out := cmd.Flags().String("out", "", "write to `FILE` instead of stdout")
	source := addMarks(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, d, marked, err := a.examineMarked(cmd.Context(), args[0], rules, source)
		if err != nil {
			return err
		}
		defer c.Close()
		if len(marked) == 0 {
			a.warn("nothing is marked, so the write-up has no story; m marks in the terminal UI")
		}
		write := report.Of(c).NotesMarkdown
		if output.value == "json" {
			write = report.Of(c).NotesJSON
		}
		return a.writeTo(*out, func(w io.Writer) error { return write(w, d, marked) })
	}
	return cmd
}

// A marksFlag says which marks to use: those in a file, or else those that are kept for the cluster.
type marksFlag struct {
	path  string
	none  bool
	saved []marks.Mark
}

func addMarks(cmd *cobra.Command) *marksFlag {
	f := new(marksFlag)
	cmd.Flags().StringVar(&f.path, "marks", "", "use the marks saved in `FILE`, not those kept for the cluster")
	return f
}

// read runs before the archive is read, so that a slip costs no time.
func (f *marksFlag) read() (err error) {
	if f.path == "" {
		return nil
	}
	if f.saved, err = marks.Read(f.path); err != nil {
		return usageErrorf("--marks: %v", err)
	}
	return nil
}

func (f *marksFlag) place(c *casefile.Case, d *diagnose.Diagnosis) ([]marks.Placed, error) {
	if f.none {
		return nil, nil
	}
	notebook := marks.New(c, d.Findings, marks.Folder())
	if f.path == "" {
		err := notebook.Reload()
		return notebook.All(), err
	}
	if err := notebook.Check(f.saved); err != nil {
		return nil, usageErrorf("--marks %s: %v", f.path, err)
	}
	notebook.Show(f.saved)
	return notebook.All(), nil
}

// examineMarked is examine, with the marks that source names.
func (a *app) examineMarked(
	ctx context.Context, path string, rules []string, source *marksFlag,
) (*casefile.Case, *diagnose.Diagnosis, []marks.Placed, error) {
	if err := source.read(); err != nil {
		return nil, nil, nil, err
	}
	// A marked line may be in any log, and which cluster's marks apply is not known before the archive is read.
	a.allLogs = !source.none && (source.path != "" || marks.AnyKept(marks.Folder()))
	c, d, err := a.examine(ctx, path, rules)
	if err != nil {
		return nil, nil, nil, err
	}
	marked, err := source.place(c, d)
	if err != nil {
		c.Close()
		return nil, nil, nil, err
	}
	return c, d, marked, nil
}
