package index_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"inquest/index"
	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
)

func TestEventTimesAndCounts(t *testing.T) {
	ix := Index(t, demo.Files{"events.yaml": []byte(`
{kind: List, items: [
 {apiVersion: v1, kind: Event, metadata: {name: a.2, uid: a}, message: effect, firstTimestamp: "2023-01-01T00:00:01Z", lastTimestamp: "2023-01-01T00:00:09Z", count: 3},
 {apiVersion: v1, kind: Event, metadata: {name: z.1, uid: b}, message: cause, lastTimestamp: "2023-01-01T00:00:01Z"},
 {apiVersion: events.k8s.io/v1, kind: Event, metadata: {name: c.3, uid: c, resourceVersion: "9"}, note: series, eventTime: "2023-01-01T00:00:02.5Z",
  regarding: {kind: Node, name: n, namespace: default}, series: {count: 7, lastObservedTime: "2023-01-01T00:00:08Z"}},
 {apiVersion: v1, kind: Event, metadata: {name: c.3, uid: c, resourceVersion: "8"}, message: older copy},
 {apiVersion: v1, kind: Event, metadata: {name: d.4, creationTimestamp: "2023-01-01T00:00:04Z"}, message: bare}]}`)})
	var got []string
	for _, e := range ix.Entries() {
		got = append(got, fmt.Sprintf("%s %s-%s ×%d %s", e.Message, e.Time.UTC().Format("5.9"), e.End.UTC().Format("5"), e.Count, e.Object))
	}
	Equal(t, "entries", got, []string{"cause 1-1 ×1 ", "effect 1-9 ×3 ", "series 2.5-8 ×7 node/n", "bare 4-4 ×1 "})
	Equal(t, "now, without a timestamp file", ix.Now.String(), "2023-01-01 00:00:09Z")
}

func TestLoggedEventsAreRecoveredButNotDoubled(t *testing.T) {
	c := Scenario(t, "A", 0)
	for _, derived := range []bool{false, true} {
		var got []string
		for _, e := range Filter(t, Index(t, c.Files()), "hmsg:cf99229525") {
			got = append(got, fmt.Sprint(e.Object.Kind, e.Count, e.Derived))
		}
		slices.Sort(got)
		Equal(t, "events", got, []string{fmt.Sprint("Deployment", 45, derived), fmt.Sprint("Namespace", 48, derived)})
		c.Drop("Event")
	}
}

func TestUnknownTimeStaysUnknown(t *testing.T) {
	c := demo.New(0, "4.14.8")
	c.Degrade("dns", 100, "First", "one")
	c.Degrade("dns", 20, "Second", "two") // nothing records the recovery in between
	ix := Index(t, c.Files())
	var got []string
	for _, s := range ix.SpansOf(index.RefTo("ClusterOperator", "", "dns")) {
		if s.Condition == "Degraded" {
			got = append(got, fmt.Sprint(s.Status, " ", s.Reason, " until ", ix.Now.Sub(s.To)))
		}
	}
	Equal(t, "spans", got, []string{"Unknown NoRecord until 1h40m0s", "True  until 1h40m0s", "Unknown NoRecord until 20m0s", "True Second until 0s"})
}

func TestRolloutIsRecoveredFromLogs(t *testing.T) {
	ix := Index(t, demo.New(0, "4.14.8").Files())
	reasons := func(query string) (got []string) {
		for _, e := range Filter(t, ix, query) {
			got = append(got, e.Reason)
		}
		return got
	}
	Equal(t, "a node's steps", reasons("source:pool node:worker-1"), []string{"Targeted", "Drain", "Reboot", "Done"})
	Equal(t, "revisions", reasons("source:revision operator:etcd since:-1d"),
		[]string{"RevisionCreated", "RevisionArrived", "RevisionArrived", "RevisionArrived"})
}

func TestJournalAcrossNewYear(t *testing.T) {
	ix := Index(t, demo.Files{
		"timestamp": []byte("2023-01-01 03:00:00.5 +0200 EET m=+1\n"),
		"nodes/n1/n1_logs_kubelet.gz": Gzip(t, []byte("-- Logs begin --\nDec 31 23:59:00.1 n1 kubelet[1]: E1231 23:59:00.100000 1 a.go:1] failed 1\n"+
			"-- Reboot --\nJan 01 00:01:00.1 n1 kubelet[1]: E0101 00:01:00.100000 1 a.go:1] failed 2\n")),
	})
	e := Filter(t, ix, "source:log node:n1")[0]
	Equal(t, "the burst", fmt.Sprint(e.Time, " ", e.End, " ", e.Count), "2022-12-31 23:59:00Z 2023-01-01 00:01:00Z 2")
	Equal(t, "reboots", len(Filter(t, ix, "source:node reason:Rebooted")), 1)

	ix = Open(t, index.Options{}, File(t, "a.log", []byte("E0803 09:20:53.388639 1 a.go:1] no year\n")))
	Equal(t, "a note, but no damage", [2]bool{strings.Contains(ix.Problems[0].Message, "modification time"), ix.Damaged()}, [2]bool{true, false})
}

func TestSearchMergesLogsInBothDirections(t *testing.T) {
	c := demo.New(0, "4.14.8")
	for i := range 4000 { // several blocks, with times that run a little out of order
		c.Log(c.Pod("a", fmt.Sprint("p", i%3), ""), "I", c.Ago(float64(i%700)/10), fmt.Sprint("line ", i, strings.Repeat(" filler", 20)))
	}
	ix, total := Index(t, c.Files()), 0
	for _, log := range ix.Logs {
		total += log.Lines()
	}
	collect := func(backward bool) (positions []index.Position) {
		for line, err := range ix.Search(t.Context(), index.Search{Logs: ix.Logs, From: index.Position{Time: ix.Now.Add(-30 * time.Minute)}, Backward: backward}) {
			Must(t, err)
			positions = append(positions, line.Position())
		}
		return positions
	}
	before := collect(true)
	slices.Reverse(before)
	all := slices.Compact(append(before, collect(false)...))
	Equal(t, "lines", len(all), total)
	Equal(t, "in order", slices.IsSortedFunc(all, index.Position.Compare), true)
}

func TestAuditBursts(t *testing.T) {
	c := Scenario(t, "A", 0)
	c.AuditCertificateFight()
	var got []string
	for _, e := range Filter(t, Index(t, c.Files()), "source:audit kind:secret") {
		got = append(got, fmt.Sprint(e.Actor[strings.LastIndexByte(e.Actor, ':')+1:], " ", e.Status, " ×", e.Count, " ", e.Severity))
	}
	Equal(t, "bursts", got,
		[]string{"kube-apiserver-operator 200 ×40 info", "localhost-recovery-client 200 ×30 info", "localhost-recovery-client 409 ×10 warning"})
}
