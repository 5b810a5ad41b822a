package casefile

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"inquest/archive"
	"inquest/index"
	"inquest/internal/base/blocks"
	"inquest/internal/base/match"
	"inquest/internal/kube"
)

// objectsAndFiles searches each object once, however many files hold a copy, and then the files that are neither
// objects nor logs.
func (g *grepper) objectsAndFiles(ctx context.Context) error {
	ix := g.c.Raw
	inQuery := ix.Matcher(g.query())
	holdsObjects := map[*archive.File]bool{}
	for _, kind := range ix.Kinds() {
		for _, o := range ix.OfKind(kind) {
			if err := ctx.Err(); err != nil || g.stopped {
				return err
			}
			holdsObjects[ix.File(o.Origin)] = true
			if err := g.object(o, inQuery); err != nil {
				return err
			}
		}
	}
	for position, a := range ix.Archives {
		for _, f := range a.Files {
			if err := ctx.Err(); err != nil || g.stopped {
				return err
			}
			origin := index.Origin{Archive: position, File: f.Path, Line: 1}
			if holdsObjects[f] || ix.LogAt(origin) != nil {
				continue
			}
			if err := g.file(f, origin, inQuery); err != nil {
				return fmt.Errorf("%s: %w", f.Path, err)
			}
		}
	}
	return nil
}

// A passage is the text of an object or a file.
type passage struct {
	source, text string
	origin       index.Origin
	// rewritten is set where the lines are not those of the file, so that all have the origin of the first.
	rewritten bool
	// entry is what a query sees of each line, with the line as its message.
	entry index.Entry
}

func (g *grepper) object(o *index.Object, inQuery func(*index.Entry) bool) (err error) {
	p := passage{source: o.String(), origin: o.Origin, entry: index.Entry{Object: o.Ref, Time: o.Created}}
	if event := o.Event(); event != nil {
		p.entry = *event
	} else if pod := g.c.Raw.Pod(o.Ref); pod != nil {
		p.entry.Node = pod.Node
	}
	p.text, err = o.Source()
	if isOneLine := !strings.Contains(strings.TrimSpace(p.text), "\n"); err == nil && isOneLine {
		p.rewritten = true
		p.text, err = kube.YAML(o)
	}
	if err == nil {
		g.passage(p, inQuery)
	}
	return err
}

// startsAsObjects finds the files whose objects are all copies of those in other files.
var startsAsObjects = match.MustCompile(`\A(---\s+)?(apiVersion:|\{\s*"apiVersion")`)

func (g *grepper) file(f *archive.File, origin index.Origin, inQuery func(*index.Entry) bool) error {
	const headSize = 4096
	reader := bufio.NewReaderSize(f.Open(), headSize)
	head, _ := reader.Peek(headSize) // its error comes again below
	isBinary := strings.ContainsRune(string(head), 0)
	if isBinary || startsAsObjects.Match(head) || path.Base(f.Path) == "event-filter.html" {
		return nil
	}
	text, err := io.ReadAll(reader)
	if errors.Is(err, blocks.ErrNotKept) { // a log that repeats another, and holds no match
		return nil
	} else if err != nil {
		return err
	}
	p := passage{text: string(text), origin: origin, entry: index.Entry{Object: index.Ref{Kind: "File", Name: f.Path}}}
	if g.c.Raw == g.c.Index { // all answers are to be masked, and the index does not hold this text
		p.text = g.c.Mask(p.text)
	}
	g.passage(p, inQuery)
	return nil
}

func (g *grepper) passage(p passage, inQuery func(*index.Entry) bool) {
	if !g.re.MayBeIn(p.text) {
		return
	}
	lines := strings.Split(strings.TrimSuffix(strings.ReplaceAll(p.text, "\r\n", "\n"), "\n"), "\n")
	matches := func(i int) bool {
		p.entry.Message = lines[i]
		return g.re.MatchString(lines[i]) && inQuery(&p.entry)
	}
	next := 0 // the first line that has not been emitted
	for i := range lines {
		if !matches(i) {
			continue
		}
		for n := max(i-g.Context, next); n <= min(i+g.Context, len(lines)-1); n++ {
			hit := Hit{Source: p.source, Origin: p.origin, Text: g.excerpt(lines[n]), Context: !matches(n)}
			if !p.rewritten {
				hit.Origin.Line += n
			}
			g.emit(hit)
			next = n + 1
		}
	}
}

// excerpt cuts a long line, such as a whole file of JSON, down to what surrounds its first match.
func (g *grepper) excerpt(line string) string {
	const margin = 200
	if len(line) <= 3*margin {
		return line
	}
	from, to := 0, 2*margin
	if at := g.re.FindStringIndex(line); at != nil {
		from, to = max(at[0]-margin, 0), min(at[0]+2*margin, at[1]+margin, len(line))
	}
	text := strings.ToValidUTF8(line[from:to], "")
	if from > 0 {
		text = "…" + text
	}
	if to < len(line) {
		text += "…"
	}
	return text
}
