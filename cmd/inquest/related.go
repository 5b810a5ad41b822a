package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"inquest/index"
	"inquest/internal/report"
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
		ix, err := a.open(cmd.Context(), args[0], nil)
		if err != nil {
			return err
		}
		defer ix.Close()
		e, err := findEntry(ix, strings.ToLower(args[1]))
		if err != nil {
			return err
		}
		r, page, links := report.New(ix, a.showSecrets), a.page(), ix.Related(e, int(*limit))
		if output.value == "json" {
			return r.RelatedJSON(a.out, links)
		}
		r.RelatedText(page, e, links)
		return page.Err
	}
	return cmd
}

func findEntry(ix *index.Index, prefix string) (found *index.Entry, err error) {
	for _, e := range ix.Entries {
		if !strings.HasPrefix(e.ID.String(), prefix) {
			continue
		}
		if found != nil {
			return nil, usageErrorf("several ids start with %q; give more of it", prefix)
		}
		found = e
	}
	if found == nil {
		return nil, fmt.Errorf("no entry has the id %q; timeline prints the ids", prefix)
	}
	return found, nil
}
