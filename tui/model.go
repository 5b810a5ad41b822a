package tui

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/casefile"
	"inquest/internal/casefile/marks"
	"inquest/internal/view/report"
	"inquest/internal/view/show"
)

type viewID int

const (
	findingsID viewID = iota
	timelineID
	lanesID
	objectsID
	logsID
	// The others have no tab, and lie over the view that opened them.
	pagerID
	marksID
	aroundID
)

var viewNames = []string{"Findings", "Timeline", "Lanes", "Objects", "Logs"}

// A view is the model of one screen.
type view interface {
	// follow brings the view to the shared selection and moment.
	follow(m *model)
	move(m *model, by int)
	actions(m *model) []action
	// markable returns the mark for what is under the cursor.
	markable(m *model) (marks.Mark, error)
	// work asks for the jobs whose results the view lacks.
	work(m *model)
	draw(m *model, s *screen, a area)
}

// A state is all that a jump changes. Its slices are never written to, so a copy can be restored.
type state struct {
	view, tab viewID
	selection selection
	moment    index.Time
	window    window

	findings findingsView
	timeline timelineView
	lanes    lanesView
	objects  objectsView
	logs     logsView
	pager    pagerView
	marks    marksView
	around   aroundView
}

// A selection is what all views share: an entry, or failing that an object or a place.
type selection struct {
	entry  *index.Entry
	object index.Ref
	origin index.Origin
	text   string // to copy, in place of the entry
	line   bool   // it is the line at origin, as the file has it
}

type model struct {
	*report.Report
	state
	ctx       context.Context
	diagnosis *diagnose.Diagnosis
	cited     map[*index.Entry]*diagnose.Finding
	summary   []report.Fact
	paths     report.Paths
	title     string
	colour    bool

	width, height int
	back, forward []state
	prompt        *prompt
	notice        string
	clock         clock
	notebook      *marks.Notebook
	files         ownFiles
	savedTo       string
	savedMarks    bool // since their last change
	cache         cache
	jobs          map[string]job
	commands      []tea.Cmd
	spots         []spot
}

func newModel(ctx context.Context, c *casefile.Case, marksFolder string) *model {
	r, d := report.Of(c), c.Diagnose(ctx)
	m := &model{
		Report: r, ctx: ctx, diagnosis: d, summary: report.Summary(r.Index, d), paths: report.PathsOf(r.Index),
		cited: casefile.Cited(d), jobs: map[string]job{},
		cache: cache{values: map[string][]string{}, sheets: map[sheetKey]*sheet{}, objectCounts: map[*index.Kind]int{}},
	}
	m.moment, m.window = r.Now, window{from: report.Opening(r.Index), to: r.Now}
	m.notebook = marks.New(c, d.Findings, marksFolder)
	m.files.inputs = []string{marksFolder}
	for _, a := range c.Raw.Archives {
		m.files.inputs = append(m.files.inputs, a.Path)
	}
	m.reloadMarks()
	m.findings.tree = newFindingTree(d.Findings, nil)
	m.findings.move(m, 0)
	if d.Count(diagnose.Critical)+d.Count(diagnose.Warning) == 0 {
		m.openSheet(sheetKey{topic: show.Overview})
	}
	return m
}

func (m *model) current() view {
	return [...]view{&m.findings, &m.timeline, &m.lanes, &m.objects, &m.logs, &m.pager, &m.marks, &m.around}[m.view]
}

func (m *model) Init() tea.Cmd { return nil }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.KeyPressMsg:
		m.handleKey(msg)
	case tea.PasteMsg:
		if m.prompt != nil {
			m.prompt.typeIn(msg)
		}
	case tea.MouseClickMsg:
		m.handleMouse(msg.Mouse())
	case tea.MouseWheelMsg:
		m.handleMouse(msg.Mouse())
	case resultMsg:
		m.finish(msg)
	}
	m.prepare()
	m.current().work(m)
	if m.prompt != nil && m.prompt.work != nil {
		m.prompt.work()
	}
	commands := m.commands
	m.commands = nil
	return m, tea.Batch(commands...)
}

func (m *model) handleKey(msg tea.KeyPressMsg) {
	if m.prompt == nil || !keyEnter.matches(msg) { // what a search has said holds when it is accepted
		m.notice = ""
	}
	switch {
	case keyInterrupt.matches(msg):
		m.quit()
	case m.prompt != nil:
		m.prompt.handle(m, msg)
	case m.view == logsID && m.logs.choosing && m.logs.chooser.takes(msg):
	default:
		perform(m.actions(), msg)
	}
}

// actions returns the view's own, and then the global ones whose keys are still free.
func (m *model) actions() []action {
	own := m.current().actions(m)
	return slices.Concat(own, slices.DeleteFunc(m.globalActions(), func(global action) bool {
		return slices.ContainsFunc(own, func(a action) bool { return a.label == global.label })
	}))
}

func (m *model) handleMouse(msg tea.Mouse) {
	const notch = 3
	switch {
	case m.prompt != nil:
	case msg.Button == tea.MouseWheelDown:
		m.current().move(m, notch)
	case msg.Button == tea.MouseWheelUp:
		m.current().move(m, -notch)
	case msg.Button == tea.MouseLeft:
		for _, s := range m.spots {
			if msg.Y == s.y && msg.X >= s.x && msg.X < s.x+s.width {
				m.spots = nil // they describe the frame that the click is about to change
				s.click(msg.X - s.x)
				return
			}
		}
	}
}

func (m *model) quit() { m.commands = append(m.commands, tea.Quit) }

func (m *model) say(format string, args ...any) { m.notice = fmt.Sprintf(format, args...) }

func (m *model) sayNotFound(text string) { m.say("%q is not found", text) }

func (m *model) sayWrapped(direction int) {
	if direction < 0 {
		m.say("The search wrapped to the end")
	} else {
		m.say("The search wrapped to the start")
	}
}

func (m *model) selectEntry(e *index.Entry) {
	m.selection = selection{entry: e, object: e.Object, origin: e.Origin}
	m.setMoment(e.Time)
}

func (m *model) selectObject(r index.Ref) {
	m.selection = selection{object: r, text: r.String()}
	if o := m.Object(r); o != nil {
		m.selection.origin = o.Origin
	}
}

func (m *model) setMoment(t index.Time) {
	m.moment = cmp.Or(t, m.moment)
	m.window = m.window.including(m.moment, m.Now)
}

func (m *model) show(id viewID) {
	m.view = id
	if id < pagerID {
		m.tab = id
	}
	m.current().follow(m)
}

// remember makes what follows a jump, from which "[" comes back.
func (m *model) remember() {
	const longest = 100
	m.back, m.forward = append(m.back[max(len(m.back)-longest, 0):], m.state), nil
}

func (m *model) travel(direction int) {
	from, to, way := &m.forward, &m.back, "forward"
	if direction < 0 {
		from, to, way = to, from, "back"
	}
	if len(*from) == 0 {
		m.say("No jump to go %s to", way)
		return
	}
	*to = append(*to, m.state)
	m.state, *from = (*from)[len(*from)-1], (*from)[:len(*from)-1]
}

// openEntry jumps to an entry on the timeline, dropping a filter that would hide it.
func (m *model) openEntry(e *index.Entry) {
	m.remember()
	m.selectEntry(e)
	if q, err := index.ParseQuery(m.timeline.query); err != nil || !m.Matcher(q)(e) {
		m.timeline.query = ""
		m.say("The filter hid this entry, and was dropped; [ brings it back")
	}
	if e.Routine() {
		m.timeline.pinned = e
	}
	m.timeline.pane = listPane
	m.show(timelineID)
}

func (m *model) openFinding(f *diagnose.Finding) {
	m.remember()
	m.findings.turnTo(m, f)
	m.findings.move(m, 0)
	m.show(findingsID)
}

func (m *model) askTime() {
	m.ask(&prompt{label: "Go to time (09:21, -15m, 2021-08-03T09:21): ", accept: func(text string) {
		t, err := index.ParseMoment(text, m.Now)
		if err != nil {
			m.say("%v", err)
			return
		}
		m.remember()
		m.selection.entry = nil
		m.setMoment(t)
		switch m.view {
		case lanesID:
		case logsID:
			m.logs.goTo(index.Position{Time: t})
		case aroundID:
			m.around.wanted.at = t
		default:
			m.show(timelineID)
			m.say("%s lists what changed and began to fail around then", keyAround.label)
		}
	}})
}
