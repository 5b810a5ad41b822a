package casefile

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"inquest/index"
	"inquest/internal/kube"
)

// An Excerpt is the masked lines around an origin.
type Excerpt struct {
	Origin index.Origin
	Lines  []NumberedLine
	// Rewritten is set where the lines are a whole object written anew, and their numbers are not the file's.
	Rewritten bool
}

// A NumberedLine is a line of a file.
type NumberedLine struct {
	Number int
	Text   string
}

// Excerpt returns the line that origin cites, as FILE:LINE, with reach lines on each side.
// FILE may lack the folders above the must-gather's own.
func (c *Case) Excerpt(origin string, reach int) (*Excerpt, error) {
	at, err := c.findOrigin(strings.Trim(origin, "[] "))
	if err != nil {
		return nil, err
	}
	reach = min(max(reach, 0), 1<<20)
	e := &Excerpt{Origin: at}
	first, last := max(at.Line-reach, 1), at.Line+reach
	if log := c.LogAt(at); log != nil {
		for line, err := range log.Read(first) {
			if err != nil {
				return nil, err
			}
			if line.Number > last {
				break
			}
			e.Lines = append(e.Lines, NumberedLine{Number: line.Number, Text: line.Raw})
		}
	} else {
		text, number, err := c.textAt(e)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(text) {
			if e.Rewritten || first <= number && number <= last {
				e.Lines = append(e.Lines, NumberedLine{Number: number, Text: strings.TrimRight(line, "\r\n")})
			}
			number++
		}
	}
	if len(e.Lines) == 0 {
		return nil, NotFoundf("%s: the case holds no such line", origin)
	}
	return e, nil
}

func (c *Case) findOrigin(origin string) (index.Origin, error) {
	path, line := origin, 1
	if colon := strings.LastIndexByte(origin, ':'); colon >= 0 {
		if n, err := strconv.ParseInt(origin[colon+1:], 10, 32); err == nil {
			path, line = origin[:colon], int(n)
		}
	}
	for position, a := range c.Archives {
		// A path may lead on into an archive that the index read by itself, and which Files lists only as a whole.
		below := strings.TrimPrefix(path, a.Path+"!/")
		outer, _, _ := strings.Cut(below, "!/")
		var found []index.Origin
		for _, f := range a.Files {
			for _, tail := range slices.Compact([]string{below, outer}) {
				above, isTail := strings.CutSuffix("/"+f.Path, "/"+tail)
				at := index.Origin{Archive: position, File: strings.TrimPrefix(above+"/"+below, "/"), Line: line}
				if !isTail || c.File(at) == nil {
					continue
				}
				if above == "" {
					return at, nil
				}
				found = append(found, at)
			}
		}
		if len(found) > 1 {
			return index.Origin{}, Invalidf("%d files end in %s, such as %s; give more of the path",
				len(found), path, found[0].File)
		} else if len(found) == 1 {
			return found[0], nil
		}
	}
	return index.Origin{}, NotFoundf("%s: no such file in the archive", path)
}

// textAt returns the masked text of the object or the file that e cites, and the number of its first line.
// Objects are masked field by field, which a file's plain text cannot be.
func (c *Case) textAt(e *Excerpt) (text string, firstLine int, err error) {
	if o := c.objectAt(e.Origin); o != nil {
		if text, err = o.Source(); err == nil && !strings.Contains(strings.TrimSpace(text), "\n") {
			e.Rewritten = true
			text, err = kube.YAML(o)
		}
		return text, o.Origin.Line, err
	}
	data, err := io.ReadAll(c.File(e.Origin).Open())
	if err != nil {
		return "", 0, err
	}
	if startsAsObjects.Match(data) || strings.ContainsRune(string(data[:min(len(data), 4096)]), 0) {
		return "", 0, NotFoundf("%s: no object or text of the case starts there; get finds objects by name", e.Origin)
	}
	return c.Masker.Mask(string(data)), 1, nil
}

// objectAt returns the last object that starts in the file of at, and not after its line.
func (c *Case) objectAt(at index.Origin) (found *index.Object) {
	for _, k := range c.Kinds() {
		for _, o := range c.OfKind(k) {
			inFile := o.Origin.File == at.File && o.Origin.Archive == at.Archive
			if inFile && o.Origin.Line <= at.Line && (found == nil || o.Origin.Line > found.Origin.Line) {
				found = o
			}
		}
	}
	return found
}
