package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/prose"
)

var repeatedEvent = &Rule{
	ID:      "repeated-event",
	Summary: "An event repeats more than 20 times",
	LooksFor: "Events past the count at which OpenShift CI calls them pathological, unless a write loop or a flapping operator " +
		"accounts for them. Events of one reason and wording are one finding.",
	Ignores: "Nothing, but it is info where CI tolerates the event, where it was over by the end of the install or an hour before the gather, " +
		"where it is combined from different messages, or where the count is spread over days.",
	run: findRepeatedEvents,
}

// tolerated lists, by reason, the lower-case fragments that make a repeated event ordinary, or the business of another rule.
var tolerated = map[string][]string{
	"Unhealthy":                         {"readiness probe", "startup probe"},
	"ProbeError":                        {"readiness probe", "startup probe"},
	"BackOff":                           {"back-off"},
	"Failed":                            {"imagepullbackoff", "errimagepull"},
	"FailedScheduling":                  {"affinity/selector"},
	"FailedCreate":                      {"insufficientinstancecapacity"},
	"OpenShiftAPICheckFailed":           {""},
	"DeploymentAwaitingCancellation":    {""},
	"RequiredInstallerResourcesMissing": {"etcd-all-certs"},
	"FailedToUpdateEndpointSlices":      {""},
	"NodeHasNoDiskPressure":             {""},
	"NodeHasSufficientMemory":           {""},
	"NodeHasSufficientPID":              {""},
}

var toleratedInUpdates = []string{"MultipleVersions", "UnhealthyEtcdMember", "NetworkNotReady", "FailedScheduling"}

// excuse says why a repeated event is no fault, or returns "".
func (p *pass) excuse(e *index.Entry) string {
	switch {
	case p.inInstall(e.End):
		return "It was over by the end of the install."
	case says(e.Message, tolerated[e.Reason]...), strings.HasPrefix(e.Object.Namespace, "e2e-"), e.Object.Namespace == "openshift-e2e-loki":
		return "OpenShift CI tolerates this event."
	case slices.Contains(toleratedInUpdates, e.Reason) && (p.updateAt(e.End) != nil || p.rolling()):
		return "It is normal during an update."
	case e.Combined():
		return "Its count covers different messages."
	case e.End.Sub(e.Time) > 24*time.Hour:
		return "Its count is spread over days."
	case e.End.Sub(e.Time) > time.Duration(e.Count)*4*time.Minute:
		return "It comes only every few minutes, as periodic checks do."
	case p.lasted(e.End, time.Hour) && (e.Derived || p.updateAt(e.End) == nil):
		return "It ended over an hour before the gather."
	}
	return ""
}

func findRepeatedEvents(p *pass) {
	repeated := p.entries(index.SourceEvent, func(e *index.Entry) bool { return e.Count > repeatLimit && !p.explained[e] })
	type key struct {
		pattern string
		excused bool
	}
	for _, entries := range groupBy(mostFrequentFirst(repeated), func(e *index.Entry) key { return key{e.PatternID(), p.excuse(e) != ""} }) {
		top, t := entries[0], tallyOf(entries)
		f := &Finding{Severity: Warning, Time: t.from, End: t.to, Over: !p.ongoing(t.to), text: top.Message, key: top.PatternID()}
		for _, e := range entries {
			f.about(e.Object)
			f.cite(e, "On %s, hmsg/%s", e.Object.Short(), e.HMsg())
		}
		f.Title = withCause(fmt.Sprintf("%s repeated %s times on %s", cmp.Or(top.Reason, "An event"), prose.Number(top.Count), top.Object.Short()),
			prose.Clip(gist(top.Message), 100))
		f.Facts = Facts{"reason": top.Reason, "count": top.Count, "hmsg": top.HMsg()}
		f.explain("It ran from %s for %s.", top.Time, prose.Duration(top.End.Sub(top.Time)))
		if excuse := p.excuse(top); excuse != "" {
			f.Severity = Info
			f.explain("%s", excuse)
		}
		f.advise("See what surrounds it: inquest related ARCHIVE %s", top.ID)
		p.report(f)
	}
}
