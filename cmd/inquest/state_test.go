package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/casefile"
	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
	"inquest/internal/view/describe"
	"inquest/internal/view/get"
	"inquest/internal/view/report"
	"inquest/internal/view/show"
)

func TestOcsHabitsOnTheModernCases(t *testing.T) {
	for _, c := range []struct{ archive, command, want string }{
		{archive: "get-oc", command: "get ingress -n demo -o name", want: "ingress.networking.k8s.io/web\n"},
		{archive: "get-oc", command: "get builds -n demo -o name", want: "build.build.openshift.io/web-1\n"},
		{archive: "get-oc", command: "get builds.config -o name", want: "build.config.openshift.io/cluster\n"},
		{archive: "get-oc", command: "get jobs -n demo", want: "NAME STATUS COMPLETIONS DURATION AGE\nj Failed 0/1 30d\n"},
		{archive: "get-oc", command: "get svc -n demo", want: "s NodePort 192.0.2.99 <none> 80:30080/TCP 30d\n"},
		{archive: "get-oc", command: "get pv", want: "NAME CAPACITY ACCESS MODES RECLAIM POLICY STATUS CLAIM STORAGECLASS"},
		{archive: "sidecars", command: "describe pod with-sidecar", want: "Limits:\n memory: 64Mi\n"},
		{archive: "ignition", command: "get mc/99-x --decode", want: "/etc/percent-gzip <==\nhello\n"},
		{archive: "ignition", command: "get mc/99-x --decode", want: "chronyd.service <==\n[masked"},
		{archive: "modern-layout", command: "grep . -H", want: "nodes/worker-0/dmesg:1: "},
		{archive: "mcd-previous-logs", command: "logs machine-config-daemon-abcde -p", want: "Starting update"},
	} {
		args := slices.Insert(strings.Fields(c.command), 1, CasePath(t, "modern/"+c.archive+".tar.gz"))
		got := regexp.MustCompile(` +`).ReplaceAllString(output(t, args...), " ")
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: %s lacks %q:\n%s", c.archive, c.command, c.want, got)
		}
	}
}

// everyState writes every topic, and every object as a row and described.
func everyState(t *testing.T, c *casefile.Case, keep func(*index.Kind) bool) string {
	var out strings.Builder
	page := &report.Page{Out: &out}
	for _, topic := range show.Topics() {
		summary, err := show.Summarize(t.Context(), c, topic.Name, show.Options{})
		Must(t, err)
		page.Topic(summary, true)
		Must(t, report.TopicJSON(&out, summary))
	}
	for _, kind := range c.Kinds() {
		if !keep(kind) {
			continue
		}
		query := casefile.ObjectQuery{Args: []string{kind.Plural + "." + cmp.Or(kind.Group, "core")}}
		listing, err := get.List(c, get.Request{ObjectQuery: query, Output: "wide"})
		Must(t, err)
		Must(t, page.Listing(listing))
		found, err := describe.Find(c, query)
		Must(t, err)
		Equal(t, kind.Name+" described", len(found.List), len(c.OfKind(kind)))
		for _, d := range found.List {
			page.Description(d, report.PathsOf(c.Index))
		}
	}
	return out.String()
}

func TestDescribeAndShowLeakNoCredential(t *testing.T) {
	c := casefile.New(Index(t, SampleFiles(t, Samples[0])), casefile.Options{})
	out := everyState(t, c, func(k *index.Kind) bool { return k.Name != "Event" && k.Name != "CustomResourceDefinition" })
	for _, form := range []string{"CANARY0", "Q0FOQVJZM", "NBTkFSWT", "DQU5BUlkw"} { // and in base64, at each alignment
		if i := strings.Index(out, form); i >= 0 {
			t.Errorf("leaked: %s", out[max(i-200, 0):min(i+60, len(out))])
		}
	}
}

func TestObjectsOfTheWrongShapeAreStillShown(t *testing.T) {
	known := Index(t, demo.New(0, "4.12.2").Files()).Kinds()
	for _, junk := range []string{"null", `"\e[2J\u202e"`, "[]", "[[], null, {}]", "-1"} {
		var fields []string
		for key := range strings.FieldsSeq(`conditions containers containerStatuses initContainerStatuses ports selector template
			history volumes ingress metrics allocatable relatedObjects configuration taints to phase replicas`) {
			fields = append(fields, key+": "+junk)
		}
		var text strings.Builder
		for _, k := range known {
			apiVersion := strings.TrimPrefix(k.Group+"/v1", "/")
			head := "---\napiVersion: %s\nkind: %s\nmetadata: {name: %s, namespace: %q, labels: %s}\n"
			namespace := map[bool]string{true: "ns"}[k.Namespaced]
			fmt.Fprintf(&text, head+"spec: %[5]s\nstatus: %[5]s\ndata: %[5]s\n", apiVersion, k.Name, "flat", namespace, junk)
			fmt.Fprintf(&text, head+"spec: {%[6]s}\nstatus: {%[6]s}\n", apiVersion, k.Name, "deep", namespace, junk, strings.Join(fields, ", "))
		}
		c := casefile.New(Index(t, demo.Files{"junk.yaml": []byte(text.String())}), casefile.Options{})
		out := everyState(t, c, func(*index.Kind) bool { return true })
		isRaw := func(r rune) bool { return unicode.IsControl(r) && r != '\n' || r == '\u202e' }
		Equal(t, junk+": the position of a raw control character", strings.IndexFunc(out, isRaw), -1)
	}
}

// describe reads only some kinds, which must not change what it says.
func TestDescribeSaysTheSameFromWhatItSelects(t *testing.T) {
	Long(t)
	for _, name := range []string{"drain-blocked", "unschedulable", "worker-down", "revision-stuck"} {
		folder := Folder(t, Scenario(t, name, 0).Files())
		whole := casefile.New(Open(t, index.Options{}, folder), casefile.Options{})
		for _, kind := range []string{"co", "mcp", "nodes", "pods", "deploy", "ds", "svc", "pvc"} {
			found, err := describe.Find(whole, casefile.ObjectQuery{Args: []string{kind}})
			Must(t, err)
			var want []string
			for _, d := range found.List {
				var text strings.Builder
				(&report.Page{Out: &text}).Description(d, report.PathsOf(whole.Index))
				want = append(want, text.String())
			}
			Equal(t, name+" "+kind, output(t, "describe", folder, kind), strings.Join(want, "\n"))
			for i, d := range found.List {
				if whole.Health(d.Object).State >= graph.Progressing {
					got := output(t, "describe", folder, kind, d.Object.Name, "-n", d.Object.Namespace)
					Equal(t, name+" "+d.Object.String(), got, want[i])
				}
			}
		}
	}
}
