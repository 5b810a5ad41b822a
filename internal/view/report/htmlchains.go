package report

import (
	"fmt"
	"slices"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/base/prose"
)

// Bounds that keep the page of a large broken cluster readable, and small enough to attach to a case.
const (
	mostOfOneRule = 3 // graphs, or faults that stand alone
	mostGraphs    = 8
	mostEffects   = 4 // under one finding of a graph
	mostCauses    = 10
	mostAlone     = 6
	mostInDetail  = 300
	mostEvidence  = 20
)

// htmlChains are the faults: a graph for each chain, and a box for each that stands alone.
type htmlChains struct {
	Graphs []htmlGraph
	Alone  []htmlNode
	// More says what is not drawn.
	More  string
	drawn map[*diagnose.Finding]bool
}

// An htmlGraph lays a chain out on a grid, with its root at the top left and each effect to the right of its cause.
// Edges are SVG paths, in which a cell is 100 by 100.
type htmlGraph struct {
	Columns, Rows int
	Nodes         []htmlNode
	Edges         []htmlEdge
}

type htmlNode struct {
	ID, Severity, Title string // a node that stands for several findings has only a title
	Links               []htmlLink
	Column, Row         int // from 1
}

// An htmlLink is why one finding is held to follow from another.
type htmlLink struct {
	ID, Cause       string // of the cause
	Why, Confidence string
	// Elsewhere is set where the finding is not drawn under this cause.
	Elsewhere bool
}

type htmlEdge struct {
	Path, Confidence string
}

func (r *Report) htmlChains(d *diagnose.Diagnosis) htmlChains {
	out := htmlChains{drawn: map[*diagnose.Finding]bool{}}
	ofRule := map[string]int{}
	for _, f := range d.Findings {
		switch {
		case f.Depth > 0 || f.Severity == diagnose.Info || ofRule[f.Rule] == mostOfOneRule:
		case len(f.Effects) == 0 && f == d.Findings[0]: // the top of the page is about it
			out.drawn[f] = true
		case len(f.Effects) > 0 && len(out.Graphs) < mostGraphs:
			out.Graphs = append(out.Graphs, r.htmlGraph(f, out.drawn))
		case len(f.Effects) == 0 && len(out.Alone) < mostAlone:
			out.Alone, out.drawn[f] = append(out.Alone, r.htmlNode(f)), true
		}
		if f.Depth == 0 && out.drawn[f] {
			ofRule[f.Rule]++
		}
	}
	left := 0
	for _, f := range d.Findings {
		if !out.drawn[f] && f.Severity > diagnose.Info {
			left++
		}
	}
	if left > 0 {
		out.More = prose.Count(left, "more fault") + prose.Pick(left, " is", " are") + " not drawn."
	}
	return out
}

func (r *Report) htmlNode(f *diagnose.Finding) htmlNode {
	return htmlNode{ID: f.ID, Severity: f.Severity.String(), Title: r.shown(f.Title), Links: r.htmlLinks(f)}
}

func (r *Report) htmlLinks(f *diagnose.Finding) (links []htmlLink) {
	for _, c := range f.Causes[:min(len(f.Causes), mostCauses)] {
		links = append(links, htmlLink{
			ID: c.ID, Cause: r.shown(c.Title), Why: r.shown(c.Why), Confidence: c.Confidence.String(),
			Elsewhere: !slices.Contains(c.Effects, f),
		})
	}
	return links
}

func (r *Report) htmlGraph(root *diagnose.Finding, drawn map[*diagnose.Finding]bool) htmlGraph {
	g, q := htmlGraph{Rows: 1}, quotationOf(root.Error)
	var place func(f *diagnose.Finding, column int)
	place = func(f *diagnose.Finding, column int) {
		node := r.htmlNode(f)
		if f != root || len(drawn) == 0 { // the top of the page has the error of the first chain
			node.Title = r.shown(q.cutFrom(f.Title))
		}
		drawn[f] = true
		g.add(node, column)
		from := g.Nodes[len(g.Nodes)-1]
		for i, effect := range f.Effects {
			if i > 0 {
				g.Rows++
			}
			if rest := f.Effects[i:]; i == mostEffects && len(rest) > 1 {
				g.add(htmlNode{Title: "and " + prose.Count(len(chainFindings(rest)), "more finding")}, column+1)
				g.connect(from, g.Nodes[len(g.Nodes)-1], "")
				break
			}
			place(effect, column+1)
		}
	}
	place(root, 1)
	for _, node := range g.Nodes {
		for _, link := range node.Links {
			i := slices.IndexFunc(g.Nodes, func(n htmlNode) bool { return n.ID == link.ID })
			if i >= 0 && g.Nodes[i].Column < node.Column {
				g.connect(g.Nodes[i], node, link.Confidence)
			}
		}
	}
	return g
}

func (g *htmlGraph) add(node htmlNode, column int) {
	node.Column, node.Row = column, g.Rows
	g.Nodes, g.Columns = append(g.Nodes, node), max(g.Columns, column)
}

// connect draws from the right of one box to the left of another. The style sheet gives a box 86% of its cell's width.
func (g *htmlGraph) connect(from, to htmlNode, confidence string) {
	x1, y1 := 100*from.Column-14, 100*from.Row-50
	x2, y2 := 100*(to.Column-1), 100*to.Row-50
	g.Edges = append(
		g.Edges,
		htmlEdge{Path: fmt.Sprintf("M%d %dH%dV%dH%d", x1, y1, x1+6, y2, x2), Confidence: confidence},
	)
}

// htmlFindings is the detail of each finding.
type htmlFindings struct {
	Count, LeftOut string
	List           []htmlFinding
}

type htmlFinding struct {
	htmlNode
	Tags         string
	Cause, Fix   []htmlCauseRow
	Depth        int
	Evidence     []Fact // origin and text
	MoreEvidence int
}

func (r *Report) htmlFindings(d *diagnose.Diagnosis, drawn map[*diagnose.Finding]bool, paths Paths) htmlFindings {
	out := htmlFindings{Count: prose.Number(len(d.Findings))}
	for _, f := range d.Findings {
		if len(out.List) >= mostInDetail && !drawn[f] {
			continue
		}
		item := htmlFinding{
			htmlNode: r.htmlNode(f), Tags: Tags(f), Depth: f.Depth,
			MoreEvidence: max(len(f.Evidence)-mostEvidence, 0),
			Cause:        r.htmlRows(CauseRows(f, true), paths), Fix: r.htmlRows(FixRows(f.Fix, f.Next), paths),
		}
		for _, e := range f.Evidence[:min(len(f.Evidence), mostEvidence)] {
			item.Evidence = append(item.Evidence, Fact{Name: r.shown(paths.Short(e.Origin)), Value: r.shown(e.Text())})
		}
		out.List = append(out.List, item)
	}
	if left := len(d.Findings) - len(out.List); left > 0 {
		out.LeftOut = "Left out, to keep the page small: " + prose.Count(left, "finding") +
			". inquest diagnose --all lists them."
	}
	return out
}
