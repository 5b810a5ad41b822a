// Package kinds knows the kinds of object that are understood without a definition, and how oc names them.
package kinds

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"inquest/internal/base/match"
)

// A Kind is a type of object.
type Kind struct {
	Group, Name string
	Plural      string
	ShortNames  []string
	Categories  []string
	Namespaced  bool
	// Label is the short name to print, if any.
	Label string
}

// wellKnown lists the kinds that are understood without a definition. A line
// ending in ":" starts a group. "*" marks a cluster-scoped kind, short names
// follow after ",", and "!" marks the one to print.
const wellKnown = `
:
	Pod,po Node*,no Namespace*,ns! Event,ev Secret ConfigMap,cm! Service,svc! Endpoints,ep ServiceAccount,sa!
	PersistentVolume*,pv! PersistentVolumeClaim,pvc! ReplicationController,rc! ResourceQuota,quota LimitRange,limits
apps:
	Deployment,deploy! ReplicaSet,rs! DaemonSet,ds! StatefulSet,sts! ControllerRevision
batch:
	Job CronJob,cj
policy:
	PodDisruptionBudget,pdb!
autoscaling:
	HorizontalPodAutoscaler,hpa!
coordination.k8s.io:
	Lease
networking.k8s.io:
	NetworkPolicy,netpol IngressClass*
discovery.k8s.io:
	EndpointSlice
scheduling.k8s.io:
	PriorityClass*,pc
storage.k8s.io:
	StorageClass*,sc CSIDriver* CSINode* VolumeAttachment*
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
	ClusterServiceVersion,csv!,csvs Subscription,sub,subs InstallPlan,ip CatalogSource,catsrc OperatorGroup,og
`

// Known holds the well-known kinds by name.
var Known = func() map[string]*Kind {
	kinds := map[string]*Kind{}
	var group string
	for word := range strings.FieldsSeq(wellKnown) {
		if name, ok := strings.CutSuffix(word, ":"); ok {
			group = name
			continue
		}
		names := strings.Split(word, ",")
		name, clusterScoped := strings.CutSuffix(names[0], "*")
		k := &Kind{Group: group, Name: name, Plural: PluralOf(name), Namespaced: !clusterScoped}
		for _, short := range names[1:] {
			short, printed := strings.CutSuffix(short, "!")
			k.ShortNames = append(k.ShortNames, short)
			if printed {
				k.Label = short
			}
		}
		kinds[name] = k
	}
	return kinds
}()

// PluralOf guesses the plural of a kind.
func PluralOf(kind string) string {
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

var apiVersion = match.MustCompile(`^v\d+(?:(?:alpha|beta)\d+)?(?:\.|$)`)

// AnswersTo reports whether name is the name, plural or short name of k, with or without ".group" or ".version.group".
func (k *Kind) AnswersTo(name string) bool {
	name, group, qualified := strings.Cut(name, ".")
	isName := func(own string) bool { return strings.EqualFold(name, own) }
	if !isName(k.Name) && !isName(k.Plural) && !slices.ContainsFunc(k.ShortNames, isName) {
		return false
	}
	group = strings.ToLower(group)
	if version := apiVersion.FindString(group); version != "" {
		group = cmp.Or(group[len(version):], "core")
	}
	return !qualified || strings.HasPrefix(cmp.Or(k.Group, "core")+".", group+".")
}

// Find returns the well-known kind that answers to name, or nil.
func Find(name string) *Kind {
	word, _, _ := strings.Cut(strings.ToLower(name), ".")
	for _, k := range byWord()[word] {
		if k.AnswersTo(name) {
			return k
		}
	}
	return nil
}

var byWord = sync.OnceValue(func() map[string][]*Kind {
	table := map[string][]*Kind{}
	for _, k := range Known {
		for _, word := range append([]string{strings.ToLower(k.Name), k.Plural}, k.ShortNames...) {
			table[word] = append(table[word], k)
		}
	}
	return table
})

// A Ref names an object. The core group is "".
type Ref struct {
	Group, Kind, Namespace, Name string
}

// NewRef fixes the references that events carry: they often lack the API
// version, and give cluster-scoped objects a namespace.
func NewRef(apiVersion, kind, namespace, name string) Ref {
	r := Ref{Group: GroupOf(apiVersion), Kind: kind, Namespace: namespace, Name: name}
	if k := Known[kind]; k != nil && (r.Group == "" || r.Group == k.Group) {
		r.Group = k.Group
		if !k.Namespaced {
			r.Namespace = ""
		}
	}
	return r
}

// GroupOf returns the group of an API version.
func GroupOf(apiVersion string) string {
	group, _, versioned := strings.Cut(apiVersion, "/")
	if !versioned {
		return ""
	}
	return group
}
