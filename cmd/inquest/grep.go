package main

import (
	"context"

	"github.com/spf13/cobra"

	"inquest/internal/casefile"
	"inquest/internal/view/report"
)

func (a *app) grepCommand() *cobra.Command {
	var request casefile.GrepRequest
	var origins bool
	var around uint16
	cmd := &cobra.Command{
		Use:   "grep ARCHIVE REGEXP",
		Short: "Search every log, merged in time order",
		Long: `Search every line of every log, gzipped ones too, and print the hits in time order. With --objects,
the hits in objects and other files follow. REGEXP is in Go's syntax. Nothing is masked.`,
		Example: `  inquest grep must-gather.tar.gz -i 'connection refused' -q 'ns:openshift-etcd since:-3h'
  inquest grep must-gather.tar.gz 'SHOULD NOT HAPPEN' --count-by node
  inquest grep must-gather.tar.gz 'version mismatch' --count-by time
  inquest grep must-gather.tar.gz --objects -F 97-master-generated-kubelet -q kind:mcp`,
		Args: arguments(2, 2, "ARCHIVE and REGEXP"),
	}
	a.addInput(cmd)
	flags := cmd.Flags()
	flags.BoolVarP(&request.IgnoreCase, "ignore-case", "i", false, "ignore case")
	flags.BoolVarP(&request.Fixed, "fixed-strings", "F", false, "take REGEXP as plain text")
	flags.BoolVar(&request.Objects, "objects", false, "search objects and other files too")
	flags.BoolVarP(&origins, "with-filename", "H", false, "give each line's file:line as its source")
	flags.Uint16VarP(&around, "context", "C", 0, "print `N` lines of the same file around each hit")
	query := addQuery(cmd)
	countBy := addChoice(cmd, "count-by", "", "count the hits instead of printing them", "node", "pod", "pattern", "time")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		request.Pattern, request.Context = args[1], int(around)
		if request.Query, err = a.parseQuery(*query); err != nil {
			return err
		}
		only, err := request.Selection()
		if err != nil {
			return err
		}
		c, err := a.openCase(cmd.Context(), args[0], only)
		if err != nil {
			return err
		}
		defer c.Close()
		if countBy.value != "" {
			return countHits(cmd.Context(), a.page(), c, request, countBy.value)
		}
		return printHits(cmd.Context(), a.page(), c, request, origins)
	}
	return cmd
}

func printHits(ctx context.Context, page *report.Page, c *casefile.Case, r casefile.GrepRequest, origins bool) error {
	re, err := r.Regexp()
	if err != nil {
		return err
	}
	style := report.HitStyle{Highlight: re, Paths: report.PathsOf(c.Raw), Origins: origins}
	for hit, err := range c.Grep(ctx, r) {
		if err != nil {
			return err
		}
		if page.Hit(hit, style); page.Err != nil {
			break
		}
	}
	return page.Err
}

func countHits(ctx context.Context, page *report.Page, c *casefile.Case, r casefile.GrepRequest, by string) error {
	if by == "time" {
		histogram, err := c.GrepOverTime(ctx, r)
		if err != nil {
			return err
		}
		page.Histogram(histogram)
		return page.Err
	}
	tallies, err := c.GrepTop(ctx, r, by)
	if err != nil {
		return err
	}
	page.Tallies(by, tallies)
	return page.Err
}
