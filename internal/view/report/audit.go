package report

import (
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/base/prose"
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
	latency := ""
	if request.Latency > 0 {
		latency = request.Latency.Round(100 * time.Microsecond).String()
	}
	p.Line(
		p.Paint(Faint, request.Time.UTC().Format("2006-01-02T15:04:05.000000Z")), " ",
		p.Paint(severityStyles[request.Entry().Severity], strconv.Itoa(request.Code)), " ",
		Pad(p.Paint("", request.Verb), 6), " ",
		p.Paint(Cyan, r.Mask(casefile.RequestTarget(request))), "  ",
		p.Paint("", user), "  ",
		p.Paint(Faint, strings.TrimSpace(strings.Join([]string{request.UserAgent, request.Source, latency, request.URI}, "  "))),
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
	Source       string     `json:"sourceIP"`
	URI          string     `json:"uri"`
	Latency      *float64   `json:"latency"`
	Origin       originJSON `json:"origin"`
}

// RequestJSON writes an audit record as one line of JSON.
func (r *Report) RequestJSON(w io.Writer, request *index.Request) error {
	var latency *float64
	if request.Latency > 0 {
		latency = new(request.Latency.Seconds())
	}
	return WriteJSON(w, requestJSON{
		Time: Moment(request.Time), User: request.User, Impersonated: request.Impersonated, UserAgent: request.UserAgent,
		Verb: request.Verb, Resource: request.Resource, Object: RefJSON(request.Object), Code: request.Code, Decision: request.Decision,
		Source: request.Source, URI: request.URI, Latency: latency, Origin: originJSON(request.Origin),
	}, "")
}

// Tallies writes counts as a table, with a heading for each of the keys, which have commas between them.
func (p *Page) Tallies(keys string, tallies []casefile.Tally) {
	if keys == casefile.ByTime && len(tallies) > 0 {
		p.Histogram(tallies[0].Over)
		return
	}
	header := slices.DeleteFunc(strings.Split("count,"+keys, ","), func(key string) bool { return key == casefile.ByTime })
	for i := range header {
		header[i] = strings.ToUpper(header[i])
	}
	var rows [][]string
	for i, t := range tallies {
		row := append([]string{strconv.Itoa(t.Count)}, t.Values...)
		if t.Values == nil {
			row = append(row, t.Value)
		}
		if t.Over != nil && len(t.Over.Counts) > 0 {
			if row = append(row, sparkline(t.Over.Counts)); i == 0 {
				header = append(header, "PER "+prose.Duration(t.Over.Width)+" FROM "+t.Over.From(0).String())
			}
		}
		rows = append(rows, row)
	}
	p.Table(header, rows)
}

// sparkline draws counts against the largest of them.
func sparkline(counts []int) string {
	bars, most := []rune("·▁▂▃▄▅▆▇█"), max(slices.Max(counts), 1)
	line := make([]rune, len(counts))
	for i, n := range counts {
		line[i] = bars[(n*(len(bars)-1)+most-1)/most]
	}
	return string(line)
}

// TallyJSON writes a tally as one line of JSON.
func TallyJSON(w io.Writer, t casefile.Tally) error {
	type binJSON struct {
		From  Moment `json:"from"`
		Count int    `json:"count"`
	}
	line := struct {
		casefile.Tally
		Times []binJSON `json:"times,omitempty"`
	}{Tally: t}
	if t.Over != nil {
		for bin, n := range t.Over.Counts {
			line.Times = append(line.Times, binJSON{Moment(t.Over.From(bin)), n})
		}
	}
	return WriteJSON(w, line, "")
}

// Writers lists who has written to an object, up to a number of them.
func (p *Page) Writers(writers []casefile.Writer, most int, paths Paths) {
	p.Line(p.Paint(Bold, "Written by"))
	for _, w := range writers[:min(len(writers), most)] {
		what := "manager of its " + w.Verb
		if w.Audited {
			what = w.Verb + ", " + prose.Count(w.Count, "time")
		}
		when := "at an unknown time"
		if w.Last != 0 {
			when = w.Last.String()
		}
		p.Line("  ", Pad(when, 22), p.Paint("", w.Who), p.Paint(Faint, "  "+what))
		p.Line(Pad("", 24), p.Paint(Cyan, paths.Short(w.Origin)))
	}
	if more := len(writers) - most; more > 0 {
		p.Line("  ", p.Paint(Faint, "and "+prose.Number(more)+" more, with -o json"))
	}
}
