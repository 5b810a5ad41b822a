package casefile

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"inquest/index"
)

// A Tally says how often one value occurs.
type Tally struct {
	Count int    `json:"count"`
	Value string `json:"value"`
	// Values are the parts of Value, where several keys are counted together.
	Values []string `json:"values,omitempty"`
	// Over is set where counts over time were asked for. All tallies of an answer share its scale.
	Over *Histogram `json:"-"`
}

// ByTime is the key that draws counts over time.
const ByTime = "time"

// AuditKeys are what requests can be counted by.
var AuditKeys = []string{"user", "verb", "resource", "object", "code", "agent", "ip", "namespace", "latency", ByTime}

var requestFields = map[string]func(*index.Request) string{
	"user":      func(r *index.Request) string { return r.User },
	"verb":      func(r *index.Request) string { return r.Verb },
	"resource":  func(r *index.Request) string { return r.Resource },
	"object":    RequestTarget,
	"code":      func(r *index.Request) string { return strconv.Itoa(r.Code) },
	"agent":     func(r *index.Request) string { return r.UserAgent },
	"ip":        func(r *index.Request) string { return r.Source },
	"namespace": func(r *index.Request) string { return r.Object.Namespace },
	"latency":   latencyClass,
}

// latencyClass keeps watches apart, as they last by design.
func latencyClass(r *index.Request) string {
	switch {
	case r.Verb == "watch":
		return "watch"
	case r.Latency == 0:
		return "unknown"
	}
	for _, bound := range []time.Duration{10 * time.Millisecond, 100 * time.Millisecond, time.Second, 10 * time.Second} {
		if r.Latency < bound {
			return "under " + bound.String()
		}
	}
	return "10s or more"
}

// AuditTop counts the requests that match q by a list of AuditKeys, the most frequent first.
func (c *Case) AuditTop(ctx context.Context, q *index.Query, by string) ([]Tally, error) {
	const separator = "\x00"
	keys := strings.Split(by, ",")
	if i := slices.IndexFunc(keys, func(key string) bool { return !slices.Contains(AuditKeys, key) }); i >= 0 {
		return nil, Invalidf("requests cannot be counted by %q; use one or more of %s", keys[i], strings.Join(AuditKeys, ", "))
	}
	overTime := slices.Contains(keys, ByTime)
	keys = slices.DeleteFunc(keys, func(key string) bool { return key == ByTime })
	counts, times, all := map[string]int{}, map[string]bySecond{}, bySecond{}
	values := make([]string, len(keys))
	for request, err := range c.Audit(ctx, q) {
		if err != nil {
			return nil, err
		}
		for i, key := range keys {
			values[i] = cmp.Or(requestFields[key](&request), "-")
		}
		value := strings.Join(values, separator)
		if counts[value]++; overTime {
			if times[value] == nil {
				times[value] = bySecond{}
			}
			times[value].add(request.Time)
			all.add(request.Time)
		}
	}
	list, whole := tallies(counts), all.histogram()
	for i, t := range list {
		if overTime {
			list[i].Over = times[t.Value].on(whole)
		}
		parts := strings.Split(t.Value, separator)
		for n := range parts {
			parts[n] = c.Mask(parts[n])
		}
		if list[i].Value = strings.Join(parts, " "); len(parts) > 1 {
			list[i].Values = parts
		}
	}
	return list, nil
}

// tallies lists counts, the most frequent first.
func tallies(counts map[string]int) []Tally {
	list := make([]Tally, 0, len(counts))
	for value, n := range counts {
		list = append(list, Tally{Count: n, Value: value})
	}
	slices.SortFunc(list, func(a, b Tally) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.Value, b.Value)) })
	return list
}
