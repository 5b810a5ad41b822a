package report

import (
	"io"
	"strconv"
	"strings"

	"inquest/index"
	"inquest/internal/casefile"
)

// RequestText writes an audit record on one line.
func (r *Report) RequestText(p *Page, request *index.Request) {
	user := request.User
	if request.Impersonated != "" {
		user += " as " + request.Impersonated
	}
	if request.Decision != "" {
		user += " (" + request.Decision + ")"
	}
	p.Line(
		p.Paint(Faint, request.Time.UTC().Format("2006-01-02T15:04:05.000000Z")), " ",
		p.Paint(severityStyles[request.Entry().Severity], strconv.Itoa(request.Code)), " ",
		Pad(p.Paint("", request.Verb), 6), " ",
		p.Paint(Cyan, r.Mask(casefile.RequestTarget(request))), "  ",
		p.Paint("", user), "  ",
		p.Paint(Faint, request.UserAgent),
	)
}

type requestJSON struct {
	Time         Moment     `json:"time"`
	User         string     `json:"user"`
	Impersonated string     `json:"impersonated,omitempty"`
	UserAgent    string     `json:"userAgent"`
	Verb         string     `json:"verb"`
	Resource     string     `json:"resource"`
	Object       RefJSON    `json:"object"`
	Code         int        `json:"code"`
	Decision     string     `json:"decision,omitempty"`
	Origin       originJSON `json:"origin"`
}

// RequestJSON writes an audit record as one line of JSON.
func (r *Report) RequestJSON(w io.Writer, request *index.Request) error {
	return WriteJSON(w, requestJSON{
		Time: Moment(request.Time), User: request.User, Impersonated: request.Impersonated, UserAgent: request.UserAgent,
		Verb: request.Verb, Resource: request.Resource, Object: RefJSON(request.Object), Code: request.Code, Decision: request.Decision,
		Origin: originJSON(request.Origin),
	}, "")
}

// Tallies writes counts as a table, with heading over their values.
func (p *Page) Tallies(heading string, tallies []casefile.Tally) {
	var rows [][]string
	for _, t := range tallies {
		rows = append(rows, []string{strconv.Itoa(t.Count), t.Value})
	}
	p.Table([]string{"COUNT", strings.ToUpper(heading)}, rows)
}
