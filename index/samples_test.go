package index_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"inquest/archive"
	"inquest/index"
	"inquest/internal/base/scanplan"
	. "inquest/internal/testing/testkit"
)

type figures struct {
	Files                         int
	Version, End                  string
	Operators, Pools, Nodes, Pods int
	Events, Warnings, Sum, Over20 int
	StatusChanges                 int
}

func figuresOf(ix *index.Index) figures {
	f := figures{
		Files: len(ix.Archives[0].Files), Version: ix.Cluster.Version, End: ix.Now.String(),
		Operators: len(ix.Operators), Pools: len(ix.Pools), Nodes: len(ix.Nodes), Pods: len(ix.Pods),
	}
	count := func(n *int, holds bool) {
		if holds {
			*n++
		}
	}
	for _, e := range ix.Entries() {
		if e.Source == index.SourceEvent && !e.Derived {
			f.Events, f.Sum = f.Events+1, f.Sum+e.Count
			count(&f.Warnings, e.Severity == index.Warning)
			count(&f.Over20, e.Count > 20)
		}
		count(&f.StatusChanges, e.Source == index.SourceOperator && e.Derived && strings.HasSuffix(e.Origin.File, "events.yaml") &&
			strings.HasPrefix(e.Message, e.Condition+" changed from "))
	}
	return f
}

func TestSamples(t *testing.T) {
	for name, want := range map[string]figures{
		"aws-4.8":   {3526, "4.8.0-0.nightly-2021-07-31-065602", "2021-08-03 10:14:13Z", 31, 2, 6, 239, 5373, 796, 6776, 10, 104},
		"metal-4.9": {3605, "4.9.0-0.nightly-2021-09-10-170926", "2021-09-14 14:44:22Z", 32, 2, 6, 235, 5171, 758, 6932, 12, 112},
	} {
		t.Run(name, func(t *testing.T) {
			ix := Open(t, index.Options{}, SamplePath(t, name+".tar.xz"))
			Equal(t, "figures", figuresOf(ix), want)
			Equal(t, "problems", ix.Problems, nil)
			checkRoutineShare(t, ix)
			Equal(t, "etcd's members", ix.Etcd.Members, 3)
			if name == "aws-4.8" {
				Equal(t, "etcd's quota", ix.Etcd.Quota, 7<<30)
			}
			checkInvariants(t, ix)

			files, entries := SampleFiles(t, name), lines(ix, true)
			folder, tarball := Folder(t, files), File(t, "a.tar.gz", Gzip(t, Tar(t, files)))
			Equal(t, "entries of the folder, with one worker", lines(Open(t, index.Options{Read: archive.Options{Workers: 1}}, folder), true), entries)
			for what, opts := range map[string]index.Options{
				"many workers and everything spilled": {Read: archive.Options{Workers: 8, Memory: 1}}, "no log text kept": {Plan: scanplan.Plan{KeepLogs: []string{}}},
			} {
				Equal(t, "entries with "+what, lines(Open(t, opts, tarball), true), entries)
			}
		})
	}
}

// lines describes every entry and span.
func lines(ix *index.Index, origins bool) (out []string) {
	for _, e := range ix.Entries() {
		line := fmt.Sprint(e.ID, int64(e.Time), int64(e.End), e.Source, e.Severity, e.Object, e.Node, e.Reason, e.Message, e.Count, e.Derived)
		if origins {
			line += e.Origin.String()
		}
		out = append(out, line)
	}
	for _, s := range ix.Spans {
		out = append(out, fmt.Sprint(s))
	}
	return out
}

func checkInvariants(t *testing.T, ix *index.Index) {
	t.Helper()
	ids := map[index.ID]bool{}
	for i, e := range ix.Entries() {
		if f := ix.File(e.Origin); f == nil || e.Origin.Line < 1 || e.Origin.Line > f.Lines || ids[e.ID] || e.End < e.Time ||
			i > 0 && e.Time < ix.Entries()[i-1].Time {
			t.Fatalf("out of order, doubled or without a place: %+v", e)
		}
		ids[e.ID] = true
	}
	for i, s := range ix.Spans {
		before := ix.Spans[max(i-1, 0)]
		if s.To < s.From || i > 0 && before.Object == s.Object && before.Condition == s.Condition && before.To != s.From {
			t.Fatalf("spans leave a gap or overlap: %+v, %+v", before, s)
		}
	}
}

type dumped struct {
	Metadata struct {
		Name        string
		Annotations map[string]string
	}
	Status struct {
		Conditions []struct{ Type, Status string }
		Machines   int `yaml:"machineCount"`
		Degraded   int `yaml:"degradedMachineCount"`
	}
}

func TestUpgradeDumpsAgreeWithTheirFiles(t *testing.T) {
	for name := range Dumps {
		ix := Dump(t, name)
		Equal(t, name+" problems", ix.Problems, nil)
		checkInvariants(t, ix)
		check := func(file string, count int, each func(dumped) index.Conditions) {
			content, err := os.ReadFile(SamplePath(t, "upgrades/"+name+"/"+file))
			Must(t, err)
			var list struct{ Items []dumped }
			Must(t, yaml.Unmarshal(content, &list))
			Equal(t, name+"/"+file, count, len(list.Items))
			for _, item := range list.Items {
				conditions := each(item)
				for _, c := range item.Status.Conditions {
					Equal(t, name+" "+item.Metadata.Name+" "+c.Type, conditions.Get(c.Type).Status, c.Status)
				}
			}
		}
		check("clusteroperators.yaml", len(ix.Operators), func(d dumped) index.Conditions { return ix.Operator(d.Metadata.Name).Conditions })
		check("machineconfigpools.yaml", len(ix.Pools), func(d dumped) index.Conditions {
			p := ix.Pool(d.Metadata.Name)
			Equal(t, p.Name, [2]int{p.MachineCount, p.DegradedMachineCount}, [2]int{d.Status.Machines, d.Status.Degraded})
			return p.Conditions
		})
		check("nodes.yaml", len(ix.Nodes), func(d dumped) index.Conditions {
			n := ix.Node(d.Metadata.Name)
			Equal(t, n.Name, n.State, d.Metadata.Annotations["machineconfiguration.openshift.io/state"])
			return n.Conditions
		})
	}
}
