// Package scanplan holds the ways in which a command spares index.Open work. They are no part of the public API.
package scanplan

import (
	"io"

	"inquest/internal/base/blocks"
)

// A Plan says what to read, to keep and to save. The zero Plan reads and keeps everything.
type Plan struct {
	// Only, if set, narrows what is read.
	Only *Selection
	// KeepLogs, if set, names the namespaces whose log lines will be read after
	// Open. All logs are indexed alike, but the text of the others need not be
	// kept, which saves time and memory.
	KeepLogs []string
	// Cache, if set, returns what SaveTo got of the archive at path, or nil. It answers for the
	// archive being unchanged and for the program being the same build. The Index is the same either way.
	Cache func(path string) Kept
	// SparesTimeline is for a command that reads few entries. Otherwise those of a kept index are decoded ahead.
	SparesTimeline bool
	// SaveTo, if set, gets all of the one archive, credentials included, with its scans. The Index is then empty.
	SaveTo io.Writer
}

// Kept is what a cache has of one archive.
type Kept interface {
	blocks.Saved
	// Answers returns what was worked out from it with the options that key stands for, or nil.
	Answers(key string) [][]byte
}

// A Selection narrows what Open reads. Paths in a known layout that
// cannot hold what is selected are passed over; other files are read as usual.
type Selection struct {
	// Kinds are the kinds of object to read, as Index.Kind accepts them.
	Kinds []string
	// Namespace, if set, limits objects and logs to one namespace.
	Namespace string
	// Logs selects logs, but no log entries are made. Pod, if set, limits them to one pod.
	Logs bool
	Pod  string
	// Audit selects audit logs.
	Audit bool
	// EventsAbout, if set, may leave out the events of objects whose names start with none of these.
	EventsAbout []string
	// Prefilter, if set, sees each block of a log. Only blocks that it accepts can be read later.
	Prefilter func(text string) bool
}
