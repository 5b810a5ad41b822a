package casefile

import (
	"cmp"
	"context"
	"iter"
	"regexp"
	"strings"

	"inquest/index"
	"inquest/internal/base/match"
	"inquest/internal/base/scanplan"
)

// A GrepRequest asks for the lines that match a pattern.
type GrepRequest struct {
	// Pattern is in Go's syntax or, if Fixed, plain text.
	Pattern           string
	Fixed, IgnoreCase bool
	// Query, if set, narrows the search.
	Query *index.Query
	// Context is how many lines of the same file to give on each side of a hit.
	Context int
	// Objects searches objects and all other text too, after the logs.
	Objects bool
}

// A Hit is a line that matches, or one near it, as it stands in its file.
type Hit struct {
	// Source names the container, unit or object. It is "" for another file.
	Source string
	Origin index.Origin
	Text   string
	// Line is nil for a line that is not from a log.
	Line *index.Line
	// Context is set where the line is only near a hit, and Gap where lines were left out before it.
	Context, Gap bool
}

// Regexp compiles the pattern.
func (r GrepRequest) Regexp() (*match.Regexp, error) {
	expr := r.Pattern
	if r.Fixed {
		expr = regexp.QuoteMeta(expr)
	}
	re, err := match.Compile(expr, r.IgnoreCase)
	if err != nil {
		return nil, Invalidf("%v; -F searches for plain text", err)
	}
	return re, nil
}

func (r GrepRequest) query() *index.Query { return cmp.Or(r.Query, new(index.Query)) }

// Selection checks r, and returns all that Grep needs read.
func (r GrepRequest) Selection() (*scanplan.Selection, error) {
	re, err := r.Regexp()
	if err != nil {
		return nil, err
	}
	only := &scanplan.Selection{Logs: true}
	if r.Context == 0 {
		only.Prefilter = re.MayBeIn
	}
	if r.Objects {
		only.Kinds = []string{"*"}
	} else if r.query().Uses("operator") || r.query().Uses("pool") {
		only.Kinds = []string{"clusteroperators", "machineconfigpools"}
	}
	return only, nil
}

// Grep streams the hits: those of logs in time order, then those of objects and other files. An error ends the
// stream, and is an ErrNotFound where nothing matched.
func (c *Case) Grep(ctx context.Context, r GrepRequest) iter.Seq2[Hit, error] {
	return func(yield func(Hit, error) bool) {
		re, err := r.Regexp()
		if err != nil {
			yield(Hit{}, err)
			return
		}
		g := &grepper{GrepRequest: r, c: c, re: re, yield: yield}
		err = g.logs(ctx)
		if err == nil && r.Objects {
			err = g.objectsAndFiles(ctx)
		}
		if err == nil && !g.found {
			err = NotFoundf("no log line matches")
			if r.Objects {
				err = NotFoundf("no line matches")
			}
		}
		if err != nil && !g.stopped {
			yield(Hit{}, err)
		}
	}
}

// A grepper is one search under way.
type grepper struct {
	GrepRequest
	c     *Case
	re    *match.Regexp
	yield func(Hit, error) bool

	found, stopped bool
	last           index.Origin
}

// emit passes a line on, unless the reader has had enough.
func (g *grepper) emit(h Hit) {
	if g.stopped {
		return
	}
	g.last.Line++
	h.Gap = g.Context > 0 && g.found && h.Origin != g.last
	g.found, g.last = true, h.Origin
	g.stopped = !g.yield(h, nil)
}

func (g *grepper) logs(ctx context.Context) error {
	search := g.c.Raw.SearchFor(g.query())
	inQuery := search.Match
	anchored := strings.Contains(g.Pattern, "^") // which people mean for the start of what the program wrote
	search.Prefilter = g.re.MayBeIn
	search.Match = func(l *index.Line) bool {
		return (g.re.MatchString(l.Raw) || anchored && g.re.MatchString(l.Payload)) && inQuery(l)
	}
	emitted := map[*index.Log]int{}
	for line, err := range g.c.Raw.Search(ctx, search) {
		if err == nil && g.Context > 0 {
			emitted[line.Log], err = g.around(line, emitted[line.Log], search.Match)
		} else if err == nil {
			g.emit(logHit(line, false))
		}
		if err != nil || g.stopped {
			return err
		}
	}
	return nil
}

// around emits a hit with its context after the line numbered emitted, and returns the number of its last line.
// Context stops before the next hit, which keeps its own place in time.
func (g *grepper) around(hit index.Line, emitted int, matches func(*index.Line) bool) (int, error) {
	from := min(max(hit.Number-g.Context, emitted+1), hit.Number)
	for line, err := range hit.Log.Read(from) {
		switch {
		case err != nil:
			return emitted, err
		case line.Number > hit.Number+g.Context, line.Number > hit.Number && matches(&line):
			return emitted, nil
		case line.Number == hit.Number || !matches(&line):
			g.emit(logHit(line, line.Number != hit.Number))
		}
		emitted = line.Number
	}
	return emitted, nil
}

func logHit(l index.Line, context bool) Hit {
	source := l.Log.Object.Namespace + "/" + l.Log.Name()
	if l.Log.Unit != "" {
		source = l.Node + "/" + l.Log.Unit
	}
	return Hit{Source: strings.TrimPrefix(source, "/"), Origin: l.Origin(), Text: l.Payload, Line: &l, Context: context}
}

var hitFields = map[string]func(Hit) string{
	"node": func(h Hit) string {
		if h.Line == nil || h.Line.Node == "" {
			return "(unknown)"
		}
		return h.Line.Node
	},
	"pod": func(h Hit) string {
		if h.Line == nil || h.Line.Log.Unit != "" {
			return cmp.Or(h.Source, h.Origin.File)
		}
		return strings.TrimPrefix(h.Line.Log.Object.Namespace+"/"+h.Line.Log.Object.Name, "/")
	},
	"pattern": func(h Hit) string {
		if h.Line == nil {
			return strings.TrimSpace(h.Text)
		}
		return h.Line.Pattern()
	},
}

// GrepTop counts the hits by node, pod or pattern, the most frequent first.
func (c *Case) GrepTop(ctx context.Context, r GrepRequest, by string) ([]Tally, error) {
	valueOf, ok := hitFields[by]
	if !ok {
		return nil, Invalidf("hits cannot be counted by %q", by)
	}
	r.Context = 0
	counts := map[string]int{}
	for hit, err := range c.Grep(ctx, r) {
		if err != nil {
			return nil, err
		}
		counts[valueOf(hit)]++
	}
	return tallies(counts), nil
}

// GrepOverTime counts the hits by when they fell.
func (c *Case) GrepOverTime(ctx context.Context, r GrepRequest) (*Histogram, error) {
	r.Context = 0
	times := bySecond{}
	for hit, err := range c.Grep(ctx, r) {
		if err != nil {
			return nil, err
		}
		if hit.Line == nil {
			times.add(0)
		} else {
			times.add(hit.Line.Time)
		}
	}
	return times.histogram(), nil
}
