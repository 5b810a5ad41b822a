package scan

import (
	"cmp"
	"fmt"
	"slices"

	"inquest/index/internal/entryid"
	"inquest/index/internal/kinds"
	"inquest/index/internal/logline"
	"inquest/index/internal/yamlscan"
)

const eventFields = `metadata.uid involvedObject regarding reason message note type source deprecatedSource
	count deprecatedCount series eventTime firstTimestamp lastTimestamp deprecatedFirstTimestamp deprecatedLastTimestamp
	reportingComponent reportingController reportingInstance`

func decodeEvent(r *fileReader, o *Object, v *yamlscan.Node) {
	about := cmp.Or(v.Get("involvedObject"), v.Get("regarding"))
	source := cmp.Or(v.Get("source"), v.Get("deprecatedSource"))
	first := cmp.Or(r.time(v, "firstTimestamp"), r.time(v, "deprecatedFirstTimestamp"), r.time(v, "eventTime"))
	last := cmp.Or(r.time(v, "lastTimestamp"), r.time(v, "deprecatedLastTimestamp"))
	e := &Event{
		First:   cmp.Or(first, last, o.Created),
		Object:  r.ref(about.Text("apiVersion"), about.Text("kind"), about.Text("namespace"), about.Text("name")),
		Node:    r.text(source, "host"),
		Sender:  r.keep(cmp.Or(source.Text("component"), v.Text("reportingComponent"), v.Text("reportingController"))),
		Type:    r.text(v, "type"),
		Reason:  r.text(v, "reason"),
		Message: r.keep(cmp.Or(v.Text("message"), v.Text("note"))),
		Count:   max(v.Int("series", "count"), v.Int("count"), v.Int("deprecatedCount"), 1),
	}
	e.Last = cmp.Or(r.time(v, "series", "lastObservedTime"), last, e.First)
	if e.Node == "" && e.Sender == "kubelet" {
		e.Node = r.text(v, "reportingInstance")
	}
	if e.Object == (kinds.Ref{}) {
		e.Object.Namespace = o.Ref.Namespace
	}
	if uid := v.Text("metadata", "uid"); uid != "" {
		e.ID = entryid.Hash("event", 0, kinds.Ref{}, uid)
	} else {
		e.ID = entryid.Hash("event", 0, o.Ref)
	}
	e.Pattern = logline.EventPattern(e.Reason, e.Message)
	o.Event = e
}

// addCompactEvent adds an event as Insights keeps them: with no name, no object, and only its last time.
func addCompactEvent(r *fileReader, p yamlscan.Piece, v *yamlscan.Node) {
	namespace := r.keep(cmp.Or(v.Text("namespace"), r.out.Place.Namespace))
	last := r.time(v, "lastTimestamp")
	e := &Event{
		First: last, Last: last, Object: kinds.Ref{Kind: "Namespace", Name: namespace},
		Type: r.text(v, "type"), Reason: r.text(v, "reason"), Message: r.text(v, "message"), Count: 1,
	}
	e.ID = entryid.Hash("event", last, e.Object, e.Reason, e.Message)
	e.Pattern = logline.EventPattern(e.Reason, e.Message)
	// Several pods may have said the same within one second.
	for _, before := range slices.Backward(r.out.Objects) {
		if before.Event == nil || before.Event.Last != last {
			break
		}
		if before.Event.ID == e.ID {
			before.Event.Count++
			return
		}
	}
	// The name ends in its position, which orders the events of one second.
	name := fmt.Sprintf("%s.%x", namespace, len(r.out.Objects)+1)
	r.out.Objects = append(r.out.Objects, Object{
		Ref: kinds.Ref{Kind: "Event", Namespace: namespace, Name: name}, Created: last, Line: p.Line, Text: textOf(p), Event: e,
	})
}
