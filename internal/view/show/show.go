// Package show sums up parts of a cluster's state. Each topic is one file that yields rows as structs, which
// table.go turns into typed cells for any front end to draw.
package show

import (
	"context"
	"fmt"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/readiness"
	"inquest/internal/kube"
)

// A Topic is one part of a cluster's state.
type Topic struct {
	Name string
	// Answers says what the topic holds.
	Answers string
	// Reads names the namespaces whose log text it needs.
	Reads []string

	run func(*pass)
}

// Topics returns all topics, in the order to offer them in.
func Topics() []*Topic {
	return []*Topic{
		etcdTopic, certsTopic, nodesTopic, rolloutTopic, updatesTopic, olmTopic, routesTopic, networkTopic,
		filesTopic, apiTopic, alertsTopic, Overview, customTopic, Readiness, podsTopic, storageTopic, machinesTopic,
	}
}

// LogsRead names the namespaces whose log text any topic needs.
func LogsRead() (namespaces []string) {
	for _, t := range Topics() {
		namespaces = append(namespaces, t.Reads...)
	}
	return namespaces
}

// A Summary is what a topic says of one cluster.
type Summary struct {
	Topic string
	// Headline answers the topic's main question, in a sentence or a few.
	Headline []string
	Tables   []*Table
	// Verdict is that of Readiness.
	Verdict readiness.Level
}

// Options narrow a topic's question.
type Options struct {
	// To is the version that Readiness checks an update to, or "" for the next minor release.
	To string
}

// Summarize reads the topic from ix.
func (t *Topic) Summarize(ctx context.Context, ix *index.Index, opts Options) (*Summary, error) {
	p := &pass{Index: ix, Options: opts, ctx: ctx, summary: &Summary{Topic: t.Name}}
	t.run(p)
	if p.err != nil {
		return nil, fmt.Errorf("%s: %w", t.Name, p.err)
	}
	return p.summary, ctx.Err()
}

// A pass is one run of a topic. It keeps the first error of reading, so that topics need not check each read.
type pass struct {
	*index.Index
	ctx     context.Context
	summary *Summary
	err     error
	Options
	needs *graph.Graph
}

func (p *pass) graph() *graph.Graph {
	if p.needs == nil {
		p.needs = graph.New(p.Index)
	}
	return p.needs
}

func (p *pass) check(err error) {
	if p.err == nil {
		p.err = err
	}
}

// say adds a sentence to the headline.
func (p *pass) say(format string, args ...any) {
	p.summary.Headline = append(p.summary.Headline, fmt.Sprintf(format, args...))
}

// items returns the objects of a kind, given by any of its names, that exist now.
func (p *pass) items(kind string) []kube.Item {
	k := p.Kind(kind)
	if k == nil {
		return nil
	}
	items, err := kube.Decode(p.OfKind(k)...)
	p.check(err)
	return items
}

// item decodes one object. For nil, it returns an item without content.
func (p *pass) item(o *index.Object) kube.Item {
	if o == nil {
		return kube.Item{}
	}
	v, err := o.Decode()
	p.check(err)
	return kube.Item{Object: o, Value: v}
}

// listed reports whether any list of a kind was collected, so that having none of it means something.
func (p *pass) listed(kind string) bool {
	k := p.Kind(kind)
	if k == nil {
		return false
	}
	for _, namespace := range p.Objects("Namespace") {
		if p.Collected(k, namespace.Name) {
			return true
		}
	}
	return p.Collected(k, "")
}
