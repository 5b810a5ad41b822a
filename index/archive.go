package index

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"inquest/archive"
	"inquest/index/internal/layout"
	"inquest/index/internal/logstore"
	"inquest/index/internal/scan"
	"inquest/internal/base/prose"
)

// An Archive is one input of an Index.
type Archive struct {
	*archive.Archive
	// GatherStart and GatherEnd come from its timestamp files, and are 0 without one.
	GatherStart, GatherEnd Time
	// MustGather is set where it has the version file that only must-gather writes.
	MustGather bool
	// Layout is one of the layouts, or "" for loose files.
	Layout string
	// GatherErrors are the failures that the collector itself logged.
	GatherErrors []Note
	// EmptyFiles are those that it made for objects, and wrote nothing to. LastComplaint is the last error in its log, grave or not.
	EmptyFiles    []string
	LastComplaint Note

	root      string             // of its layout
	snapshots []*archive.Archive // the Insights archives in it
}

// The layouts of an Archive.
const (
	// MustGatherLayout is also that of oc adm inspect.
	MustGatherLayout  = layout.MustGather
	InsightsLayout    = layout.Insights
	GatherExtraLayout = layout.GatherExtra
	LogBundleLayout   = layout.LogBundle
)

func (a *Archive) closeSnapshots() {
	for _, snapshot := range a.snapshots {
		snapshot.Close()
	}
}

// addArchive turns the scanned values of one archive into those of the model, and returns its objects.
func addArchive(a *assembly, input scannedArchive) []*Object {
	ix, position := a.ix, len(a.ix.Archives)
	added := &Archive{Archive: input.archive, EmptyFiles: emptyFiles(input.archive)}
	ix.Archives = append(ix.Archives, added)
	added.MustGather = slices.ContainsFunc(added.Files, func(f *archive.File) bool { return layout.IsVersionFile(f.Path) })
	added.Layout, added.root = layoutOf(input)
	if added.MustGather && added.Layout == InsightsLayout { // whose folders have common names
		added.Layout = MustGatherLayout
	}
	damaged := map[string]bool{}
	for _, p := range added.Problems {
		at := Origin{Archive: position, File: p.File, Line: p.Line}
		ix.Problems = append(ix.Problems, Problem{Origin: at, Damage: p.Damage, Message: p.Message})
		damaged[p.File] = damaged[p.File] || p.Damage
	}
	objects := make([][]*Object, len(input.Files))
	a.each(len(input.Files), func(_ worker, i int) {
		f := input.Files[i]
		objects[i] = newObjects((*scan.Selection)(a.opts.Only).Narrow(f.Objects), input.file(i, position))
		f.Objects = nil
		_, listed := layout.ListedKind(input.pathOf(f), added.Layout, added.root)
		for _, o := range objects[i] {
			o.loose = f.Place.Layout == "" && f.Place.Area != layout.Resources && !listed
			o.Partial = f.Place.Form.IsPartial()
		}
	})
	known := map[*gather]bool{}
	for i, f := range input.Files {
		file := input.file(i, position)
		if g := file.gather; !known[g] {
			known[g], g.archive = true, position
			a.gathers = append(a.gathers, g)
		}
		file.gather.count(f, len(objects[i]))
		a.saw(Time(f.Latest))
		addNotes(ix, f, file)
		f.WholeList = f.WholeList && !damaged[file.Path]
		for _, alert := range f.Alerts {
			ix.Alerts = append(ix.Alerts, newAlert(alert, file))
		}
		for _, t := range f.GatherTimes {
			added.GatherStart = min(cmp.Or(added.GatherStart, Time(t)), Time(t))
			added.GatherEnd = max(added.GatherEnd, Time(t))
		}
		for _, note := range f.GatherErrors {
			added.GatherErrors = append(added.GatherErrors, Note{Text: note.Text, Origin: file.at(note.Line)})
		}
		if said := f.LastComplaint; said.Text != "" {
			added.LastComplaint = Note{Text: said.Text, Origin: file.at(said.Line)}
		}
		if f.Log != nil && a.ctx.Err() == nil {
			addLog(a, f, file)
		}
	}
	return slices.Concat(objects...)
}

// addNotes takes over the problems and credentials that were noted in a file.
func addNotes(ix *Index, f *scan.File, file sourceFile) {
	ix.Credentials = append(ix.Credentials, f.Credentials...)
	for _, p := range f.Problems {
		ix.Problems = append(ix.Problems, Problem{Origin: file.at(p.Line), Damage: p.Damage, Message: p.Message})
	}
}

// layoutOf returns the layout of an archive and its root. The others may hold folders in the layout of a must-gather.
func layoutOf(input scannedArchive) (name, root string) {
	for _, f := range input.Files {
		if f.Place.Layout != "" && (name == "" || name == layout.MustGather) {
			name, root = f.Place.Layout, f.Place.Root
		}
	}
	return name, root
}

// A sourceFile is a file, the position of its archive, and the gather that it is part of.
type sourceFile struct {
	*archive.File
	archive int
	gather  *gather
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
	if failure := failureOfGather(input); failure != "" {
		return &archive.InputError{Path: input.archive.Path, Err: fmt.Errorf("%w; %s", ErrNoCluster, failure)}
	}
	err := ErrNoCluster
	at := slices.IndexFunc(a.ix.Problems, func(p Problem) bool { return p.Damage && p.Archive == position })
	if at < 0 {
		at = slices.IndexFunc(a.ix.Problems, func(p Problem) bool { return p.Archive == position })
	}
	if at >= 0 {
		err = fmt.Errorf("%w (%s: %s)", err, a.ix.Problems[at].Origin, a.ix.Problems[at].Message)
	} else if position == 0 && a.opts.Root != "" {
		err = fmt.Errorf("%w under --root %s", err, a.opts.Root)
	}
	return &archive.InputError{Path: input.archive.Path, Err: err}
}

// emptyFiles returns the files that a collector made for objects, and left empty.
func emptyFiles(a *archive.Archive) (paths []string) {
	for _, f := range a.Files {
		if f.Size == 0 && layout.Locate(f.Path).Content == layout.Objects {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// failureOfGather says how a gather came to hold nothing, or is "" where the input is none.
func failureOfGather(input scannedArchive) string {
	failure := "it is a gather that failed"
	empty, isGather := emptyFiles(input.archive), false
	if len(empty) > 0 {
		failure += fmt.Sprintf(", and left %s empty", prose.Count(len(empty), "file"))
	}
	for _, f := range input.Files {
		isGather = isGather || f.Place.Content == layout.GatherLog || f.Place.Content == layout.Timestamp
		if said := cmp.Or(append(f.GatherErrors, f.LastComplaint)...); said.Text != "" {
			return fmt.Sprintf("%s: %s (%s:%d)", failure, strings.TrimSpace(said.Text), input.pathOf(f), said.Line)
		}
	}
	if !isGather && len(empty) == 0 {
		return ""
	}
	return failure + "; nothing in it says why"
}

// isClusterLog tells the log of a cluster from any text that is named like one.
func isClusterLog(f *scan.File) bool {
	if f.Log == nil {
		return false
	}
	return f.Place.Area == layout.PodLogs || f.Place.Layout != "" ||
		slices.ContainsFunc(f.Log.Blocks, func(b *logstore.Block) bool { return b.End != 0 })
}
