package main

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"inquest/index"
	"inquest/internal/report"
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
  inquest audit audit.tar.gz -q 'code:409 since:-3h'`,
		Args: arguments(1, 1, "ARCHIVE"),
		RunE: func(cmd *cobra.Command, args []string) error { return a.audit(cmd.Context(), args[0], opts) },
	}
	a.addInput(cmd)
	a.addShowSecrets(cmd)
	opts.query, opts.output = addQuery(cmd), addOutput(cmd, "text", "ndjson")
	opts.top = addChoice(cmd, "top", "", "count the records instead of printing them", "user", "verb", "resource", "object", "code")
	return cmd
}

func (a *app) audit(ctx context.Context, path string, opts *auditFlags) error {
	q, err := a.parseQuery(*opts.query)
	if err != nil {
		return err
	}
	ix, err := a.open(ctx, path, &index.Selection{Audit: true, Kinds: []string{"clusteroperators", "nodes", "crd"}})
	if err != nil {
		return err
	}
	defer ix.Close()
	if !ix.HasAudit() {
		return fmt.Errorf("%s holds no audit logs; collect them with: oc adm must-gather -- /usr/bin/gather_audit_logs", path)
	}
	r, page, matches, counts := report.New(ix, a.showSecrets), a.page(), ix.Matcher(q), map[string]int{}
	for request, err := range ix.Requests(ctx, nil) {
		switch {
		case err != nil:
			return err
		case !matches(new(request.Entry())):
		case opts.top.value != "":
			counts[topKey(&request, opts.top.value)]++
		case opts.output.value == "ndjson":
			page.Err = r.RequestJSON(a.out, &request)
		default:
			r.RequestText(page, &request)
		}
		if page.Err != nil {
			return page.Err
		}
	}
	if opts.top.value == "" {
		return nil
	}
	return printTop(page, r.Masker, counts, opts)
}

// printTop masks each value once, and counts together those that then read alike.
func printTop(page *report.Page, m *report.Masker, counts map[string]int, opts *auditFlags) error {
	masked := map[string]int{}
	for value, n := range counts {
		masked[m.Mask(value)] += n
	}
	if opts.output.value != "ndjson" {
		printCounts(page, opts.top.value, masked)
		return page.Err
	}
	for _, value := range mostFrequentFirst(masked) {
		line := struct {
			Count int    `json:"count"`
			Value string `json:"value"`
		}{masked[value], value}
		if err := report.WriteJSON(page.Out, line, ""); err != nil {
			return err
		}
	}
	return nil
}

func topKey(r *index.Request, by string) string {
	switch by {
	case "user":
		return r.User
	case "verb":
		return r.Verb
	case "resource":
		return r.Resource
	case "object":
		return report.RequestTarget(r)
	}
	return strconv.Itoa(r.Code)
}
