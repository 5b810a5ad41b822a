package tui

import (
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/base/match"
)

var (
	// identifier matches a uid, an address, or a long id in hex.
	identifier = match.MustCompile(`\b(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{1,3}(?:\.\d{1,3}){3}|[0-9a-f]{16,})\b`)
	// compoundName matches what may be the name of an object.
	compoundName = match.MustCompile(`\b[a-z][a-z0-9]*(?:[-.][a-z0-9]+)+\b`)
)

// valuesIn returns what is worth following from a line: its pods, then its ids and addresses, then other names.
func (m *model) valuesIn(line *index.Line) (values []string) {
	names := slices.DeleteFunc(compoundName.FindAllString(line.Payload, 50), func(name string) bool { return !strings.Contains(name, "-") })
	pods := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !slices.ContainsFunc(m.Pods, func(pod *index.Pod) bool { return pod.Name == name })
	})
	for _, value := range slices.Concat(pods, identifier.FindAllString(line.Payload, 50), names, []string{line.Log.Object.Name}) {
		if value != "" && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values
}

func (v *logsView) askFollow(m *model) {
	row := v.chosen()
	if row == nil {
		return
	}
	values := m.valuesIn(&row.Line)
	p := &prompt{label: "Follow: ", remark: "choose a value, or type one", rows: 8, choices: fuzzyFind("", values, len(values))}
	p.change = func(text string) {
		p.choices = fuzzyFind("", slices.DeleteFunc(slices.Clone(values), func(value string) bool { return !strings.Contains(value, text) }), len(values))
	}
	p.accept = func(text string) {
		if choice, ok := p.choice(); ok {
			text = choice.Str
		}
		if text = strings.TrimSpace(text); text != "" {
			m.remember()
			v.wanted = pageKey{value: text, fold: v.wanted.fold, around: v.at}
			v.search = text
		}
	}
	m.ask(p)
}

// holdsValue reports whether text has the value, and not just a longer number that starts or ends with it.
func holdsValue(text, value string) bool {
	isDigit := func(text string, i int) bool { return i >= 0 && i < len(text) && '0' <= text[i] && text[i] <= '9' }
	for from := 0; ; from++ {
		i := strings.Index(text[from:], value)
		if i < 0 {
			return false
		}
		from += i
		goesOn := isDigit(value, 0) && isDigit(text, from-1) || isDigit(value, len(value)-1) && isDigit(text, from+len(value))
		if !goesOn {
			return true
		}
	}
}
