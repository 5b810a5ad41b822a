package main

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"inquest/index"
	"inquest/internal/match"
	"inquest/internal/report"
)

type grepFlags struct {
	ignoreCase, fixed, origins bool
	context                    uint16
	query                      *string
	countBy                    *choice
}

func (a *app) grepCommand() *cobra.Command {
	opts := new(grepFlags)
	cmd := &cobra.Command{
		Use:   "grep ARCHIVE REGEXP",
		Short: "Search every log, merged in time order",
		Long:  "Search every line of every log, gzipped ones too, and print the hits in time order. REGEXP is in Go's syntax. Nothing is masked.",
		Example: `  inquest grep must-gather.tar.gz -i 'connection refused' -q 'ns:openshift-etcd since:-3h'
  inquest grep must-gather.tar.gz 'SHOULD NOT HAPPEN' --count-by node`,
		Args: arguments(2, 2, "ARCHIVE and REGEXP"),
		RunE: func(cmd *cobra.Command, args []string) error { return a.grep(cmd.Context(), args[0], args[1], opts) },
	}
	a.addInput(cmd)
	flags := cmd.Flags()
	flags.BoolVarP(&opts.ignoreCase, "ignore-case", "i", false, "ignore case")
	flags.BoolVarP(&opts.fixed, "fixed-strings", "F", false, "take REGEXP as plain text")
	flags.BoolVarP(&opts.origins, "with-filename", "H", false, "give each line's file:line as its source")
	flags.Uint16VarP(&opts.context, "context", "C", 0, "print `N` lines of the same file around each hit")
	opts.query, opts.countBy = addQuery(cmd), addChoice(cmd, "count-by", "", "count the hits instead of printing them", "node", "pod", "pattern")
	return cmd
}

func (a *app) grep(ctx context.Context, path, expr string, opts *grepFlags) error {
	if opts.fixed {
		expr = regexp.QuoteMeta(expr)
	}
	re, err := match.Compile(expr, opts.ignoreCase)
	if err != nil {
		return usageErrorf("%v; -F searches for plain text", err)
	}
	q, err := a.parseQuery(*opts.query)
	if err != nil {
		return err
	}
	only := &index.Selection{Logs: true}
	if opts.context == 0 {
		only.Sieve = re.MayBeIn
	}
	if q.Uses("operator") || q.Uses("pool") {
		only.Kinds = []string{"clusteroperators", "machineconfigpools"}
	}
	ix, err := a.open(ctx, path, only)
	if err != nil {
		return err
	}
	defer ix.Close()
	search, anchored := ix.SearchFor(q), strings.Contains(expr, "^")
	inQuery := search.Match
	search.Sieve = re.MayBeIn
	search.Match = func(l *index.Line) bool { return (re.In(l.Raw) || anchored && re.In(l.Payload)) && inQuery(l) }
	p := hitPrinter{Page: a.page(), opts: opts, re: re, paths: report.PathsOf(ix), printed: map[*index.Log]int{}}
	counts, hits := map[string]int{}, 0
	for line, err := range ix.Search(ctx, search) {
		hits++
		if err == nil && opts.countBy.value != "" {
			counts[countKey(&line, opts.countBy.value)]++
		} else if err == nil {
			err = p.hit(line, search.Match)
		}
		if err != nil {
			return err
		}
	}
	if hits == 0 {
		return notFoundf("no log line matches")
	}
	if len(counts) > 0 {
		printCounts(p.Page, opts.countBy.value, counts)
	}
	return p.Err
}

func countKey(l *index.Line, by string) string {
	switch {
	case by == "node":
		return cmp.Or(l.Node, "(unknown)")
	case by == "pattern":
		return l.Pattern()
	case l.Log.Unit != "":
		return sourceOf(l)
	}
	return strings.TrimPrefix(l.Log.Object.Namespace+"/"+l.Log.Object.Name, "/")
}

func sourceOf(l *index.Line) string {
	if l.Log.Unit != "" {
		return strings.TrimPrefix(l.Node+"/"+l.Log.Unit, "/")
	}
	return strings.TrimPrefix(l.Log.Object.Namespace+"/"+l.Log.Name(), "/")
}

func mostFrequentFirst(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
}

func printCounts(p *report.Page, heading string, counts map[string]int) {
	var rows [][]string
	for _, key := range mostFrequentFirst(counts) {
		rows = append(rows, []string{strconv.Itoa(counts[key]), key})
	}
	p.Table([]string{"COUNT", strings.ToUpper(heading)}, rows)
}

const lineTime = "2006-01-02T15:04:05.000000Z"

type hitPrinter struct {
	*report.Page
	opts    *grepFlags
	re      *match.Regexp
	paths   report.Paths
	last    *index.Log
	printed map[*index.Log]int // the number of the last line printed from each file
}

// hit prints a line with its context. Context stops before the next hit, which keeps its own place in time.
func (p *hitPrinter) hit(hit index.Line, matches func(*index.Line) bool) error {
	around := int(p.opts.context)
	if around == 0 {
		p.line(&hit, ":")
		return p.Err
	}
	from := max(hit.Number-around, 1)
	if p.last != nil && (p.last != hit.Log || from > p.printed[hit.Log]+1) {
		p.Line(p.Paint(report.Faint, "--"))
	}
	p.last = hit.Log
	for line, err := range hit.Log.Read(min(max(from, p.printed[hit.Log]+1), hit.Number)) {
		switch {
		case err != nil:
			return err
		case line.Number > hit.Number+around, line.Number > hit.Number && matches(&line):
			return p.Err
		case line.Number == hit.Number:
			p.line(&line, ":")
		case !matches(&line):
			p.line(&line, "-")
		}
		p.printed[hit.Log] = line.Number
	}
	return p.Err
}

func (p *hitPrinter) line(l *index.Line, mark string) {
	source := sourceOf(l)
	if p.opts.origins {
		source = p.paths.Short(l.Origin())
	}
	parts, end := []string{p.Paint(report.Faint, l.Time.UTC().Format(lineTime)), " ", p.Paint(report.Cyan, source), mark, " "}, 0
	if p.Colour {
		for _, at := range p.re.FindAllStringIndex(l.Payload, -1) {
			parts, end = append(parts, p.Paint("", l.Payload[end:at[0]]), p.Paint(report.Bold+";"+report.Red, l.Payload[at[0]:at[1]])), at[1]
		}
	}
	p.Line(append(parts, p.Paint("", l.Payload[end:]))...)
}
