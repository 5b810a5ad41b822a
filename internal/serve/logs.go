package serve

import (
	"cmp"
	"errors"
	"io"
	"math"
	"regexp"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/casefile"
)

// podLog ends with the log even if it is followed, as that of a container which has ended does.
func (s *server) podLog(r *request) error {
	tail, badTail := r.number("tailLines", -1)
	room, badLimit := r.number("limitBytes", math.MaxInt)
	_, badSince := r.number("sinceSeconds", 0)
	if err := cmp.Or(badTail, badLimit, badSince); err != nil {
		return err
	}
	wanted := casefile.LogsRequest{
		Target: "pod/" + r.name, Namespace: r.namespace, Container: r.param("container"), Previous: r.flag("previous"), Tail: tail, Since: r.param("sinceTime"),
	}
	if seconds := r.param("sinceSeconds"); seconds != "" {
		wanted.Since = seconds + "s"
	}
	stamped := r.flag("timestamps")
	return s.writeLines(r, wanted, room, func(l *index.Line) string {
		if stamped {
			return time.Unix(0, int64(l.Time)).UTC().Format("2006-01-02T15:04:05.000000000Z ") + l.Payload + "\n"
		}
		return l.Payload + "\n"
	})
}

// journal answers oc adm node-logs. Without a unit, it gives all that were collected.
func (s *server) journal(r *request) error {
	units := append(r.URL.Query()["unit"], r.URL.Query()["query"]...)
	if file := strings.Trim(strings.TrimPrefix(r.rest, "proxy/logs"), "/"); file != "journal" && (file != "" || len(units) == 0) {
		return casefile.NotFoundf("of a node's logs, only the journal is served; inquest audit reads audit logs")
	}
	tail, badTail := r.number("tail", -1)
	expression := r.param("grep")
	if r.param("case-sensitive") == "false" {
		expression = "(?i)" + expression
	}
	pattern, badPattern := regexp.Compile(expression)
	if err := cmp.Or(badTail, badPattern); err != nil {
		return casefile.Invalidf("%v", err)
	}
	wanted := casefile.LogsRequest{
		Target: "node/" + r.name, Unit: cmp.Or(strings.Join(units, ","), casefile.AllUnits), Tail: cmp.Or(tail, -1),
		Since: journalTime(r.param("since")), Until: journalTime(r.param("until")),
		Keep: func(l *index.Line) bool { return pattern.MatchString(l.Payload) },
	}
	bare := r.param("output") == "cat"
	return s.writeLines(r, wanted, math.MaxInt, func(l *index.Line) string {
		if bare {
			return l.Payload + "\n"
		}
		return l.Raw + "\n"
	})
}

// journalTime turns journalctl's "-1h" and "2024-05-01 09:00:00" into moments.
func journalTime(text string) string {
	if t, err := time.Parse(time.DateTime, text); err == nil {
		return t.Format(time.RFC3339)
	}
	return strings.TrimPrefix(text, "-")
}

func (s *server) writeLines(r *request, wanted casefile.LogsRequest, room int, format func(*index.Line) string) error {
	stream, err := s.ReadLogs(r.Context(), wanted)
	if err != nil {
		return err
	}
	r.w.Header().Set("Content-Type", "text/plain")
	for line, err := range stream.Lines {
		text := ""
		switch {
		case errors.Is(err, casefile.ErrNotFound): // no line is in that time
		case err != nil: // it is too late for a Status
			text = "inquest: " + err.Error() + "\n"
		default:
			text = format(&line)
		}
		n, err := io.WriteString(r.w, text[:min(len(text), room)])
		if room -= n; err != nil || room == 0 {
			break
		}
	}
	return nil
}
