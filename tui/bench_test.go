package tui

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"inquest/index"
	"inquest/internal/testing/testkit"
)

// BenchmarkInteraction times what a user waits for, on the archive that ARCHIVE names.
func BenchmarkInteraction(b *testing.B) {
	path := os.Getenv("ARCHIVE")
	if path == "" {
		b.Skip("set ARCHIVE to the archive to open")
	}
	ix := testkit.Open(b, index.Options{}, path)
	d := drive(b, ix, 250, 70)
	d.colour = true
	if len(ix.Logs) == 0 || len(ix.Entries()) == 0 {
		b.Skip("the archive has no logs or no entries")
	}
	largest := slices.MaxFunc(ix.Logs, func(x, y *index.Log) int { return x.Lines() - y.Lines() })
	fmt.Printf(
		"%d entries, %d logs, the largest of %d MB\n",
		len(ix.Entries()),
		len(ix.Logs),
		ix.File(largest.Origin).Size/1e6,
	)
	spread := func(i int) *index.Entry { return ix.Entries()[i*7919%len(ix.Entries())] }
	measure := func(name string, do func(i int)) {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				do(i)
			}
		})
	}
	for name, query := range map[string]string{
		"none": "", "letter": "e", "word": "timeout", "fields": "operator:etcd sev:warning", "regexp": "/lease.*lost/",
		"fuzzy": "~etcdqg",
	} {
		measure("filter/"+name, func(int) {
			_, err := (&timelineView{filterKey: filterKey{query: query}}).lister(d.model)(b.Context())
			testkit.Must(b, err)
		})
	}
	measure("around", func(i int) { d.Around(b.Context(), spread(i).Time, 5*time.Minute) })
	measure("related", func(i int) { relatedTo(b.Context(), d.Case, spread(i)) })
	for name, stream := range map[string]*index.Log{"jump-into-log": largest, "all-logs": nil} {
		measure(name, func(i int) {
			_, err := pageKey{stream: stream, around: index.Position{Time: spread(i).Time}}.fetch(b.Context(), ix)
			testkit.Must(b, err)
		})
	}
	for i, name := range viewNames {
		d.press(fmt.Sprint(i + 1))
		measure("frame/"+name, func(int) { d.View() })
	}
	// Each of these is a round of keys that ends where it began. The figure is for one key, with its jobs and its frame.
	for _, round := range [][]string{
		{"2", "j", "k"}, {"2", "R", "R"}, {"2", "a", "esc"}, {"2", "m", "enter", "m"}, {"2", "L", "d", "d", "d"},
		{"3", "s", "s"}, {"1", "j", "k"}, {"4", "j", "k"}, {"1", "left", "right"}, {"2", "ctrl+p", "e", "t", "esc"},
	} {
		d.press(round[0])
		b.Run("keys/"+strings.Join(round, ","), func(b *testing.B) {
			for b.Loop() {
				d.press(round[1:]...)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*(len(round)-1)), "ns/op")
		})
	}
}
