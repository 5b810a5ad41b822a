package diagnose

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"
	"sync"
	"time"

	"inquest/index"
	"inquest/internal/prose"
)

// A pass is one diagnosis: the index, the facts that rules share, and what they have found.
type pass struct {
	*index.Index
	ctx      context.Context
	rule     *Rule
	findings []*Finding
	ids      map[string]bool
	problems []index.Problem

	// installEnd is when the noise of the install ends, or 0 if that is not known.
	installEnd index.Time
	// installing is set during an install that is still within its budget.
	installing bool
	// update is the install or update under way, or nil.
	update *index.Update

	decoded   map[*index.Object]*index.Value
	explained map[*index.Entry]bool     // repeated events that a finding accounts for
	taken     map[*index.Container]bool // failing containers that a finding accounts for

	nodeFailures func() []nodeFailure
	failing      func() []failingContainer
	readyPods    func() map[index.Ref][]*index.Pod // by workload
}

const (
	installBudget = 75 * time.Minute
	// recent is how lately something must have been seen to count as still going on.
	recent = 15 * time.Minute
)

func newPass(ctx context.Context, ix *index.Index) *pass {
	p := &pass{
		Index:     ix,
		ctx:       ctx,
		ids:       map[string]bool{},
		decoded:   map[*index.Object]*index.Value{},
		explained: map[*index.Entry]bool{},
		taken:     map[*index.Container]bool{},
	}
	p.nodeFailures, p.failing = sync.OnceValue(p.findNodeFailures), sync.OnceValue(p.findFailingContainers)
	p.readyPods = sync.OnceValue(p.findReadyPods)
	if history := ix.Cluster.History; len(history) > 0 {
		if !history[0].Done() {
			p.update = &history[0]
		}
		install := history[len(history)-1]
		p.installEnd = cmp.Or(install.Completed, install.Started.Add(installBudget))
		p.installing = len(history) == 1 && !install.Done() && p.Now < p.installEnd
	}
	return p
}

func (p *pass) age(t index.Time) time.Duration { return p.Now.Sub(t) }

// lasted reports whether something has held since t for d. An unknown start counts as long ago.
func (p *pass) lasted(t index.Time, d time.Duration) bool { return t == 0 || p.age(t) >= d }

// since words how long something has held: " for 2h10m", or "" where that is not known.
func (p *pass) since(t index.Time) string {
	if t == 0 || t > p.Now {
		return ""
	}
	return " for " + prose.Duration(p.age(t))
}

func (p *pass) inInstall(t index.Time) bool { return t <= p.installEnd }

// ongoing reports whether something last seen at t was still going on at the gather, and not just in the install.
func (p *pass) ongoing(t index.Time) bool { return !p.inInstall(t) && p.age(t) <= recent }

// updateAt returns the update, not the install, that was running at t, or nil.
func (p *pass) updateAt(t index.Time) *index.Update {
	history := p.Cluster.History
	for i := range max(len(history)-1, 0) {
		if u := &history[i]; t >= u.Started && (u.Completed == 0 || t <= u.Completed) {
			return u
		}
	}
	return nil
}

// rolling reports whether the cluster or a pool is updating, when brief outages are normal.
func (p *pass) rolling() bool {
	return p.update != nil || slices.ContainsFunc(p.Nodes, (*index.Node).IsUpdating)
}

func isCordoned(n *index.Node) bool { return n.Cordoned }

func isDown(n *index.Node) bool {
	ready := n.Conditions.Get("Ready")
	return ready != nil && !ready.Is(index.True)
}

// decode returns the content of o, which may be nil.
func (p *pass) decode(o *index.Object) *index.Value {
	if o == nil {
		return nil
	}
	v, seen := p.decoded[o]
	if !seen {
		var err error
		if v, err = o.Decode(); err != nil {
			p.problems = append(p.problems, index.Problem{Origin: o.Origin, Damage: true, Message: err.Error()})
		}
		p.decoded[o] = v
	}
	return v
}

// present returns the objects of a kind that the newest gather has.
func (p *pass) present(kind string) []*index.Object {
	return slices.DeleteFunc(slices.Clone(p.Objects(kind)), func(o *index.Object) bool { return o.Past })
}

// entries returns the entries of a source that keep accepts.
func (p *pass) entries(source index.Source, keep func(*index.Entry) bool) (kept []*index.Entry) {
	for _, e := range p.From(source) {
		if keep(e) {
			kept = append(kept, e)
		}
	}
	return kept
}

// stepsOf returns the steps of a node's updates, in time order.
func (p *pass) stepsOf(n *index.Node) []*index.Entry {
	return p.entries(index.SourcePool, func(e *index.Entry) bool { return e.Object == n.Ref })
}

// currentSaying returns the current events and log entries that hold one of the lower-case fragments.
func (p *pass) currentSaying(fragments ...string) []*index.Entry {
	keep := func(e *index.Entry) bool { return p.ongoing(e.End) && says(e.Message, fragments...) }
	return append(p.entries(index.SourceEvent, keep), p.entries(index.SourceLog, keep)...)
}

// lines yields the raw lines, from a time on, that hold one of the fragments in the logs that choose accepts.
// Those must be in a namespace that LogsRead lists.
func (p *pass) lines(from index.Time, choose func(*index.Log) bool, fragments ...string) iter.Seq[index.Line] {
	holds := func(text string) bool {
		return slices.ContainsFunc(fragments, func(f string) bool { return strings.Contains(text, f) })
	}
	s := index.Search{From: index.Position{Time: from}, Sieve: holds, Match: func(l *index.Line) bool { return holds(l.Payload) }}
	for _, log := range p.Logs {
		if choose(log) {
			s.Logs = append(s.Logs, log)
		}
	}
	return p.search(s)
}

func (p *pass) search(s index.Search) iter.Seq[index.Line] {
	return func(yield func(index.Line) bool) {
		for line, err := range p.Search(p.ctx, s) {
			if err != nil {
				p.unreadable(err)
				return
			}
			if !yield(line) {
				return
			}
		}
	}
}

func (p *pass) unreadable(err error) {
	if p.ctx.Err() == nil {
		p.problems = append(p.problems, index.Problem{Damage: true, Message: err.Error()})
	}
}

func inNamespace(namespace string) func(*index.Log) bool {
	return func(log *index.Log) bool { return log.Object.Namespace == namespace }
}

func nodeRef(name string) index.Ref     { return index.RefTo("Node", "", name) }
func poolRef(name string) index.Ref     { return index.RefTo("MachineConfigPool", "", name) }
func configRef(name string) index.Ref   { return index.RefTo("MachineConfig", "", name) }
func operatorRef(name string) index.Ref { return index.RefTo("ClusterOperator", "", name) }
