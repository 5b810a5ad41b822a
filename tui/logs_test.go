package tui

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"inquest/index"
	"inquest/internal/demo"
	"inquest/internal/testing/testkit"
)

// driveLog opens the log of a pod that wrote lines, at its start.
func driveLog(t *testing.T, lines ...string) *driver {
	c := demo.New(0, "4.14.8")
	for i, line := range lines {
		c.Write(c.Pod("a", "long", ""), "current", c.Ago(float64(len(lines)-i)/100), line)
	}
	return drive(t, testkit.Index(t, c.Files()), 100, 28).press("5", "tab", "/", "a/long", "enter", "enter", "g")
}

func TestLogsPageThroughAWholeFile(t *testing.T) {
	var lines []string
	for i := range 3000 {
		lines = append(lines, "line "+strings.Repeat("0", i%7)+index.ID(i).String())
	}
	d := driveLog(t, lines...)
	d.press(slices.Repeat([]string{"pgdown"}, 60)...).
		chosen(index.ID(1200).String()).
		press("G").
		chosen(index.ID(2999).String())
	d.press(slices.Repeat([]string{"pgup"}, 30)...).chosen(index.ID(2399).String())
}

func TestLogFiltersKeepAndHide(t *testing.T) {
	d := driveLog(t, "probe ok in 3 ms", "sync pod a", "probe ok in 7 ms", "sync node b", "lease lost", "sync pod c")
	d.press("F").lacks("7 ms").shows("sync pod a", "hiding")
	d.press("i", "^SYNC", "enter").lacks("lease lost").press("i", "lease", "enter").shows("lease lost", "sync node b")
	d.press("x", "node|(", "enter").
		shows("error parsing").
		press("backspace", "backspace", "enter").
		lacks("sync node b").
		shows("sync pod c")
	d.press("x", ".", "enter").shows("No line passes")
	d.press(slices.Repeat([]string{"backspace"}, 5)...).
		shows("3 ms", "sync node b").
		press("backspace").
		shows("No filter to drop")
}

func TestRepeatedLinesFold(t *testing.T) {
	lines := slices.Repeat([]string{"retrying"}, 2500)
	for i := range 3 {
		lines = append(lines, fmt.Sprintf("took %d ms", i))
	}
	d := driveLog(t, append(lines, "done")...).chosen("×1,000 retrying").shows("×500 retrying", "took 2 ms")
	d.press("d").shows("×3 took 0 ms", "done").press("/", "took 2", "enter").chosen("took 2 ms")
	d.press("d").lacks("×").chosen("took 2 ms")
}

func TestALineShowsItsTimeAndLevelOnce(t *testing.T) {
	d := driveLog(t,
		"W0209 06:40:00.000000       1 sync.go:12] from klog",
		`time="2023-02-09T06:40:01Z" level=warning msg="from logrus" pod=a`,
		`{"level":"warn","ts":"2023-02-09T06:40:02Z","msg":"from zap"}`,
		"2023-02-09T06:40:03.000Z\tWARN\tfrom a console",
		"2023/02/09 06:40:04 from the log package",
		"[2023-02-09T06:40:05Z INFO  nmstatectl::persist] from Rust")
	d.shows(" · from the log package", " · from Rust")
	d.shows(" W from klog", " W from logrus pod=a", " W from zap", " W from a console").
		press("p").
		shows("sync.go:12] from klog", "level=warning")
}

func TestASearchSaysWhenItWrapsOrFindsNothing(t *testing.T) {
	d := driveLog(t, "needle one", "hay", "needle two")
	for _, view := range []string{"log", "source"} {
		d.press("g", "/", "needle", "enter", "n").chosen("needle two").lacks("wrapped")
		d.press("n").
			chosen("needle one").
			shows("wrapped to the start").
			press("N").
			chosen("needle two").
			shows("wrapped to the end")
		d.press("/", "pin").shows(`"pin" is not found`).press("enter").shows(`"pin" is not found`)
		if view == "log" {
			d.press("y")
		}
	}
}

func TestAllLogsKeepToTheTimelinesFilter(t *testing.T) {
	d := driveScenario(
		t,
		"C",
		140,
		30,
	).press("2", "/", "ns:openshift-machine-config-operator", "enter", "L").
		shows("within ns:openshift-machine")
	foreign := func(r logRow) bool { return r.Log.Object.Namespace != "openshift-machine-config-operator" }
	testkit.Equal(t, "only its lines", len(d.logs.rows()) > 0 && !slices.ContainsFunc(d.logs.rows(), foreign), true)
	testkit.Equal(
		t,
		"other lines after a second L",
		slices.ContainsFunc(d.press("L").lacks("within").logs.rows(), foreign),
		true,
	)
	d.press("2", "/", "ctrl+u", "source:operator", "enter", "L").
		shows("No log line matches", "All logs, merged").
		lacks("within")
}
