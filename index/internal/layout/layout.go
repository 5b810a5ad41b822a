// Package layout says what a file of an archive is, and whose, from its path and first bytes.
//
// It is the only package that knows paths. Each layout has a file here, and
// reads a path from the layout's root down, so that the folders around the root
// may have any names. What no layout claims is a loose file.
package layout

import (
	"cmp"
	"path"
	"strings"
)

// A File is what is known of one file. Fields that its path does not give are empty.
type File struct {
	// Layout is "" unless its path is a sign of one layout.
	Layout  string
	Content Content
	// Form is how its objects are written. A log may have some too.
	Form Form
	Area Area
	// Root is the folder at which its layout starts; "." is the top of the archive.
	Root string
	// Closed is set for a file that must stay as it is, even if it is an archive.
	Closed bool
	// Redundant is set for a large file that only repeats others.
	Redundant bool

	// Namespace is that of its objects, or of its log.
	Namespace string
	// Group and Plural name the kind of its objects.
	Group, Plural string
	// Kind is set where objects may leave theirs unsaid.
	Kind string
	// Object is the name of its one object.
	Object string
	// WholeList is set where a List in it has every object of that kind in Namespace or, without one, in the cluster.
	WholeList bool

	// Name is the file's name without its endings, by which a log without an owner goes.
	Name           string
	Pod, Container string
	// Node may be a host name without its domain.
	Node string
	// Host is the folder of a host in a log bundle: "bootstrap", or an address.
	Host string
	// Unit is set for a journal. It is WholeJournal for that of all units.
	Unit string
	// Server is the API server that wrote an audit log.
	Server string
	// Previous is set for the log of a container's last dead instance.
	Previous bool
	Copy     Copy
}

// The names of the layouts.
const (
	MustGather  = "must-gather"
	Insights    = "insights"
	GatherExtra = "gather-extra"
	LogBundle   = "log-bundle"
)

// WholeJournal is the Unit of a journal that holds the lines of every unit.
const WholeJournal = "journal"

// Content is how a file is to be read.
type Content uint8

// The contents.
const (
	Undecided Content = iota // only its first bytes can tell
	Other                    // nothing that the index reads
	Objects                  // YAML or JSON with objects or alerts
	Log
	AuditLog
	Timestamp // when the gather started and ended
	GatherLog // what the collector printed
	EtcdHealth
	EtcdStatus
	EtcdAlarms
	EtcdMembers
	Discovery // the kinds that the cluster served
	// These look like what the index reads, but are in a form that it does not.
	UnreadObjects
	UnreadLog
	BinaryJournal
)

// An Area is a part of a layout.
type Area uint8

// The areas.
const (
	Loose     Area = iota // no layout claims the file
	Resources             // objects
	PodLogs
	HostLogs
	AuditLogs
	ToolOutput // what commands printed, which may be anything
)

// Copy says which of the files that may hold the same lines a log is.
type Copy uint8

// The copies.
const (
	Original Copy = iota
	Excerpt       // a part of a log that may also be collected in full
	Rotated
	Retry // a second try, made after the first failed
)

// A reader describes a path whose first part lies in the root of its layout.
type reader func(parts []string) (f File, ok bool)

// readers go from the surest signs of a layout to the weakest: "monitoring" is
// also a namespace's name, and "namespaces" also a wrapper's.
var readers = []reader{
	firstOf(insightsOnCondition, mustGather, gatherExtra, logBundle),
	mustGatherSnapshots,
	firstOf(podLogFolder, dumpedLog, hostedJournal, insights),
	firstOf(mustGatherTools, gatherExtraTools),
	mustGatherStray,
}

// firstOf joins readers whose signs are equally sure, so that the innermost root among them counts.
func firstOf(readers ...reader) reader {
	return func(parts []string) (File, bool) {
		for _, read := range readers {
			if f, ok := read(parts); ok {
				return f, true
			}
		}
		return File{}, false
	}
}

// Locate describes a file by its path alone. A path that ends in "/" is a
// folder, and its description holds for all that lies in it.
func Locate(name string) File {
	parts := strings.Split(name, "/")
	for _, read := range readers {
		for root := len(parts) - 2; root >= 0; root-- { // the innermost root counts
			if f, ok := read(parts[root:]); ok {
				f.Root = cmp.Or(strings.Join(parts[:root], "/"), ".")
				return withName(f, parts[len(parts)-1])
			}
		}
	}
	return withName(File{Root: path.Dir(name)}, parts[len(parts)-1])
}

// Classify describes a file by its path and its first bytes. Its Content is never Undecided.
func Classify(name, head string) File {
	f := Locate(name)
	if f.Content == Undecided {
		describeDumpedLog(&f, head)
		describePrefixedLog(&f, head)
	}
	if f.Content == Undecided && f.Area == Loose {
		describeForm(&f, head)
	}
	if f.Content == Undecided {
		f.Content = sniff(f.Area, plainName(path.Base(name)), head)
	}
	if f.Content == Log && f.Area == Loose && f.Name == WholeJournal {
		f.Unit = WholeJournal
	}
	if f.Content == AuditLog {
		describeAuditLog(&f, name)
	}
	return f
}

// Stem is a name up to its first dot.
func Stem(name string) string {
	name, _, _ = strings.Cut(name, ".")
	return name
}
