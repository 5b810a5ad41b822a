package casefile

import (
	"strings"

	"inquest/index"
	"inquest/internal/describe"
	"inquest/internal/graph"
	"inquest/internal/kube"
	"inquest/internal/prose"
)

// Descriptions are the answer to Describe.
type Descriptions struct {
	// Objects has the notes, and the names that were not found.
	*Objects
	List []*describe.Description
}

// DescribeSelection checks q, and returns all that Describe needs read.
func DescribeSelection(q ObjectQuery) (*index.Selection, error) {
	only, err := q.selection()
	if err != nil {
		return nil, err
	}
	targets, _, _ := q.parse()
	for _, t := range targets {
		only.Kinds = append(only.Kinds, describe.Reads(t.kind)...)
		only.EventsAbout = append(only.EventsAbout, t.name) // without a name, that is all of them
	}
	return only, nil
}

// Describe says of each object that q finds what oc describe does, and how it is doing. As with oc, a name that no
// object has stands for those that start with it.
func (c *Case) Describe(q ObjectQuery) (*Descriptions, error) {
	q.byPrefix = true
	found, err := q.find(c.Index)
	if err != nil {
		return nil, err
	}
	all := &Descriptions{Objects: found}
	for _, it := range found.Items() {
		d, err := describe.Object(c.Index, it, healthText(c.Health(it.Ref), c.Now))
		if err != nil {
			return nil, err
		}
		all.List = append(all.List, d)
	}
	return all, nil
}

// DescribeObject describes the one object that r names.
func (c *Case) DescribeObject(r index.Ref) (*describe.Description, error) {
	o := c.Object(r)
	if o == nil {
		return nil, notFoundf("%s: not found in the archive", r)
	}
	items, err := kube.Decode(o)
	if err != nil {
		return nil, err
	}
	return describe.Object(c.Index, items[0], healthText(c.Health(r), c.Now))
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
