package scan

import (
	"bufio"
	"slices"
	"strings"

	"inquest/index/internal/logline"
	"inquest/index/internal/yamlscan"
	"inquest/internal/base/match"
)

// eachLine visits the lines of a small text file.
func eachLine(r *fileReader, visit func(number int, line string)) error {
	lines := bufio.NewScanner(r.source.Open())
	lines.Buffer(nil, yamlscan.MaxSize)
	for number := 1; lines.Scan(); number++ {
		visit(number, lines.Text())
	}
	return lines.Err()
}

func readTimestamps(r *fileReader) error {
	return eachLine(r, func(_ int, line string) {
		if t := logline.ParseTime(strings.TrimSpace(line)); t != 0 {
			r.out.GatherTimes = append(r.out.GatherTimes, t)
		}
	})
}

// gatherFailures are the words in which the collector says that it failed.
var gatherFailures = []string{
	"gather did not start", "gather never finished", "gather output not downloaded",
	"unable to download output", "Falling back to `oc adm inspect", "no space left on device", "Disk usage exceeds",
	"gather logs unavailable",
}

var complaint = match.MustCompile(`(?i)\berror\b|unable to|failed|forbidden|refused|timed out`)

func readGatherLog(r *fileReader) error {
	const most = 100
	inSummary := false // the collector repeats what operators report, and their later lines have no prefix
	return eachLine(r, func(number int, line string) {
		inSummary = strings.Contains(line, "clusteroperator/") || inSummary && !isCollectorLine(line)
		if inSummary {
			return
		}
		isInLine := func(words string) bool { return strings.Contains(line, words) }
		if complaint.MatchString(line) {
			r.out.LastComplaint = Note{Line: number, Text: line}
		}
		if len(r.out.GatherErrors) < most && slices.ContainsFunc(gatherFailures, isInLine) {
			r.out.GatherErrors = append(r.out.GatherErrors, Note{Line: number, Text: line})
		}
	})
}

// isCollectorLine recognises the lines that end the summary of the cluster.
func isCollectorLine(line string) bool {
	return strings.TrimSpace(line) == "" || logline.ParseTime(line) != 0 ||
		strings.HasPrefix(line, "[must-gather") || strings.HasPrefix(line, "error") || strings.HasPrefix(line, "Falling back")
}
