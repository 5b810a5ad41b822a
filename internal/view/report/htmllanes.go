package report

import (
	"fmt"
	"slices"
	"time"

	"inquest/index"
)

type htmlLanes struct {
	From, To string
	Ticks    []htmlTick
	Lanes    []htmlLane
	// States are those that the legend explains.
	States []string
}

type htmlTick struct {
	Left, Label string
}

type htmlLane struct {
	Name   string
	Nested bool
	// End is its state at the end, which may have been known for only an instant.
	End string
	// Settled is its position where lanes are ordered by when they settled.
	Settled int
	Bars    []htmlBar
}

type htmlBar struct {
	Left, Width string // percent
	State, Tip  string
	// Revision is set in the lane of a static pod.
	Revision string
}

func (r *Report) htmlLanes() htmlLanes {
	const mostTicks = 12
	from := Opening(r.Index)
	percent := func(t index.Time) float64 {
		return 100 * float64(min(max(t, from), r.Now)-from) / float64(max(r.Now-from, 1))
	}
	out := htmlLanes{From: from.String(), To: r.Now.String()}
	for _, tick := range Ticks(from, r.Now, mostTicks, time.UTC) {
		out.Ticks = append(out.Ticks, htmlTick{Left: fmt.Sprintf("%.2f", percent(tick.At)), Label: tick.Label})
	}
	lanes := Lanes(r.Index)
	for _, state := range StatesIn(lanes) {
		out.States = append(out.States, state.String())
	}
	settled := map[index.Ref]int{}
	for i, lane := range BySettling(lanes) {
		settled[lane.Object] = i
	}
	for _, lane := range lanes {
		row := htmlLane{
			Name:    r.shown(lane.Name),
			Nested:  lane.Nested,
			End:     lane.Word(lane.Now()),
			Settled: settled[lane.Object],
		}
		for _, s := range lane.Segments {
			if s.To < from || s.From > r.Now || s.State == Unknown {
				continue
			}
			bar := htmlBar{
				Left:  fmt.Sprintf("%.2f", percent(s.From)),
				Width: fmt.Sprintf("%.2f", percent(s.To)-percent(s.From)),
				State: s.State.String(),
				Tip:   r.shown(fmt.Sprintf("%s %s, %s to %s", lane.Word(s.State), s.Label, s.From, s.To)),
			}
			if s.State == Healthy {
				bar.Revision = r.shown(s.Label)
			}
			row.Bars = append(row.Bars, bar)
		}
		out.Lanes = append(out.Lanes, row)
	}
	return out
}

// StatesIn returns the states that a legend of the lanes needs, in rising order.
func StatesIn(lanes []Lane) []State {
	states := []State{Healthy, Unknown, Busy, Degraded, Down}
	for _, lane := range lanes {
		for _, s := range lane.Segments {
			if !slices.Contains(states, s.State) {
				states = append(states, s.State)
			}
		}
	}
	slices.Sort(states)
	return states
}
