package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/base/prose"
	"inquest/internal/view/report"
)

func (m *model) View() tea.View {
	s := newScreen(m.width, m.height, m.colour)
	s.names = m.Anonymizer
	top, rest := s.cutTop(2)
	body, bottom := rest.cutTop(rest.height - 1)
	m.drawHeader(s, top)
	m.drawTabs(s, top)
	if m.prompt != nil {
		body = m.prompt.draw(s, body, bottom, m.notice)
	} else {
		m.drawFooter(s, bottom)
	}
	m.current().draw(m, s, body)
	m.spots = s.spots
	return s.view()
}

func (m *model) drawHeader(s *screen, a area) {
	var counts []string
	if n := len(m.notebook.All()); n > 0 {
		counts = append(counts, s.paint(magenta, prose.Count(n, "mark")))
	}
	if problems := m.diagnosis.Problems; slices.ContainsFunc(problems, func(p index.Problem) bool { return p.Damage }) {
		counts = append(counts, s.styled(reversed, " DAMAGED ")+" "+keyProblems.label+" lists")
	} else if len(problems) > 0 {
		counts = append(counts, s.paint(faint, prose.Count(len(problems), "note")+" ("+keyProblems.label+")"))
	}
	for _, severity := range []diagnose.Severity{diagnose.Critical, diagnose.Warning} {
		if n := m.diagnosis.Count(severity); n > 0 {
			counts = append(counts, s.paint(severityStyles[severity], prose.Number(n)+" "+severity.String()))
		}
	}
	left := " " + strings.Join([]string{
		s.paint(bold, "inquest"),
		report.Shorten(s.safe(m.title), max(a.width/4, 16)),
		s.paint("", report.VersionState(m.Index, m.diagnosis)),
		s.paint(faint, strings.TrimPrefix(m.Cluster.Platform, "None")),
	}, "  ")
	s.spread(a, 0, left, strings.Join(counts, "  ")+" ")
}

func (m *model) drawTabs(s *screen, a area) {
	rest := a
	for i, name := range viewNames {
		text := fmt.Sprintf(" %d %s ", i+1, name)
		if viewID(i) == m.tab {
			text = s.styled(bold, "["+text[1:len(text)-1]+"]")
		}
		var tab area
		tab, rest = rest.cutLeft(len(name) + 4)
		s.put(tab, 1, text)
		s.onClick(tab, 1, func(int) { m.show(viewID(i)) })
	}
	s.spread(rest, 1, "", s.paint(faint, m.fullTime(m.moment)+" "))
}

func (m *model) drawFooter(s *screen, a area) {
	if m.notice != "" {
		s.put(a, 0, " "+s.paint(bold, m.notice))
		return
	}
	hint := func(k key, text string) string { return s.styled(bold, k.label) + " " + s.styled(faint, text) }
	last, line := hint(keyHelp, "help")+" ", " "
	for _, action := range m.actions() {
		next := line + hint(action.key, action.hint) + "  "
		if action.hint != "" && ansi.StringWidth(next+last) <= a.width {
			line = next
		}
	}
	s.put(a, 0, line+last)
}

func (m *model) openHelp() {
	var lines []string
	section := func(title string, actions []action) {
		lines = append(lines, title)
		for _, a := range actions {
			lines = append(lines, "  "+report.Pad(a.label, 11)+a.help)
		}
		lines = append(lines, "")
	}
	section("In this view", m.current().actions(m))
	section("Everywhere", m.globalActions())
	m.openText("Keys", append(lines, "Filters",
		"  ns:openshift-etcd*  kind:pod,node  name:etcd-*  node:master-0",
		"  operator:etcd  pool:worker  source:event  reason:Unhealthy  sev:warning",
		"  count:>20  since:-15m  until:09:30  around:09:21:11  hmsg:cf99229525",
		`  is:routine  is:new  word  "two words"  /regexp/  ~fuzzy  -anything`))
}

func (m *model) openProblems() {
	var lines []string
	for _, p := range m.diagnosis.Problems {
		lines = append(lines, report.ProblemText(m.Index, p))
	}
	if len(lines) == 0 {
		m.say("All of the input was read without a problem")
		return
	}
	m.openText("Problems with the input", lines)
}
