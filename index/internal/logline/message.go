package logline

import (
	"strings"

	"github.com/tidwall/gjson"
)

// Message returns the line as a person would quote it: a structured line's
// message first, then its other fields, without time, level and caller.
func (l *Line) Message() string {
	if l.format == textFormat {
		return l.Text
	}
	var lead string
	var others strings.Builder
	l.fields(func(key, value string) {
		switch roleOf(key) {
		case messageField:
			lead = unquote(value)
		case errorField, detailField:
			others.WriteByte(' ')
			others.WriteString(key)
			others.WriteByte('=')
			others.WriteString(value)
		}
	})
	if lead == "" && others.Len() == 0 {
		return l.Text
	}
	return strings.TrimSpace(lead + others.String())
}

// fields visits the top-level fields of a structured line. Values keep their quotes.
func (l *Line) fields(visit func(key, value string)) {
	if l.format == jsonFormat {
		gjson.Parse(l.Text).ForEach(func(key, value gjson.Result) bool {
			visit(key.Str, value.Raw)
			return true
		})
		return
	}
	for rest := l.Text; rest != ""; {
		var key, value string
		key, value, rest = cutPair(rest)
		visit(key, value)
	}
}

type fieldRole int

const (
	detailField fieldRole = iota
	messageField
	errorField
	headerField
)

func roleOf(key string) fieldRole {
	switch key {
	case "msg", "message", "@message":
		return messageField
	case "err", "error":
		return errorField
	case "level", "lvl", "@level", "severity", "log.level", "time", "ts", "t", "timestamp", "@timestamp", "caller", "stacktrace":
		return headerField
	}
	return detailField
}

func unquote(value string) string {
	if text, err := Unquote(value); err == nil {
		return text
	}
	return strings.Trim(value, `"`)
}

// Field returns the value of key=value or key="value" in a message, or "".
func Field(message, key string) string {
	for from := 0; ; {
		i := strings.Index(message[from:], key+"=")
		if i < 0 {
			return ""
		}
		from += i
		if from == 0 || message[from-1] == ' ' {
			_, value, _ := cutPair(message[from:])
			return unquote(value)
		}
		from += len(key)
	}
}
