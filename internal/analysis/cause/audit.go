package cause

import (
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/graph"
)

// audited proposes what a person wrote or deleted shortly before the fault, and that only the audit log tells of.
// Its content is unknown, so its kind ties it to the fault: another of that kind is in the way, or the kind governs the error.
func audited(q *inquiry) {
	for _, e := range graph.LastWritesToAbsent(q.Graph) {
		r, fits, deleted := e.Object, recency(q.since, e.End), e.Reason == "delete"
		if fits < 0.7 || r.Namespace != "" && r.Namespace != q.object.Namespace {
			continue
		}
		proposed := slices.ContainsFunc(q.suspects, func(s *Suspect) bool { return s.Object == r })
		for _, m := range q.classes {
			if at := slices.IndexFunc(m.governors, func(g governor) bool { return g.where == r.Kind }); at >= 0 {
				q.suspect(q.whole(r), Governs, m.governors[at].strength*m.weight, "it governs this kind of fault: %s", m.name).Signals[0].Origin = m.origin
				proposed = true
			}
		}
		if deleted && slices.Contains(additive, r.Kind) &&
			slices.ContainsFunc(q.suspects, func(s *Suspect) bool { return s.Object.Kind == r.Kind && s.strength(Violates) > 0.5*q.weight }) {
			q.suspect(q.whole(r), Missing, 0.9, "it may have allowed what no other %s does", r.Kind).Signals[0].Origin = e.Origin
			proposed = true
		}
		if proposed {
			s := q.suspect(q.whole(r), Changed, fits, "it was %s%s", either(deleted, "deleted", "written"), before(q.since, e.End))
			s.ChangedBy, s.ChangedAt, s.Signals[0].Origin = e.Actor, e.End, e.Origin
		}
	}
}

// additive are the kinds of which any one object may allow a request.
var additive = strings.Fields("NetworkPolicy RoleBinding Role")

// userBehind returns whom the audit log shows to have written an object at a time, or "".
func (in *Investigator) userBehind(r index.Ref, at index.Time) string {
	for _, e := range in.Index.EntriesOf(r) {
		if graph.IsPersonsWrite(e) && at >= e.Time.Add(-2*time.Second) && at <= e.End.Add(2*time.Second) {
			return e.Actor
		}
	}
	return ""
}
