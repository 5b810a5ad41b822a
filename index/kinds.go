package index

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// A Kind is a type of object.
type Kind struct {
	Group, Name string
	Plural      string
	ShortNames  []string
	Namespaced  bool
	// Definition is its CustomResourceDefinition, if the archive holds one.
	Definition *Object

	label string // how Ref.Short spells it, if not by its name
}

type groupKind struct{ group, kind string }

// wellKnown lists the kinds that are understood without a definition. A line
// ending in ":" starts a group. "*" marks a cluster-scoped kind, short names
// follow after ",", and "!" marks the one to print.
const wellKnown = `
:
	Pod,po Node*,no Namespace*,ns! Event,ev Secret ConfigMap,cm! Service,svc! Endpoints,ep ServiceAccount,sa!
	PersistentVolume*,pv! PersistentVolumeClaim,pvc! ReplicationController,rc! ResourceQuota,quota LimitRange,limits
apps:
	Deployment,deploy! ReplicaSet,rs! DaemonSet,ds! StatefulSet,sts!
batch:
	Job CronJob,cj
policy:
	PodDisruptionBudget,pdb!
autoscaling:
	HorizontalPodAutoscaler,hpa!
coordination.k8s.io:
	Lease
networking.k8s.io:
	NetworkPolicy,netpol
storage.k8s.io:
	StorageClass*,sc
certificates.k8s.io:
	CertificateSigningRequest*,csr!
apiextensions.k8s.io:
	CustomResourceDefinition*,crd!,crds
apiregistration.k8s.io:
	APIService*
admissionregistration.k8s.io:
	ValidatingWebhookConfiguration* MutatingWebhookConfiguration*
rbac.authorization.k8s.io:
	ClusterRole* ClusterRoleBinding* Role RoleBinding
config.openshift.io:
	ClusterOperator*,co! ClusterVersion* Infrastructure* Proxy*
operator.openshift.io:
	IngressController Etcd* KubeAPIServer* KubeControllerManager* KubeScheduler*
machineconfiguration.openshift.io:
	MachineConfig*,mc! MachineConfigPool*,mcp! MachineConfigNode*,mcn! KubeletConfig* ContainerRuntimeConfig*,ctrcfg ControllerConfig*
machine.openshift.io:
	Machine MachineSet MachineHealthCheck,mhc
route.openshift.io:
	Route
apps.openshift.io:
	DeploymentConfig,dc!
build.openshift.io:
	BuildConfig,bc Build
image.openshift.io:
	ImageStream,is
security.openshift.io:
	SecurityContextConstraints*,scc!
operators.coreos.com:
	ClusterServiceVersion,csv!,csvs Subscription,sub,subs InstallPlan,ip CatalogSource,catsrc
`

var knownKinds = func() map[string]*Kind {
	kinds := map[string]*Kind{}
	var group string
	for word := range strings.FieldsSeq(wellKnown) {
		if name, ok := strings.CutSuffix(word, ":"); ok {
			group = name
			continue
		}
		names := strings.Split(word, ",")
		name, clusterScoped := strings.CutSuffix(names[0], "*")
		k := &Kind{Group: group, Name: name, Plural: pluralOf(name), Namespaced: !clusterScoped}
		for _, short := range names[1:] {
			short, printed := strings.CutSuffix(short, "!")
			k.ShortNames = append(k.ShortNames, short)
			if printed {
				k.label = short
			}
		}
		kinds[name] = k
	}
	return kinds
}()

func pluralOf(kind string) string {
	switch name := strings.ToLower(kind); {
	case strings.HasSuffix(name, "ts"):
		return name
	case strings.HasSuffix(name, "s"), strings.HasSuffix(name, "ch"):
		return name + "es"
	case strings.HasSuffix(name, "y") && !strings.HasSuffix(name, "ay"):
		return name[:len(name)-1] + "ies"
	default:
		return name + "s"
	}
}

// FullName gives k as plural.group, which is never ambiguous.
func (k *Kind) FullName() string { return strings.TrimSuffix(k.Plural+"."+k.Group, ".") }

// Ref names an object of this kind.
func (k *Kind) Ref(namespace, name string) Ref { return Ref{k.Group, k.Name, namespace, name} }

func (k *Kind) answersTo(name string) bool {
	name, group, qualified := strings.Cut(strings.ToLower(name), ".")
	if qualified && !strings.HasPrefix(cmp.Or(k.Group, "core")+".", group+".") {
		return false
	}
	return strings.EqualFold(name, k.Name) || name == k.Plural || slices.Contains(k.ShortNames, name)
}

// preference ranks the groups that a bare kind may mean.
func (k *Kind) preference() int {
	switch known := knownKinds[k.Name]; {
	case k.Group == "":
		return 0
	case k.Group == "config.openshift.io":
		return 1
	case known != nil && known.Group == k.Group:
		return 2
	}
	return 3
}

// Kinds returns the well-known kinds and those of the archive, by name.
func (ix *Index) Kinds() []*Kind { return ix.kinds }

// Kind finds a kind by its name, plural or short name, each with or without ".group". It returns nil for none.
func (ix *Index) Kind(name string) *Kind {
	var best *Kind
	for _, k := range ix.kinds {
		if !k.answersTo(name) {
			continue
		}
		if _, group, _ := strings.Cut(name, "."); group != "" && strings.EqualFold(group, k.Group) {
			return k
		}
		if best == nil || k.preference() < best.preference() ||
			k.preference() == best.preference() && len(ix.OfKind(best)) == 0 && len(ix.OfKind(k)) > 0 {
			best = k
		}
	}
	return best
}

func knownKind(name string) *Kind {
	for _, k := range knownKinds {
		if k.answersTo(name) {
			return k
		}
	}
	return nil
}

func (ix *Index) collectKinds() {
	kinds := map[groupKind]*Kind{}
	for key, objects := range ix.objects {
		kinds[key] = &Kind{Group: key.group, Name: key.kind, Plural: pluralOf(key.kind), Namespaced: objects[0].Namespace != ""}
	}
	for _, k := range knownKinds {
		kinds[groupKind{k.Group, k.Name}] = new(*k)
	}
	for _, o := range ix.Objects("CustomResourceDefinition") {
		if k, ok := o.detail.(*Kind); ok && k.Name != "" {
			key := groupKind{k.Group, k.Name}
			if known := kinds[key]; known != nil {
				k.ShortNames = slices.Concat(k.ShortNames, known.ShortNames)
			}
			kinds[key] = k
		}
	}
	ix.kinds = slices.SortedFunc(maps.Values(kinds), func(a, b *Kind) int { return a.Ref("", "").Compare(b.Ref("", "")) })
	ix.byPlural = map[groupKind]*Kind{}
	for _, k := range ix.kinds {
		ix.byPlural[groupKind{k.Group, k.Plural}] = k
	}
}

func (w *worker) decodeDefinition(o *Object, v *Value) {
	names := v.Get("spec", "names")
	k := &Kind{
		Group: w.keep(v.Text("spec", "group")), Name: w.keep(names.Text("kind")),
		Namespaced: v.Text("spec", "scope") != "Cluster", Definition: o,
	}
	k.Plural = cmp.Or(w.keep(names.Text("plural")), pluralOf(k.Name))
	for _, short := range names.Each("shortNames") {
		k.ShortNames = append(k.ShortNames, w.keep(short.Text()))
	}
	o.detail = k
}
