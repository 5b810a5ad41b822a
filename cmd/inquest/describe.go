package main

import (
	"context"

	"github.com/spf13/cobra"

	"inquest/internal/casefile"
	"inquest/internal/view/describe"
	"inquest/internal/view/report"
)

func (a *app) describeCommand() *cobra.Command {
	var query casefile.ObjectQuery
	cmd := &cobra.Command{
		Use:   "describe ARCHIVE KIND [NAME...]",
		Short: "Print objects' fields, health and events, as oc describe does",
		Long: `Print objects' fields, conditions, health and events, as oc describe does. KIND is as for get, and a
NAME that no object has stands for those that start with it. Credentials are masked.`,
		Example: `  inquest describe must-gather.tar.gz node master-0
  inquest describe must-gather.tar.gz co/machine-config
  inquest describe must-gather.tar.gz pod router-default -n openshift-ingress`,
		Args: arguments(2, -1, "ARCHIVE and KIND"),
		RunE: func(cmd *cobra.Command, args []string) error {
			query.Args = args[1:]
			return a.describe(cmd.Context(), args[0], query)
		},
	}
	a.addInput(cmd)
	a.addShowSecrets(cmd)
	addObjectQuery(cmd, &query)
	return cmd
}

func (a *app) describe(ctx context.Context, path string, query casefile.ObjectQuery) error {
	only, err := describe.Selection(query)
	if err != nil {
		return err
	}
	c, err := a.openCase(ctx, path, only)
	if err != nil {
		return err
	}
	defer c.Close()
	found, err := describe.Find(c, query)
	if err != nil {
		return err
	}
	page, paths := a.page(), report.PathsOf(c.Index)
	for i, d := range found.List {
		if i > 0 {
			page.Line()
		}
		page.Description(d, paths)
	}
	if page.Err != nil {
		return page.Err
	}
	a.warnAll(found.Notes)
	return found.NotFound
}
