package index

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"inquest/index/internal/intern"
	"inquest/index/internal/logstore"
	"inquest/internal/base/blocks"
	"inquest/internal/base/parallel"
)

// An assembly is an Index in the making, and what its steps share.
type assembly struct {
	ix   *Index
	ctx  context.Context
	opts Options

	timeline  timeline
	history   stateHistory
	latest    Time // the newest moment at which something is said to have happened
	heartbeat bool // a node has said when it last reported, which is minutes ago at most
	gathers   []*gather
	earlier   []*Object // what a later gather has replaced, or shows to be deleted
	logs      []scannedLog
	snapshots snapshotHistory
	workers   []worker

	mu         sync.Mutex // guards ix.Problems and textNeeded during each
	textNeeded bool
}

// A worker holds the buffers of one goroutine.
type worker struct {
	strings *intern.Table
	logs    *logstore.Scanner
}

// assemble builds the Index. It takes over the scanned values, and changes them.
func assemble(ctx context.Context, inputs []scannedArchive, opts Options) (_ *Index, err error) {
	ix := &Index{workers: opts.Read.Workers}
	a := &assembly{ix: ix, ctx: ctx, opts: opts, timeline: newTimeline(ix), history: stateHistory{}}
	for range ix.workers {
		table := new(intern.Table)
		a.workers = append(a.workers, worker{strings: table, logs: logstore.NewScanner(table)})
	}

	defer func() {
		if err != nil {
			for _, gather := range ix.Archives {
				gather.closeSnapshots()
			}
		}
	}()

	var objects []*Object
	for position, input := range inputs {
		objects = append(objects, addArchive(a, input)...)
		if err := checkNotEmpty(a, position, input, objects); err != nil {
			return nil, err
		}
	}
	if err := checkOneCluster(a, objects); err != nil {
		return nil, err
	}
	keepNewest(a, objects)
	collectKinds(ix, inputs)
	collectLists(ix, inputs)
	dropDeleted(a)
	keepProofs(a)
	readSnapshots(a)

	readState(a)
	readEtcd(a, inputs)
	for _, input := range inputs {
		input.Files = nil // the timeline needs their memory
	}
	settleNow(a)
	settleLogs(a)
	buildTimeline(a)
	buildSpans(a)

	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if a.textNeeded && opts.KeepLogs != nil {
		return nil, errTextNeeded
	}
	slices.Sort(ix.Credentials)
	ix.Credentials = slices.Compact(ix.Credentials)
	slices.SortFunc(ix.Problems, func(p, q Problem) int {
		return cmp.Or(p.compare(q.Origin), strings.Compare(p.Message, q.Message))
	})
	ix.Problems = slices.Compact(ix.Problems)
	events := ix.objects[eventKind]
	delete(ix.objects, eventKind)
	ix.EventCount = len(events)
	ix.deferTables(func() []*Object { return events })
	return ix, nil
}

// readState reads what the objects say of the time of the gather.
func readState(a *assembly) {
	readCluster(a)
	readOperators(a)
	readPools(a)
	readNodes(a)
	collectPods(a.ix)
	nameHosts(a.ix)
	collectCertificates(a.ix)
	sortAlerts(a.ix)
	findOwners(a.ix)
	findPlatformManagers(a.ix)
}

// buildTimeline adds the entries that need Now, logs or events, and sorts them all.
func buildTimeline(a *assembly) {
	ix := a.ix
	a.timeline.dateUndated()
	if history := ix.Cluster.History; len(history) > 0 && !history[0].Done() && history[0].Completed == 0 {
		history[0].Entry.End = max(history[0].Entry.Time, ix.Now)
	}
	logged := addLogEntries(a)
	events := addEvents(a, logged.events)
	addOperatorEntries(a, events)
	addPoolEntries(a, events, logged.steps)
	addNodeEntries(a, events, logged.boots)
	addRevisionEntries(a, events)
	addPodEntries(a)
	addCertificateEntries(a)
	addAlertEntries(a)
	addObjectEntries(a)
	addChangeEntries(a)
	addScalingEntries(a, events)
	entries := sortEntries(a.timeline.entries, ix.workers)
	markEntries(entries, ix.workers)
	ix.timeline = chronicleOf(entries)
}

// each spreads n pieces of work over the workers, until the work is cancelled.
func (a *assembly) each(n int, do func(w worker, i int)) {
	parallel.Each(len(a.workers), n, func(worker, i int) {
		if a.ctx.Err() == nil {
			do(a.workers[worker], i)
		}
	})
}

// saw notes that something happened at t.
func (a *assembly) saw(t Time) { a.latest = max(a.latest, t) }

// unreadable lists err, if there is one, as damage. It may be called from each.
func (a *assembly) unreadable(at Origin, err error) {
	if err == nil {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if errors.Is(err, blocks.ErrNotKept) {
		a.textNeeded = true
	} else {
		a.ix.Problems = append(a.ix.Problems, Problem{Origin: at, Damage: true, Message: err.Error()})
	}
}

// decode reads all of o. A failure is listed, and gives a value without fields.
func (a *assembly) decode(o *Object) *Value {
	v, err := o.Decode()
	a.unreadable(o.Origin, err)
	return v
}

// decodeAll visits the objects of a kind and then, marked as past, the copies that they replaced.
func (a *assembly) decodeAll(kind string, visit func(o *Object, v *Value)) {
	objects := slices.Clone(a.ix.Objects(kind))
	for _, o := range a.earlier {
		if o.Ref == RefTo(kind, o.Namespace, o.Name) {
			objects = append(objects, o)
		}
	}
	values := make([]*Value, len(objects))
	a.each(len(objects), func(_ worker, i int) { values[i] = a.decode(objects[i]) })
	for i, o := range objects {
		visit(o, values[i])
	}
}
