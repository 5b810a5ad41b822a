package layout

import (
	"path"
	"strings"

	"inquest/index/internal/logline"
	"inquest/index/internal/yamlscan"
	"inquest/internal/base/match"
)

// knownNames are the files that are told by name wherever they lie, as nothing in them says what they are.
var knownNames = map[string]Content{
	"timestamp":                      Timestamp,
	"must-gather.logs":               GatherLog,
	"gather.logs":                    GatherLog,
	"endpoint_health.json":           EtcdHealth,
	"endpoint_status.json":           EtcdStatus,
	"alarm_list.json":                EtcdAlarms,
	"member_list.json":               EtcdMembers,
	"aggregated-discovery-api.yaml":  Discovery,
	"aggregated-discovery-apis.yaml": Discovery,
	"openapi.json":                   Other,
	"object_count.json":              Other,
	"sysinfo.tgz":                    Other,
}

// withName adds to f what its name says, in any layout.
func withName(f File, base string) File {
	name := plainName(base)
	f.Closed = f.Closed || base == "sysinfo.tgz"
	f.Redundant = base == "event-filter.html"
	if f.Content == Undecided {
		f.Content = knownNames[name]
		if ext := path.Ext(name); ext == ".html" || ext == ".stderr" {
			f.Content = Other
		}
	}
	if f.Content != Undecided && f.Content != Log {
		return f
	}
	f.Name = logName(base)
	if f.Unit != WholeJournal { // a node's previous boot is part of the same journal
		f.Previous = f.Previous || strings.HasPrefix(base, "previous.") || strings.HasPrefix(base, f.Name+"-previous")
	}
	if strings.Contains(base, ".insecure.") {
		f.Copy = Retry
	}
	if node, unit, ok := strings.Cut(f.Name, "_logs_"); ok && f.Container == "" {
		f.Node, f.Unit, f.Copy = node, unit, Excerpt
	}
	return f
}

// plainName is a file's name in lower case, without the ending of its compression.
func plainName(base string) string {
	name := strings.ToLower(base)
	for _, ending := range []string{".gz", ".xz", ".zst", ".bz2"} {
		name = strings.TrimSuffix(name, ending)
	}
	return name
}

func logName(base string) string {
	name := strings.TrimSuffix(strings.TrimSuffix(base, ".gz"), ".txt")
	name, _, _ = strings.Cut(name, ".log")
	return strings.TrimSuffix(strings.TrimSuffix(name, ".insecure"), "-previous")
}

// UnitNamed returns the unit of a journal whose File.Name is name.
func UnitNamed(name string) string {
	return strings.TrimSuffix(strings.TrimSuffix(name, "_service"), ".service")
}

func isDocumentName(base string) bool {
	ext := path.Ext(plainName(base))
	return ext == ".yaml" || ext == ".yml" || ext == ".json"
}

// sniff decides by the first bytes what the path left open.
func sniff(area Area, name, head string) Content {
	namedDocument := isDocumentName(name)
	binary := strings.IndexByte(head[:min(len(head), 512)], 0) >= 0
	switch {
	case area == ToolOutput && namedDocument && !startsAsDocument(head) && !strings.Contains(head, "apiVersion"):
		return Other
	case startsAsAuditLog(head):
		return AuditLog
	case area == AuditLogs && strings.Contains(name, "audit") && strings.Contains(head, `"auditID"`):
		return AuditLog
	case logline.IsJournalJSON(head) && hasTimedLines(head):
		return Log
	case logline.IsJournalJSON(head):
		return UnreadLog
	case strings.HasPrefix(head, "LPKSHHRH"):
		return BinaryJournal
	case startsAsDocument(head):
		return Objects
	case binary && !namedDocument && !strings.Contains(name, ".log"):
		return Other
	case hasTimedLines(head) && (!namedDocument || strings.Contains(head, "}\n{") || !yamlscan.LooksLikeJSON(head)):
		return Log
	case namedDocument:
		return Objects
	case area == Loose && objectInText.MatchString(head):
		return UnreadObjects
	case path.Ext(name) == ".log", strings.Contains(name, ".log."):
		return Log
	case area == Loose && hasClockTimes(head):
		return UnreadLog
	}
	return Other
}

var (
	objectInText = match.MustCompile(`apiVersion"?: *"?[\w./-]+"?,?\r?\n`)
	clockTime    = match.MustCompile(`\d\d:\d\d:\d\d(?:[^:]|$)`)
)

// hasClockTimes reports whether most of the first lines have a time of day near their start.
func hasClockTimes(head string) bool {
	const enough, nearStart = 20, 60
	lines, timed := 0, 0
	for line := range strings.Lines(head) {
		if lines == enough {
			break
		}
		lines++
		if clockTime.MatchString(line[:min(len(line), nearStart)]) {
			timed++
		}
	}
	return 2*timed > lines
}

// startsAsAuditLog allows for a first line that was cut. A pod's log of audit records stays a pod's log.
func startsAsAuditLog(head string) bool {
	for range 2 {
		var line string
		line, head, _ = strings.Cut(head, "\n")
		if strings.Contains(line, `"auditID"`) && strings.Contains(line, "audit.k8s.io/") && logline.ParseTime(line) == 0 {
			return true
		}
	}
	return false
}

// startsAsDocument recognises objects and alerts, under any file name.
func startsAsDocument(head string) bool {
	head = head[:min(len(head), 4096)]
	head = head[yamlscan.Preamble(head):]
	if yamlscan.LooksLikeJSON(head) {
		first, rest, _ := strings.Cut(head, "\n")
		if strings.HasPrefix(rest, "{") && strings.HasSuffix(strings.TrimSpace(first), "}") {
			head = first[:min(len(first), 64)] // a value on each line: judge by how the first one starts
		}
		return strings.Contains(head, `"apiVersion"`) || strings.Contains(head, `"alertname"`)
	}
	for line := range strings.Lines(head) {
		if yamlscan.StartsObject(line) {
			return true
		}
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' && line[0] != '%' && !strings.HasPrefix(line, "---") {
			return false
		}
	}
	return false
}

func hasTimedLines(head string) bool {
	var s logline.Scanner
	s.Reset(head, 1, false)
	for s.Next() && s.Number <= 50 {
		if s.Time != 0 || s.Level == logline.Panic {
			return true
		}
	}
	return false
}

// MixesUnits reports whether a log, if it is a journal, may be of other units than its name says.
func MixesUnits(f File, head string) bool {
	if f.Unit != "" || f.Area != Loose {
		return f.Unit == WholeJournal
	}
	unit := " " + UnitNamed(f.Name)
	return !strings.Contains(head, unit+"[") && !strings.Contains(head, unit+".s") // .sh or .service
}
