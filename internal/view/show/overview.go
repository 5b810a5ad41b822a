package show

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/gather"
	"inquest/internal/base/prose"
)

// Overview is the topic to read first.
var Overview = &Topic{
	Name:    "overview",
	Answers: "the first five minutes: version, operators, nodes, pods, alerts, changes and gaps",
	run:     showOverview,
}

type fact struct {
	about
	Area  string `show:"area"`
	State string `show:"state"`
}

// An overview is kept to one screen: of each area, it has the first few, and counts the rest.
type overview struct {
	*pass
	facts []fact
}

func (o *overview) add(a about, area, format string, args ...any) {
	o.facts = append(o.facts, fact{about: a, Area: area, State: fmt.Sprintf(format, args...)})
}

// addFirst adds the first facts of an area, and says where the rest are.
func (o *overview) addFirst(facts []fact, most int, command string) {
	if more := len(facts) - most; more > 1 {
		rest := facts[most]
		rest.State = fmt.Sprintf("and %d more: %s", more, command)
		facts = append(facts[:most], rest)
	}
	o.facts = append(o.facts, facts...)
}

func showOverview(p *pass) {
	o := &overview{pass: p}
	for _, add := range []func(){o.cluster, o.operators, o.nodes, o.pods, o.alerts, o.changes, o.certificate} {
		add()
	}
	if lacks := gather.Lacks(p.Index); len(lacks) > 0 {
		o.add(about{}, "Lacks", "%s", strings.Join(lacks, ", "))
	}
	addTable(p, "overview", "Overview", o.facts).Listed = true
}

func (o *overview) cluster() {
	c := o.Cluster
	network := o.item(o.Object(index.Ref{Group: "config.openshift.io", Kind: "Network", Name: "cluster"}))
	traits := slices.DeleteFunc([]string{c.Platform, c.Topology, network.Text("spec", "networkType")}, func(s string) bool { return s == "" })
	if c.Object == nil {
		o.say("%s.", strings.Join(slices.Insert(traits, 0, "The version is not known"), ", "))
		return
	}
	o.say("%s.", strings.Join(slices.Insert(traits, 0, "OpenShift "+cmp.Or(c.Version, c.Desired)), ", "))
	if len(c.History) == 0 {
		return
	}
	var steps []string
	for _, u := range slices.Backward(c.History) {
		steps = append(steps, u.Version)
	}
	if n := len(steps); n > 4 {
		steps = []string{steps[0], fmt.Sprintf("%d others", n-3), steps[n-2], steps[n-1]}
	}
	a, text := about{object: c.Object.Ref, origin: c.History[0].Entry.Origin}, strings.Join(steps, " → ")
	if latest := c.History[0]; !latest.Done() {
		a.severity, text = index.Warning, text+", under way for "+prose.Duration(o.Now.Sub(latest.Started))
	}
	if age := between(cmp.Or(c.History[len(c.History)-1].Started, c.Object.Created), o.Now); age != nil {
		text += "; " + prose.Duration(*age) + " old"
	}
	o.add(a, "History", "%s", text)
}

func (o *overview) operators() {
	var unsettled []fact
	for _, op := range o.Operators {
		row := fact{about: aboutObject(op.Object), Area: "Operators"}
		say := func(c *index.Condition, severity index.Severity, state string) {
			row.origin, row.severity, row.State = c.Origin, severity, prose.Clip(prose.WithCause(op.Name+" is "+state, prose.OneLine(c.Message)), 130)
		}
		switch available, progressing := op.Conditions.Get("Available"), op.Conditions.Get("Progressing"); {
		case available.Is(index.False):
			say(available, index.Error, "unavailable")
		case op.Degraded().Is(index.True):
			say(op.Degraded(), index.Error, "degraded")
		case progressing.Is(index.True):
			say(progressing, index.Warning, "progressing")
		case !available.Is(index.True):
			row.severity, row.State = index.Warning, op.Name+" does not say whether it is available"
		default:
			continue
		}
		unsettled = append(unsettled, row)
	}
	slices.SortStableFunc(unsettled, func(a, b fact) int { return cmp.Compare(b.severity, a.severity) })
	if n := len(o.Operators); n > 0 {
		o.add(aboutObject(o.Operators[0].Object), "Operators", "%d of %d settled", n-len(unsettled), n)
	}
	o.addFirst(unsettled, 2, "get co")
}

func (o *overview) nodes() {
	if len(o.Nodes) > 0 {
		a, ready := aboutObject(o.Nodes[0].Object), 0
		var amiss []string
		for _, n := range o.Nodes {
			switch isReady := n.Conditions.Get("Ready").Is(index.True); {
			case !isReady:
				a, amiss = about{n.Ref, n.Origin, index.Error}, append(amiss, n.Name+" is not")
			case n.Cordoned:
				ready, amiss = ready+1, append(amiss, n.Name+" is cordoned")
			default:
				ready++
			}
		}
		o.add(a, "Nodes", "%s", strings.TrimSuffix(fmt.Sprintf("%d of %d ready; %s", ready, len(o.Nodes), prose.List(amiss)), "; "))
	}
	if len(o.Pools) == 0 {
		return
	}
	a := aboutObject(o.Pools[0].Object)
	var states []string
	for _, pool := range o.Pools {
		state := fmt.Sprintf("%s %d of %d updated", pool.Name, pool.Updated(), pool.MachineCount)
		if pool.Paused {
			a, state = about{pool.Ref, pool.Origin, max(a.severity, index.Warning)}, state+", paused"
		}
		if pool.Conditions.Get("Degraded").Is(index.True) {
			a, state = about{pool.Ref, pool.Origin, index.Error}, state+", degraded"
		}
		states = append(states, state)
	}
	o.add(a, "Pools", "%s", strings.Join(states, "; "))
}

func (o *overview) pods() {
	if len(o.Pods) == 0 {
		return
	}
	unready, restarted := troubledPods(o.pass)
	if len(unready) == 0 {
		o.add(aboutObject(o.Pods[0].Object), "Pods", "all %d ready or done", len(o.Pods))
	}
	var facts []fact
	for _, p := range unready {
		facts = append(facts, fact{p.about, "Unready", p.Namespace + "/" + p.Name + ": " + p.Status})
	}
	o.addFirst(facts, 2, "show pods")
	for _, p := range restarted[:min(len(restarted), 2)] {
		o.add(p.about, "Restarts", "%d: %s", p.Restarts, p.Name)
	}
}

func (o *overview) alerts() {
	var facts []fact
	named := map[string]bool{}
	for _, a := range o.Alerts {
		if a.Firing && a.Labels["severity"] != "none" && !named[a.Name] {
			named[a.Name] = true
			state := a.Name + " (" + a.Labels["severity"] + map[bool]string{true: ", silenced"}[a.Silenced] + ") " + a.Runbook
			facts = append(facts, fact{about{a.Entry.Object, a.Origin, a.Entry.Severity}, "Alerts", strings.TrimSpace(state)})
		}
	}
	slices.SortStableFunc(facts, func(a, b fact) int { return cmp.Compare(b.severity, a.severity) })
	switch o.addFirst(facts, 2, "show alerts"); {
	case len(o.Alerts) == 0:
		o.add(about{}, "Alerts", "not collected")
	case len(facts) == 0:
		o.add(about{origin: o.Alerts[0].Origin}, "Alerts", "none firing")
	}
}

func (o *overview) changes() {
	shown := 0
	for _, e := range slices.Backward(o.From(index.SourceChange)) {
		if e.Reason == "Rollout" && graph.InPlatform(e.Object.Namespace) { // an operator's answer to a change
			continue
		}
		if shown++; shown > 3 || o.InInstall(e.Time) {
			return
		}
		o.add(
			about{object: e.Object, origin: e.Origin},
			"Changes",
			"%s",
			prose.Clip(prose.Duration(o.Now.Sub(e.Time))+" ago, "+e.Object.Short()+": "+prose.OneLine(e.Message), 130),
		)
	}
}

func (o *overview) certificate() {
	inUse, _, _ := certificatesOf(o.pass)
	switch {
	case len(inUse) == 0:
	case inUse[0].Expires <= o.Now:
		o.add(inUse[0].about, "Expiry", "%s has expired: show certs", inUse[0].HeldIn)
	default:
		o.add(inUse[0].about, "Expiry", "in %s: %s", prose.Duration(inUse[0].Expires.Sub(o.Now)), inUse[0].HeldIn)
	}
}
