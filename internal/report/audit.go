package report

import (
	"io"
	"strconv"
	"strings"

	"inquest/index"
)

// RequestTarget names what a request was for: "secrets/a -n b", "pods/a/status" or "/healthz".
func RequestTarget(r *index.Request) string {
	target := r.Resource
	if plural, sub, _ := strings.Cut(r.Resource, "/"); r.Object.Name != "" {
		target = strings.TrimSuffix(plural+"/"+r.Object.Name+"/"+sub, "/")
	}
	if r.Object.Namespace != "" {
		target += " -n " + r.Object.Namespace
	}
	return target
}

// RequestText writes an audit record on one line.
func (r *Report) RequestText(p *Page, request *index.Request) {
	p.Line(p.Paint(Faint, request.Time.UTC().Format("2006-01-02T15:04:05.000000Z")), " ",
		p.Paint(severityStyles[request.Entry().Severity], strconv.Itoa(request.Code)), " ", Pad(p.Paint("", request.Verb), 6), " ",
		p.Paint(Cyan, r.Mask(RequestTarget(request))), "  ", p.Paint("", request.User), "  ", p.Paint(Faint, r.Mask(request.UserAgent)))
}

// RequestJSON writes an audit record as one line of JSON.
func (r *Report) RequestJSON(w io.Writer, request *index.Request) error {
	return WriteJSON(w, struct {
		Time      Moment     `json:"time"`
		User      string     `json:"user"`
		UserAgent string     `json:"userAgent"`
		Verb      string     `json:"verb"`
		Resource  string     `json:"resource"`
		Object    RefJSON    `json:"object"`
		Code      int        `json:"code"`
		Origin    originJSON `json:"origin"`
	}{Moment(request.Time), request.User, r.Mask(request.UserAgent), request.Verb, r.Mask(request.Resource), RefJSON(request.Object), request.Code, originJSON(request.Origin)}, "")
}
