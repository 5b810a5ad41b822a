package tui

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/sahilm/fuzzy"

	"inquest/internal/base/match"
	"inquest/internal/base/prose"
)

// A prompt takes all keys until it is accepted or cancelled. Only accept is required.
type prompt struct {
	label, text string
	// confirm makes it a question that "y" accepts and any other key cancels.
	confirm        bool
	accept, change func(text string)
	cancel, tab    func()
	// edit is what "e" does in a question.
	edit func()
	work func()
	// choices are offered above it, in up to rows rows.
	choices fuzzy.Matches
	chosen  cursor
	rows    int
	remark  string

	input textinput.Model
}

func (m *model) ask(p *prompt) {
	p.input = textinput.New()
	p.input.KeyMap.Paste.SetEnabled(false) // the terminal's own paste works, and needs no helper program
	p.input.SetVirtualCursor(false)
	p.input.Focus()
	p.input.SetValue(p.text)
	m.prompt = p
}

func (p *prompt) setText(text string) {
	p.input.SetValue(text)
	p.input.CursorEnd()
	p.edited()
}

func (p *prompt) edited() {
	if p.input.Value() != p.text {
		p.text, p.chosen = p.input.Value(), (cursor{})
		if p.change != nil {
			p.change(p.text)
		}
	}
}

func (p *prompt) handle(m *model, msg tea.KeyPressMsg) {
	accept := func(press) { m.prompt = nil; p.accept(p.text) }
	cancel := func(press) {
		m.prompt = nil
		if p.cancel != nil {
			p.cancel()
		}
	}
	switch {
	case p.confirm && strings.EqualFold(msg.String(), "y"):
		accept(0)
	case p.confirm && p.edit != nil && keyEdit.matches(msg):
		p.edit()
	case p.confirm:
		cancel(0)
	case perform([]action{
		{key: keyEnter, do: accept}, {key: keyEscape, do: cancel},
		{key: keyChoose, do: func(k press) { p.chosen.move(k.direction(), len(p.choices)) }},
		{key: keyPane, do: func(press) {
			if p.tab != nil {
				p.tab()
			}
		}},
	}, msg):
	default:
		p.typeIn(msg)
	}
}

// typeIn applies a key or a paste to the text.
func (p *prompt) typeIn(msg tea.Msg) {
	p.input, _ = p.input.Update(msg)
	p.edited()
}

func (p *prompt) choice() (fuzzy.Match, bool) {
	if p.chosen.at >= len(p.choices) {
		return fuzzy.Match{}, false
	}
	return p.choices[p.chosen.at], true
}

// draw puts the prompt on the bottom row and its choices above, and returns what is left of body.
// A notice takes the place of its remark.
func (p *prompt) draw(s *screen, body, bottom area, notice string) area {
	runes := []rune(p.text + " ")
	at := min(p.input.Position(), len(runes)-1)
	label, before := " "+s.paint(bold, p.label), prose.OneLine(string(runes[:at]))
	remark := s.paint(faint, p.remark+" ")
	if ansi.StringWidth(label+before+remark)+2 > bottom.width {
		remark = ""
	}
	if room := bottom.width - ansi.StringWidth(label+before) - 4; notice != "" && room > 0 {
		remark = ansi.Truncate(s.paint(yellow, notice), room, "…") + " "
	}
	if over := ansi.StringWidth(label+before) + 4 - bottom.width; over > 0 {
		before = ansi.TruncateLeft(before, over, "…")
	}
	s.spread(bottom, 0, label+before+s.paint(reversed, string(runes[at]))+s.paint("", string(runes[at+1:])), remark)
	if len(p.choices) == 0 {
		return body
	}
	body, menu := body.cutTop(body.height - min(p.rows, len(p.choices)) - 1)
	menu = s.heading(menu, keyChoose.label+" choose", false)
	s.drawList(
		menu,
		list{
			cursor:  &p.chosen,
			items:   len(p.choices),
			focused: true,
			render:  func(i int) []string { return []string{s.markMatches(p.choices[i])} },
		},
	)
	return body
}

func (s *screen) markMatches(m fuzzy.Match) string {
	var out strings.Builder
	for i, r := range prefix(m.Str, 2*s.width) {
		if slices.Contains(m.MatchedIndexes, i) {
			out.WriteString(s.paint(matched, string(r)))
		} else {
			out.WriteString(s.paint("", string(r)))
		}
	}
	return out.String()
}

// fuzzyFind ranks the candidates. An empty pattern keeps their order.
func fuzzyFind(pattern string, candidates []string, most int) (matches fuzzy.Matches) {
	if pattern != "" {
		matches = fuzzy.Find(pattern, candidates)
		// The library scores a hit at the start above the whole word further on.
		word := match.NewWord(pattern)
		var whole, scattered fuzzy.Matches
		for _, m := range matches {
			if word.In(m.Str) {
				whole = append(whole, m)
			} else {
				scattered = append(scattered, m)
			}
		}
		matches = append(whole, scattered...)
		return matches[:min(len(matches), most)]
	}
	for i, text := range candidates[:min(len(candidates), most)] {
		matches = append(matches, fuzzy.Match{Str: text, Index: i})
	}
	return matches
}
