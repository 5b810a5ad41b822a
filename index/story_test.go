package index_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"inquest/index"
	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
)

func checkRoutineShare(t *testing.T, ix *index.Index) {
	t.Helper()
	if shown := len(Filter(t, ix, "-is:routine")); 3*shown > len(ix.Entries()) {
		t.Errorf("%d of %d entries are not routine", shown, len(ix.Entries()))
	}
	Equal(t, "routine crashes and panics", len(Filter(t, ix, "is:routine sev:error source:pod,node,pool,version,cert,alert")), 0)
}

// configSpans describes where a node stood in its pool's rollouts.
func configSpans(ix *index.Index, node string) (spans []string) {
	for _, s := range ix.SpansOf(index.RefTo("Node", "", node)) {
		if s.Condition == index.Config {
			spans = append(spans, s.Status+" until "+s.To.UTC().Format("15:04"))
		}
	}
	return spans
}

func TestOneChangeOfAnOperatorIsOneRow(t *testing.T) {
	c := demo.New(0, "4.14.8")
	c.Degrade("dns", 20, "NoPods", "the pods are gone")
	ix := Index(t, c.Files())
	Equal(t, "its records", len(Filter(t, ix, `"the pods are gone"`)), 3)
	Equal(t, "the one that is shown", Filter(t, ix, `"the pods are gone" -is:routine`)[0] == ix.Operator("dns").Degraded().Entry, true)
	Equal(t, "rows", len(Filter(t, ix, `"the pods are gone" -is:routine`)), 1)
}

func TestRoutineAndNewLogLines(t *testing.T) {
	var log strings.Builder
	for _, line := range []string{
		"00 W Use of insecure cipher 'X' detected.",
		"01 E failed to watch the resource pods: connection refused",
		"02 E failed to watch the resource nodes: connection refused",
		"03 E failed to watch the resource leases: certificate has expired",
		"04 W slow", "30 W slow",
		"40 E failed to watch the resource pods: connection refused",
	} {
		fmt.Fprintf(&log, "2023-01-01T00:%s:00Z %s0101 00:00:00.000000 1 a.go:1] %s\n", line[:2], line[3:4], line[5:])
	}
	ix := Index(t, textFiles(map[string]string{logFolder + "current.log": log.String()}))
	minute := func(e *index.Entry) string { return e.Time.UTC().Format("04") }
	Equal(t, "not routine", told(t, ix, "-is:routine", minute), []string{"01", "03", "04", "40"})
	Equal(t, "not new", told(t, ix, "-is:new", minute), []string{"30", "40"})
}

func TestAQueryThatAsksForRoutineOrMissesByLittle(t *testing.T) {
	ix := Index(t, demo.New(0, "4.14.8").Files())
	parse := func(text string) *index.Query {
		q, err := index.ParseQuery(text)
		Must(t, err)
		return q
	}
	for text, want := range map[string]bool{"": false, "ns:a sev:warning since:-1h -word is:new": false, "Pulled": true, "is:routine": true, "-is:routine": false} {
		Equal(t, text, parse(text).AsksForRoutine(), want)
	}
	Equal(t, "a namespace", ix.Suggest(parse("ns:etcd"))[0], "ns:openshift-etcd")
	Equal(t, "an operator", ix.Suggest(parse("operator:auth")), []string{"operator:authentication"})
	Equal(t, "a slip", ix.Suggest(parse("pool:wroker")), []string{"pool:worker"})
	Equal(t, "values that entries have", ix.Suggest(parse("operator:etcd pool:worker")), nil)
	Equal(t, "a kind as a field", strings.HasSuffix(parse("pod:etcd-0").Hints[0], "kind:pod name:etcd-0?"), true)
}

func TestACrashIsHeadedByItsCause(t *testing.T) {
	const stack = `goroutine 1 [running]:\nmain.main()\n\t/src/main.go:9 +0x1`
	for name, c := range map[string]struct{ message, log, want string }{
		"a panic":      {message: `ted\nE0101 00:00:01.000000 1 a.go:1] retrying\npanic: nil map\n` + stack, want: "panic: nil map"},
		"a fatal":      {message: `ted\nF0101 00:00:01.000000 1 a.go:1] no key\nE0101 00:00:01.000000 1 a.go:1] closing\n` + stack, want: "no key"},
		"an error":     {message: `ted\nError: bad flag\nUsage:\n  app [flags]`, want: "Error: bad flag"},
		"in the log":   {message: stack, log: "2023-01-01T00:00:01.5Z F0101 00:00:01.500000 1 a.go:1] lease lost\n", want: "lease lost"},
		"an older one": {message: `first\nsecond`, log: "2022-12-31T00:00:01Z F1231 00:00:01.000000 1 a.go:1] lease lost\n", want: "first"},
	} {
		ix := Index(t, textFiles(map[string]string{
			logFolder + "previous.log": c.log,
			"pod.json": `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"p","namespace":"a"},"status":{"containerStatuses":[{"name":"c",` +
				`"lastState":{"terminated":{"exitCode":2,"finishedAt":"2023-01-01T00:00:01Z","message":"` + c.message + `"}}}]}}`,
		}))
		exit := Filter(t, ix, "source:pod")[0]
		headline, _, _ := strings.Cut(exit.Message, "\n")
		Equal(t, name, headline, "Container c exited with code 2: "+c.want)
		if name == "in the log" {
			Equal(t, "the first link", ix.Related(exit, 1)[0].Why, "why it exited")
		}
	}
}

func TestAnUpdateStartsAndCompletes(t *testing.T) {
	ix := fromStdin(t, `{"apiVersion":"config.openshift.io/v1","kind":"ClusterVersion","metadata":{"name":"version"},"status":{"history":[
		{"version":"3","state":"Partial","startedTime":"2023-01-01T05:00:00Z"},
		{"version":"2","state":"Partial","startedTime":"2023-01-01T03:00:00Z","completionTime":"2023-01-01T05:00:00Z"},
		{"version":"1","state":"Completed","startedTime":"2023-01-01T01:00:00Z","completionTime":"2023-01-01T02:00:00Z"}]}}`)
	Equal(t, "entries", told(t, ix, "", func(e *index.Entry) string { return timeAndReason(e) + ": " + e.Message }), []string{
		"01:00 Started: Install of 1 started", "02:00 Completed: Install of 1 completed",
		"03:00 Started: Update from 1 to 2 started, and never completed", "05:00 Started: Update from 2 to 3 started",
	})
}

func TestNodesAreOutdatedUpdatingOrUpdated(t *testing.T) {
	ix := Dump(t, "4.16-drain-blocked")
	Equal(t, "a node whose drain failed after an hour", configSpans(ix, "build0-gstfj-ci-prowjobs-worker-b-9lztv"),
		[]string{"Unknown until 15:19", "Updating until 16:19"})
	Equal(t, "its entries", told(t, ix, "source:pool node:*-9lztv", timeAndReason), []string{"15:19 Drain", "16:19 Degraded"})
	Equal(t, "a node that waits", configSpans(ix, "build0-gstfj-ci-longtests-worker-c-vspm9"), []string{"Unknown until 13:59", "Outdated until 16:19"})
	checkInvariants(t, ix)

	ix = Index(t, demo.New(0, "4.14.8").Files())
	var statuses []string
	for _, s := range ix.SpansOf(index.RefTo("Node", "", "worker-1")) {
		if s.Condition == index.Config && s.To.Sub(s.From) > time.Second {
			statuses = append(statuses, s.Status)
		}
	}
	Equal(t, "a node that went through an update", statuses, []string{"Unknown", "Updating", "Updated"})
}
