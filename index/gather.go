package index

import (
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"inquest/index/internal/layout"
	"inquest/index/internal/scan"
	"inquest/internal/base/parallel"
)

// A gather is one look at the cluster, such as a run of must-gather or of oc adm inspect. An archive may hold several.
type gather struct {
	archive int
	// The cluster was read between from and until. Of files that nothing dates, only from is known.
	from, until Time
	// lists are those that it collected whole.
	lists map[listKey]bool
	// outgrown are the namespaces in which a later gather has found something new.
	outgrown map[string]bool
	// folders tells, for each kind that it has as a file for each object, whether all of those could be read.
	folders map[listKey]bool
	// mustGather is set where it has must-gather's version file, and failed where a part of it is known to be lost.
	mustGather, failed bool
	objects            int
}

const undated = Time(math.MaxInt64)

func newGather(from, until Time) *gather {
	return &gather{from: from, until: until, lists: map[listKey]bool{}, folders: map[listKey]bool{}}
}

// end is the moment whose state g shows, or 0.
func (g *gather) end() Time {
	if g.until == undated {
		return 0
	}
	return g.until
}

// follows reports whether g is known to be later than other.
func (g *gather) follows(other *gather) bool { return g.from > other.until }

// count takes in a file that holds so many objects.
func (g *gather) count(f *scan.File, objects int) {
	g.objects += objects
	if f.Place.Object != "" {
		whole, seen := g.folders[listOf(f.Place)]
		g.folders[listOf(f.Place)] = objects > 0 && (whole || !seen)
	}
}

// gatherFolders gives the gathers of one archive by their folders.
type gatherFolders map[string]*gather

// around returns the gather of the nearest folder above a path, or nil.
func (folders gatherFolders) around(name string) *gather {
	for end := strings.LastIndexByte(name, '/'); end > 0; end = strings.LastIndexByte(name[:end], '/') { // path.Dir would clean each
		if g := folders[name[:end]]; g != nil {
			return g
		}
	}
	return folders["."]
}

// timestampedFolders finds the gathers that have timestamp files. Folders that were written
// during the run of one around them, as by each image of a must-gather, are part of it.
func timestampedFolders(input scannedArchive) gatherFolders {
	var stamped []*scan.File
	for _, f := range input.Files {
		if len(f.GatherTimes) > 0 {
			stamped = append(stamped, f)
		}
	}
	slices.SortFunc(stamped, func(x, y *scan.File) int { return len(input.pathOf(x)) - len(input.pathOf(y)) })
	folders := gatherFolders{}
	for _, f := range stamped {
		g := newGather(Time(slices.Min(f.GatherTimes)), Time(slices.Max(f.GatherTimes)))
		if outer := folders.around(input.pathOf(f)); outer != nil && !outer.follows(g) && !g.follows(outer) {
			outer.from, outer.until = min(outer.from, g.from), max(outer.until, g.until)
			g = outer
		}
		folders[path.Dir(input.pathOf(f))] = g
	}
	return folders
}

// findGathers returns the gather of each scanned file. A loose file outside all others is one of its own.
func findGathers(input scannedArchive) []*gather {
	stamped := timestampedFolders(input)
	roots := gatherFolders{}
	gathers := parallel.Map(input.Files, func(f *scan.File) *gather { return stamped.around(input.pathOf(f)) })
	for i, f := range input.Files {
		if f.Place.Layout == "" || gathers[i] != nil {
			continue
		}
		if roots[f.Place.Root] == nil {
			roots[f.Place.Root] = newGather(0, undated)
		}
		if f.Place.Layout != layout.MustGather { // these write no timestamp, and end with the last that they tell of
			roots[f.Place.Root].until = 0
		}
	}
	for i, f := range input.Files {
		g := gathers[i]
		if g == nil {
			if g = roots.around(input.pathOf(f)); g == nil {
				g = newGather(0, undated)
			}
			g.from, g.until = max(g.from, Time(f.Latest)), max(g.until, Time(f.Latest))
		}
		gathers[i] = g
	}
	for _, g := range roots {
		if g.until == 0 {
			g.until = undated
		}
	}
	noteCompleteness(input, stamped)
	return gathers
}

// noteCompleteness finds which gathers are must-gathers, and what they have lost.
func noteCompleteness(input scannedArchive, stamped gatherFolders) {
	for _, f := range input.archive.Files {
		if f.Size > 0 && !layout.IsVersionFile(f.Path) {
			continue
		}
		switch g, place := stamped.around(f.Path), layout.Locate(f.Path); {
		case g == nil:
		case layout.IsVersionFile(f.Path):
			g.mustGather = true
		case place.Object != "":
			g.folders[listOf(place)] = false
		}
	}
	for _, f := range input.Files {
		if len(f.GatherErrors) == 0 {
			continue
		}
		if g := stamped.around(input.pathOf(f)); g != nil {
			g.failed = true
		}
	}
	for _, p := range input.archive.Problems {
		for _, g := range stamped {
			g.failed = g.failed || p.Damage
		}
	}
}

// horizon returns the end of the latest gather that looked at the cluster broadly.
func horizon(gathers []*gather, now Time) Time {
	var most int
	for _, g := range gathers {
		most = max(most, g.objects)
	}
	var broad, narrow Time
	for _, g := range gathers {
		if 2*g.objects >= most {
			broad = max(broad, g.end())
		} else {
			narrow = max(narrow, g.end())
		}
	}
	if broad == 0 || narrow <= broad {
		return now
	}
	return min(broad, now)
}

// SeenAt returns the moment up to which the state of o is known.
func (ix *Index) SeenAt(o *Object) Time {
	if o.lastSeen != nil && o.lastSeen.end() > ix.Horizon {
		return ix.Now
	}
	return ix.Horizon
}

// Quiet returns for how long after t the cluster was watched. A narrow gather after the Horizon
// would not have seen whether something went on, or happened again.
func (ix *Index) Quiet(t Time) time.Duration {
	if t > ix.Horizon {
		return ix.Now.Sub(t)
	}
	return ix.Horizon.Sub(t)
}
