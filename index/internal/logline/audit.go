package logline

import (
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// A Request is one record of an audit log.
type Request struct {
	User, UserAgent string
	// Impersonated is the user that User acted as.
	Impersonated string
	Verb         string
	// Resource is a plural, with "/subresource" if there is one, or the path of a request for no resource.
	Resource               string
	Group, Namespace, Name string
	Code                   int
	// Decision is the OAuth server's, on a login: allow, deny or error.
	Decision string
}

const unauthorized = 401

// ParseRequest reads an audit.k8s.io/v1 Event. The earlier stages of a request are
// not final, but for a failed authentication, which is recorded at no later one.
func ParseRequest(record string) (r Request, final bool) {
	final = true
	var uri, stage, login string
	gjson.Parse(record).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "stage":
			stage = value.Str
			final = stage != "RequestReceived"
		case "verb":
			r.Verb = value.Str
		case "requestURI":
			uri, _, _ = strings.Cut(value.Str, "?")
		case "user":
			r.User = value.Get("username").Str
		case "impersonatedUser":
			r.Impersonated = value.Get("username").Str
		case "userAgent":
			r.UserAgent = value.Str
		case "objectRef":
			r.Group, r.Namespace, r.Name = value.Get("apiGroup").Str, value.Get("namespace").Str, value.Get("name").Str
			r.Resource = value.Get("resource").Str
			if subresource := value.Get("subresource").Str; subresource != "" {
				r.Resource += "/" + subresource
			}
		case "annotations":
			r.Decision, login = value.Get(`authentication\.openshift\.io/decision`).Str, value.Get(`authentication\.openshift\.io/username`).Str
		case "responseStatus":
			r.Code = int(value.Get("code").Int())
		}
		return final
	})
	r.Resource, r.User = cmp.Or(r.Resource, uri), cmp.Or(login, r.User)
	if r.Code == unauthorized && r.User == "" {
		r.User = "(unauthenticated)"
		return r, final
	}
	return r, final && stage != "ResponseStarted"
}

// Copy returns r with each of its strings passed through clone.
func (r Request) Copy(clone func(string) string) *Request {
	return &Request{
		User: clone(r.User), UserAgent: clone(r.UserAgent), Impersonated: clone(r.Impersonated),
		Verb: clone(r.Verb), Resource: clone(r.Resource),
		Group: clone(r.Group), Namespace: clone(r.Namespace), Name: clone(r.Name), Code: r.Code, Decision: clone(r.Decision),
	}
}

// IsClosedRecord tells a whole record from one that was cut.
func IsClosedRecord(record string) bool { return strings.HasSuffix(strings.TrimSpace(record), "}") }

// IsWrite reports whether a verb changes something.
func IsWrite(verb string) bool {
	return verb == "create" || verb == "update" || verb == "patch" || strings.HasPrefix(verb, "delete")
}

// IsFailure reports whether a request with this HTTP code, and this decision on a login, was refused or went wrong.
func IsFailure(code int, decision string) bool {
	return code >= 400 || decision != "" && decision != "allow"
}

// LevelOf takes a 404 for the answer to a question, not a fault.
func LevelOf(code int, decision string) Level {
	switch {
	case code >= 500:
		return Error
	case IsFailure(code, decision) && code != 404:
		return Warning
	}
	return Info
}

// RequestDetails reads what is not kept of a request: its client's address, its URI, and how long it took, or 0.
func RequestDetails(record string) (source, uri string, latency time.Duration) {
	fields := gjson.GetMany(record, "sourceIPs.0", "requestURI", "requestReceivedTimestamp", "stageTimestamp")
	if from, to := fields[2].Time(), fields[3].Time(); !from.IsZero() && to.After(from) {
		latency = to.Sub(from)
	}
	return fields[0].Str, fields[1].Str, latency
}
