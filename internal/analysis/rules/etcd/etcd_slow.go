package etcd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/diagnose/message"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
)

// Slow is the rule etcd-slow.
var Slow = &diagnose.Rule{
	ID:      "etcd-slow",
	Summary: "etcd's storage is too slow",
	LooksFor: "In the last 6 hours: 5 stalls of a second in disk syncs or heartbeats (3 while operators time out), 50 " +
		"missed heartbeats, or 50 requests that took a second to apply. It gives the count, median and worst of each.",
	Ignores: []string{
		"Applies of a few hundred milliseconds.",
		"Fewer stalls than that.",
		"Anything during the install, or over 6 hours before the gather.",
	},
	Reads: []string{facts.EtcdNamespace},
	Role:  diagnose.Role{Layer: diagnose.Condition, Breaks: diagnose.NoKind},
	Run:   findSlowEtcd,
}

var delay = match.MustCompile(
	`"(?:took|exceeded-duration)":\s*"([^"]+)"|sync duration of (\S+),|timeout for ([\d.a-zµ]+)|took too long \(([^)]+)\)`,
)

// A delaySeries is the occurrences of one of etcd's warnings.
type delaySeries struct {
	name, fact string
	signs      []string
	least      time.Duration // shorter delays are ordinary
	delays     []time.Duration
	worst      index.Line
}

func (s *delaySeries) atLeast(d time.Duration) (n int) {
	for _, delay := range s.delays {
		n += collect.Rank(delay >= d)
	}
	return n
}

func findSlowEtcd(p *diagnose.Pass) {
	syncs := &delaySeries{name: "slow disk sync", fact: "fsync", signs: []string{"slow fdatasync", "sync duration of"}}
	beats := &delaySeries{name: "missed heartbeat", fact: "heartbeat", signs: []string{"failed to send out heartbeat"}}
	applies := &delaySeries{
		name:  "slow request",
		fact:  "apply",
		signs: []string{"request took too long", ") to execute"},
		least: time.Second,
	}
	all := []*delaySeries{syncs, beats, applies}
	f := &diagnose.Finding{Severity: diagnose.Warning, Facts: diagnose.Facts{}}
	var syncing []string // the members with slow syncs
	for line := range p.Lines(max(p.Cluster.InstallEnd(), p.Horizon.Add(-6*time.Hour)), (*index.Log).IsOfEtcd,
		slices.Concat(syncs.signs, beats.signs, applies.signs)...) {
		s := all[slices.IndexFunc(all, func(s *delaySeries) bool { return message.HasAny(line.Payload, s.signs...) })]
		d, err := time.ParseDuration(message.Capture(delay, line.Payload))
		if err != nil || d < s.least {
			continue
		}
		s.delays = append(s.delays, d)
		if d >= s.delays[0] { // the worst is kept in front
			s.delays[0], s.delays[len(s.delays)-1], s.worst = d, s.delays[0], line
		}
		if s == syncs {
			syncing = collect.AppendNew(syncing, line.Log.Object.Name)
		}
		f.About(line.Log.Object)
		f.During(line.Time, line.Time)
	}
	stalls := 5
	if len(facts.UnhealthyConditions(p, "timeout", "timed out", "deadline exceeded", "etcdserver:")) > 0 {
		stalls = 3
	}
	if len(syncs.delays)+beats.atLeast(time.Second) < stalls && len(beats.delays) < 50 && len(applies.delays) < 50 {
		return
	}
	slices.SortFunc(f.Subjects, index.Ref.Compare)
	f.Affects = []index.Ref{facts.OperatorRef("etcd")}
	if len(syncs.delays) > 0 {
		if node, named := strings.CutPrefix(syncs.worst.Log.Object.Name, "etcd-"); named {
			f.Suspect(facts.NodeRef(node), "", 1/float64(len(syncing)), "its disk is slow")
		}
	}
	// Slow requests with no slow sync or heartbeat are load, and not the disks.
	title := "etcd's storage is too slow: "
	disksKeepUp := len(syncs.delays)+len(beats.delays) == 0
	if disksKeepUp {
		title = "etcd answers slowly, though its disks keep up: "
	}
	for _, s := range all {
		if len(s.delays) == 0 {
			continue
		}
		slices.Sort(s.delays)
		median, worst := s.delays[len(s.delays)/2].Round(time.Millisecond), s.delays[len(s.delays)-1].Round(time.Millisecond)
		summary := fmt.Sprintf("%s, median %s, worst %s", prose.Count(len(s.delays), s.name), median, worst)
		f.Title = cmp.Or(f.Title, title+summary)
		f.Explain("%s.", summary)
		f.Facts[s.fact] = diagnose.Facts{"count": len(s.delays), "medianSeconds": median.Seconds(),
			"worstSeconds": worst.Seconds()}
		f.CiteLine(s.worst, "The worst %s, on %s", s.name, s.worst.Log.Object.Name)
	}
	if len(syncing) == 1 && len(p.Nodes) > 1 {
		f.Explain("Only %s logs slow syncs, so suspect that member's disk.", syncing[0])
	}
	if len(syncs.delays) == 0 {
		f.Confidence = graph.Likely
		f.Explain("No slow sync was logged, so load or a starved CPU could also explain it.")
	}
	f.Over = p.Lasted(f.End, 30*time.Minute)
	f.Explain("Every write to the API waits for etcd, so other components time out and restart with it.")
	if disksKeepUp {
		f.Advise("Look for a client that floods the API servers, and for masters short of CPU: oc adm top nodes")
	} else {
		f.Advise("Check the disks' latency: the 99th percentile of etcd_disk_wal_fsync_duration_seconds should stay " +
			"under 10 ms.")
		f.Advise("Give etcd faster storage, or move what competes with it off the masters' disks.")
	}
	p.Report(f)
}
