package report

import (
	"testing"

	"inquest/index"
	"inquest/internal/casefile"
	. "inquest/internal/testing/testkit"
)

func TestIntervalsCarryWhatTheChartColoursBy(t *testing.T) {
	annotations := func(ix *index.Index, query string) (map[string]string, string) {
		out := Of(casefile.New(ix, casefile.Options{ShowSecrets: true})).interval(Filter(t, ix, query)[0])
		Equal(t, query+" is displayed", out.Display, true)
		return out.Message.Annotations, out.To
	}
	stuck := Open(t, index.Options{}, CasePath(t, "modern/mcd-quoted.tar.gz"))
	for query, want := range map[string]string{
		"reason:Targeted": "Update until 2026-03-10T12:00:00Z",
		"reason:Drain":    "Drain until 2026-03-10T07:10:00Z",
		"reason:Reboot":   "Reboot until 2026-03-10T12:00:00Z",
	} {
		got, end := annotations(stuck, query)
		Equal(t, query, got["phase"]+" until "+end, want)
	}
	got, _ := annotations(Index(t, Scenario(t, "A", 0).Files()), "source:event count:>20")
	Equal(t, "a repeated event", got["pathological"], "true")
	got, _ = annotations(Open(t, index.Options{}, SamplePath(t, "alerts-4.16")), "source:alert sev:warning firing")
	Equal(t, "an alert", got["alertstate"]+" "+got["severity"], "firing warning")
}
