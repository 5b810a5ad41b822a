package main

import (
	"strings"

	"github.com/spf13/cobra"

	"inquest/internal/view/report"
)

func (a *app) timelineCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "timeline ARCHIVE",
		Short: "Print what happened, in time order",
		Long: `Print what happened, in time order. A query's terms are ANDed:

  ns:openshift-etcd*  kind:pod,node  name:etcd-*  node:master-0  operator:etcd  pool:worker
  source:event  reason:Unhealthy  sev:warning  count:>20  since:-15m  until:09:30  around:09:21:11
  hmsg:cf99229525  word  "two words"  /regexp/  ~fuzzy  -anything`,
		Example: `  inquest timeline must-gather.tar.gz -q 'operator:etcd sev:warning'
  inquest timeline must-gather.tar.gz -q 'source:event count:>20' -o ndjson`,
		Args: arguments(1, 1, "ARCHIVE"),
	}
	a.addInput(cmd)
	a.addShowSecrets(cmd)
	query, output := addQuery(cmd), addOutput(cmd, "text", "json", "ndjson")
	wide := cmd.Flags().Bool("wide", false, "on a terminal too, print whole messages and their file:line")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		q, err := a.parseQuery(*query)
		if err != nil {
			return err
		}
		c, err := a.openCase(cmd.Context(), args[0], nil)
		if err != nil {
			return err
		}
		defer c.Close()
		entries, err := c.Timeline(cmd.Context(), q)
		if err != nil {
			return err
		}
		if len(entries) == 0 {
			if near := c.Suggest(q); len(near) > 0 {
				a.warn("no entry matches; did you mean %s?", strings.Join(near[:min(len(near), 3)], " or "))
			}
		}
		r, page := report.Of(c), a.page()
		switch output.value {
		case "json":
			return r.EntriesJSON(a.out, entries)
		case "ndjson":
			return r.EntriesNDJSON(a.out, entries)
		}
		if len(entries) == 0 && page.Width > 0 {
			a.warn("no entry matches; grep searches every log line")
		}
		if *wide {
			page.Width = 0
		}
		r.Timeline(page, entries)
		return page.Err
	}
	return cmd
}
