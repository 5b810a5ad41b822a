package explain

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

// A consumer is a workload, and what its pods request of some nodes.
type consumer struct {
	workload index.Ref
	pods     int
	amount   resource.Quantity
}

// sayConsumers names the workload that holds most of a resource on some nodes, where one does. "pods" counts pods.
func sayConsumers(a *account, nodes []string, name string) {
	byWorkload := map[index.Ref]*consumer{}
	var total resource.Quantity
	for _, node := range nodes[:min(len(nodes), 20)] {
		for _, pod := range a.PodsOn(node) {
			if kube.HasEnded(pod.Phase) {
				continue
			}
			workload, amount := graph.WorkloadOf(a.Graph, pod.Ref), kube.Requests(a.Value(pod.Ref).Get("spec"))[name]
			if name == "pods" {
				amount.Set(1)
			}
			if byWorkload[workload] == nil {
				byWorkload[workload] = &consumer{workload: workload}
			}
			byWorkload[workload].pods++
			byWorkload[workload].amount.Add(amount)
			total.Add(amount)
		}
	}
	ranked := slices.SortedFunc(maps.Values(byWorkload), func(x, y *consumer) int {
		return cmp.Or(y.amount.Cmp(x.amount), x.workload.Compare(y.workload))
	})
	if len(ranked) == 0 || total.IsZero() || ranked[0].amount.AsApproximateFloat64() < total.AsApproximateFloat64()/3 {
		return
	}
	top := ranked[0]
	a.say("%s of namespace %s takes up most of it there: %s, with %s of the %s that are requested.",
		prose.Capitalized(Name(top.workload)),
		top.workload.Namespace, prose.Count(top.pods, "pod"), kube.QuantityText(name, top.amount), kube.QuantityText(name,
			total))
	if spec := a.Value(top.workload).Get("spec"); top.workload.Kind == "CronJob" && top.pods > 2 {
		a.Culprit = top.workload
		a.because("the runs of CronJob %s pile up, and hold most of the nodes' %s", top.workload.Name, name)
		a.say("With the schedule %q and concurrencyPolicy %s, new runs start while old ones are still running.",
			spec.Text("schedule"), cmp.Or(spec.Text("concurrencyPolicy"), "Allow"))
		a.cite(top.workload, spec.Get("schedule"), "Its schedule")
		a.advise("Set concurrencyPolicy to Forbid, and delete the Jobs that have piled up: %s",
			Command(a.Graph, "edit", top.workload))
	}
}

var (
	evictedFor   = regexp.MustCompile(`low on resource: \[?([\w-]+)`)
	evictedUsage = regexp.MustCompile(`Container (\S+) was using (\d+\w*)`)
)

// An eviction is what the kubelet says that a container was using as it evicted its pod.
type eviction struct {
	pod                 index.Ref
	container, resource string
	used                resource.Quantity
	said                index.Note
}

// heaviestIn returns the container that an eviction's message says was using most.
func heaviestIn(pod index.Ref, said index.Note) (heaviest eviction) {
	kind := evictedFor.FindStringSubmatch(said.Text)
	for _, found := range evictedUsage.FindAllStringSubmatch(said.Text, -1) {
		if used, err := resource.ParseQuantity(found[2]); err == nil && kind != nil && used.Cmp(heaviest.used) > 0 {
			heaviest = eviction{pod: pod, container: found[1], resource: kind[1], used: used, said: said}
		}
	}
	return heaviest
}

// Pressure names what used a node's memory or disk, by what the kubelet said of the pods that it evicted.
func Pressure(g *graph.Graph, node, resourceName string) Account {
	a := &account{Graph: g}
	var heaviest eviction
	weigh := func(pod index.Ref, said index.Note) {
		if e := heaviestIn(pod, said); e.resource == resourceName && e.used.Cmp(heaviest.used) > 0 {
			heaviest = e
		}
	}
	for _, pod := range g.PodsOn(node) {
		if pod.Reason == "Evicted" {
			weigh(pod.Ref, index.Note{Text: pod.Message, Origin: g.Health(pod.Ref).Origin})
		}
	}
	for _, e := range g.Index.From(index.SourceEvent) {
		if e.Reason == "Evicted" && e.Node == node {
			weigh(e.Object, index.Note{Text: e.Message, Origin: e.Origin})
		}
	}
	// The kubelet evicts small pods too, when what fills the node is no pod.
	if heaviest.used.Value() >= 1<<30 {
		blameConsumer(a, heaviest)
	} else if resourceName == "memory" {
		blameUnlimited(a, node)
	}
	return a.Account
}

// blameUnlimited names a container that the kernel killed for memory although it has no limit, so that it was the
// node's that ran out.
func blameUnlimited(a *account, node string) {
	var worst *index.Container
	for _, pod := range a.PodsOn(node) {
		for i := range pod.Containers {
			c := &pod.Containers[i]
			killed := c.Last.Reason == "OOMKilled" || c.State.Reason == "OOMKilled"
			if !killed || specOf(a, pod, c.Name).Get("resources", "limits", "memory") != nil ||
				worst != nil && c.Restarts <= worst.Restarts {
				continue
			}
			worst, a.Culprit, a.Confidence = c, graph.WorkloadOf(a.Graph, pod.Ref), graph.Likely
		}
	}
	if worst == nil {
		return
	}
	a.because("container %s of %s has no memory limit, and is killed for using it up", worst.Name, Name(a.Culprit))
	a.say("The kernel kills the process that holds most, and has ended that container, in namespace %s, %s.",
		a.Culprit.Namespace, prose.Count(max(worst.Restarts, 1), "time"))
	a.advise("Give it a memory limit: %s", Command(a.Graph, "edit", a.Culprit))
}

func blameConsumer(a *account, e eviction) {
	workload := graph.WorkloadOf(a.Graph, e.pod)
	a.Culprit = workload
	a.because("container %s of %s fills it, using %s of %s", e.container, Name(workload),
		kube.QuantityText(e.resource, e.used), e.resource)
	a.citeNote(e.said, "The kubelet evicted %s", e.pod.Short())
	if pod := a.Index.Pod(e.pod); pod != nil && specOf(a, pod, e.container).Get("resources", "limits", e.resource) == nil {
		a.say("That container, in namespace %s, has no %s limit, so it can consume all that the node has.", pod.Namespace,
			e.resource)
	}
	if e.resource == "ephemeral-storage" {
		a.say("What it writes to its writable layer, its logs and its emptyDir volumes lies on the node's disk.")
	}
	a.advise("Give it a limit of %s, or a volume for its data: %s", e.resource, Command(a.Graph, "edit", workload))
}

func explainEviction(a *account, pod *index.Pod) {
	a.say("The kubelet evicts it, and the pods that replace it.")
	if first, _, ok := strings.Cut(pod.Message, ". "); ok {
		a.Cause = first
	}
	if e := heaviestIn(pod.Ref, index.Note{Text: pod.Message, Origin: a.health.Origin}); e.used.Value() >= 1<<30 {
		blameConsumer(a, e)
		a.Cause = "it is evicted, as its node runs low and " + a.Cause
	}
}
