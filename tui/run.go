// Package tui is inquest's terminal UI.
//
// One model holds a state, which holds a model for each view. States are plain
// values, so the jump history is a stack of copies. Slow work runs as jobs, off
// the drawing loop; see jobs.go.
//
// A view has a file of its own name, and its parts lie beside it:
//
//	findings   findingtree
//	timeline   filter, histogram, detail, related
//	lanes      clock
//	objects    sheet, table, objectpage, health, describe
//	logs       logpage, logsearch, streams
//	pager      document
//	around
//	marklist   marks, ownfiles, and save for all that leaves the UI
//
// keys.go defines each key once; screen.go, cursor.go and frame.go draw.
package tui

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"inquest/archive"
	"inquest/index"
	"inquest/internal/analysis/rules"
	"inquest/internal/base/atomicfile"
	"inquest/internal/base/prose"
	"inquest/internal/casefile"
	"inquest/internal/casefile/marks"
	"inquest/internal/casefile/mask"
	"inquest/internal/view/report"
	"inquest/internal/view/show"
)

// Options says what to open.
type Options struct {
	// Paths and Index are passed to index.Open.
	Paths []string
	Index index.Options
	// Rules are the paths of users' own rules.
	Rules []string
	// Title, if set, replaces the archive's name in the header.
	Title string
	// ShowSecrets turns off masking, on the screen and in what is saved or copied.
	ShowSecrets bool
	// Anonymize puts stand-ins in place of the cluster's names and addresses, except where files are shown as they are.
	Anonymize bool
	// AnonymizeMap, if set, is a file to write the way back from the stand-ins to.
	AnonymizeMap string
	// Marks, if set, is a file of saved marks. They join those that are kept
	// for the cluster in the user's state folder.
	Marks string
}

// Run shows the UI on the terminal until the user quits. It reports whether part of the input is damaged.
func Run(ctx context.Context, opts Options) (damaged bool, err error) {
	if len(opts.Paths) == 0 {
		return false, errors.New("no archive to open")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if opts.Index.Read.Progress == nil {
		opts.Index.Read.Progress = new(archive.Progress)
	}
	l := &loading{ctx: ctx, opts: opts, key: new(mask.Key)}
	program := tea.NewProgram(l, tea.WithContext(ctx))
	if _, err := program.Run(); err != nil && !errors.Is(err, tea.ErrInterrupted) {
		return false, err
	}
	if l.ready == nil {
		return false, l.err
	}
	defer l.ready.Close()
	if opts.AnonymizeMap != "" {
		err = atomicfile.WritePrivate(opts.AnonymizeMap, l.key.Write)
	}
	return l.ready.Damaged(), err
}

// loading is the screen shown while the archive is read.
type loading struct {
	ctx   context.Context
	opts  Options
	key   *mask.Key
	size  tea.WindowSizeMsg
	ready *model
	err   error
}

type (
	tickMsg   struct{}
	loadedMsg struct {
		ready *model
		err   error
	}
)

func tick() tea.Cmd {
	return tea.Tick(100*time.Millisecond, func(time.Time) tea.Msg { return tickMsg{} })
}

func (l *loading) Init() tea.Cmd {
	return tea.Batch(tick(), func() tea.Msg {
		ready, err := load(l.ctx, l.opts, l.key)
		return loadedMsg{ready: ready, err: err}
	})
}

func load(ctx context.Context, opts Options, key *mask.Key) (*model, error) {
	own, err := rules.Load(opts.Rules...)
	if err != nil {
		return nil, err
	}
	var saved []marks.Mark
	if opts.Marks != "" {
		if saved, err = marks.Read(opts.Marks); err != nil {
			return nil, err
		}
	}
	c, err := casefile.Open(ctx, opts.Paths, casefile.Options{
		Topics: show.Names(),
		Index:  opts.Index, Rules: own, AllLogs: true, ShowSecrets: opts.ShowSecrets,
		Anonymize: opts.Anonymize || opts.AnonymizeMap != "", Key: key,
	})
	if err != nil {
		return nil, err
	}
	m := newModel(ctx, c, marks.Folder())
	if err := m.notebook.Check(saved); err != nil {
		c.Close()
		return nil, casefile.Invalidf("--marks %s: %v", opts.Marks, err)
	}
	m.files.add(opts)
	if len(saved) > 0 {
		m.afterMarking(
			"Read "+prose.Count(len(saved), "mark")+"; "+keyMarks.label+" lists them",
			m.notebook.Import(saved),
		)
	} else if n := len(m.notebook.All()); n > 0 {
		m.say("This case has %s from before; %s lists them", prose.Count(n, "mark"), keyMarks.label)
	}
	m.title, m.colour = opts.title(), os.Getenv("NO_COLOR") == ""
	return m, nil
}

func (opts Options) title() string {
	if opts.Title == "" && opts.Paths[0] == "-" {
		return "stdin"
	}
	return cmp.Or(opts.Title, filepath.Base(opts.Paths[0]))
}

func (l *loading) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		l.size = msg
	case tickMsg:
		return l, tick()
	case tea.KeyPressMsg:
		if keyInterrupt.matches(msg) || keyQuit.matches(msg) {
			return l, tea.Quit
		}
	case loadedMsg:
		l.ready, l.err = msg.ready, msg.err
		if l.err != nil {
			return l, tea.Quit
		}
		return l.ready.Update(l.size)
	}
	return l, nil
}

func (l *loading) View() tea.View {
	p, s := l.opts.Index.Read.Progress, newScreen(l.size.Width, l.size.Height, false)
	lines := []string{
		s.paint(bold, "inquest") + "  " + s.paint("", l.opts.title()),
		"",
		report.Loading(p),
		"",
		"",
		"ctrl+c stops",
	}
	if total, width := p.Total.Load(), min(max(l.size.Width-4, 0), 60); total > 0 {
		done := int(int64(width) * min(p.Read.Load(), total) / total)
		lines[3] = strings.Repeat("█", done) + strings.Repeat("░", width-done)
	}
	for i, line := range lines {
		s.put(s.area, max(s.height/2-3, 0)+i, "  "+line)
	}
	return s.view()
}
