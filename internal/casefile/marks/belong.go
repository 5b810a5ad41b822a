package marks

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"inquest/index"
)

// This file decides whether marks that name no owner were made in the open case, by what they marked.

// A match is how well the open case agrees with a mark's copy of what was marked.
type match int

const (
	// contradicted: the case lacks the line, entry or object.
	contradicted match = iota
	// unknown: the case lacks the finding, which other rules may have made.
	unknown
	// alike: the case has it, as any archive of the same kind might.
	alike
	// proven: the case has it, at the same moment.
	proven
)

func (n *Notebook) match(m *Mark) match {
	n.locate([]Mark{*m})
	place, at := n.places[m.Key()], index.Time(m.Record.Time)
	switch {
	case m.Kind == Finding || m.Kind == Evidence:
		if place.Finding == nil || place.Finding.Time != at {
			return unknown
		}
	case m.Kind == Object && m.Record.Origin.File == "": // it was absent where it was marked, too
		return unknown
	case place == Place{}, place.Entry != nil && place.Entry.Time != at:
		return contradicted
	}
	// The first line is what archives that begin alike have in common.
	if at == 0 || m.Kind == LogLine && m.Record.Origin.Line == 1 {
		return alike
	}
	return proven
}

// namesThisGather is also true for a mark that names none.
func (n *Notebook) namesThisGather(m *Mark) bool {
	return m.Gather == "" || slices.ContainsFunc(n.c.Raw.Archives, func(a *index.Archive) bool { return filepath.Base(a.Path) == m.Gather })
}

// Check refuses saved marks that were not made on the case's cluster or archive. It takes or refuses them whole.
func (n *Notebook) Check(saved []Mark) error {
	id, owned := n.c.Raw.Cluster.ID, len(saved) == 0
	for _, m := range saved {
		if m.Cluster != "" && id != "" && m.Cluster != id {
			return fmt.Errorf("the marks are of cluster %s, and the archive is of %s", m.Cluster, id)
		}
		owned = owned || m.Owner == n.owner().name || m.Cluster == id && !placeholder.MatchString(id)
	}
	if owned {
		return nil
	}
	n.locate(saved)
	found, named, unowned := map[match]bool{}, true, true
	for _, m := range saved {
		found[n.match(&m)] = true
		named = named && n.namesThisGather(&m)
		unowned = unowned && m.Owner == "" && placeholder.MatchString(m.Cluster)
	}
	if found[proven] && (unowned || !found[contradicted]) || found[alike] && !found[contradicted] && unowned && named {
		return nil
	}
	return errors.New("the marks were made in another archive, and nothing shows it to be of this cluster; if it is, add it with --with")
}

// sharedName names the file in which an earlier release kept the marks of all archives that begin as ix does.
func sharedName(ix *index.Index) string {
	if id := ix.Cluster.ID; id != "" {
		return nameByID(id)
	}
	if name, _ := nameByOldestObject(ix); name != "" {
		return name
	}
	for _, log := range ix.Logs {
		for line, err := range log.Read(1) {
			if err == nil {
				return hash(line.Raw)
			}
		}
	}
	return hash(ix.Now.String())
}

// claim parts the marks of a shared file into those of the open case and the rest. A mark
// that proves nothing goes by the others that were made in an archive of the same name.
func (n *Notebook) claim(shared []Mark) (own, rest []Mark) {
	n.locate(shared)
	found := map[string]map[match]bool{}
	for _, m := range shared {
		if found[m.Gather] == nil {
			found[m.Gather] = map[match]bool{}
		}
		found[m.Gather][n.match(&m)] = true
	}
	for _, m := range shared {
		others, isOwn := found[m.Gather], false
		switch n.match(&m) {
		case proven:
			isOwn = n.namesThisGather(&m) || !others[contradicted] // it may have been renamed
		case alike:
			isOwn = others[proven] || n.namesThisGather(&m) && (!others[contradicted] || n.hasBorrowedTime(&m))
		case unknown:
			isOwn = !others[contradicted] && (others[proven] || others[alike] && n.namesThisGather(&m))
		}
		if isOwn {
			own = append(own, m)
		} else {
			rest = append(rest, m)
		}
	}
	return own, rest
}

// hasBorrowedTime reports whether a marked line has the time of the next one, in which archives that begin alike differ.
func (n *Notebook) hasBorrowedTime(m *Mark) bool {
	at := n.places[m.Key()].Origin
	at.Line++
	next := n.logLine(at)
	return m.Record.Time != 0 && next != nil && next.Time == index.Time(m.Record.Time)
}
