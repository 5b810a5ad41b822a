package rules_test

import (
	"bytes"
	"maps"
	"path"
	"strings"
	"testing"
	"time"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
	. "inquest/internal/testing/testkit"
)

// regathered returns the files that keep accepts, as a gather in another folder, some time later.
func regathered(c *demo.Cluster, folder string, later time.Duration, keep func(path string) bool) demo.Files {
	const goTime = "2006-01-02 15:04:05.999999999 -0700 MST m=+0.1\n"
	files := demo.Files{}
	for name, content := range c.Files() {
		if keep(name) {
			files[folder+strings.TrimPrefix(name, demo.Root)] = content
		}
	}
	files[folder+"timestamp"] = []byte(c.Now.Add(later-time.Minute).Format(goTime) + c.Now.Add(later).Format(goTime))
	return files
}

func everything(string) bool { return true }

// eachWay opens two gathers in each way in which they may come.
func eachWay(t *testing.T, first, second demo.Files, check func(way string, ix *index.Index)) {
	t.Helper()
	both := maps.Clone(first)
	maps.Copy(both, second)
	one, other := Folder(t, first), Folder(t, second)
	check("with", Open(t, index.Options{}, one, other))
	check("with, the later first", Open(t, index.Options{}, other, one))
	check("together", Index(t, both))
}

func TestALaterInspectOfTwoObjectsHidesNoFault(t *testing.T) {
	for _, s := range demo.Scenarios() {
		c := s.Build(0)
		files := c.Files()
		if files[demo.Root+"timestamp"] == nil {
			continue
		}
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			want := ruletest.Outline(ruletest.Diagnose(t, Index(t, files)))
			inspect := regathered(c, "inspect.local.2/", time.Hour, func(name string) bool {
				return strings.HasSuffix(name, "/clusteroperators/dns.yaml") || strings.HasSuffix(name, "/nodes/worker-0.yaml")
			})
			eachWay(t, files, inspect, func(way string, ix *index.Index) {
				Equal(t, way, ruletest.Outline(ruletest.Diagnose(t, ix)), want)
			})
		})
	}
	c := demo.New(0, "4.14.8")
	inspect := regathered(c, "inspect.local.2/", time.Hour, func(name string) bool { return strings.HasSuffix(name, "/dns.yaml") })
	eachWay(t, c.Files(), inspect, func(way string, ix *index.Index) {
		Equal(t, way+": a healthy cluster", ruletest.Outline(ruletest.Diagnose(t, ix)), nil)
	})
}

func TestALaterWholeListDeletes(t *testing.T) {
	c := Scenario(t, "drain-blocked", 0)
	later := regathered(c, "later/", time.Hour, everything)
	later["later/namespaces/openshift-image-registry/policy/poddisruptionbudgets.yaml"] = []byte(
		"apiVersion: policy/v1\nitems: []\nkind: PodDisruptionBudgetList\n",
	)
	eachWay(t, c.Files(), later, func(way string, ix *index.Index) {
		Equal(t, way+": an emptied List", ix.Object(index.RefTo("PodDisruptionBudget", "openshift-image-registry", "image-registry")) == nil, true)
	})
	Equal(t, "it was there", Index(t, c.Files()).Object(index.RefTo("PodDisruptionBudget", "openshift-image-registry", "image-registry")) != nil, true)

	c = Scenario(t, "stale-machineconfig", 0)
	later = regathered(c, "later/", time.Hour, func(name string) bool { return !strings.Contains(name, "/97-") })
	eachWay(t, c.Files(), later, func(way string, ix *index.Index) {
		Equal(t, way+": a must-gather's folder", ix.Object(index.RefTo("MachineConfig", "", "97-master-generated-kubelet")) == nil, true)
		Equal(t, way+": the first cause", ruletest.Roots(ruletest.Diagnose(t, ix))[0], "operator-degraded")
	})
	later["later/cluster-scoped-resources/machineconfiguration.openshift.io/machineconfigs/00-master.yaml"] = nil
	eachWay(t, c.Files(), later, func(way string, ix *index.Index) {
		Equal(t, way+": a folder with a lost file", ix.Object(index.RefTo("MachineConfig", "", "97-master-generated-kubelet")) != nil, true)
	})
}

func TestTheLaterGatherWinsAfterAnEtcdRestore(t *testing.T) {
	old := Scenario(t, "node-not-ready", 0).Files()
	for name, content := range old {
		old[name] = bytes.ReplaceAll(content, []byte(`resourceVersion: "`), []byte(`resourceVersion: "9`))
	}
	eachWay(t, old, regathered(demo.New(0, "4.14.8"), "later/", 72*time.Hour, everything), func(way string, ix *index.Index) {
		Equal(t, way, ix.Node("master-2").Conditions.Get("Ready").Status, index.True)
	})
}

func TestLooseCopiesBesideAGatherChangeNothing(t *testing.T) {
	files := Scenario(t, "drain-blocked", 0).Files()
	said := func(files demo.Files) string {
		d := ruletest.Diagnose(t, Index(t, files))
		return d.Findings[0].Title + d.Findings[0].Explanation
	}
	want, copies := said(files), 0
	for name, content := range maps.Clone(files) {
		switch _, rest, _ := strings.Cut(name, "/pods/machine-config-controller-"); {
		case strings.HasSuffix(name, "poddisruptionbudgets.yaml"):
			files["fix-pdb.yaml"] = bytes.ReplaceAll(content, []byte("minAvailable: 1"), []byte("minAvailable: 0"))
		case path.Base(rest) == "current.log":
			files["machine-config-controller-"+strings.Split(rest, "/")[0]+".log"], files["mcc.log"], files["again/mcc.txt"] = content, content, content
		default:
			continue
		}
		copies++
	}
	Equal(t, "copies were made", copies >= 2, true)
	Equal(t, "the finding", said(files), want)
}

func TestLogsOfReplicasThatStartAlikeAreBothKept(t *testing.T) {
	const start = "2023-02-09T06:00:00Z starting\n"
	ix := Index(t, demo.Files{
		"a.log": []byte(start + "2023-02-09T06:00:05Z error: no disk\n2023-02-09T06:00:09Z bye\n"),
		"b.log": []byte(start + "2023-02-09T06:00:06Z error: no network\n2023-02-09T06:00:09Z bye\n"),
	})
	Equal(t, "errors", len(ix.From(index.SourceLog)), 2)
}

func TestNoStatusIsUnknown(t *testing.T) {
	var text strings.Builder
	kinds := map[string]string{
		"ClusterOperator": "config.openshift.io/v1", "ClusterVersion": "config.openshift.io/v1", "Node": "v1", "Pod": "v1", "Namespace": "v1",
		"MachineConfigPool": "machineconfiguration.openshift.io/v1", "Deployment": "apps/v1", "DaemonSet": "apps/v1", "Job": "batch/v1",
		"PersistentVolumeClaim": "v1", "PersistentVolume": "v1", "APIService": "apiregistration.k8s.io/v1", "Database": "example.com/v1",
		"InstallPlan": "operators.coreos.com/v1alpha1", "CatalogSource": "operators.coreos.com/v1alpha1", "PodDisruptionBudget": "policy/v1",
	}
	for kind, version := range kinds {
		for name, status := range map[string]string{"absent": "", "empty": "status: {}\n", "void": "status: {extension: null}\n"} {
			text.WriteString("---\napiVersion: " + version + "\nkind: " + kind + "\nmetadata: {name: " + name + "}\nspec: {a: b}\n" + status)
		}
	}
	ix := Open(t, index.Options{Now: index.ParseTime("2023-02-09T06:00:00Z")}, File(t, "objects.yaml", []byte(text.String())))
	g := graph.New(ix)
	for kind := range kinds {
		objects := ix.OfKind(ix.Kind(kind))
		Equal(t, kind+"s", len(objects), 3)
		for _, o := range objects {
			Equal(t, o.String(), g.Health(o.Ref).State.String(), "unknown")
		}
	}
}
