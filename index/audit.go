package index

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"inquest/index/internal/logline"
)

// A Request is one finished request from an audit log.
type Request struct {
	Time            Time
	User, UserAgent string
	// Impersonated is the user that User acted as, if any.
	Impersonated string
	Verb         string
	// Resource is a plural, with "/subresource" if there is one, or the path of a request for no resource.
	Resource string
	Object   Ref
	Code     int
	// Decision is the OAuth server's, on a login: allow, deny or error.
	Decision string
	// Source is the client's address. Latency is 0 where it is not known.
	Source, URI string
	Latency     time.Duration
	Node        string
	Origin      Origin
}

// Writes reports whether the request's verb changes something.
func (r *Request) Writes() bool { return logline.IsWrite(r.Verb) }

// Failed reports whether the request was refused or went wrong.
func (r *Request) Failed() bool { return logline.IsFailure(r.Code, r.Decision) }

// Entry returns the request as an entry of its own, which queries can match.
func (r *Request) Entry() Entry {
	who := r.User
	if r.Impersonated != "" {
		who += " as " + r.Impersonated
	}
	return Entry{
		Time: r.Time, End: r.Time, Object: r.Object, Node: r.Node, Actor: r.User, Reason: r.Verb, Status: strconv.Itoa(r.Code),
		Origin: r.Origin, Count: 1, Source: SourceAudit, Severity: severityOf(logline.LevelOf(r.Code, r.Decision)),
		Message: strings.TrimSpace(fmt.Sprintf("%s %s by %s (%s): %d %s", r.Verb, r.Resource, who, r.UserAgent, r.Code, r.Decision)),
	}
}

// newRequest also turns the record's resource into the kind of its object.
func newRequest(ix *Index, record *logline.Request, at Origin) Request {
	plural, _, _ := strings.Cut(record.Resource, "/")
	r := Request{
		User: record.User, UserAgent: record.UserAgent, Impersonated: record.Impersonated,
		Verb: record.Verb, Resource: record.Resource, Code: record.Code, Decision: record.Decision,
		Object: Ref{Group: record.Group, Kind: plural, Namespace: record.Namespace, Name: record.Name},
		Origin: at,
	}
	if k := ix.byPlural[groupKind{record.Group, plural}]; k != nil {
		r.Object.Kind = k.Name
		if !k.Namespaced {
			r.Object.Namespace = ""
		}
	}
	return r
}

// requestOn reads a line of an audit log. ok is false unless it is the whole, final record of a request.
func requestOn(ix *Index, line *Line) (r Request, ok bool) {
	record, final := logline.ParseRequest(line.Payload)
	if !final || record.Verb == "" || !logline.IsClosedRecord(line.Payload) {
		return Request{}, false
	}
	r = newRequest(ix, &record, line.Origin())
	r.Time, r.Node = line.Time, line.Node
	r.Source, r.URI, r.Latency = logline.RequestDetails(line.Payload)
	return r, true
}

// AuditLogs returns the audit logs, for a Search that is to take them in.
func (ix *Index) AuditLogs() []*Log { return ix.audits }

// RequestOn reads a line of an audit log. ok is false for any other line, and for the earlier stages of a request.
func (ix *Index) RequestOn(line *Line) (r Request, ok bool) {
	if !slices.Contains(ix.audits, line.Log) {
		return r, false
	}
	r, ok = requestOn(ix, line)
	return maskedRequest(r, ix.masker), ok
}
