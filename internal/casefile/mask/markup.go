package mask

import (
	"strings"

	"inquest/internal/base/match"
)

// markup matches what makes an HTML page work: the start of its style or script, the name of a tag, and attributes that hold no text.
var markup = match.MustCompile(`<(style|script)>|</?[a-z][a-z\d]*|&[a-z]+;| (?:title|data-filter)="| [a-zA-Z-]+="[^"<>]*"`)

// A page anonymises the text of an HTML page line by line, and leaves its markup as it is, whatever a workload is called.
type page struct {
	closingTag string // of the style or script that is open
}

func opensPage(line string) bool { return strings.HasPrefix(line, "<!doctype html>") }

func (p *page) anonymize(a *Anonymizer, line string) string {
	var out strings.Builder
	for line != "" {
		if p.closingTag != "" {
			code, _, closed := strings.Cut(line, p.closingTag)
			out.WriteString(code)
			if line = line[len(code):]; closed {
				p.closingTag = ""
			}
			continue
		}
		at := markup.FindStringSubmatchIndex(line)
		if at == nil {
			out.WriteString(a.Anonymize(line))
			break
		}
		out.WriteString(a.Anonymize(line[:at[0]]))
		out.WriteString(line[at[0]:at[1]])
		if at[2] >= 0 {
			p.closingTag = "</" + line[at[2]:at[3]] + ">"
		}
		line = line[at[1]:]
	}
	return out.String()
}
