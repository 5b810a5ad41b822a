package kube

import (
	"regexp"

	"k8s.io/apimachinery/pkg/api/resource"

	"inquest/index"
)

// Resources holds quantities by name, such as cpu and memory.
type Resources map[string]resource.Quantity

// ResourcesOf reads a map of quantities, and leaves out those that are not valid.
func ResourcesOf(v *index.Value) Resources {
	r := Resources{}
	for _, item := range v.Each() {
		if q, ok := ParseQuantity(item.Text()); ok {
			r[item.Key()] = q
		}
	}
	return r
}

// Add adds other to r.
func (r Resources) Add(other Resources) {
	for name, q := range other {
		sum := r[name].DeepCopy()
		sum.Add(q)
		r[name] = sum
	}
}

func (r Resources) raiseTo(other Resources) {
	for name, q := range other {
		if q.Cmp(r[name]) > 0 {
			r[name] = q
		}
	}
}

// Text gives one quantity, which is 0 where r lacks it.
func (r Resources) Text(name string) string {
	q := r[name]
	return q.String()
}

// Amount gives one quantity in its base unit: cores, bytes or a count.
func (r Resources) Amount(name string) float64 {
	q := r[name]
	return q.AsApproximateFloat64()
}

// Percent gives one quantity as a share of that in whole, rounded down as oc does. It is 0 where whole lacks it.
func (r Resources) Percent(name string, whole Resources) int {
	if whole.Amount(name) == 0 {
		return 0
	}
	const roundingSlack = 1e-9
	return int(r.Amount(name)/whole.Amount(name)*100 + roundingSlack)
}

// Requests returns what the scheduler sets aside for a pod.
func Requests(pod Item) Resources {
	total := podTotal(pod, "requests")
	total.Add(ResourcesOf(pod.Get("spec", "overhead")))
	return total
}

// Limits returns the most that a pod may use, of the resources that it limits.
func Limits(pod Item) Resources {
	total := podTotal(pod, "limits")
	overhead := ResourcesOf(pod.Get("spec", "overhead"))
	for name := range total {
		total.Add(Resources{name: overhead[name]})
	}
	return total
}

// podTotal is the larger of what runs together in the end, and of each init container with the sidecars before it.
// What the pod states for itself comes before both.
func podTotal(pod Item, field string) Resources {
	sidecars, peak := Resources{}, Resources{}
	for _, c := range pod.Each("spec", "initContainers") {
		own := ResourcesOf(c.Get("resources", field))
		if IsSidecar(c) {
			sidecars.Add(own)
			continue
		}
		own.Add(sidecars)
		peak.raiseTo(own)
	}
	total := sidecars
	for _, c := range pod.Each("spec", "containers") {
		total.Add(ResourcesOf(c.Get("resources", field)))
	}
	total.raiseTo(peak)
	for name, q := range ResourcesOf(pod.Get("spec", "resources", field)) {
		total[name] = q
	}
	return total
}

// A Load is the pods that hold resources on one node, and their totals.
type Load struct {
	Pods             []Item
	Requests, Limits Resources
}

// LoadOf sums up the pods of a node that the archive holds.
func LoadOf(ix *index.Index, node string) (Load, error) {
	pods, err := Pods(ix, func(p *index.Pod) bool { return p.Node == node && !HasEnded(p.Phase) })
	load := Load{Pods: pods, Requests: Resources{}, Limits: Resources{}}
	for _, pod := range pods {
		load.Requests.Add(Requests(pod))
		load.Limits.Add(Limits(pod))
	}
	return load, err
}

// hugeExponent finds what would take the parser minutes to multiply out.
var hugeExponent = regexp.MustCompile(`[eE][+-]?\d{3}`)

// ParseQuantity reads a quantity such as 500m or 64Mi.
func ParseQuantity(text string) (resource.Quantity, bool) {
	if hugeExponent.MatchString(text) {
		return resource.Quantity{}, false
	}
	q, err := resource.ParseQuantity(text)
	return q, err == nil
}
