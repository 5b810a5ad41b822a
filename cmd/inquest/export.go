package main

import (
	"io"

	"github.com/spf13/cobra"

	"inquest/internal/view/report"
)

func (a *app) exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export ARCHIVE",
		Short: "Write everything as one JSON document",
		Long:  "Write the cluster's state, findings, spans and entries as one JSON document. A query narrows the entries only.",
		Example: `  inquest export must-gather.tar.gz --out case.json
  inquest export must-gather.tar.gz -q sev:warning -o intervals`,
		Args: arguments(1, 1, "ARCHIVE"),
	}
	a.addInput(cmd)
	a.addShowSecrets(cmd)
	var rules []string
	addRules(cmd, &rules)
	query, output := addQuery(cmd), addOutput(cmd, "json", "intervals")
	out := cmd.Flags().String("out", "", "write to `FILE` instead of stdout")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		q, err := a.parseQuery(*query)
		if err != nil {
			return err
		}
		c, d, err := a.examine(cmd.Context(), args[0], rules)
		if err != nil {
			return err
		}
		defer c.Close()
		entries, err := c.Timeline(cmd.Context(), q)
		if err != nil {
			return err
		}
		r := report.Of(c)
		return a.writeTo(*out, func(w io.Writer) error {
			if output.value == "intervals" {
				return r.Intervals(w, entries)
			}
			return r.Export(w, d, entries)
		})
	}
	return cmd
}
