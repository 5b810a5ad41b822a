package main

import (
	"io"

	"github.com/spf13/cobra"

	"inquest/internal/base/prose"
	"inquest/internal/view/report"
)

func (a *app) reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "report ARCHIVE --out FILE",
		Short:   "Write one self-contained HTML page to attach to a case",
		Example: "  inquest report must-gather.tar.gz --out case.html",
		Args:    arguments(1, 1, "ARCHIVE"),
	}
	a.addInput(cmd)
	a.addShowSecrets(cmd)
	var rules []string
	addRules(cmd, &rules)
	out := cmd.Flags().String("out", "", "write to `FILE`, or - for stdout")
	source := addMarks(cmd)
	cmd.Flags().BoolVar(&source.none, "no-marks", false, "leave your marks and notes out")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *out == "" {
			return usageErrorf("report needs --out FILE")
		}
		c, d, marked, err := a.examineMarked(cmd.Context(), args[0], rules, source)
		if err != nil {
			return err
		}
		defer c.Close()
		if len(marked) > 0 && source.path == "" {
			a.warn("the report has your %s; --no-marks leaves marks and notes out", prose.Count(len(marked), "mark"))
		}
		return a.writeTo(*out, func(w io.Writer) error { return report.Of(c).HTML(w, d, marked...) })
	}
	return cmd
}
