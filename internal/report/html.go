package report

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"path/filepath"
	"slices"

	"inquest/index"
	"inquest/internal/diagnose"
	"inquest/internal/prose"
)

var (
	//go:embed html/report.html
	pageSource string
	//go:embed html/report.css
	pageStyle string
	//go:embed html/report.js
	pageScript string
)

type htmlPage struct {
	Title, Root, LeftOut, Policy string
	Masked                       bool
	Summary                      []Fact
	Chains, Infos                []htmlFinding
	Problems                     []string
	From, To                     string
	Lanes                        []htmlLane
	Data                         htmlData
	Style                        template.CSS
	Script                       template.JS
}

type htmlFinding struct {
	Severity, Title, Tags, Explanation string
	Evidence                           []Fact // origin and text
	Next                               []string
	Effects                            []htmlFinding
}

type htmlLane struct {
	Name   string
	Nested bool
	Bars   []htmlBar
}

type htmlBar struct {
	Left, Width string // percent
	State, Tip  string
}

type htmlData struct {
	Files []string  `json:"files"`
	Rows  []htmlRow `json:"rows"`
}

type htmlRow struct {
	Time     string `json:"t"`
	Severity int    `json:"v"`
	Source   string `json:"s"`
	Object   string `json:"o"`
	Text     string `json:"m"`
	File     int    `json:"f"`
	Line     int    `json:"l"`
}

// Bounds that keep the page small enough to attach to a case.
const (
	timelineBytes  = 3_000_000
	longestMessage = 500
)

// HTML writes one page that needs no network.
func (r *Report) HTML(w io.Writer, d *diagnose.Diagnosis) error {
	page, err := template.New("report").Parse(pageSource)
	if err != nil {
		return err
	}
	paths, digest := PathsOf(r.Index), sha256.Sum256([]byte(pageScript))
	out := htmlPage{
		Title: filepath.Base(r.Archives[0].Path), Root: paths.Root, Masked: r.Masker != nil,
		Style: template.CSS(pageStyle), Script: template.JS(pageScript),
		Policy:   "default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) + "'",
		Summary:  each(Summary(r.Index, d), func(f Fact) Fact { return Fact{f.Name, r.shown(f.Value)} }),
		Problems: each(d.Problems, func(p index.Problem) string { return r.shown(paths.Short(p.Origin) + ": " + p.Message) }),
	}
	for _, f := range d.Findings {
		if f.Severity == diagnose.Info {
			out.Infos = append(out.Infos, r.htmlFinding(f, paths))
		} else if f.Depth == 0 {
			out.Chains = append(out.Chains, r.htmlFinding(f, paths))
		}
	}
	r.addLanes(&out)
	r.addTimeline(&out, d, paths)
	return page.Execute(w, out)
}

func (r *Report) shown(text string) string { return prose.Printable(r.Mask(text)) }

func (r *Report) htmlFinding(f *diagnose.Finding, paths Paths) htmlFinding {
	return htmlFinding{
		f.Severity.String(), r.shown(f.Title), Tags(f), r.shown(f.Explanation),
		each(f.Evidence, func(e diagnose.Evidence) Fact { return Fact{prose.Printable(paths.Short(e.Origin)), r.shown(e.Text())} }),
		each(f.Next, r.shown), each(f.Effects, func(effect *diagnose.Finding) htmlFinding { return r.htmlFinding(effect, paths) }),
	}
}

func (r *Report) addLanes(out *htmlPage) {
	from := Opening(r.Index)
	out.From, out.To = from.String(), r.Now.String()
	percent := func(t index.Time) float64 {
		return 100 * float64(min(max(t, from), r.Now)-from) / float64(max(r.Now-from, 1))
	}
	for _, lane := range Lanes(r.Index) {
		row := htmlLane{Name: prose.Printable(lane.Name), Nested: lane.Nested}
		for _, s := range lane.Segments {
			if s.To >= from && s.From <= r.Now && s.State != Unknown {
				row.Bars = append(row.Bars, htmlBar{fmt.Sprintf("%.2f", percent(s.From)), fmt.Sprintf("%.2f", percent(s.To)-percent(s.From)),
					s.State.String(), r.shown(fmt.Sprintf("%s %s, %s to %s", s.State, s.Label, s.From, s.To))})
			}
		}
		out.Lanes = append(out.Lanes, row)
	}
}

// addTimeline fills the page's budget with evidence, then with the worst and newest entries.
func (r *Report) addTimeline(out *htmlPage, d *diagnose.Diagnosis, paths Paths) {
	cited := map[*index.Entry]bool{}
	for _, f := range d.Findings {
		for _, e := range f.Evidence {
			cited[e.Entry] = true
		}
	}
	rank := func(e *index.Entry) int {
		return 8*boolToInt(cited[e]) + 4*boolToInt(e.Source != index.SourceLog && e.Source != index.SourceAudit && e.Severity > index.Info) + int(e.Severity) +
			2*boolToInt(e.Source != index.SourceLog && e.Source != index.SourceEvent && e.Source != index.SourceAudit)
	}
	chosen := slices.SortedFunc(slices.Values(r.Entries), func(a, b *index.Entry) int { return cmp.Or(rank(b)-rank(a), b.Compare(a)) })
	rows, files := map[*index.Entry]htmlRow{}, map[string]int{}
	out.Data = htmlData{[]string{}, []htmlRow{}}
	for room := timelineBytes; room > 0 && len(rows) < len(chosen); {
		e := chosen[len(rows)]
		file := prose.Printable(paths.Short(index.Origin{Archive: e.Origin.Archive, File: e.Origin.File}))
		if _, seen := files[file]; !seen {
			files[file], out.Data.Files = len(files), append(out.Data.Files, file)
			room -= len(file)
		}
		row := htmlRow{e.Time.String(), int(e.Severity), e.Source.String(), prose.Printable(e.Object.String()),
			prose.Clip(r.shown(Headline(e)), longestMessage), files[file], e.Origin.Line}
		const markup = 90
		rows[e], room = row, room-markup-len(row.Object)-len(row.Text)
	}
	var left [3]int
	for _, e := range r.Entries {
		if row, ok := rows[e]; ok {
			out.Data.Rows = append(out.Data.Rows, row)
		} else {
			left[e.Severity]++
		}
	}
	out.LeftOut = fmt.Sprintf("All %s are here.", prose.Count(len(rows), "entry"))
	if len(rows) < len(r.Entries) {
		out.LeftOut = fmt.Sprintf("%s of %s are here. Left out, to keep the page small: the oldest %s info, %s warning and %s error entries.",
			prose.Number(len(rows)), prose.Count(len(r.Entries), "entry"), prose.Number(left[0]), prose.Number(left[1]), prose.Number(left[2]))
	}
	out.LeftOut += fmt.Sprintf(" Messages are cut at %d characters; objects and ordinary log lines are left out.", longestMessage)
}
