package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"inquest/archive"
	"inquest/internal/parallel"
)

// Options adjusts Open. The zero value indexes everything.
type Options struct {
	// Read holds the limits, the number of workers and the progress counters.
	// Open sets its Want, Closed and Visit.
	Read archive.Options
	// Now, if set, replaces the end of the gather.
	Now Time
	// Root picks one cluster's folder in an archive that holds several.
	Root string
	// Only, if set, narrows what is read.
	Only *Selection
	// KeepLogs, if set, names the namespaces whose log lines will be read after
	// Open. All logs are indexed alike, but the text of the others need not be
	// kept, which saves time and memory.
	KeepLogs []string
}

// ErrNoCluster is wrapped by the error for input that holds neither objects nor logs.
var ErrNoCluster = errors.New("holds nothing of a cluster: no Kubernetes objects and no logs")

// Open reads the archives at paths, which must be of one cluster, into an Index.
// Damage that leaves something readable is listed in Index.Problems.
func Open(ctx context.Context, paths []string, opts Options) (*Index, error) {
	workers := cmp.Or(opts.Read.Workers, runtime.GOMAXPROCS(0))
	l := &loader{Index: &Index{workers: workers, logByFile: map[*archive.File]*Log{}}, ctx: ctx, opts: opts}
	if len(paths) == 0 {
		return nil, ErrNoCluster
	}
	if below, err := filepath.Rel(paths[0], opts.Root); err == nil && opts.Root != "" && filepath.IsLocal(below) && paths[0] != "." {
		l.opts.Root = filepath.ToSlash(below) // as the shell completes it, with the folder in front
	}
	l.changes, l.stated = map[series][]change{}, map[ID]bool{}
	for range workers {
		l.pool = append(l.pool, newWorker())
	}
	if !canReadTwice(paths) {
		l.opts.KeepLogs = nil
	}
	err := l.load(paths)
	if err == nil && l.opts.KeepLogs != nil && slices.ContainsFunc(l.pool, func(w *worker) bool { return w.missedText }) {
		l.Close() // rare: the index itself needs text that was let go
		opts.KeepLogs = nil
		return Open(ctx, paths, opts)
	} else if err != nil {
		l.Close()
		return nil, err
	}
	return l.Index, nil
}

func canReadTwice(paths []string) bool {
	return !slices.ContainsFunc(paths, func(path string) bool {
		info, err := os.Stat(path)
		return path == "-" || err != nil || !info.IsDir() && !info.Mode().IsRegular()
	})
}

// A loader holds what is needed only while an Index is being built.
type loader struct {
	*Index
	ctx  context.Context
	opts Options
	pool []*worker

	mu      sync.Mutex // guards the next fields, and Logs and audits, during the pass
	records []source   // the collector's own files
	skipped bool       // Only passed over a part of a must-gather

	latest  Time      // the newest moment at which something is said to have happened
	earlier []*Object // copies from another archive that a newer copy replaced
	changes map[series][]change
	stated  map[ID]bool // conditions and other facts that have their entry
}

// A source is a file and the position of its archive.
type source struct {
	*archive.File
	archive int
}

func (s source) at(line int) Origin { return Origin{s.archive, s.Path, line} }

func (l *loader) load(paths []string) error {
	for _, path := range paths {
		if err := l.readArchive(path, len(paths)); err != nil {
			return err
		}
	}
	l.readRecords()
	if err := l.ctx.Err(); err != nil {
		return err
	}
	objects := l.collectFromWorkers()
	if err := cmp.Or(l.checkNotEmpty(objects), l.checkOneCluster(objects)); err != nil {
		return err
	}
	l.keepNewest(objects)
	l.collectKinds()
	l.readState()
	l.settleNow()
	l.settleLogs()
	l.buildTimeline()
	l.collectFromWorkers()
	slices.SortFunc(l.Problems, func(a, b Problem) int { return cmp.Or(a.compare(b.Origin), strings.Compare(a.Message, b.Message)) })
	l.Problems = slices.Compact(l.Problems)
	l.deferTables()
	return l.ctx.Err()
}

func (l *loader) readArchive(path string, of int) error {
	position := len(l.Archives)
	opts := l.opts.Read
	opts.Workers, opts.Closed = l.workers, isClosed
	opts.Memory = max(cmp.Or(opts.Memory, archive.DefaultMemory)/int64(of), 1)
	opts.Want = func(path string) bool { return l.wants(position, path) }
	opts.Visit = func(f *archive.File, head []byte) archive.Visitor { return l.visit(source{f, position}, head) }
	a, err := archive.Read(l.ctx, path, opts)
	if err != nil {
		return err
	}
	l.Archives = append(l.Archives, &Archive{Archive: a, MustGather: slices.ContainsFunc(a.Files, isVersionFile)})
	for _, p := range a.Problems {
		l.Problems = append(l.Problems, Problem{Origin{position, p.File, p.Line}, p.Damage, p.Message})
	}
	return nil
}

// each spreads n pieces of work over the workers, until the load is cancelled.
func (l *loader) each(n int, do func(w *worker, i int)) {
	parallel.Each(l.workers, n, func(worker, i int) {
		if l.ctx.Err() == nil {
			do(l.pool[worker], i)
		}
	})
}

func (l *loader) collectFromWorkers() (objects []*Object) {
	for _, w := range l.pool {
		objects = append(objects, w.objects...)
		l.Problems = append(l.Problems, w.problems...)
		l.Alerts = append(l.Alerts, w.alerts...)
		l.Credentials = append(l.Credentials, w.credentials...)
		l.saw(w.latest)
		w.objects, w.problems, w.alerts, w.credentials = nil, nil, nil, nil
	}
	slices.Sort(l.Credentials)
	l.Credentials = slices.Compact(l.Credentials)
	return objects
}

func (l *loader) checkNotEmpty(objects []*Object) error {
	for i, a := range l.Archives {
		inLog := func(log *Log) bool { return log.Origin.Archive == i && log.isEvidence() }
		if l.skipped || i > 0 && slices.ContainsFunc(l.records, func(f source) bool { return f.archive == i }) ||
			slices.ContainsFunc(l.Logs, inLog) || slices.ContainsFunc(l.audits, inLog) ||
			slices.ContainsFunc(objects, func(o *Object) bool { return o.Origin.Archive == i }) ||
			slices.ContainsFunc(l.Alerts, func(alert *Alert) bool { return alert.Origin.Archive == i }) {
			continue
		}
		err := ErrNoCluster
		if at := slices.IndexFunc(l.Problems, func(p Problem) bool { return p.Damage && p.Archive == i }); at >= 0 {
			err = fmt.Errorf("%w (%s: %s)", err, l.Problems[at].Origin, l.Problems[at].Message)
		} else if i == 0 && l.opts.Root != "" {
			err = fmt.Errorf("%w under --root %s", err, l.opts.Root)
		}
		return &archive.InputError{Path: a.Path, Err: err}
	}
	return nil
}

func (l *loader) readState() {
	l.readCluster()
	l.readOperators()
	l.readPools()
	l.readNodes()
	l.collectPods()
	l.collectCertificates()
	l.collectAlerts()
	l.findOwners()
}

func (l *loader) buildTimeline() {
	for _, e := range l.Entries { // state that came without a time holds as of now
		if e.Time == 0 {
			e.Time, e.End = l.Now, l.Now
		}
	}
	if history := l.Cluster.History; len(history) > 0 && !history[0].Done() && history[0].Completed == 0 {
		history[0].Entry.End = max(history[0].Entry.Time, l.Now)
	}
	sightings := l.addLogEntries()
	events := l.addEvents(sightings.events)
	l.addOperatorEntries(events)
	l.addPoolEntries(events, sightings.steps)
	l.addNodeEntries(events, sightings.boots)
	l.addRevisionEntries(events)
	l.addPodEntries()
	l.addCertificateEntries()
	l.addAlertEntries()
	l.Entries = sortEntries(l.Entries, l.workers)
	for _, e := range l.Entries {
		l.bySource[e.Source] = append(l.bySource[e.Source], e)
	}
	l.buildSpans()
}

// add puts e on the timeline, filling in what is missing. Its id hashes its
// source, time and object, and parts.
func (l *loader) add(e Entry, parts ...string) *Entry {
	e.ID = identify(e.Source, e.Time, e.Object, parts...)
	e.Time = cmp.Or(e.Time, l.Now)
	e.End, e.Count = max(e.End, e.Time), max(e.Count, 1)
	l.Entries = append(l.Entries, &e)
	return &e
}

// decode reads all of o. A failure is listed, and gives a value without fields.
func (w *worker) decode(o *Object) *Value {
	v, err := o.Decode()
	if err != nil {
		w.damage(o.Origin, err.Error())
	}
	return v
}

// decodeAll visits the objects of a kind and then, marked as past, the copies that they replaced.
func (l *loader) decodeAll(kind string, visit func(o *Object, v *Value)) {
	objects := slices.Clone(l.Objects(kind))
	for _, o := range l.earlier {
		if o.Ref == RefTo(kind, o.Namespace, o.Name) {
			objects = append(objects, o)
		}
	}
	values := make([]*Value, len(objects))
	l.each(len(objects), func(w *worker, i int) { values[i] = w.decode(objects[i]) })
	for i, o := range objects {
		visit(o, values[i])
	}
}
