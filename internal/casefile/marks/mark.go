// Package marks keeps what an engineer picks out of a case, with their notes.
//
// A Mark holds a copy of what was marked, so that it outlives the gather that it was made in. mark.go and file.go
// are the format, store.go keeps one such file for each owner, and a Notebook joins it to an open case.
package marks

import (
	"encoding/json"
	"time"

	"inquest/index"
	"inquest/internal/base/prose"
)

// A Kind is the sort of thing that is marked.
type Kind string

// The kinds. Evidence that is on the timeline is marked as its entry.
const (
	Entry    Kind = "entry"
	Finding  Kind = "finding"
	Evidence Kind = "evidence"
	Object   Kind = "object"
	LogLine  Kind = "log-line"
	FileLine Kind = "file-line"
)

// A Mark is one thing that was picked, and the note on it.
type Mark struct {
	Version int  `json:"version"`
	Kind    Kind `json:"kind"`
	// Cluster is the cluster's id, where the gather has one.
	Cluster string `json:"cluster,omitempty"`
	// Owner stands for the cluster or the single archive, where the gather has no such id.
	Owner string `json:"owner,omitempty"`
	// Gather is the name of the archive in which the mark was made.
	Gather string `json:"gather,omitempty"`
	Note   string `json:"note"`
	Record Record `json:"entry"`
}

// A Key tells marks apart. It is the same in every gather of a cluster.
type Key struct {
	Kind Kind
	ID   string
}

// Key returns the identity of what is marked.
func (m *Mark) Key() Key { return Key{Kind: m.Kind, ID: m.Record.ID} }

// A Record is the copy of what was marked, in the shape of an entry of the export. Credentials in it are masked.
// For a finding, Reason is its rule and Message its title. What has no time, such as an object, has a zero Time.
type Record struct {
	ID        string `json:"id"`
	Time      Time   `json:"time"`
	End       Time   `json:"end"`
	Source    string `json:"source"`
	Severity  string `json:"severity"`
	Object    Ref    `json:"object"`
	Node      string `json:"node"`
	Actor     string `json:"actor,omitempty"`
	Reason    string `json:"reason"`
	Message   string `json:"message"`
	Condition string `json:"condition,omitempty"`
	Status    string `json:"status,omitempty"`
	Count     int    `json:"count"`
	Derived   bool   `json:"derived"`
	Origin    Origin `json:"origin"`
}

// Ref is an index.Ref in JSON.
type Ref struct {
	Group     string `json:"group"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// Origin is an index.Origin in JSON.
type Origin struct {
	Archive int    `json:"archive"`
	File    string `json:"file"`
	Line    int    `json:"line"`
}

// Time is an index.Time in JSON, where an unknown one is null.
type Time index.Time

// MarshalJSON implements json.Marshaler.
func (t Time) MarshalJSON() ([]byte, error) {
	if t == 0 {
		return []byte("null"), nil
	}
	return json.Marshal(index.Time(t).UTC().Format(prose.JSONTime))
}

// UnmarshalJSON implements json.Unmarshaler.
func (t *Time) UnmarshalJSON(text []byte) error {
	var parsed time.Time
	if err := parsed.UnmarshalJSON(text); err != nil {
		return err
	}
	if !parsed.IsZero() {
		*t = Time(index.TimeOf(parsed))
	}
	return nil
}

// Rewrite returns the mark with its note, and each text that came from the archive, passed through change.
func (m Mark) Rewrite(change func(string) string) Mark {
	r := &m.Record
	for _, text := range []*string{
		&m.Cluster, &m.Gather, &m.Note, &r.Object.Namespace, &r.Object.Name, &r.Node, &r.Actor,
		&r.Reason, &r.Message, &r.Condition, &r.Origin.File,
	} {
		*text = change(*text)
	}
	return m
}
