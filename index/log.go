package index

import (
	"cmp"
	"iter"
	"strings"

	"inquest/index/internal/logline"
	"inquest/index/internal/logstore"
)

// A Log is one log file that is not empty.
type Log struct {
	// Object is its pod, the node of a journal that has one host, or a Ref of kind "Log".
	Object    Ref
	Container string
	Unit      string   // set for a journal
	Nodes     []string // where its lines were written
	// Previous is set for the log of the container's last dead instance.
	Previous bool
	// Earlier is set where it is from a snapshot, which was taken before the gather.
	Earlier     bool
	First, Last Time // 0 where no line has a time
	Origin      Origin

	store  *logstore.Log
	stream []*Log // the files of its container or unit, itself included
	masker textMasker
}

// Name says whose log it is: a container, a unit or a file.
func (log *Log) Name() string {
	switch {
	case log.Unit != "":
		return log.Unit
	case log.Container != "" && log.Object.Kind == "Pod":
		return log.Object.Name + "/" + log.Container
	}
	return log.Object.Name
}

// IsOfEtcd reports whether it is the log of a member of etcd: by its container or, where it has none, by its name.
func (log *Log) IsOfEtcd() bool {
	return log.Object.Namespace == "openshift-etcd" && (log.Container == "etcd" || log.Container == "etcd-member") ||
		log.Object.Kind == "Log" && strings.Contains(strings.ToLower(log.Object.Name), "etcd")
}

// Stream returns all files of the same container or unit, oldest first.
func (log *Log) Stream() []*Log { return log.stream }

// Lines returns the number of lines in the file.
func (log *Log) Lines() int { return log.store.File.Lines }

// Read yields the lines of the file in their order, from the line of a number on.
// It leaves out those that a better file of the same instance of the container repeats.
func (log *Log) Read(from int) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		for line, err := range log.store.Read(from) {
			if err != nil {
				yield(Line{}, err)
				return
			}
			if !yield(maskedLine(log.line(&line)), nil) {
				return
			}
		}
	}
}

// Tail returns the last 40 lines of the file, or as many as fit in 16 KiB, not counting the frames of Java and Node.
// It works whatever Options.KeepLogs says, and returns none where the file cannot be read.
func (log *Log) Tail() (lines []Line) {
	for _, line := range log.store.Tail() {
		lines = append(lines, maskedLine(log.line(&line)))
	}
	return lines
}

// CollectedAt returns when a log was fetched: the time of its file where that lies within its gather, or else 0.
func (ix *Index) CollectedAt(log *Log) Time {
	at := TimeOf(log.store.File.ModTime)
	for _, gather := range ix.Archives {
		if gather.GatherStart != 0 && at >= gather.GatherStart && at <= gather.GatherEnd {
			return at
		}
	}
	return 0
}

func (log *Log) line(l *logstore.Line) Line {
	return Line{
		Log: log, Number: l.Number, Time: Time(l.Time), Node: l.Node, Severity: severityOf(l.Level),
		Raw: l.Raw, Payload: l.Payload,
	}
}

func (log *Log) at(line int) Origin { return log.Origin.onLine(line) }

// subject is the object that a line written on node is about.
func (log *Log) subject(node string) Ref {
	if log.Unit != "" && node != "" {
		return RefTo("Node", "", node)
	}
	return log.Object
}

// actor is the container or unit that writes the log.
func (log *Log) actor() string { return cmp.Or(log.Container, log.Unit) }

func severityOf(level logline.Level) Severity { return Severity(min(level, logline.Error)) }
