package index

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"sort"
	"strings"
	"sync"
	"sync/atomic"

	"inquest/archive"
	"inquest/index/internal/logstore"
)

// An Index is all that one or more archives say of one cluster.
type Index struct {
	// Now is the moment that ages count from. It is never the reader's clock.
	Now Time
	// Dated is set where Now is when the cluster was read. Otherwise it is only the last moment that the input tells of.
	Dated bool
	// Horizon is when the cluster was last looked at broadly. It is before Now where the latest gather is a narrow one.
	Horizon  Time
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

	Spans []Span // by object, condition and time
	Logs  []*Log // by path; audit logs are not among them
	// Credentials are the values found in fields that are meant to hold one.
	Credentials []string
	// EventCount is the number of Event objects.
	EventCount int

	workers    int
	yearOf     Time // what times without a year are dated by
	kinds      []*Kind
	byPlural   map[groupKind]*Kind
	objects    map[groupKind][]*Object // each sorted by namespace and name
	owners     ownership
	managers   platformManagers
	listing    []*gather // those that collected a List whole
	hosts      logstore.Hosts
	audits     []*Log
	logByFile  map[*archive.File]*Log
	masker     textMasker // nil unless the index is a masked one
	redactions Redactions

	deferred `codec:"-"`
}

// deferred are the tables that are built when they are first used.
type deferred struct {
	timeline chronicle
	// events, once assembling is over, stands in for the Event objects, of which there are many and which few read.
	events       func() []*Object
	byObject     func() map[Ref][]*Entry
	logsByObject func() map[Ref][]*Log
	byPattern    func() map[uint64][]*Entry
	names        func() *nameTable
	table        *atomic.Pointer[filterTable]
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
		a.closeSnapshots()
	}
}

// Masked returns an index of the same archives in which all text has passed through m: entries, conditions and
// notes at once, and objects, log lines and requests as they are read. Names, ids and origins stay the same, and
// File still gives files as they are. Closing either index closes both.
func (ix *Index) Masked(m textMasker) *Index { return maskedIndex(ix, m, nil) }

// Redactions returns what Masked changed at once.
func (ix *Index) Redactions() Redactions { return ix.redactions }

// MaskedAgain is Masked, but quick. known are the Redactions that a like masker has made in a like index.
func (ix *Index) MaskedAgain(m textMasker, known Redactions) *Index { return maskedIndex(ix, m, known) }

// File returns the file that o lies in, or nil.
func (ix *Index) File(o Origin) *archive.File {
	if o.Archive < 0 || o.Archive >= len(ix.Archives) {
		return nil
	}
	a := ix.Archives[o.Archive]
	f := a.File(o.File)
	for _, snapshot := range a.snapshots {
		f = cmp.Or(f, snapshot.File(o.File))
	}
	return f
}

// Entries returns the timeline, in time order.
func (ix *Index) Entries() []*Entry { return ix.timeline.all() }

// From returns the entries of one source, in time order.
func (ix *Index) From(s Source) []*Entry { return ix.timeline.bySource[s]() }

// EntriesOf returns the entries about one object, in time order.
func (ix *Index) EntriesOf(r Ref) []*Entry { return ix.byObject()[r] }

// SpansOf returns the spans of one object, by condition and time.
func (ix *Index) SpansOf(r Ref) []Span {
	first := sort.Search(len(ix.Spans), func(i int) bool { return ix.Spans[i].Object.Compare(r) >= 0 })
	last := sort.Search(len(ix.Spans), func(i int) bool { return ix.Spans[i].Object.Compare(r) > 0 })
	return ix.Spans[first:last]
}

// Kinds returns the well-known kinds and those of the archive, by name.
func (ix *Index) Kinds() []*Kind { return ix.kinds }

// StateKinds returns the Kinds without Event, whose objects are on the timeline already and take time to read.
func (ix *Index) StateKinds() []*Kind {
	return slices.DeleteFunc(slices.Clone(ix.kinds), func(k *Kind) bool { return groupKind{k.Group, k.Name} == eventKind })
}

// Kind finds a kind by its name, plural or short name, each with or without ".group". It returns nil for none.
func (ix *Index) Kind(name string) *Kind {
	var best *Kind
	for _, k := range ix.kinds {
		if !k.answersTo(name) {
			continue
		}
		if _, group, _ := strings.Cut(name, "."); group != "" && strings.EqualFold(group, k.Group) {
			return k
		}
		if best == nil || k.preference() < best.preference() ||
			k.preference() == best.preference() && len(ix.OfKind(best)) == 0 && len(ix.OfKind(k)) > 0 {
			best = k
		}
	}
	return best
}

// Collected reports whether the List of a kind, even an empty one, was collected whole
// for a namespace or for the cluster, so that an object which the index lacks did not exist.
// Objects that were collected one by one prove nothing of the others.
func (ix *Index) Collected(kind *Kind, namespace string) bool {
	return kind != nil && slices.ContainsFunc(ix.listing, func(g *gather) bool { return g.provesAbsence(kind, namespace) })
}

// Objects returns the objects of a well-known kind, by namespace and name.
func (ix *Index) Objects(kind string) []*Object {
	return ix.objectsOf(groupKind{RefTo(kind, "", "").Group, kind})
}

var eventKind = groupKind{kind: "Event"}

func (ix *Index) objectsOf(kind groupKind) []*Object {
	if kind == eventKind && ix.events != nil {
		return ix.events()
	}
	return ix.objects[kind]
}

// OfKind returns the objects of k, by namespace and name.
func (ix *Index) OfKind(k *Kind) []*Object { return ix.objectsOf(groupKind{k.Group, k.Name}) }

// Called returns the objects of any kind, which is named as for Kind.
func (ix *Index) Called(kind string) []*Object {
	if k := ix.Kind(kind); k != nil {
		return ix.OfKind(k)
	}
	return nil
}

// Object returns the object that r names, or nil.
func (ix *Index) Object(r Ref) *Object {
	objects := ix.objectsOf(groupKind{r.Group, r.Kind})
	i, found := slices.BinarySearchFunc(objects, r, func(o *Object, r Ref) int { return compareNames(&o.Ref, &r) })
	if !found {
		return nil
	}
	return objects[i]
}

// Operator returns the ClusterOperator of a name, or nil.
func (ix *Index) Operator(name string) *Operator {
	return findNamed(ix.Operators, name, func(o *Operator) string { return o.Name })
}

// Pool returns the pool of a name, or nil.
func (ix *Index) Pool(name string) *Pool {
	return findNamed(ix.Pools, name, func(p *Pool) string { return p.Name })
}

// Node returns the node of a name, or nil.
func (ix *Index) Node(name string) *Node {
	return findNamed(ix.Nodes, name, func(n *Node) string { return n.Name })
}

// Pod returns the pod that r names, or nil.
func (ix *Index) Pod(r Ref) *Pod {
	if o := ix.Object(r); o != nil {
		return o.pod
	}
	return nil
}

func findNamed[T any](sorted []*T, name string, nameOf func(*T) string) *T {
	i, found := slices.BinarySearchFunc(sorted, name, func(item *T, name string) int {
		return strings.Compare(nameOf(item), name)
	})
	if !found {
		return nil
	}
	return sorted[i]
}

// PoolsOf returns the names of the pools that r is, is a node of, or is a MachineConfig of.
func (ix *Index) PoolsOf(r Ref) (names []string) {
	switch r.Kind {
	case "MachineConfigPool":
		return []string{r.Name}
	case "Node", "MachineConfigNode":
		if n := ix.Node(r.Name); n != nil && n.Pool != "" {
			return []string{n.Pool}
		}
	case "MachineConfig":
		if pool := poolOfRendered(r.Name); pool != "" {
			return []string{pool}
		}
		for _, p := range ix.Pools {
			if slices.Contains(p.Sources, r.Name) {
				names = append(names, p.Name)
			}
		}
	}
	return names
}

// OperatorOf returns the name of the ClusterOperator that answers for r, or "".
func (ix *Index) OperatorOf(r Ref) string { return operatorOf(ix, r) }

// OwnersOf returns the chain of objects that own r, nearest first.
func (ix *Index) OwnersOf(r Ref) (chain []Ref) {
	for o := ix.Object(r); o != nil && o.Owner != nil && !slices.Contains(chain, *o.Owner); o = ix.Object(*o.Owner) {
		chain = append(chain, *o.Owner)
	}
	return chain
}

// Related returns up to limit links from e, the strongest first.
func (ix *Index) Related(e *Entry, limit int) []Link { return related(ix, e, limit) }

// Matcher returns the test of q for entries of ix. It is safe for concurrent use.
func (ix *Index) Matcher(q *Query) func(*Entry) bool { return matcher(ix, q) }

// Filter returns the entries that match q, in time order. Its only error is that of ctx.
func (ix *Index) Filter(ctx context.Context, q *Query) ([]*Entry, error) {
	return filterEntries(ctx, ix, q)
}

// Suggest returns terms to try in place of those of q whose value no entry has: ns:openshift-etcd for ns:etcd.
func (ix *Index) Suggest(q *Query) []string { return suggest(ix, q) }

// QueryValues returns the values worth offering for a field. It may read every entry.
func (ix *Index) QueryValues(field string) []string {
	if f := fieldNamed(field); f != nil {
		return f.values(ix)
	}
	return nil
}

// LogAt returns the log that o lies in, or nil.
func (ix *Index) LogAt(o Origin) *Log { return ix.logByFile[ix.File(o)] }

// LogsOf returns the logs of a pod, or the journals with lines of a node.
func (ix *Index) LogsOf(r Ref) (logs []*Log) {
	if r.Kind != "Node" {
		return slices.Clone(ix.logsByObject()[r])
	}
	for _, log := range ix.Logs {
		if log.Object == r || log.Unit != "" && slices.Contains(log.Nodes, r.Name) {
			logs = append(logs, log)
		}
	}
	return logs
}

// Search yields the lines that s describes. It decodes a block only when the
// lines yielded so far have reached that block's time, so stopping early is cheap.
func (ix *Index) Search(ctx context.Context, s Search) iter.Seq2[Line, error] {
	return searchLogs(ctx, s, ix.workers)
}

// SearchFor returns the Search for the raw log lines, of every level, that match q.
func (ix *Index) SearchFor(q *Query) Search { return searchFor(ix, q) }

// HasAudit reports whether the input holds audit logs.
func (ix *Index) HasAudit() bool { return len(ix.audits) > 0 }

// Requests streams the audit records in time order. If prefilter is set, only those whose JSON it accepts.
func (ix *Index) Requests(ctx context.Context, prefilter func(text string) bool) iter.Seq2[Request, error] {
	return func(yield func(Request, error) bool) {
		s := Search{Logs: ix.audits, Prefilter: prefilter}
		if prefilter != nil {
			s.Match = func(l *Line) bool { return prefilter(l.Payload) }
		}
		for line, err := range ix.Search(ctx, s) {
			if err != nil {
				yield(Request{}, err)
				return
			}
			if r, ok := requestOn(ix, &line); ok && !yield(maskedRequest(r, ix.masker), nil) {
				return
			}
		}
	}
}

// Prepare is for interactive use. It builds the tables that EntriesOf and Related
// otherwise build on first use, and one that makes Filter faster.
func (ix *Index) Prepare() {
	ix.table.Store(newFilterTable(ix.Entries()))
	ix.byObject()
	ix.byPattern()
	ix.names()
}

func (ix *Index) deferTables(events func() []*Object) {
	ix.events = sync.OnceValue(events)
	ix.byObject = sync.OnceValue(func() map[Ref][]*Entry {
		table := map[Ref][]*Entry{}
		for _, e := range ix.Entries() {
			table[e.Object] = append(table[e.Object], e)
		}
		return table
	})
	ix.logsByObject = sync.OnceValue(func() map[Ref][]*Log {
		table := map[Ref][]*Log{}
		for _, log := range ix.Logs {
			table[log.Object] = append(table[log.Object], log)
		}
		return table
	})
	ix.byPattern = sync.OnceValue(func() map[uint64][]*Entry {
		table := map[uint64][]*Entry{}
		for _, e := range ix.Entries() {
			if e.pattern != 0 {
				table[e.pattern] = append(table[e.pattern], e)
			}
		}
		return table
	})
	ix.names = sync.OnceValue(func() *nameTable { return newNameTable(ix) })
	ix.table = new(atomic.Pointer[filterTable])
}
