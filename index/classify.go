package index

import (
	"path"
	"slices"
	"strings"

	"inquest/archive"
	"inquest/index/internal/logline"
	"inquest/index/internal/yamlscan"
)

type fileClass int

const (
	otherFile fileClass = iota
	documentFile
	recordFile
	logFile
	auditFile
)

// visit sorts a file by its first block. Logs are scanned block by block; a
// document is parsed once it is all there, as its items do not end where blocks do.
func (l *loader) visit(f source, head []byte) archive.Visitor {
	class := classify(f.Path, view(head))
	l.mu.Lock()
	defer l.mu.Unlock()
	switch only := l.opts.Only; {
	case class == documentFile:
		return archive.Visitor{Done: func(worker int) { (&documentReader{worker: l.pool[worker], file: f}).read() }}
	case class == recordFile:
		l.records = append(l.records, f)
	case class == logFile && (only == nil || only.Logs), class == auditFile && (only == nil || only.Audit):
		return archive.Visitor{Block: l.startLog(f, view(head), class == auditFile), Continues: func(line []byte) bool { return logline.IsPiece(view(line)) }}
	case class != otherFile:
		l.skipped = true
	}
	return archive.Visitor{}
}

func classify(name, head string) fileClass {
	base := strings.ToLower(path.Base(name))
	for _, packed := range []string{".gz", ".xz", ".zst", ".bz2"} {
		base = strings.TrimSuffix(base, packed)
	}
	ext := path.Ext(base)
	namedDocument := ext == ".yaml" || ext == ".yml" || ext == ".json"
	switch h := hintOf(name); {
	case h.inLayout && namedDocument && !h.log:
		return documentFile
	case h.log:
		return logFile
	case isClosed(name), inFolder(name, "machine_config_ondisk"), ext == ".html", ext == ".stderr", base == "object_count.json",
		inFolder(name, "monitoring") && namedDocument && !strings.Contains(base, "alert") && !strings.Contains(base, "rules") && !startsAsDocument(head):
		return otherFile
	case base == "timestamp", base == "must-gather.logs", base == "gather.logs", etcdFiles[base] != nil:
		return recordFile
	case inFolder(name, "nodes", "etcd_info") && namedDocument && !startsAsDocument(head) && !strings.Contains(head, "apiVersion"):
		return otherFile // the output of tools on a node, which may be anything
	case startsAsAuditLog(head),
		inFolder(name, "audit_logs") && strings.Contains(base, "audit") && strings.Contains(head, `"auditID"`):
		return auditFile
	case startsAsDocument(head):
		return documentFile
	case strings.IndexByte(head[:min(len(head), 512)], 0) >= 0 && !namedDocument && !strings.Contains(base, ".log"):
		return otherFile
	case hasTimedLines(head) && (!namedDocument || strings.Count(head, "}\n{") > 0 || !yamlscan.LooksLikeJSON(head)):
		return logFile
	case namedDocument:
		return documentFile
	case ext == ".log", strings.Contains(base, ".log."):
		return logFile
	}
	return otherFile
}

// startsAsAuditLog allows for a first line that was cut. A pod's log of audit records stays a pod's log.
func startsAsAuditLog(head string) bool {
	return slices.ContainsFunc(strings.SplitN(head, "\n", 3)[:min(strings.Count(head, "\n")+1, 2)], func(line string) bool {
		return strings.Contains(line, `"auditID"`) && strings.Contains(line, "audit.k8s.io/") && ParseTime(line) == 0
	})
}

// startsAsDocument recognises objects and alerts, under any file name.
func startsAsDocument(head string) bool {
	head = head[:min(len(head), 4096)]
	head = head[yamlscan.Preamble(head):]
	if yamlscan.LooksLikeJSON(head) {
		first, rest, _ := strings.Cut(head, "\n")
		if rest != "" && strings.HasSuffix(strings.TrimSpace(first), "}") {
			head = first[:min(len(first), 64)] // a value on each line: judge by how the first one starts
		}
		return strings.Contains(head, `"apiVersion"`) || strings.Contains(head, `"alertname"`)
	}
	for line := range strings.Lines(head) {
		if key, _, _ := strings.Cut(line, ":"); key == "apiVersion" || key == "kind" || key == "items" || key == "metadata" {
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
