package get

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"inquest/internal/base/match"
	"inquest/internal/kube"
)

// Sort orders items by the value at a path. Those that lack it come first, and if all do, that is an error.
func Sort(items []kube.Item, path *Template) error {
	keys := map[kube.Item]string{}
	for _, it := range items {
		values, err := path.values(it)
		if err != nil {
			return err
		}
		if len(values) > 0 {
			keys[it] = plain(values[0])
		}
	}
	if len(keys) == 0 && len(items) > 0 {
		return fmt.Errorf("no object has a value at %s to sort by", path.text)
	}
	slices.SortStableFunc(items, func(a, b kube.Item) int { return compareValues(keys[a], keys[b]) })
	return nil
}

// compareValues orders numbers and quantities by size, and other text with its runs of digits as numbers.
func compareValues(a, b string) int {
	x, xIsQuantity := kube.ParseQuantity(a)
	y, yIsQuantity := kube.ParseQuantity(b)
	if xIsQuantity && yIsQuantity {
		return x.Cmp(y)
	}
	return slices.CompareFunc(runs.FindAllString(a, -1), runs.FindAllString(b, -1), func(a, b string) int {
		x, xErr := strconv.ParseUint(a, 10, 64)
		y, yErr := strconv.ParseUint(b, 10, 64)
		if xErr == nil && yErr == nil {
			return cmp.Compare(x, y)
		}
		return strings.Compare(a, b)
	})
}

var (
	runs     = match.MustCompile(`\d+|\D+`)
	ageShape = match.MustCompile(`^(\d+)([smhdy])(?:(\d+)([smhd]))?$`)
	seconds  = map[string]int{"s": 1, "m": 60, "h": 3600, "d": 86400, "y": 365 * 86400}
)

// CompareCells orders two cells of a table's column: ages by their length, and the rest as Sort does.
func CompareCells(a, b string) int {
	x, xIsAge := ageInSeconds(a)
	y, yIsAge := ageInSeconds(b)
	if xIsAge && yIsAge {
		return cmp.Compare(x, y)
	}
	return compareValues(a, b)
}

func ageInSeconds(cell string) (int, bool) {
	parts := ageShape.FindStringSubmatch(cell)
	if parts == nil {
		return 0, false
	}
	large, _ := strconv.Atoi(parts[1])
	small, _ := strconv.Atoi(parts[3])
	return large*seconds[parts[2]] + small*seconds[parts[4]], true
}
