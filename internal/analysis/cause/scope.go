package cause

import (
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/graph"
)

// settingsOf lists the kinds of config.openshift.io that each operator reads. Few list them all among their related objects.
var settingsOf = map[string]string{
	"authentication":               "OAuth Authentication Ingress APIServer Proxy",
	"cloud-controller-manager":     "Infrastructure Proxy",
	"console":                      "Console Ingress OAuth Proxy Authentication",
	"dns":                          "DNS",
	"etcd":                         "APIServer Network",
	"image-registry":               "Image Proxy",
	"ingress":                      "Ingress DNS APIServer Proxy",
	"kube-apiserver":               "APIServer Authentication FeatureGate Network Node",
	"kube-controller-manager":      "APIServer FeatureGate Network Node Infrastructure",
	"kube-scheduler":               "Scheduler APIServer",
	"machine-api":                  "Infrastructure Proxy",
	"machine-config":               "Image Proxy Node FeatureGate ImageDigestMirrorSet ImageTagMirrorSet ClusterImagePolicy",
	"marketplace":                  "OperatorHub Proxy",
	"monitoring":                   "Proxy APIServer",
	"network":                      "Network Proxy",
	"openshift-apiserver":          "APIServer Image Project Ingress",
	"openshift-controller-manager": "Build Image",
}

const (
	configGroup = "config.openshift.io"
	// afar is the nearness of what the failing component is not known to read.
	afar = 0.25
)

// Answerer returns the operator that answers for an object, or "". That of the cluster version has no ClusterOperator.
func Answerer(ix *index.Index, r index.Ref) string {
	if r.Kind == "ClusterVersion" || r.Namespace == "openshift-cluster-version" {
		return "cluster-version"
	}
	return ix.OperatorOf(r)
}

// Readers returns the operators that read a setting of the platform.
func Readers(ix *index.Index, r index.Ref) (operators []string) {
	for operator, kinds := range settingsOf {
		if r.Group == configGroup && slices.Contains(strings.Fields(kinds), r.Kind) {
			operators = append(operators, operator)
		}
	}
	if own := Answerer(ix, r); own != "" && (r.Kind == "ClusterVersion" || graph.IsOperatorResource(r) || r.Kind == "ConfigMap") {
		operators = append(operators, own)
	}
	return operators
}

func (s *symptom) add(r index.Ref, nearness float64) {
	if _, known := s.nearness[r]; !known && r.Name != "" {
		s.reads = append(s.reads, r)
	}
	s.nearness[r] = max(s.nearness[r], nearness)
}

// setScope lists what the failing object reads.
func (in *Investigator) setScope(s *symptom) {
	if s.holder.Name == "" {
		s.add(s.object, 1)
		for _, edge := range in.Needs(s.object) {
			if s.object.Kind != "ClusterOperator" && s.object.Kind != "ClusterVersion" && edge.To.Kind != "Pod" && edge.To.Kind != "Node" &&
				edge.To.Kind != "MachineConfig" && edge.To.Kind != "ClusterOperator" && len(s.reads) < 20 {
				s.add(edge.To, 0.7)
			}
		}
	} else {
		s.add(s.holder, 1)
		s.add(graph.WorkloadOf(in.Graph, s.holder), 1)
		for _, ref := range referencesOf(s.holder.Namespace, s.spec) {
			s.add(ref.to, 1)
			s.add(index.RefTo("StorageClass", "", in.Value(ref.to).Text("spec", "storageClassName")), 0.7)
			s.add(index.RefTo("PersistentVolume", "", in.Value(ref.to).Text("spec", "volumeName")), 0.7)
		}
		s.add(s.account(), 0.7)
		s.add(index.RefTo("Namespace", "", s.holder.Namespace), 0.4)
	}
	for _, owner := range append(in.Index.OwnersOf(s.object), s.object) {
		if owner != s.object && owner.Kind != "ReplicaSet" && owner.Kind != "Job" && owner.Kind != "Node" {
			s.add(owner, 0.9)
		}
		for _, subscription := range in.subscriptionsOf(owner) {
			s.add(subscription, 0.9)
		}
	}
	for _, c := range s.complaints {
		for _, r := range c.named {
			s.add(r, 0.9*c.weight)
		}
		if c.target.Kind == "Route" {
			s.add(c.target, 0.9*c.weight)
		}
	}
	for _, c := range s.callees {
		s.add(c.service, 0.9*c.weight)
	}
	if operator := in.Index.OperatorOf(s.object); operator != "" {
		in.addOperatorScope(s, operator)
	}
	in.addRouterScope(s)
	ofPlatform := s.object.Kind == "Node" || in.Index.OperatorOf(s.object) != "" || s.object.Kind == "ClusterVersion"
	for _, r := range in.edited() {
		if strings.ContainsAny(r.Name, ".-") && r.Namespace == "" && r.Kind != "Node" && s.names(r.Name) {
			s.add(r, 0.9)
		} else if ofPlatform || r.Namespace == "" && r.Kind != "Node" {
			s.add(r, afar)
		}
	}
	for _, r := range s.reads {
		if r.Group == configGroup && s.nearness[r] > afar {
			graph.SettingReferences(in.Value(r).Get("spec"), func(to index.Ref, _ *index.Value) { s.add(to, s.nearness[r]) })
		}
	}
}

func (in *Investigator) addOperatorScope(s *symptom, operator string) {
	for _, edge := range in.Needs(index.RefTo("ClusterOperator", "", operator)) {
		if (graph.IsOperatorResource(edge.To) || edge.To.Group == configGroup) && edge.To.Kind != "ClusterOperator" {
			s.add(edge.To, 0.9)
		}
	}
	kinds := strings.Fields(settingsOf[operator])
	for _, kind := range kinds {
		s.add(graph.Setting(kind), 0.8)
	}
	for _, r := range in.edited() {
		if in.Index.OperatorOf(r) == operator || operator == "machine-config" && r.Group == "machineconfiguration.openshift.io" ||
			r.Group == configGroup && slices.Contains(kinds, r.Kind) {
			s.add(r, 0.8)
		}
	}
}

// addRouterScope adds what the routers are set to, for whoever fails on a Route. Logins go through Routes too.
func (in *Investigator) addRouterScope(s *symptom) {
	operator := in.Index.OperatorOf(s.object)
	throughRouters := func(c complaint) bool { return c.target.Kind == "Route" || graph.IsRouteHost(in.Graph, c.call.Host) }
	if !slices.ContainsFunc(s.complaints, throughRouters) && operator != "ingress" && !strings.Contains(settingsOf[operator], "OAuth") {
		return
	}
	s.add(graph.Setting("Ingress"), 0.8)
	for _, controller := range in.everywhere("IngressController") {
		spec := in.Value(controller).Get("spec")
		s.add(controller, 0.9)
		s.add(index.RefTo("Secret", "openshift-ingress", spec.Text("defaultCertificate", "name")), 0.9)
		s.add(index.RefTo("ConfigMap", "openshift-config", spec.Text("clientTLS", "clientCA", "name")), 0.9)
	}
}

func changesByObject(ix *index.Index) map[index.Ref][]*index.Entry {
	byObject := map[index.Ref][]*index.Entry{}
	for _, e := range ix.From(index.SourceChange) {
		byObject[e.Object] = append(byObject[e.Object], e)
	}
	return byObject
}

// customisedObjects returns the objects of the platform, and its settings, that someone has made or edited, the latest first.
func customisedObjects(in *Investigator) (refs []index.Ref) {
	const most = 200 // of those that the failing component is not known to read
	seen := map[index.Ref]bool{}
	for _, e := range slices.Backward(in.Index.From(index.SourceChange)) {
		r := e.Object
		ofPlatform := graph.InPlatform(r.Namespace) || r.Namespace == "" && r.Kind != "PersistentVolume" && r.Kind != "Namespace"
		if ofPlatform && !seen[r] && e.Reason != "Rollout" && r.Kind != "ClusterServiceVersion" && in.Object(r) != nil && len(refs) < most {
			refs, seen[r] = append(refs, r), true
		}
	}
	return refs
}
