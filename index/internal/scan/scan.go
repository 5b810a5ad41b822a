package scan

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"

	"inquest/archive"
	"inquest/index/internal/intern"
	"inquest/index/internal/kinds"
	"inquest/index/internal/layout"
	"inquest/index/internal/logline"
	"inquest/index/internal/logstore"
	"inquest/index/internal/yamlscan"
	"inquest/internal/base/blocks"
)

// Options adjusts Archive. The zero value reads everything.
type Options struct {
	// Read is passed on to the archive. Archive sets its Hooks.
	Read archive.Options
	// Root, if set, is the one folder to read.
	Root string
	// Only, if set, narrows what is read.
	Only *Selection
	// Want, if set, chooses files by their paths.
	Want func(path string) bool
	// KeepLogs, if set, names the namespaces whose logs' text must stay readable.
	KeepLogs []string
}

// Archive makes the one pass over path. The caller closes the archive.
func Archive(ctx context.Context, path string, opts Options) (*archive.Archive, *Result, error) {
	read := opts.Read
	read.Workers = cmp.Or(read.Workers, runtime.GOMAXPROCS(0))
	p := &pass{Options: opts, files: map[*archive.File]*File{}}
	for range read.Workers {
		table := new(intern.Table)
		p.workers = append(p.workers, worker{strings: table, logs: logstore.NewScanner(table)})
	}
	read.Want, read.Closed, read.Unfold, read.Visit = p.wants, isClosed, layout.Unfold, p.visit
	a, err := archive.Read(ctx, path, read)
	if err != nil {
		return nil, nil, err
	}
	if info, err := os.Stat(path); opts.Only != nil && archive.SkippedLinks(a) && err == nil && (info.Mode().IsRegular() || info.IsDir()) {
		a.Close()
		opts.Only = nil
		return Archive(ctx, path, opts)
	}
	return a, p.result(a), nil
}

type pass struct {
	Options
	workers []worker
	skipped atomic.Bool

	mu    sync.Mutex
	files map[*archive.File]*File
}

// A worker is the private state of one goroutine of the pass.
type worker struct {
	strings *intern.Table
	logs    *logstore.Scanner
	objects []Object // room for those of one file, which then keeps no more than it needs
}

func (p *pass) result(a *archive.Archive) *Result {
	result := &Result{Skipped: p.skipped.Load()}
	for position, source := range a.Files {
		if f := p.files[source]; f != nil {
			f.Position = position
			result.Files = append(result.Files, f)
		}
	}
	return result
}

func isClosed(name string) bool { return layout.Locate(name).Closed }

func (p *pass) wants(name string) bool {
	if !layout.UnderRoot(name, p.Root) || p.Want != nil && !p.Want(name) {
		return false
	}
	if p.Only != nil && !p.Only.wantsPath(name) {
		p.skipped.Store(true)
		return false
	}
	return true
}

// visit sorts a file by its first block. Logs are scanned block by block; other
// files are read once they are all there, as their items do not end where blocks do.
func (p *pass) visit(source *archive.File, head []byte) blocks.Visitor {
	place := layout.Classify(source.Path, intern.View(head))
	if place.Content == layout.Other {
		return blocks.Visitor{}
	}
	if p.Only != nil && !p.Only.wantsContent(place) {
		p.skipped.Store(true)
		return blocks.Visitor{}
	}
	f := &File{Place: place}
	p.mu.Lock()
	p.files[source] = f
	p.mu.Unlock()
	var visitor blocks.Visitor
	if place.Content == layout.Log || place.Content == layout.AuditLog {
		visitor = p.visitLog(f, head)
	}
	if visitor.Done == nil || place.Form != layout.API { // a log that has objects too keeps its text, and needs no saved tail
		visitor.Done = func(worker int) {
			w := &p.workers[worker]
			f.Objects = w.objects[:0]
			(&fileReader{source: source, out: f, strings: w.strings}).read()
			w.objects, f.Objects = f.Objects, append([]Object(nil), f.Objects...)
		}
	}
	return visitor
}

func (p *pass) visitLog(f *File, head []byte) blocks.Visitor {
	first, _, _ := bytes.Cut(head, []byte{'\n'})
	f.Log = &Log{Opening: xxhash.Sum64(first)}
	if f.Place.Content == layout.Log && f.Place.Layout != layout.MustGather && f.Place.Area != layout.PodLogs {
		var doubt string
		if f.Log.Clock, doubt = logline.FindClock(intern.View(head)); doubt != "" {
			f.Problems = append(f.Problems, Problem{Line: 1, Message: doubt})
		}
	}
	f.Log.ByUnit = layout.MixesUnits(f.Place, intern.View(head))
	mode := LogMode(f, p.Only != nil)
	keep := mode.Audit || p.keepsText(f.Place)
	var mu sync.Mutex // guards f and tail
	var tail logstore.TailSaver
	return blocks.Visitor{
		Continues: func(line []byte) bool { return logline.Continues(intern.View(line)) },
		Block: func(worker int, block blocks.Block) bool {
			b := p.workers[worker].logs.Scan(block, mode)
			b.Dropped = p.Only != nil && p.Only.Prefilter != nil && !b.Joined && !p.Only.Prefilter(intern.View(block.Data))
			mu.Lock()
			defer mu.Unlock()
			for len(f.Log.Blocks) <= block.Index {
				f.Log.Blocks = append(f.Log.Blocks, nil)
			}
			f.Log.Blocks[block.Index] = b
			f.Latest = max(f.Latest, b.Dated.Last)
			if !keep && block.NearEnd {
				tail.Add(block)
			}
			return !b.Dropped && (keep || b.NeedsText()) || f.Place.Form != layout.API
		},
		Done: func(int) { f.Log.Tail = tail.Tail() },
	}
}

// LogMode returns how the blocks of a log are scanned.
func LogMode(f *File, timesOnly bool) logstore.Mode {
	return logstore.Mode{
		Audit: f.Place.Content == layout.AuditLog, TimesOnly: timesOnly,
		ByUnit: f.Log.ByUnit, Clock: f.Log.Clock,
	}
}

// keepsText is false only for a log that is unlikely to be hidden by another, and that KeepLogs does not ask for.
func (p *pass) keepsText(log layout.File) bool {
	switch {
	case p.KeepLogs == nil, log.Previous, log.Copy != layout.Original:
		return true
	case log.Area == layout.PodLogs && log.Container != "":
		return slices.Contains(p.KeepLogs, log.Namespace)
	}
	return log.Area != layout.HostLogs || log.Layout != layout.MustGather
}

// A fileReader fills in the File of anything but a log.
type fileReader struct {
	source  *archive.File
	out     *File
	strings *intern.Table
}

func (r *fileReader) read() {
	defer func() { // a fault in a parser costs this file alone
		if cause := recover(); cause != nil {
			r.damage(1, fmt.Sprintf("inquest failed while reading this, which is a bug: %v", cause))
		}
	}()
	var err error
	switch r.out.Place.Content {
	case layout.Objects, layout.Log:
		if r.out.Place.Form == layout.API {
			err = readDocuments(r)
		} else {
			err = readForm(r)
		}
	case layout.Timestamp:
		err = readTimestamps(r)
	case layout.GatherLog:
		err = readGatherLog(r)
	case layout.EtcdHealth, layout.EtcdStatus, layout.EtcdAlarms, layout.EtcdMembers:
		err = readEtcd(r)
	case layout.Discovery:
		err = readDiscovery(r)
	case layout.UnreadObjects:
		r.note(0, "not read: it seems to hold objects among other text; keep only what oc printed")
	case layout.UnreadLog:
		r.note(0, "not read: it seems to be a log, but in no known form; a text named *.log can still be searched")
	case layout.BinaryJournal:
		r.note(0, "not read: it is a binary journal; save it as text with journalctl --utc --file")
	}
	if err != nil {
		r.damage(0, err.Error())
	}
}

func (r *fileReader) damage(line int, message string) {
	r.out.Problems = append(r.out.Problems, Problem{Line: line, Damage: true, Message: message})
}

// note lists what was not read, though nothing is wrong with it.
func (r *fileReader) note(line int, message string) {
	r.out.Problems = append(r.out.Problems, Problem{Line: line, Message: message})
}

// text returns a copy of the scalar at path, which outlives the file's buffer.
func (r *fileReader) text(v *yamlscan.Node, path ...string) string { return r.keep(v.Text(path...)) }

func (r *fileReader) keep(s string) string { return r.strings.Copy(s) }

// time reads the time at path, and notes that something happened then.
func (r *fileReader) time(v *yamlscan.Node, path ...string) int64 {
	t := logline.ParseTime(v.Text(path...))
	r.out.Latest = max(r.out.Latest, t)
	return t
}

func (r *fileReader) ref(apiVersion, kind, namespace, name string) kinds.Ref {
	return kinds.NewRef(r.keep(apiVersion), r.keep(kind), r.keep(namespace), r.keep(name))
}
