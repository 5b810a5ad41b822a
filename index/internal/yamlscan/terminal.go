package yamlscan

import (
	"bytes"
	"strings"
	"unsafe"

	"inquest/internal/base/match"
)

// terminalLine matches what is captured or pasted along with oc's output: a prompt
// with its command, a terminal logger's banner, and what oc printed to stderr.
var terminalLine = match.MustCompile(`^(?:` + strings.Join([]string{
	`(?:\([\w.-]+\) )?\[?[\w.-]+@[\w.-]+(?:[ :][^\n$#%]*)?[$#%](?: |\r?\n|$)`,
	`(?:(?:ba)?sh-[\d.]+[$#]|[$❯➜]|PS [^\n>]*>|[A-Z]:\\[^\n>]*>)(?: |\r?\n|$)`,
	`[%>] +(?:oc|kubectl) `, `# +(?:oc|kubectl) get `,
	`=~=~=~`, `Script (?:started|done) on `, `Last login: `,
	`Warning: `, `[IW]\d{4} \d\d:`,
}, "|") + `)`)

// isTerminalLine is asked of every line at the margin, so it first rules out the keys of an object.
func isTerminalLine(line []byte) bool {
	if len(line) == 0 || line[0] == '-' || line[0] == '{' {
		return false
	}
	if line[0] >= 'a' && line[0] <= 'z' && !bytes.ContainsAny(line, "$#%") {
		return false
	}
	return terminalLine.Match(line)
}

// isFence recognises the line that starts or ends a block of code in Markdown or Jira.
func isFence(line []byte) bool {
	return bytes.HasPrefix(line, []byte("```")) || bytes.HasPrefix(line, []byte("{code")) || bytes.HasPrefix(line, []byte("{noformat}"))
}

// Preamble returns the length of what stands before oc's output in head: lines of
// a terminal, or the words of a message up to its first block of code.
func Preamble(head string) int {
	length, _ := preamble(head)
	return length
}

func preamble(head string) (length int, fenced bool) {
	end, prose := 0, false
	for line := range strings.Lines(head) {
		end += len(line)
		text := unsafe.Slice(unsafe.StringData(line), len(line))
		switch {
		case !fenced && isFence(text):
			length, fenced, prose = end, true, false
		case isTerminalLine(text):
			if !prose {
				length = end
			}
		case strings.TrimSpace(line) == "":
		case fenced || LooksLikeJSON(line) || strings.HasPrefix(line, "---") || StartsObject(line):
			return length, fenced
		default:
			prose = true
		}
	}
	return length, fenced
}

// StartsObject reports whether line is one with which the YAML of an object starts.
func StartsObject(line string) bool {
	key, _, _ := strings.Cut(strings.TrimLeft(line, " "), ":")
	return key == "apiVersion" || key == "kind" || key == "items" || key == "metadata"
}
