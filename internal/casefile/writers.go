package casefile

import (
	"cmp"
	"slices"

	"inquest/index"
)

// A Writer has written to an object.
type Writer struct {
	// Who is a user of the audit log or, without Audited, a field manager.
	Who, Verb string
	Audited   bool
	// Count is 1 for a field manager, of whose writes only the last is known.
	Count  int
	Last   index.Time
	Origin index.Origin
}

// Writers returns who has written to an object, the latest first.
func (c *Case) Writers(r index.Ref) (writers []Writer) {
	for _, e := range c.From(index.SourceAudit) {
		if request := (index.Request{Verb: e.Reason}); e.Object != r || !request.Writes() || e.Status >= "400" {
			continue
		}
		i := slices.IndexFunc(writers, func(w Writer) bool { return w.Who == e.Actor && w.Verb == e.Reason })
		if i < 0 {
			i, writers = len(writers), append(writers, Writer{Who: e.Actor, Verb: e.Reason, Audited: true})
		}
		if writers[i].Count += e.Count; e.End >= writers[i].Last {
			writers[i].Last, writers[i].Origin = e.End, e.Origin
		}
	}
	if o := c.Object(r); o != nil {
		v, _ := o.Decode() // what cannot be read is among the problems
		for _, manager := range v.Each("metadata", "managedFields") {
			verb := "fields"
			if part := manager.Text("subresource"); part != "" {
				verb = part
			}
			writers = append(
				writers,
				Writer{Who: manager.Text("manager"), Verb: verb, Count: 1, Last: index.ParseTime(manager.Text("time")), Origin: o.Origin.At(manager)},
			)
		}
	}
	slices.SortStableFunc(writers, func(a, b Writer) int { return cmp.Compare(b.Last, a.Last) })
	return writers
}
