package index

import (
	"cmp"
	"slices"
)

// ownSource lists the kinds whose state is on the timeline under a source of their own.
var ownSource = []string{"Node", "ClusterOperator", "ClusterVersion", "MachineConfigPool", "MachineConfigNode",
	"CertificateSigningRequest"}

// addObjectEntries adds what is amiss with the objects of all other kinds.
func addObjectEntries(a *assembly) {
	for _, objects := range a.ix.objects {
		for _, o := range objects {
			if o.status == nil || slices.Contains(ownSource, o.Kind) && o.Ref == RefTo(o.Kind, "", o.Name) {
				continue
			}
			addTroubles(a, o)
		}
	}
}

func addTroubles(a *assembly, o *Object) {
	var newest Time // dates the troubles that state no time, such as a phase
	for _, t := range o.status.Troubles {
		newest = max(newest, Time(t.Since))
	}
	for _, t := range o.status.Troubles {
		e := Entry{
			Time: cmp.Or(Time(t.Since), newest, o.Created), Object: o.Ref, Condition: t.Type, Status: t.Status,
			Reason: t.Reason, Message: t.Message, Origin: o.Origin, Source: SourceObject, Severity: Error,
		}
		e.Origin.Line = t.Line
		if t.Waiting {
			e.Severity = Warning
		}
		a.timeline.add(e, t.Type, t.Status, t.Reason)
	}
}
