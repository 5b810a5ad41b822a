package main

import (
	"github.com/spf13/cobra"

	"inquest/internal/view/report"
)

func (a *app) relatedCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "related ARCHIVE ID",
		Short:   "Print the entries related to one entry, and why",
		Long:    "Print the entries related to one entry, the strongest link first. ID is an entry's id, or its start, as timeline prints it.",
		Example: `  inquest related must-gather.tar.gz "$(inquest timeline must-gather.tar.gz -q condition:Degraded -o json | jq -r '.[-1].id')"`,
		Args:    arguments(2, 2, "ARCHIVE and ID"),
	}
	a.addInput(cmd)
	a.addShowSecrets(cmd)
	output := addOutput(cmd, "text", "json")
	limit := cmd.Flags().Uint16("limit", 30, "print at most `N` links")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := a.openCase(cmd.Context(), args[0], nil)
		if err != nil {
			return err
		}
		defer c.Close()
		e, links, err := c.RelatedTo(args[1], int(*limit))
		if err != nil {
			return err
		}
		r, page := report.Of(c), a.page()
		if output.value == "json" {
			return r.RelatedJSON(a.out, links)
		}
		r.RelatedText(page, e, links)
		return page.Err
	}
	return cmd
}
