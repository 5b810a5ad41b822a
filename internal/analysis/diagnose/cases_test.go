package diagnose_test

import (
	"io"
	"slices"
	"strings"
	"testing"

	"inquest/archive"
	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
	. "inquest/internal/testing/testkit"
)

// chains gives each chain above info as the first subjects of its findings, the root's first.
func chains(d *diagnose.Diagnosis) (all [][]index.Ref) {
	for _, root := range roots(d) {
		chain := []index.Ref{root.Subjects[0]}
		for _, f := range d.Findings {
			if f.StemsFrom(root) {
				chain = append(chain, f.Subjects[0])
			}
		}
		all = append(all, chain)
	}
	return all
}

func roots(d *diagnose.Diagnosis) (found []*diagnose.Finding) {
	for _, f := range d.Findings {
		if f.Severity > diagnose.Info && len(f.CausedBy) == 0 {
			found = append(found, f)
		}
	}
	return found
}

// soleRoot returns the first finding, and stops the test unless all others above info follow from it.
func soleRoot(t *testing.T, d *diagnose.Diagnosis) *diagnose.Finding {
	t.Helper()
	if found := roots(d); len(found) != 1 || found[0] != d.Findings[0] {
		t.Fatalf("%d chains, want one:\n%s", len(found), titles(d))
	}
	return d.Findings[0]
}

func titles(d *diagnose.Diagnosis) (text string) {
	for _, f := range d.Findings {
		if f.Severity > diagnose.Info {
			text += strings.Repeat("  ", f.Depth) + f.Severity.String() + " " + f.Rule + ": " + f.Title + "\n"
		}
	}
	return text
}

// states checks the title, the explanation and the culprit alone, as evidence may quote the cause by chance.
func states(t *testing.T, f *diagnose.Finding, fragments ...string) {
	t.Helper()
	text := f.Title + "\n" + f.Explanation + "\n" + ruletest.Culprit(f)
	if f.Culprit != nil {
		text += " = " + f.Culprit.Value
		for _, signal := range f.Culprit.Signals {
			text += "\n" + signal.Note
		}
	}
	for _, fragment := range fragments {
		if !strings.Contains(text, fragment) {
			t.Errorf("the finding does not state %q:\n%s", fragment, text)
		}
	}
}

func TestLinkCases(t *testing.T) {
	// A chain is the rule of its root, and what that states; then the operators that follow, and no others.
	type chain struct {
		rule, says string
		operators  []string
	}
	for name, want := range map[string][]chain{
		"503-in-a-name": {{rule: "operator-degraded", says: "registry-a503f"}, {rule: "pod-network", says: "worker-2"}},
		"older-than-slow-etcd": {
			{rule: "etcd-slow", says: "too slow", operators: []string{"authentication", "console"}},
			{rule: "operator-degraded", says: "custom-api-cert"},
		},
		"older-than-dead-node": {{rule: "unschedulable", says: "metrics-store"}, {rule: "node-not-ready", says: "worker-2"}},
		"serving-csr": {
			{rule: "node-not-ready", says: "worker-1", operators: []string{"machine-config", "monitoring"}},
			{rule: "csr-pending", says: "serving certificate"},
		},
		"other-wording":  {{rule: "crash-loop", says: "failed to load config", operators: []string{"console"}}},
		"missing-secret": {{rule: "dependency-missing", says: "Secret image-registry-tls"}},
		"missing-secret-degraded": {
			{rule: "dependency-missing", says: "Secret image-registry-tls", operators: []string{"image-registry"}},
		},
		"quota":            {{rule: "object-failing", says: "quota"}},
		"never-ready":      {{rule: "object-failing", says: "Readiness probe"}},
		"local-permission": {{rule: "image-pull", says: "node's own"}},
	} {
		t.Run(name, func(t *testing.T) {
			d := ruletest.Diagnose(t, Open(t, index.Options{}, CasePath(t, "links/"+name+".tar.gz")))
			if len(roots(d)) != len(want) {
				t.Fatalf("want %d chains:\n%s", len(want), titles(d))
			}
			for i, root := range roots(d) {
				Equal(t, "rule", root.Rule, want[i].rule)
				states(t, root, want[i].says)
				var operators []string
				for _, r := range chains(d)[i][1:] {
					operators = append(operators, r.Name)
				}
				slices.Sort(operators)
				Equal(t, "what follows", operators, want[i].operators)
				Equal(t, "it blames credentials", strings.Contains(ruletest.Whole(root), "credentials"), false)
			}
		})
	}
}

func TestAPullFailsAtItsMirror(t *testing.T) {
	root := soleRoot(t, ruletest.Diagnose(t, Open(t, index.Options{}, CasePath(t, "modern/pull-mirror.tar.gz"))))
	states(t, root, "mirror.example:5000", "certificate is not trusted", "quay.io, is not the cause")
	Equal(t, "the title names the source", strings.Contains(root.Title, "quay.io"), false)
}

// fieldCases gives the culprit of each case, what its first finding states, and other names for the case's own.
var fieldCases = map[string]struct {
	first         string
	says, renames []string
	// never are fragments of advice that would contradict the diagnosis.
	never []string
}{
	"claim-not-provisioned": {
		first: "PersistentVolumeClaim registry-pvc", says: []string{"registry-pvc", "permission denied"},
		renames: []string{"registry-pvc", "images", "persistentvolumes/openshift", "exports/openshift", "nfs", "filer"},
	},
	"orphaned-csv": {
		first:   "ClusterServiceVersion cert-utils-operator.v1.3.9",
		says:    []string{"no Subscription"},
		renames: []string{"cert-utils", "zebra", "1.3.9", "7.0.2"},
	},
	"pod-quota": {
		first: "ResourceQuota temp-pod-quota", says: []string{"temp-pod-quota spec.hard.pods"},
		renames: []string{"temp-pod-quota", "ceiling", "amq-streams", "zebra", "serverless", "aardvark"},
	},
	"upstream-dns": {
		first: "DNS default", says: []string{"upstream resolver 10.0.0.53", "CoreDNS"},
		renames: []string{"10.0.0.53", "192.168.7.2"},
	},
	"noproxy-gap": {
		first: "Proxy cluster", says: []string{"through the proxy", "spec.noProxy"},
		renames: []string{"10.0.0.", "10.77.3.", "Tunnel or SSL Forbidden", "Access Denied"},
	},
	"cloud-secret-expired": {
		first: "Secret azure-credentials", says: []string{"client secret", "expired", "components"},
		renames: []string{"AADSTS7000222", "IDP41", "management.azure.com", "cloud.example"},
	},
	"leftover-apiservice": {
		first:   "Service cdi-api",
		says:    []string{"upload.cdi.kubevirt.io", "Service cdi-api", "does not exist", "holds up namespace"},
		renames: []string{"upload.cdi.kubevirt.io", "herd.zebra.example", "cdi-api", "gateway", "kubevirt-hyperconverged", "stables"},
	},
	"load-balancer": {
		first: "Service router-default", says: []string{"router-default", "load balancer", "subnets"},
		renames: []string{"any suitable subnets for creating the ELB", "free subnets in the network"},
	},
	"api-flood": {
		first:   "ServiceAccount controller-manager",
		says:    []string{"cert-utils-operator floods", "disks are not to blame"},
		never:   []string{"faster storage", "Give it a limit"},
		renames: []string{"cert-utils", "zebra"},
	},
	"container-storage": {
		first:   "Node ci-ln-k7vx6h2-002ac-w7gjh-worker-eastus23-d49js",
		says:    []string{"No container starts", "layer not known"},
		renames: []string{"eastus23-d49js", "north-1", "layer not known", "the store is damaged"},
	},
	"bad-kubeletconfig": {
		first: "KubeletConfig reserve-cpus", says: []string{"reservedSystemCPUs", "9-15"},
		renames: []string{"reserve-cpus", "tuning", "eastus23-d49js", "north-1"},
	},
	"default-node-selector": {
		first: "Scheduler cluster", says: []string{"defaultNodeSelector", "node-role.kubernetes.io/app"},
		renames: []string{"node-role.kubernetes.io/app", "example.com/tenant"},
	},
}

func TestFieldCases(t *testing.T) {
	for name, want := range fieldCases {
		t.Run(name, func(t *testing.T) {
			files := readCase(t, "field/"+name+".tar.xz")
			check := func(ix *index.Index, rename func(string) string) {
				t.Helper()
				d := ruletest.Diagnose(t, ix)
				root := soleRoot(t, d)
				if root.Culprit == nil {
					t.Fatalf("no culprit, want %s:\n%s", want.first, ruletest.Whole(root))
				}
				culprit := root.Culprit.Object
				Equal(t, "the thing to fix", culprit.Kind+" "+culprit.Name, rename(want.first))
				for _, f := range d.Findings {
					for _, advice := range want.never {
						Equal(t, f.Rule+" advises "+advice, strings.Contains(strings.Join(f.Next, " "), advice), false)
					}
				}
				for _, fragment := range want.says {
					states(t, root, rename(fragment))
				}
			}
			ix := Index(t, files)
			check(ix, strings.Clone)
			check(Index(t, renamed(t, files, want.renames)), strings.NewReplacer(want.renames...).Replace)
		})
	}
}

func readCase(t *testing.T, name string) demo.Files {
	a, err := archive.Read(t.Context(), CasePath(t, name), archive.Options{})
	Must(t, err)
	defer a.Close()
	files := demo.Files{}
	for _, f := range a.Files {
		files[f.Path], err = io.ReadAll(f.Open())
		Must(t, err)
	}
	return files
}

// renamed replaces each old name, in paths and in contents, with the new one that follows it.
func renamed(t *testing.T, files demo.Files, pairs []string) demo.Files {
	out, replacer, used := demo.Files{}, strings.NewReplacer(pairs...), map[string]bool{}
	for path, content := range files {
		text := string(content)
		out[replacer.Replace(path)] = content
		for pair := range slices.Chunk(pairs, 2) {
			if strings.Contains(text, pair[0]) {
				text, used[pair[0]] = strings.ReplaceAll(text, pair[0], pair[1]), true
				out[replacer.Replace(path)] = []byte(text)
			}
		}
	}
	for pair := range slices.Chunk(pairs, 2) {
		Equal(t, "the case holds "+pair[0], used[pair[0]], true)
	}
	return out
}

func TestTheFailedOperatorInstallOfARealSample(t *testing.T) {
	d := ruletest.Diagnose(t, Index(t, lightSample(t, "metal-4.9")))
	found := slices.DeleteFunc(roots(d), func(f *diagnose.Finding) bool { return f.Rule == "managed-fields" })
	if len(found) != 1 {
		t.Fatalf("want one chain beside those of managed-fields:\n%s", titles(d))
	}
	Equal(t, "the root", found[0].Subjects[0].Kind, "InstallPlan")
	states(t, found[0], "ownerReferences", "Invalid value")
	Equal(t, "its Subscription follows", slices.ContainsFunc(found[0].Effects, func(f *diagnose.Finding) bool {
		return f.Subjects[0].Kind == "Subscription"
	}), true)
}

func TestAlertsAloneMakeOneChain(t *testing.T) {
	d := ruletest.Diagnose(t, Open(t, index.Options{}, SamplePath(t, "alerts-4.16")))
	states(t, soleRoot(t, d), "cannot be scheduled")
	Equal(t, "the chain", chains(d)[0], []index.Ref{
		index.RefTo("Pod", "openshift-monitoring", "prometheus-k8s-0"),
		index.RefTo("ClusterOperator", "", "monitoring"),
		index.RefTo("ClusterVersion", "", "version"),
	})
}
