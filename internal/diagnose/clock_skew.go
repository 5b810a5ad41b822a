package diagnose

import (
	"slices"
	"time"

	"inquest/index"
	"inquest/internal/prose"
)

var clockSkew = &Rule{
	ID:       "clock-skew",
	Summary:  "Nodes disagree about the time",
	LooksFor: "Certificates rejected because the current time is before their start, or 10 clock drift warnings from etcd, still going on at the gather.",
	Ignores:  "A lone drift warning, and drift reported while etcd is overloaded.",
	run:      findClockSkew,
}

func findClockSkew(p *pass) {
	f := &Finding{Severity: Warning}
	early := func(text string) bool { return says(text, "current time") && says(text, " is before ") }
	for _, c := range p.complaints(" is before ") {
		if early(c.Message) {
			f.about(c.operator.Ref)
			f.during(c.Since, 0)
			f.citeComplaint(c, " is before ")
		}
	}
	rejections := slices.DeleteFunc(p.currentSaying(" is before "), func(e *index.Entry) bool { return !early(e.Message) })
	drifts := p.currentSaying("high clock drift", "clock difference against peer")
	if t := tallyOf(rejections); len(f.Subjects) == 0 && (t.count < 5 || t.length() < time.Minute) {
		rejections = nil
	}
	if tallyOf(drifts).count < 10 || len(p.found("etcd-slow")) > 0 {
		drifts = nil
	}
	for _, e := range mostFrequentFirst(slices.Concat(rejections, drifts)) {
		f.about(nodeRef(e.Node))
		f.during(e.Time, 0)
		f.cite(e, "%s reports", e.Object.Short())
	}
	if len(f.Evidence) == 0 {
		return
	}
	f.Title = "Clocks differ between nodes"
	if nodes := f.names("Node"); len(nodes) > 0 {
		f.Title += ", as seen from " + prose.List(nodes)
	}
	f.explain("A node whose clock is behind rejects new certificates as not yet valid. The messages do not say which clock is right.")
	f.advise("Compare on each node: oc debug node/NODE -- chroot /host chronyc tracking")
	p.report(f)
}
