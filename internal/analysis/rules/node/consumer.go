package node

import (
	"k8s.io/apimachinery/pkg/api/resource"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/message"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/match"
	"inquest/internal/kube"
)

var evictedUsage = match.MustCompile(`Container (\S+) was using (\d+\w*)`)

// A consumer is a container that uses up a node's memory or disk.
type consumer struct {
	pod       index.Ref
	container string
	// used is what the kubelet says that it was using, at said. It is zero where the kernel killed it.
	used resource.Quantity
	said index.Note
}

// consumerOf goes by what the kubelet said of the pods that it evicted from a node for a resource. For memory, it falls
// back on a container that the kernel killed although it has no limit, so that it was the node's that ran out.
func consumerOf(p *diagnose.Pass, node, name string) (heaviest consumer) {
	weigh := func(pod index.Ref, said index.Note) {
		for _, found := range evictedUsage.FindAllStringSubmatch(said.Text, -1) {
			// The kubelet evicts small pods too, when what fills the node is no pod.
			used, _ := kube.ParseQuantity(found[2])
			if message.HasAny(said.Text, "resource: "+name, "resource: ["+name) && used.Value() >= 1<<30 && used.Cmp(heaviest.used) > 0 {
				heaviest = consumer{pod, found[1], used, said}
			}
		}
	}
	restarts := -1
	for _, pod := range p.Graph.PodsOn(node) {
		weigh(pod.Ref, index.Note{Text: pod.Message, Origin: p.Graph.Health(pod.Ref).Origin})
		for _, c := range pod.Containers {
			killed := name == "memory" && (c.Last.Reason == "OOMKilled" || c.State.Reason == "OOMKilled")
			if killed && heaviest.used.IsZero() && c.Restarts > restarts &&
				kube.Find(p.Graph.Value(pod.Ref).Get("spec", "containers"), "name", c.Name).Get("resources", "limits", "memory") == nil {
				heaviest, restarts = consumer{pod: pod.Ref, container: c.Name}, c.Restarts
			}
		}
	}
	for _, e := range p.From(index.SourceEvent) {
		if e.Reason == "Evicted" && e.Node == node {
			weigh(e.Object, index.Note{Text: e.Message, Origin: e.Origin})
		}
	}
	return heaviest
}

// blameConsumer names the workload that filled the node. It does the same wherever it lands, so all its evictions are this fault.
func blameConsumer(p *diagnose.Pass, f *diagnose.Finding, node string, kind shortage) {
	c := consumerOf(p, node, kind.evictedFor)
	if c.container == "" {
		return
	}
	workload := graph.WorkloadOf(p.Graph, c.pod)
	why := "has no memory limit, and is OOM-killed"
	if !c.used.IsZero() {
		why = "fills it, using " + kube.QuantityText(kind.evictedFor, c.used) + " of " + kind.evictedFor
		f.Add(graph.Evidence{Note: "The kubelet evicted " + c.pod.Short(), Quote: c.said.Text, Origin: c.said.Origin})
	}
	f.Title += ": container " + c.container + " of " + graph.FullName(workload) + " " + why
	f.Blame(workload)
	// The API holds only the mirror of a static pod, and an edit of that changes nothing.
	if p.Annotations(p.Object(c.pod)).Get("kubernetes.io/config.mirror") != nil {
		f.Advise("It is a static pod: find what makes it use so much %s, or give the node more.", kind.evictedFor)
	} else {
		f.Accuse(c.pod, "+spec.containers[name="+c.container+"].resources.limits."+kind.evictedFor, "it "+why)
		f.Advise("Give it a limit of %s, or a volume for its data.", kind.evictedFor)
	}
	for _, pod := range graph.PodsOf(p.Graph, workload) {
		if pod.Reason == "Evicted" || pod.Node == node && kind.evictedFor == "memory" {
			f.Affects = append(f.Affects, pod.Ref)
			f.During(p.Graph.Health(pod.Ref).Since, 0)
		}
	}
}
