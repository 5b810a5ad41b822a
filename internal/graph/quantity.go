package graph

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"inquest/index"
)

// Quantity reads an amount such as 500m or 2Gi. What is no amount is zero.
func Quantity(field *index.Value) resource.Quantity {
	amount, _ := resource.ParseQuantity(field.Text())
	return amount
}

// WordQuantity gives an amount of a resource as people write it.
func WordQuantity(name string, amount resource.Quantity) string {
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

// Requests returns what a pod's spec requests: the sum over its containers, or what one init container does if that
// is more.
func Requests(spec *index.Value) map[string]resource.Quantity {
	total := map[string]resource.Quantity{}
	for _, container := range spec.Each("containers") {
		addQuantities(total, requestsOf(container))
	}
	for _, container := range spec.Each("initContainers") {
		for name, amount := range requestsOf(container) {
			if amount.Cmp(total[name]) > 0 {
				total[name] = amount
			}
		}
	}
	return total
}

// requestsOf takes a limit for the request where there is none, as the API server does.
func requestsOf(container *index.Value) map[string]resource.Quantity {
	requests := map[string]resource.Quantity{}
	for _, amount := range slices.Concat(container.Each("resources", "limits"), container.Each("resources", "requests")) {
		requests[amount.Key()] = Quantity(amount)
	}
	return requests
}

func addQuantities(total, more map[string]resource.Quantity) {
	for name, amount := range more {
		sum := total[name].DeepCopy()
		sum.Add(amount)
		total[name] = sum
	}
}

func sortedKeys(amounts map[string]resource.Quantity) []string {
	return slices.Sorted(maps.Keys(amounts))
}
