package get

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"inquest/index"
	"inquest/internal/kube"
)

// What oc prints for a value that is not there.
const (
	none    = "<none>"
	unset   = "<unset>"
	invalid = "<invalid>"
)

var age = computed("AGE", func(r row) string { return r.age(r.Created) })

func (r row) age(t index.Time) string { return kube.Age(t, r.ix.Now) }

func computed(heading string, cell func(row) string) column {
	return column{heading: heading, cell: cell}
}

func wide(c column) column {
	c.wideOnly = true
	return c
}

func field(heading, path string) column { return fieldOr(heading, path, "") }

func fieldOr(heading, path, absent string) column {
	return computed(heading, func(r row) string { return cmp.Or(r.At(path).Text(), absent) })
}

func count(heading, path string) column { return fieldOr(heading, path, "0") }

func annotation(heading, key string) column {
	return computed(heading, func(r row) string { return r.Annotation(key) })
}

// size counts the elements of lists or maps.
func size(heading string, paths ...string) column {
	return computed(heading, func(r row) string {
		total := 0
		for _, path := range paths {
			total += len(r.At(path).Each())
		}
		return strconv.Itoa(total)
	})
}

// listOf joins the value at keys of each element of a list.
func listOf(heading, path string, keys ...string) column {
	return computed(heading, func(r row) string { return joinOrNone(kube.Texts(r.At(path), keys...)) })
}

func pairs(heading, path string) column {
	return computed(heading, func(r row) string { return joinOrNone(kube.Pairs(r.At(path))) })
}

func selector(heading, path string) column {
	return computed(heading, func(r row) string { return cmp.Or(kube.Selector(r.At(path)).String(), none) })
}

func condition(name string) column {
	return computed(strings.ToUpper(name), func(r row) string { return r.Condition(name).Text("status") })
}

// since is the age of a condition's last change.
func since(name string) column {
	return computed("SINCE", func(r row) string {
		return r.age(index.ParseTime(r.Condition(name).Text("lastTransitionTime")))
	})
}

// ageAt is the age of a time that may not have come about.
func ageAt(heading, path string) column {
	return computed(heading, func(r row) string {
		if r.Time(path) == 0 {
			return none
		}
		return r.age(r.Time(path))
	})
}

// lasted is the time from one field to another or, without that, to now.
func lasted(heading, from, to string) column {
	return computed(heading, func(r row) string {
		if r.Time(from) == 0 {
			return ""
		}
		return kube.Age(r.Time(from), cmp.Or(r.Time(to), r.ix.Now))
	})
}

func joinOrNone(texts []string) string { return cmp.Or(strings.Join(texts, ","), none) }

// firstFew joins three texts at most, and counts the rest.
func firstFew(texts []string) string {
	const most = 3
	if len(texts) <= most {
		return strings.Join(texts, ",")
	}
	return fmt.Sprintf("%s + %d more...", strings.Join(texts[:most], ","), len(texts)-most)
}
