package index

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"inquest/index/internal/logline"
)

// A Request is one finished request from an audit log.
type Request struct {
	Time            Time
	User, UserAgent string
	Verb            string
	// Resource is a plural, with "/subresource" if there is one, or the path of a request for no resource.
	Resource string
	Object   Ref
	Code     int
	Node     string
	Origin   Origin
}

// Writes reports whether the request's verb changes something.
func (r *Request) Writes() bool {
	return r.Verb == "create" || r.Verb == "update" || r.Verb == "patch" || strings.HasPrefix(r.Verb, "delete")
}

// Failed reports whether the request was refused or went wrong.
func (r *Request) Failed() bool { return r.Code >= 400 }

// Entry returns the request as an entry of its own, which queries can match.
func (r *Request) Entry() Entry {
	return Entry{
		Time: r.Time, End: r.Time, Object: r.Object, Node: r.Node, Actor: r.User, Reason: r.Verb, Status: strconv.Itoa(r.Code),
		Origin: r.Origin, Count: 1, Source: SourceAudit, Severity: severityOf(r.level()),
		Message: fmt.Sprintf("%s %s by %s (%s): %d", r.Verb, r.Resource, r.User, r.UserAgent, r.Code),
	}
}

// level takes a 404 for the answer to a question, not a fault.
func (r *Request) level() logline.Level {
	switch {
	case r.Code >= 500:
		return logline.Error
	case r.Failed() && r.Code != 404:
		return logline.Warning
	}
	return logline.Info
}

// parseRequest reads an audit.k8s.io/v1 Event. The earlier stages of a request are not final.
func parseRequest(line string) (r Request, final bool) {
	final = true
	var uri string
	gjson.Parse(line).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "stage":
			final = value.Str == "ResponseComplete" || value.Str == "Panic"
		case "verb":
			r.Verb = value.Str
		case "requestURI":
			uri, _, _ = strings.Cut(value.Str, "?")
		case "user":
			r.User = value.Get("username").Str
		case "userAgent":
			r.UserAgent = value.Str
		case "objectRef":
			r.Object = Ref{Group: value.Get("apiGroup").Str, Namespace: value.Get("namespace").Str, Name: value.Get("name").Str}
			r.Resource = value.Get("resource").Str
			if value.Get("subresource").Str != "" {
				r.Resource += "/" + value.Get("subresource").Str
			}
		case "responseStatus":
			r.Code = int(value.Get("code").Int())
		}
		return final
	})
	r.Resource = cmp.Or(r.Resource, uri)
	return r, final
}

func isClosedRecord(line string) bool { return strings.HasSuffix(strings.TrimSpace(line), "}") }

func (s *blockScan) addRequest(line *logline.Line) {
	if strings.TrimSpace(line.Payload) == "" || line.TooLong {
		return
	}
	if line.Time == 0 || !isClosedRecord(line.Payload) {
		if !s.garbled {
			s.damage(s.log.at(line.Number), "not a whole audit record")
		}
		s.garbled = true
		return
	}
	if s.timesOnly {
		return
	}
	r, final := parseRequest(line.Payload)
	if !final || !r.Writes() && !r.Failed() {
		return
	}
	outcome := ""
	if r.Failed() {
		outcome = strconv.Itoa(r.Code)
	}
	key := burstKey{pattern: uint64(identify(SourceAudit, 0, r.Object, r.User, r.Resource, r.Verb, outcome))}
	if b := s.extend(key, line.Number, r.level()); b != nil {
		b.request = &Request{
			User: s.keep(r.User), UserAgent: s.keep(r.UserAgent), Verb: s.keep(r.Verb), Resource: s.keep(r.Resource), Code: r.Code,
			Object: Ref{Group: s.keep(r.Object.Group), Namespace: s.keep(r.Object.Namespace), Name: s.keep(r.Object.Name)},
		}
	}
}

func (l *loader) requestEntry(w *worker, r *Request, at Origin) *Entry {
	l.nameKind(r)
	r.Origin = at
	e := r.Entry()
	e.Message = w.keep(e.Message)
	return &e
}

// nameKind turns the request's resource into the kind of its object.
func (ix *Index) nameKind(r *Request) {
	plural, _, _ := strings.Cut(r.Resource, "/")
	k := ix.byPlural[groupKind{r.Object.Group, plural}]
	r.Object.Kind = plural
	if k != nil {
		r.Object.Kind = k.Name
		if !k.Namespaced {
			r.Object.Namespace = ""
		}
	}
}

// HasAudit reports whether the input holds audit logs.
func (ix *Index) HasAudit() bool { return len(ix.audits) > 0 }

// Requests streams the audit records in time order. If sieve is set, only those whose JSON it accepts.
func (ix *Index) Requests(ctx context.Context, sieve func(text string) bool) iter.Seq2[Request, error] {
	return func(yield func(Request, error) bool) {
		s := Search{Logs: ix.audits, Sieve: sieve}
		if sieve != nil {
			s.Match = func(l *Line) bool { return sieve(l.Payload) }
		}
		for line, err := range ix.Search(ctx, s) {
			r, final := parseRequest(line.Payload)
			if err == nil && (!final || r.Verb == "" || !isClosedRecord(line.Payload)) {
				continue
			}
			if err == nil {
				r.Time, r.Node, r.Origin = line.Time, line.Node, line.Origin()
				ix.nameKind(&r)
			}
			if !yield(r, err) {
				return
			}
		}
	}
}
