package index_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"inquest/index"
	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
)

func modernCase(t *testing.T, name string) *index.Index {
	t.Helper()
	ix := Open(t, index.Options{}, CasePath(t, "modern/"+name+".tar.gz"))
	Equal(t, "problems of "+name, ix.Problems, nil)
	checkInvariants(t, ix)
	return ix
}

// told describes the entries that match a query.
func told(t *testing.T, ix *index.Index, query string, describe func(*index.Entry) string) (all []string) {
	t.Helper()
	for _, e := range Filter(t, ix, query) {
		all = append(all, describe(e))
	}
	return all
}

func message(e *index.Entry) string { return e.Message }

func timeAndReason(e *index.Entry) string { return e.Time.UTC().Format("15:04 ") + e.Reason }

func logNames(ix *index.Index) (names []string) {
	for _, log := range ix.Logs {
		names = append(names, log.Name())
	}
	slices.Sort(names)
	return names
}

func TestStepsOfAModernNode(t *testing.T) {
	for name, want := range map[string][]string{
		"mcd-quoted":        {"07:00 Targeted", "07:01 Drain", "07:10 Reboot"},
		"mcd-previous-logs": {"07:00 Targeted", "07:01 Drain", "07:10 Reboot"},
		"mcc-targeting":     {"07:00 Targeted", "07:01 Drain"},
		"mcn-ignored":       {"07:00 Targeted", "07:01 Drain"},
	} {
		ix := modernCase(t, name)
		Equal(t, name, told(t, ix, "source:pool kind:node name:worker-0", timeAndReason), want)
		Equal(t, name+": its spans", configSpans(ix, "worker-0"), []string{"Unknown until 07:00", "Updating until 12:00"})
	}
}

func TestTheDaemonsSavedLogIsItsPreviousOne(t *testing.T) {
	var got []string
	for _, log := range modernCase(t, "mcd-previous-logs").LogsOf(index.RefTo("Pod", "openshift-machine-config-operator", "machine-config-daemon-abcde")) {
		got = append(got, fmt.Sprint(log.Container, " ", log.Nodes, " ", log.Previous))
	}
	Equal(t, "logs", got, []string{"machine-config-daemon [worker-0] true", "machine-config-daemon [worker-0] false"})
}

func TestKlogValuesOfSeveralLines(t *testing.T) {
	ix := modernCase(t, "klog-multiline")
	Equal(t, "the event", told(t, ix, "reason:MadeUp", message), []string{"first line\nsecond line"})
	Equal(t, "the errors", told(t, ix, `"Unhandled Error"`, message), []string{
		`"Unhandled Error" err="AController reconciliation failed: x509: certificate has expired\nand more" logger="UnhandledError"`,
		`"Unhandled Error" err="BController reconciliation failed: something else\nand more" logger="UnhandledError"`,
	})
	Equal(t, "the panic ends with its stack", strings.HasSuffix(Filter(t, ix, "reason:ObservedPanic")[0].Message, "/src/c.go:12 +0x1"), true)
}

func TestAValueIsWholeWhereverBlocksEnd(t *testing.T) {
	const stamp, errors = "2023-01-01T00:00:00Z ", 900
	value := stamp + "E0101 00:00:00.000000 1 a.go:1] \"Failed\" err=<\n" + strings.Repeat(stamp+"\tone line of the error\n", 7) + stamp + " > key=\"v\"\n"
	entries := Filter(t, Index(t, demo.Files{logFolder + "current.log": []byte(strings.Repeat(value, errors))}), "source:log")
	Equal(t, "entries, and lines in the first", [2]int{len(entries), entries[0].Count}, [2]int{1, errors})
}

func TestFailedLoginsAndImpersonationInAuditLogs(t *testing.T) {
	ix := modernCase(t, "audit-401")
	var got []string
	for r, err := range ix.Requests(t.Context(), nil) {
		Must(t, err)
		got = append(got, fmt.Sprintf("%d %s/%s", r.Code, r.User, r.Impersonated))
	}
	refused := "401 (unauthenticated)/"
	Equal(t, "requests", got, []string{refused, refused, refused, "200 alice/system:admin"})
	Equal(t, "the burst", Filter(t, ix, "code:401")[0].Count, 3)
}

func TestOnlyLogsAreLogs(t *testing.T) {
	Equal(t, "beside tables and settings", logNames(modernCase(t, "dumps-as-logs")),
		[]string{"etcd-master-0/etcd", "frr-k8s-abcde/frr", "kube-apiserver-master-0/kube-apiserver", "kubelet"})
	ix := modernCase(t, "modern-layout")
	Equal(t, "among a node's files", logNames(ix), []string{"etcd-master-0/etcd", "kernel", "kubelet", "kubelet", "sysinfo"})
	Equal(t, "discovery holds no objects", ix.Kind("APIGroupDiscovery") == nil, true)
}

func TestAnOperatorsMessageIsNoFailureOfTheGather(t *testing.T) {
	Equal(t, "errors", modernCase(t, "summary-multiline").Archives[0].GatherErrors, nil)
	ix := Index(t, demo.Files{
		"node.yaml":        []byte("apiVersion: v1\nkind: Node\nmetadata:\n  name: a\n"),
		"must-gather.logs": []byte("\tclusteroperator/etcd is degraded because A\nB: no space left on device\n[must-gather-x] OUT gather never finished\n"),
	})
	Equal(t, "errors after the summary", len(ix.Archives[0].GatherErrors), 1)
}

func TestTheClusterSaysWhatIsNormal(t *testing.T) {
	Equal(t, "etcd's members", modernCase(t, "etcd-five-members").Etcd.Members, 5)
	Equal(t, "etcd's quota", modernCase(t, "etcd-quota").Etcd.Quota, 32<<30)
	Equal(t, "topology", modernCase(t, "hosted-guest").Cluster.Topology, "External")
	sidecars := 0
	for _, p := range modernCase(t, "sidecars").Pods {
		for _, c := range p.Containers {
			if c.Sidecar {
				sidecars++
				Equal(t, "a sidecar is an init container", c.Init, true)
			}
		}
	}
	Equal(t, "there are sidecars", sidecars > 0, true)
}

func TestAModernGatherAndItsSnapshots(t *testing.T) {
	ix := Open(t, index.Options{}, SamplePath(t, "gcp-4.18.tar.xz"))
	got := figuresOf(ix)
	Equal(t, "files, operators, pools, nodes, pods, events, warnings",
		[]int{got.Files, got.Operators, got.Pools, got.Nodes, got.Pods, got.Events, got.Warnings}, []int{4953, 33, 2, 6, 314, 9251, 1112})
	Equal(t, "the end", got.End, "2024-10-24 14:45:15Z")
	Equal(t, "problems", ix.Problems, nil)
	checkInvariants(t, ix)
	checkRoutineShare(t, ix)

	fromSnapshot := func(e *index.Entry) bool { return strings.Contains(e.Origin.File, ".tar.gz!/") }
	Equal(t, "history from snapshots", slices.ContainsFunc(ix.From(index.SourceOperator), fromSnapshot), true)
	opened := 0
	for _, f := range ix.Archives[0].Files {
		if !strings.Contains(f.Path, "insights-data/") {
			continue
		}
		opened++
		opts := index.Options{}
		opts.Read.Stdin = f.Open()
		alone := Open(t, opts, "-")
		Equal(t, "problems of "+f.Path, alone.Problems, nil)
		Equal(t, "its layout and version", alone.Archives[0].Layout+" "+alone.Cluster.Desired, "insights "+ix.Cluster.Version)
		Equal(t, "its operators and nodes", [2]int{len(alone.Operators), len(alone.Nodes)}, [2]int{33, 3})
		Equal(t, "it has pods and events", len(alone.Pods) > 5 && len(alone.Objects("Event")) > 100, true)
		checkInvariants(t, alone)
	}
	Equal(t, "snapshots", opened, 2)
}
