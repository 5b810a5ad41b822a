package index

import (
	"cmp"
	"slices"
	"sync"

	"inquest/archive"
	"inquest/index/internal/logline"
)

// A Log is one log file that is not empty.
type Log struct {
	// Object is its pod, the node of a journal that has one host, or a Ref of kind "Log".
	Object    Ref
	Container string
	Unit      string   // set for a journal
	Nodes     []string // where its lines were written
	// Previous is set for the log of the container's last dead instance.
	Previous    bool
	First, Last Time // 0 where no line has a time
	Origin      Origin

	ix      *Index
	file    *archive.File
	ordinal int    // position among all logs, to order lines of the same time
	rank    int    // where files of a stream overlap, the lowest rank counts
	stream  []*Log // the files of its container or unit, itself included
	hidden  []overlap
	audit   bool
	opening uint64 // hashes its first line

	mu     sync.Mutex // guards blocks during the pass, and order
	blocks []*logBlock
	order  *[2][]orderedBlock
}

// Ranks of the files of one container.
const (
	currentRank = iota
	previousRank
	rotatedRank
	insecureRank
	cutRank // a file that ends in mid-line, and whose second try holds more
)

// Name says whose log it is: a container, a unit or a file.
func (log *Log) Name() string {
	switch {
	case log.Unit != "":
		return log.Unit
	case log.Container != "":
		return log.Object.Name + "/" + log.Container
	}
	return log.Object.Name
}

// Stream returns all files of the same container or unit, oldest first.
func (log *Log) Stream() []*Log { return log.stream }

// Lines returns the number of lines in the file.
func (log *Log) Lines() int { return log.file.Lines }

// LogAt returns the log that o lies in, or nil.
func (ix *Index) LogAt(o Origin) *Log { return ix.logByFile[ix.File(o)] }

// LogsOf returns the logs of a pod, or the journals with lines of a node.
func (ix *Index) LogsOf(r Ref) (logs []*Log) {
	for _, log := range ix.Logs {
		if log.Object == r || r.Kind == "Node" && log.Unit != "" && slices.Contains(log.Nodes, r.Name) {
			logs = append(logs, log)
		}
	}
	return logs
}

func (log *Log) at(line int) Origin { return Origin{log.Origin.Archive, log.Origin.File, line} }

// isEvidence tells the log of a cluster from any text that is named like one.
func (log *Log) isEvidence() bool {
	return hintOf(log.Origin.File).log || slices.ContainsFunc(log.blocks, func(b *logBlock) bool { return b != nil && b.end != 0 })
}

func (log *Log) lastYearless(ref Time) (last Time) {
	for _, b := range log.blocks {
		last = max(last, b.yearless.first.inYearOf(ref), b.yearless.last.inYearOf(ref))
	}
	return last
}

func (t Time) inYearOf(ref Time) Time { return Time(logline.ResolveYear(int64(t), int64(ref))) }

// settleLogs completes what the pass could not know: whose each log is, its
// years, and which of its lines another file repeats.
func (l *loader) settleLogs() {
	byPath := func(a, b *Log) int { return a.Origin.compare(b.Origin) }
	slices.SortFunc(l.Logs, byPath)
	slices.SortFunc(l.audits, byPath)
	all := slices.Concat(l.Logs, l.audits)
	l.each(len(all), func(w *worker, i int) {
		l.settleTimes(w, all[i])
		l.identifyLog(all[i])
	})
	type streamKey struct {
		object    Ref
		container string
		opening   uint64
	}
	streams := map[streamKey][]*Log{}
	for _, log := range all {
		key := streamKey{object: log.Object, container: log.Container}
		if log.Unit != "" {
			key = streamKey{container: log.Unit}
		} else if log.audit { // rotation renames these
			key = streamKey{opening: log.opening}
		} else if log.Object.Kind == "Log" { // a name alone does not make two loose files one log
			key.opening = log.opening
		}
		streams[key] = append(streams[key], log)
		l.logByFile[log.file] = log
	}
	for _, stream := range streams {
		findOverlaps(stream)
	}
	l.each(len(all), func(w *worker, i int) { l.rescanOverlaps(w, all[i]) })
	all = slices.Clone(all)
	slices.SortStableFunc(all, func(a, b *Log) int { return cmp.Or(cmp.Compare(a.Name(), b.Name()), cmp.Compare(a.First, b.First)) })
	for i, log := range all {
		log.ordinal = i
	}
}

// settleTimes gives years to the times of a log, and times to its lines that have none.
func (l *loader) settleTimes(w *worker, log *Log) {
	var carry Time
	for i, b := range log.blocks {
		if b.yearless.first.inYearOf(l.yearOf) > b.yearless.last.inYearOf(l.yearOf) { // it spans the turn of the year
			b = l.rescan(w, log, i, carry)
		}
		b.settle(l.yearOf, carry)
		carry = b.end
		if b.dated.first != 0 {
			log.First, log.Last = min(cmp.Or(log.First, b.dated.first), b.dated.first), max(log.Last, b.dated.last)
		}
		for _, host := range b.hosts {
			if node := l.nodeOf(host); !slices.Contains(log.Nodes, node) {
				log.Nodes = append(log.Nodes, node)
			}
		}
		b.hosts = nil
	}
	slices.Sort(log.Nodes)
	// Lines before the first time are given that time.
	for _, b := range log.blocks {
		if b.start != 0 {
			break
		}
		b.settle(l.yearOf, cmp.Or(log.First, l.Now))
	}
}

func (log *Log) nodeOfLine(host string) string {
	if host == "" && len(log.Nodes) == 1 {
		return log.Nodes[0]
	}
	return log.ix.nodeOf(host)
}
