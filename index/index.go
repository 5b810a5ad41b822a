// Package index turns the files of a must-gather into an immutable Index:
// objects, one timeline of entries, spans of state, and queries over them.
//
// Everything reachable from an Index is shared between its users and must not
// be changed. All methods are safe for concurrent use.
package index

import (
	"slices"
	"sync"
	"sync/atomic"

	"inquest/archive"
)

// An Index is all that one or more archives say of one cluster.
type Index struct {
	// Now is the moment that ages count from. It is never the reader's clock.
	Now      Time
	Archives []*Archive
	Problems []Problem

	// The state at the time of the gather, each sorted by name.
	Cluster      Cluster
	Operators    []*Operator
	Pools        []*Pool
	Nodes        []*Node
	Pods         []*Pod
	Certificates []*Certificate
	Alerts       []*Alert
	Etcd         Etcd

	Entries []*Entry // in time order
	Spans   []Span   // by object, condition and time
	Logs    []*Log   // by path; audit logs are not among them
	// Credentials are the values found in fields that are meant to hold one.
	Credentials []string

	workers    int
	yearOf     Time // what times without a year are dated by
	kinds      []*Kind
	byPlural   map[groupKind]*Kind
	objects    map[groupKind][]*Object // each sorted by namespace and name
	bySource   [len(sourceNames)][]*Entry
	owners     ownership
	nodeByHost map[string]string
	audits     []*Log
	logByFile  map[*archive.File]*Log

	byObject  func() map[Ref][]*Entry
	byPattern func() map[uint64][]*Entry
	names     func() *nameTable
	table     atomic.Pointer[filterTable]
}

// An Archive is one input of an Index.
type Archive struct {
	*archive.Archive
	// GatherStart and GatherEnd come from its timestamp files, and are 0 without one.
	GatherStart, GatherEnd Time
	// MustGather is set where it has the version file that only must-gather writes.
	MustGather bool
	// GatherErrors are the failures that the collector itself logged.
	GatherErrors []Note
}

// A Note is a line of text and where it stands.
type Note struct {
	Text   string
	Origin Origin
}

// A Problem is something in the input that could not be read as it should.
type Problem struct {
	Origin
	Damage  bool // data was lost
	Message string
}

// Damaged reports whether any data was lost.
func (ix *Index) Damaged() bool {
	return slices.ContainsFunc(ix.Problems, func(p Problem) bool { return p.Damage })
}

// Close releases the archives. Objects and log lines cannot be read afterwards.
func (ix *Index) Close() {
	for _, a := range ix.Archives {
		a.Close()
	}
}

// File returns the file that o lies in, or nil.
func (ix *Index) File(o Origin) *archive.File {
	if o.Archive < 0 || o.Archive >= len(ix.Archives) {
		return nil
	}
	return ix.Archives[o.Archive].File(o.File)
}

// From returns the entries of one source, in time order.
func (ix *Index) From(s Source) []*Entry { return ix.bySource[s] }

// EntriesOf returns the entries about one object, in time order.
func (ix *Index) EntriesOf(r Ref) []*Entry { return ix.byObject()[r] }

// Prepare is for interactive use. It builds the tables that EntriesOf and Related
// otherwise build on first use, and one that makes Filter faster.
func (ix *Index) Prepare() {
	ix.table.Store(newFilterTable(ix.Entries))
	ix.byObject()
	ix.byPattern()
	ix.names()
}

func (ix *Index) deferTables() {
	ix.byObject = sync.OnceValue(func() map[Ref][]*Entry {
		table := map[Ref][]*Entry{}
		for _, e := range ix.Entries {
			table[e.Object] = append(table[e.Object], e)
		}
		return table
	})
	ix.byPattern = sync.OnceValue(func() map[uint64][]*Entry {
		table := map[uint64][]*Entry{}
		for _, e := range ix.Entries {
			if e.pattern != 0 {
				table[e.pattern] = append(table[e.pattern], e)
			}
		}
		return table
	})
	ix.names = sync.OnceValue(ix.buildNameTable)
}
