package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"inquest/archive"
	"inquest/index/internal/intern"
	"inquest/index/internal/layout"
	"inquest/index/internal/logstore"
	"inquest/index/internal/scan"
	"inquest/internal/parallel"
)

// An assembly is an Index in the making, and what its steps share.
type assembly struct {
	ix   *Index
	ctx  context.Context
	opts Options

	timeline timeline
	history  stateHistory
	latest   Time      // the newest moment at which something is said to have happened
	earlier  []*Object // copies from another archive that a newer copy replaced
	logs     []scannedLog
	workers  []worker

	mu         sync.Mutex // guards ix.Problems and textNeeded during each
	textNeeded bool
}

// A worker holds the buffers of one goroutine.
type worker struct {
	strings *intern.Table
	logs    *logstore.Scanner
}

// assemble builds the Index. It takes over the scanned values, and changes them.
func assemble(ctx context.Context, inputs []scannedArchive, opts Options) (*Index, error) {
	ix := &Index{workers: opts.Read.Workers, lists: map[listKey]bool{}}
	a := &assembly{ix: ix, ctx: ctx, opts: opts, timeline: newTimeline(ix), history: stateHistory{}}
	for range ix.workers {
		table := new(intern.Table)
		a.workers = append(a.workers, worker{strings: table, logs: logstore.NewScanner(table)})
	}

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
	collectKinds(ix)

	readState(a)
	readEtcd(a, inputs)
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
	ix.deferTables()
	return ix, nil
}

// addArchive turns the scanned values of one archive into those of the model, and returns its objects.
func addArchive(a *assembly, input scannedArchive) []*Object {
	ix, position := a.ix, len(a.ix.Archives)
	gather := &Archive{Archive: input.archive}
	ix.Archives = append(ix.Archives, gather)
	gather.MustGather = slices.ContainsFunc(gather.Files, func(f *archive.File) bool { return layout.IsVersionFile(f.Path) })
	damaged := map[string]bool{}
	for _, p := range gather.Problems {
		at := Origin{Archive: position, File: p.File, Line: p.Line}
		ix.Problems = append(ix.Problems, Problem{Origin: at, Damage: p.Damage, Message: p.Message})
		damaged[p.File] = damaged[p.File] || p.Damage
	}
	objects := make([][]*Object, len(input.Files))
	a.each(len(input.Files), func(_ worker, i int) {
		f := input.Files[i]
		objects[i] = newObjects(f.Objects, sourceFile{File: gather.Files[f.Position], archive: position})
		f.Objects = nil
	})
	for _, f := range input.Files {
		file := sourceFile{File: gather.Files[f.Position], archive: position}
		a.saw(Time(f.Latest))
		ix.Credentials = append(ix.Credentials, f.Credentials...)
		for _, p := range f.Problems {
			ix.Problems = append(ix.Problems, Problem{Origin: file.at(p.Line), Damage: p.Damage, Message: p.Message})
		}
		if f.WholeList && f.Place.WholeList && !damaged[file.Path] {
			ix.lists[listKey{group: f.Place.Group, plural: f.Place.Plural, namespace: f.Place.Namespace}] = true
		}
		for _, alert := range f.Alerts {
			ix.Alerts = append(ix.Alerts, newAlert(alert, file))
		}
		for _, t := range f.GatherTimes {
			gather.GatherStart = min(cmp.Or(gather.GatherStart, Time(t)), Time(t))
			gather.GatherEnd = max(gather.GatherEnd, Time(t))
		}
		for _, note := range f.GatherErrors {
			gather.GatherErrors = append(gather.GatherErrors, Note{Text: note.Text, Origin: file.at(note.Line)})
		}
		if f.Log != nil && a.ctx.Err() == nil {
			addLog(a, f, file)
		}
	}
	return slices.Concat(objects...)
}

// A sourceFile is a file and the position of its archive.
type sourceFile struct {
	*archive.File
	archive int
}

func (f sourceFile) at(line int) Origin { return Origin{Archive: f.archive, File: f.Path, Line: line} }

// checkNotEmpty refuses the archive that was added last if it holds nothing of a cluster.
func checkNotEmpty(a *assembly, position int, input scannedArchive, objects []*Object) error {
	if err := a.ctx.Err(); err != nil {
		return err
	}
	if input.Skipped || len(objects) > 0 && objects[len(objects)-1].Origin.Archive == position {
		return nil
	}
	for _, f := range input.Files {
		addsToOthers := len(f.GatherTimes) > 0 || f.Place.Content == layout.GatherLog || f.Etcd != nil
		if len(f.Alerts) > 0 || isClusterLog(f) || position > 0 && addsToOthers {
			return nil
		}
	}
	err := ErrNoCluster
	if at := slices.IndexFunc(a.ix.Problems, func(p Problem) bool { return p.Damage && p.Archive == position }); at >= 0 {
		err = fmt.Errorf("%w (%s: %s)", err, a.ix.Problems[at].Origin, a.ix.Problems[at].Message)
	} else if position == 0 && a.opts.Root != "" {
		err = fmt.Errorf("%w under --root %s", err, a.opts.Root)
	}
	return &archive.InputError{Path: input.archive.Path, Err: err}
}

// isClusterLog tells the log of a cluster from any text that is named like one.
func isClusterLog(f *scan.File) bool {
	if f.Log == nil {
		return false
	}
	return f.Place.Area == layout.PodLogs || slices.ContainsFunc(f.Log.Blocks, func(b *logstore.Block) bool { return b.End != 0 })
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
	ix.Entries = sortEntries(a.timeline.entries, ix.workers)
	markEntries(ix.Entries)
	for _, e := range ix.Entries {
		ix.bySource[e.Source] = append(ix.bySource[e.Source], e)
	}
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
	if errors.Is(err, archive.ErrNotKept) {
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
