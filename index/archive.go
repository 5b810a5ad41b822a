package index

import (
	"cmp"
	"fmt"
	"slices"

	"inquest/archive"
	"inquest/index/internal/layout"
	"inquest/index/internal/logstore"
	"inquest/index/internal/scan"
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
	added := &Archive{Archive: input.archive}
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

// isClusterLog tells the log of a cluster from any text that is named like one.
func isClusterLog(f *scan.File) bool {
	if f.Log == nil {
		return false
	}
	return f.Place.Area == layout.PodLogs || f.Place.Layout != "" ||
		slices.ContainsFunc(f.Log.Blocks, func(b *logstore.Block) bool { return b.End != 0 })
}
