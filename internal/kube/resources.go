package kube

import (
	"fmt"
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"inquest/index"
	"inquest/internal/base/match"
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

// Requests returns what the scheduler sets aside for a pod's spec, or for that of a template.
func Requests(spec *index.Value) Resources {
	total := podTotal(spec, "requests")
	total.Add(ResourcesOf(spec.Get("overhead")))
	return total
}

var requestFields = index.SelectFields(
	"spec.overhead spec.resources spec.containers.resources spec.initContainers.resources spec.initContainers.restartPolicy")

// RequestsOf returns the Requests of a pod, without reading all of it. One that cannot be read has none.
func RequestsOf(pod *index.Pod) Resources {
	v, _ := pod.DecodeOnly(requestFields)
	return Requests(v.Get("spec"))
}

// Limits returns the most that a pod with a spec may use, of the resources that it limits.
func Limits(spec *index.Value) Resources {
	total := podTotal(spec, "limits")
	overhead := ResourcesOf(spec.Get("overhead"))
	for name := range total {
		total.Add(Resources{name: overhead[name]})
	}
	return total
}

// podTotal is the larger of what runs together in the end, and of each init container with the sidecars before it.
// What the pod states for itself comes before both.
func podTotal(spec *index.Value, field string) Resources {
	// In a template, a limit still stands for the request that the API server will make of it.
	of := func(container *index.Value) Resources {
		r := ResourcesOf(container.Get("resources", "limits"))
		maps.Copy(r, ResourcesOf(container.Get("resources", field)))
		return r
	}
	sidecars, peak := Resources{}, Resources{}
	for _, c := range spec.Each("initContainers") {
		own := of(c)
		if IsSidecar(c) {
			sidecars.Add(own)
			continue
		}
		own.Add(sidecars)
		peak.raiseTo(own)
	}
	total := sidecars
	for _, c := range spec.Each("containers") {
		total.Add(of(c))
	}
	total.raiseTo(peak)
	maps.Copy(total, ResourcesOf(spec.Get("resources", field)))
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
		load.Requests.Add(Requests(pod.Get("spec")))
		load.Limits.Add(Limits(pod.Get("spec")))
	}
	return load, err
}

// hugeExponent finds what would take the parser minutes to multiply out.
var hugeExponent = match.MustCompile(`[eE][+-]?\d{3}`)

// ParseQuantity reads a quantity such as 500m or 64Mi.
func ParseQuantity(text string) (resource.Quantity, bool) {
	if hugeExponent.MatchString(text) {
		return resource.Quantity{}, false
	}
	q, err := resource.ParseQuantity(text)
	return q, err == nil
}

// Quantity reads a field's amount. What is no amount is zero.
func Quantity(field *index.Value) resource.Quantity {
	amount, _ := ParseQuantity(field.Text())
	return amount
}

// QuantityText gives an amount of a resource as people write it.
func QuantityText(name string, amount resource.Quantity) string {
	const mebibyte, gibibyte = 1 << 20, 1 << 30
	isSize := name == "memory" || strings.Contains(name, "storage") || strings.HasPrefix(name, "hugepages")
	switch bytes := amount.Value(); {
	case amount.Sign() <= 0:
		return "0"
	case !isSize || len(amount.String()) <= 5:
		return amount.String()
	case bytes >= gibibyte:
		return fmt.Sprintf("%.1fGi", float64(bytes)/gibibyte)
	default:
		return fmt.Sprintf("%dMi", bytes/mebibyte)
	}
}
