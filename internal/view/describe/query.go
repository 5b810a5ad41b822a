package describe

import (
	"strings"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/prose"
	"inquest/internal/base/scanplan"
	"inquest/internal/casefile"
	"inquest/internal/kube"
)

// Descriptions are the answer to Find.
type Descriptions struct {
	// Objects has the notes, and the names that were not found.
	*casefile.Objects
	List []*Description
}

// Selection checks q, and returns all that Find needs read.
func Selection(q casefile.ObjectQuery) (*scanplan.Selection, error) {
	only, err := q.Selection()
	if err != nil {
		return nil, err
	}
	for _, kind := range only.Kinds {
		only.Kinds = append(only.Kinds, reads(kind)...)
	}
	only.EventsAbout = q.Names() // without a name, that is all of them
	return only, nil
}

// Find says of each object that q finds what oc describe does, and how it is doing. As with oc, a name that no
// object has stands for those that start with it.
func Find(c *casefile.Case, q casefile.ObjectQuery) (*Descriptions, error) {
	q.ByPrefix = true
	found, err := q.Find(c.Index)
	if err != nil {
		return nil, err
	}
	all := &Descriptions{Objects: found}
	for _, it := range found.Items() {
		d, err := object(c.Index, it, healthText(c.Health(it.Ref), c.Now))
		if err != nil {
			return nil, err
		}
		all.List = append(all.List, d)
	}
	return all, nil
}

// Ref describes the one object that r names.
func Ref(c *casefile.Case, r index.Ref) (*Description, error) {
	o := c.Object(r)
	if o == nil {
		return nil, casefile.NotFoundf("%s: not found in the archive", r)
	}
	items, err := kube.Decode(o)
	if err != nil {
		return nil, err
	}
	return object(c.Index, items[0], healthText(c.Health(r), c.Now))
}

// healthText gives the state and what shows it, and on a second line the cluster's own words.
func healthText(h graph.Health, now index.Time) []string {
	text := h.State.String()
	if h.State < graph.Progressing {
		return []string{text}
	}
	if h.Since != 0 {
		text += " for " + prose.Duration(now.Sub(h.Since))
	}
	if h.Phrase() != "" {
		text += ": it " + h.Phrase()
	}
	return []string{text, prose.Clip(strings.Trim(h.Reason+": "+h.Message, ": "), 300)}
}
