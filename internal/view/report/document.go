package report

import (
	"encoding/json"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/prose"
)

// The types of this file are the JSON contract, which docs/inquest.schema.json describes.

// Schema names the format of the export document.
const Schema = "inquest/v1"

// A Moment is a time with nine decimals, so that times sort as text. An unknown one is null.
type Moment index.Time

// MarshalJSON implements json.Marshaler.
func (m Moment) MarshalJSON() ([]byte, error) {
	if m == 0 {
		return []byte("null"), nil
	}
	return index.Time(m).UTC().AppendFormat(make([]byte, 0, 32), `"`+prose.JSONTime+`"`), nil
}

// RefJSON is an index.Ref.
type RefJSON struct {
	Group     string `json:"group"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

type originJSON struct {
	Archive int    `json:"archive"`
	File    string `json:"file"`
	Line    int    `json:"line"`
}

type document struct {
	Schema    string         `json:"schema"`
	Now       Moment         `json:"now"`
	Archives  []archiveJSON  `json:"archives"`
	Problems  []ProblemJSON  `json:"problems"`
	Cluster   clusterJSON    `json:"cluster"`
	Operators []operatorJSON `json:"operators"`
	Pools     []poolJSON     `json:"pools"`
	Nodes     []nodeJSON     `json:"nodes"`
	Findings  []FindingJSON  `json:"findings"`
	Examined  examinedJSON   `json:"examined"`
	Settling  []RefJSON      `json:"settling"`
}

type examinedJSON struct {
	Operators int `json:"operators"`
	Nodes     int `json:"nodes"`
	Pools     int `json:"pools"`
	Pods      int `json:"pods"`
	Others    int `json:"otherObjects"`
	Events    int `json:"events"`
	Logs      int `json:"logs"`
	Alerts    int `json:"alerts"`
}

type archiveJSON struct {
	Path        string `json:"path"`
	Files       int    `json:"files"`
	Bytes       int64  `json:"bytes"`
	GatherStart Moment `json:"gatherStart"`
	GatherEnd   Moment `json:"gatherEnd"`
}

// ProblemJSON is an index.Problem.
type ProblemJSON struct {
	originJSON
	Damage  bool   `json:"damage"`
	Message string `json:"message"`
}

type clusterJSON struct {
	ID             string       `json:"id"`
	Version        string       `json:"version"`
	DesiredVersion string       `json:"desiredVersion"`
	Platform       string       `json:"platform"`
	History        []updateJSON `json:"history"`
}

type updateJSON struct {
	Version   string `json:"version"`
	State     string `json:"state"`
	Started   Moment `json:"started"`
	Completed Moment `json:"completed"`
}

type conditionJSON struct {
	Type               string `json:"type"`
	Status             string `json:"status"`
	Reason             string `json:"reason"`
	Message            string `json:"message"`
	LastTransitionTime Moment `json:"lastTransitionTime"`
}

type operatorJSON struct {
	Name        string          `json:"name"`
	Version     string          `json:"version"`
	Available   string          `json:"available"`
	Progressing string          `json:"progressing"`
	Degraded    string          `json:"degraded"`
	Conditions  []conditionJSON `json:"conditions"`
}

type poolJSON struct {
	Name                 string          `json:"name"`
	Paused               bool            `json:"paused"`
	CurrentConfig        string          `json:"currentConfig"`
	DesiredConfig        string          `json:"desiredConfig"`
	MachineCount         int             `json:"machineCount"`
	UpdatedMachineCount  int             `json:"updatedMachineCount"`
	DegradedMachineCount int             `json:"degradedMachineCount"`
	Nodes                []string        `json:"nodes"`
	Conditions           []conditionJSON `json:"conditions"`
}

type nodeJSON struct {
	Name          string   `json:"name"`
	Roles         []string `json:"roles"`
	Pool          string   `json:"pool"`
	Ready         string   `json:"ready"`
	State         string   `json:"state"`
	CurrentConfig string   `json:"currentConfig"`
	DesiredConfig string   `json:"desiredConfig"`
	Reason        string   `json:"reason"`
}

// FindingJSON is a diagnose.Finding.
type FindingJSON struct {
	ID          string         `json:"id"`
	Rule        string         `json:"rule"`
	Severity    string         `json:"severity"`
	Confidence  string         `json:"confidence"`
	Active      bool           `json:"active"`
	Title       string         `json:"title"`
	Explanation string         `json:"explanation"`
	Time        Moment         `json:"time"`
	End         Moment         `json:"end"`
	Subjects    []RefJSON      `json:"subjects"`
	CausedBy    []string       `json:"causedBy"`
	Causes      []causeJSON    `json:"causes"`
	Evidence    []evidenceJSON `json:"evidence"`
	Facts       any            `json:"facts"`
	Next        []string       `json:"next"`
	Culprit     *culpritJSON   `json:"culprit"`
	Rivals      []culpritJSON  `json:"rivals"`
	Error       *errorJSON     `json:"error"`
	Fix         string         `json:"fix"`
}

type causeJSON struct {
	ID         string    `json:"id"`
	Why        string    `json:"why"`
	Confidence string    `json:"confidence"`
	Path       []RefJSON `json:"path"`
}

func toCauseJSON(c diagnose.Cause) causeJSON {
	path := each(c.Path, func(r index.Ref) RefJSON { return RefJSON(r) })
	return causeJSON{ID: c.ID, Why: c.Why, Confidence: c.Confidence.String(), Path: path}
}

type evidenceJSON struct {
	Note   string     `json:"note"`
	Entry  *string    `json:"entry"`
	Origin originJSON `json:"origin"`
}

type spanJSON struct {
	Object    RefJSON `json:"object"`
	Condition string  `json:"condition"`
	Status    string  `json:"status"`
	Reason    string  `json:"reason"`
	From      Moment  `json:"from"`
	To        Moment  `json:"to"`
}

type entryJSON struct {
	ID        string     `json:"id"`
	Time      Moment     `json:"time"`
	End       Moment     `json:"end"`
	Source    string     `json:"source"`
	Severity  string     `json:"severity"`
	Object    RefJSON    `json:"object"`
	Node      string     `json:"node"`
	Actor     string     `json:"actor,omitempty"`
	Reason    string     `json:"reason"`
	Message   string     `json:"message"`
	Condition string     `json:"condition,omitempty"`
	Status    string     `json:"status,omitempty"`
	Count     int        `json:"count"`
	Derived   bool       `json:"derived"`
	Origin    originJSON `json:"origin"`
}

// each converts a list, and never returns nil, which JSON would write as null.
func each[T, U any](items []T, convert func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}

func (r *Report) document(d *diagnose.Diagnosis) document {
	c := r.Cluster
	return document{
		Schema: Schema, Now: Moment(r.Now), Findings: each(d.Findings, r.FindingJSON), Problems: each(d.Problems, r.ProblemJSON),
		Examined: examinedJSON(d.Examined), Settling: each(d.Settling, func(ref index.Ref) RefJSON { return RefJSON(ref) }),
		Archives: each(r.Archives, func(a *index.Archive) archiveJSON {
			return archiveJSON{a.Path, len(a.Files), a.Bytes, Moment(a.GatherStart), Moment(a.GatherEnd)}
		}),
		Cluster: clusterJSON{c.ID, c.Version, c.Desired, c.Platform, each(c.History, func(u index.Update) updateJSON {
			return updateJSON{u.Version, u.State, Moment(u.Started), Moment(u.Completed)}
		})},
		Operators: each(r.Operators, func(o *index.Operator) operatorJSON {
			return operatorJSON{o.Name, o.Version, o.Conditions.Get("Available").State(), o.Conditions.Get("Progressing").State(),
				o.Degraded().State(), each(o.Conditions, r.conditionJSON)}
		}),
		Pools: each(r.Pools, func(p *index.Pool) poolJSON {
			return poolJSON{p.Name, p.Paused, p.CurrentConfig, p.DesiredConfig, p.MachineCount, p.UpdatedMachineCount, p.DegradedMachineCount,
				each(p.Nodes, func(n *index.Node) string { return n.Name }), each(p.Conditions, r.conditionJSON)}
		}),
		Nodes: each(r.Nodes, func(n *index.Node) nodeJSON {
			return nodeJSON{n.Name, append([]string{}, n.Roles...), n.Pool, n.Conditions.Get("Ready").State(), n.State,
				n.CurrentConfig, n.DesiredConfig, n.Reason}
		}),
	}
}

func (r *Report) conditionJSON(c *index.Condition) conditionJSON {
	return conditionJSON{c.Type, c.Status, c.Reason, c.Message, Moment(c.Since)}
}

// ProblemJSON converts and masks p.
func (r *Report) ProblemJSON(p index.Problem) ProblemJSON {
	return ProblemJSON{originJSON(p.Origin), p.Damage, r.Mask(p.Message)}
}

// FindingJSON converts and masks f.
func (r *Report) FindingJSON(f *diagnose.Finding) FindingJSON {
	var facts any = struct{}{}
	if text, err := json.Marshal(f.Facts); err == nil && f.Facts != nil && json.Unmarshal(text, &facts) == nil {
		facts = r.maskAll(facts)
	}
	return FindingJSON{
		ID: f.ID, Rule: f.Rule, Severity: f.Severity.String(), Confidence: f.Confidence.String(), Active: !f.Over,
		Title: r.Mask(f.Title), Explanation: r.Mask(f.Explanation), Time: Moment(f.Time), End: Moment(f.End),
		Subjects: each(f.Subjects, func(ref index.Ref) RefJSON { return RefJSON(ref) }),
		CausedBy: each(f.CausedBy, func(c *diagnose.Finding) string { return c.ID }),
		Causes:   each(f.Causes, toCauseJSON),
		Evidence: each(f.Evidence, func(e graph.Evidence) evidenceJSON {
			out := evidenceJSON{Note: r.Mask(e.Text()), Origin: originJSON(e.Origin)}
			if e.Entry != nil {
				out.Entry = new(e.Entry.ID.String())
			}
			return out
		}),
		Facts: facts, Next: each(f.Next, r.Mask),
		Culprit: r.culpritOrNull(f.Culprit), Rivals: each(f.Rivals, r.culpritJSON),
		Error: r.errorOrNull(f.Error), Fix: r.Mask(f.Fix),
	}
}

// maskAll masks the strings of a decoded JSON value.
func (r *Report) maskAll(v any) any {
	switch v := v.(type) {
	case string:
		return r.Mask(v)
	case []any:
		return each(v, r.maskAll)
	case map[string]any:
		for key, value := range v {
			v[key] = r.maskAll(value)
		}
	}
	return v
}

func (r *Report) spanJSON(s index.Span) spanJSON {
	return spanJSON{RefJSON(s.Object), s.Condition, s.Status, s.Reason, Moment(s.From), Moment(s.To)}
}

func (r *Report) entryJSON(e *index.Entry) entryJSON {
	return entryJSON{
		e.ID.String(), Moment(e.Time), Moment(e.End), e.Source.String(), e.Severity.String(), RefJSON(e.Object), e.Node, e.Actor,
		e.Reason, e.Message, e.Condition, e.Status, e.Count, e.Derived, originJSON(e.Origin),
	}
}
