package main

import (
	"context"

	"github.com/spf13/cobra"

	"inquest/internal/casefile"
	"inquest/internal/view/report"
)

type auditFlags struct {
	query       *string
	top, output *choice
}

func (a *app) auditCommand() *cobra.Command {
	opts := new(auditFlags)
	cmd := &cobra.Command{
		Use:   "audit ARCHIVE",
		Short: "Print or count API audit records: who did what, and what failed",
		Long: `Print or count the finished requests in audit logs, which a separate gather collects:
oc adm must-gather -- /usr/bin/gather_audit_logs. Queries also take user:, verb: and code:.`,
		Example: `  inquest audit audit.tar.gz -q 'verb:update kind:secret' --top user
  inquest audit audit.tar.gz --top user,verb,time
  inquest audit audit.tar.gz -q 'code:409 since:-3h'`,
		Args: arguments(1, 1, "ARCHIVE"),
		RunE: func(cmd *cobra.Command, args []string) error { return a.audit(cmd.Context(), args[0], opts) },
	}
	a.addInput(cmd)
	a.addShowSecrets(cmd)
	opts.query, opts.output = addQuery(cmd), addOutput(cmd, "text", "ndjson")
	opts.top = addChoice(cmd, "top", "", "count the records by one key, or several with commas", casefile.AuditKeys...)
	opts.top.several = true
	return cmd
}

func (a *app) audit(ctx context.Context, path string, opts *auditFlags) error {
	q, err := a.parseQuery(*opts.query)
	if err != nil {
		return err
	}
	c, err := a.openCase(ctx, path, casefile.AuditSelection())
	if err != nil {
		return err
	}
	defer c.Close()
	asJSON := opts.output.value == "ndjson"
	if opts.top.value != "" {
		tallies, err := c.AuditTop(ctx, q, opts.top.value)
		if err != nil {
			return err
		}
		return a.printTallies(opts.top.value, tallies, asJSON)
	}
	r, page := report.Of(c), a.page()
	for request, err := range c.Audit(ctx, q) {
		if err != nil {
			return err
		}
		if asJSON {
			page.Err = r.RequestJSON(a.out, &request)
		} else {
			r.RequestText(page, &request)
		}
		if page.Err != nil {
			return page.Err
		}
	}
	return nil
}

func (a *app) printTallies(heading string, tallies []casefile.Tally, asJSON bool) error {
	if !asJSON {
		page := a.page()
		page.Tallies(heading, tallies)
		return page.Err
	}
	for _, tally := range tallies {
		if err := report.TallyJSON(a.out, tally); err != nil {
			return err
		}
	}
	return nil
}
