package marks

import (
	"context"
	"iter"
	"strings"

	"inquest/archive"
	"inquest/index"
	"inquest/internal/analysis/diagnose"
)

// A Place is where the open case has what was marked. It is zero for what only another gather had.
type Place struct {
	Origin index.Origin
	// Entry is set for a mark of an entry, and Finding for one of a finding or its evidence.
	Entry   *index.Entry
	Finding *diagnose.Finding
}

// locate finds the marks that have no place yet.
func (n *Notebook) locate(list []Mark) {
	entries := map[string]bool{}
	for i := range list {
		m := &list[i]
		if _, done := n.places[m.Key()]; done {
			continue
		}
		n.places[m.Key()] = n.placeOf(m)
		if m.Kind == Entry && n.places[m.Key()].Entry == nil {
			entries[m.Record.ID] = true
		}
	}
	if len(entries) == 0 {
		return
	}
	// An entry keeps its id where another gather dates it differently.
	for _, e := range n.c.Entries() {
		if entries[e.ID.String()] {
			n.places[EntryKey(e)] = Place{Origin: e.Origin, Entry: e}
		}
	}
}

func (n *Notebook) placeOf(m *Mark) Place {
	switch r := &m.Record; m.Kind {
	case Entry:
		for _, e := range n.c.Entries()[index.FirstAt(n.c.Entries(), index.Time(r.Time)):] {
			if e.Time != index.Time(r.Time) {
				break
			}
			if EntryKey(e) == m.Key() {
				return Place{Origin: e.Origin, Entry: e}
			}
		}
	case Finding, Evidence:
		return n.placeInFindings(m.Key())
	case Object:
		if o := n.c.Object(index.Ref(r.Object)); o != nil {
			return Place{Origin: o.Origin}
		}
	case LogLine:
		if r.Time != 0 {
			return Place{Origin: n.findLogLine(r)}
		}
		return Place{Origin: n.findFileLine(r)}
	case FileLine:
		return Place{Origin: n.findFileLine(r)}
	}
	return Place{}
}

func (n *Notebook) placeInFindings(key Key) Place {
	for _, f := range n.findings {
		if FindingKey(f) == key && len(f.Evidence) == 0 {
			return Place{Finding: f}
		}
		for i := range f.Evidence {
			if e := &f.Evidence[i]; FindingKey(f) == key || key.Kind == Evidence && EvidenceKey(f, e) == key {
				return Place{Origin: e.Origin, Finding: f}
			}
		}
	}
	return Place{}
}

// findLogLine looks by time, as the line may have moved to a rotated file. Of equal lines it takes
// the one that has the marked number, or else the first.
func (n *Notebook) findLogLine(r *Record) (found index.Origin) {
	at := index.Time(r.Time)
	var logs []*index.Log
	for _, log := range n.c.Raw.Logs {
		if log.First <= at && at <= log.Last && (log.Container == r.Actor || log.Unit == r.Actor) {
			logs = append(logs, log)
		}
	}
	search := index.Search{Logs: logs, From: index.Position{Time: at}}
	for line, err := range n.c.Raw.Search(context.Background(), search) {
		if err != nil || line.Time != at {
			break
		}
		if line.Entry().Object != index.Ref(r.Object) || !n.reads(line.Payload, line.Number, r) {
			continue
		}
		if found.File == "" || line.Number == r.Origin.Line {
			found = line.Origin()
		}
	}
	return found
}

// findFileLine looks in the file whose path ends alike, for the nearest line with the marked text.
func (n *Notebook) findFileLine(r *Record) (found index.Origin) {
	file := n.sameFile(r.Origin.File)
	distance := func(number int) int { return max(number-r.Origin.Line, r.Origin.Line-number) }
	for line, err := range fileLines(n.c.Raw.File(file), 1) {
		if err != nil || found.File != "" && distance(line.number) >= distance(found.Line) {
			break
		}
		if line.text == r.Message || line.number == r.Origin.Line && n.reads(line.text, line.number, r) {
			found = index.Origin{Archive: file.Archive, File: file.File, Line: line.number}
		}
	}
	return found
}

// reads reports whether a line is the recorded one.
// Of a line that was masked by its surroundings, only the number is known.
func (n *Notebook) reads(text string, number int, r *Record) bool {
	return text == r.Message || n.masker().Mask(text) == r.Message ||
		strings.Contains(r.Message, "[REDACTED") && number == r.Origin.Line
}

// sameFile finds a file of another gather in this one. The folders at the top are named anew by each gather,
// so it takes the path that shares the most of its end: a name and two folders at least, unless the path is short.
func (n *Notebook) sameFile(path string) (found index.Origin) {
	for i := range n.c.Raw.Archives {
		if same := (index.Origin{Archive: i, File: path}); n.c.Raw.File(same) != nil {
			return same
		}
	}
	const least = 3
	wanted, best := strings.Split(path, "/"), 0
	for i, a := range n.c.Raw.Archives {
		for _, f := range a.Files {
			if !strings.HasSuffix(f.Path, wanted[len(wanted)-1]) {
				continue
			}
			parts, shared := strings.Split(f.Path, "/"), 0
			shorter := min(len(parts), len(wanted))
			for shared < shorter && parts[len(parts)-1-shared] == wanted[len(wanted)-1-shared] {
				shared++
			}
			nearTop := shared > 0 && shorter <= least
			if shared > best && (shared >= least || nearTop) {
				found, best = index.Origin{Archive: i, File: f.Path}, shared
			}
		}
	}
	return found
}

type fileLine struct {
	number int
	text   string
}

// fileLines yields the lines of a file, which may be nil, from a number on.
func fileLines(file *archive.File, from int) iter.Seq2[fileLine, error] {
	return func(yield func(fileLine, error) bool) {
		for next := max(from, 1); file != nil && next <= file.Lines; {
			block, err := file.ReadBlock(file.BlockOfLine(next), nil)
			if err != nil {
				yield(fileLine{}, err)
				return
			}
			number, first := block.Line, next
			for text := range strings.Lines(string(block.Data)) {
				if number >= first && !yield(fileLine{number: number, text: strings.TrimRight(text, "\r\n")}, nil) {
					return
				}
				number++
			}
			next = max(number, first+1)
		}
	}
}
