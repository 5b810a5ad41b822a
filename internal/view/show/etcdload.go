package show

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"inquest/index"
)

type etcdObjects struct {
	about
	Resource string  `show:"resource"`
	Count    int     `show:"count"`
	Share    percent `show:"share"`
}

type etcdPercentiles struct {
	about
	Member    string        `show:"member"`
	Operation string        `show:"operation"`
	Count     int           `show:"count"`
	Median    time.Duration `show:"p50"`
	P90       time.Duration `show:"p90"`
	P99       time.Duration `show:"p99"`
	Slowest   time.Duration `show:"slowest"`
}

// addObjectCounts reads the count of keys under each prefix, from the last gather that has one.
func addObjectCounts(p *pass) {
	var origin index.Origin
	for i, a := range p.Archives {
		for _, f := range a.Files {
			if strings.HasSuffix(f.Path, "etcd_info/object_count.json") && f.Size > 0 {
				origin = index.Origin{Archive: i, File: f.Path, Line: 1}
			}
		}
	}
	var counts map[string]json.Number
	var rows []etcdObjects
	missing, total := "", 0
	if origin.File == "" {
		missing = "etcd_info/object_count.json was not collected"
	} else if err := json.NewDecoder(textOf(p.File(origin).Open())).Decode(&counts); err != nil {
		missing = origin.File + " cannot be read: " + err.Error()
	}
	for resource, count := range counts {
		n, _ := count.Int64() // what is no whole number counts as none
		rows, total = append(rows, etcdObjects{about: about{origin: origin}, Resource: resource, Count: int(n)}), total+int(n)
	}
	for i := range rows {
		rows[i].Share = percent(100 * rows[i].Count / max(total, 1))
	}
	slices.SortFunc(rows, func(a, b etcdObjects) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.Resource, b.Resource)) })
	table := addTable(p, "objects", "Objects", rows)
	table.Top, table.Missing = 5, missing
}

func textOf(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// addPercentiles is of the operations that were slow enough to be logged, not of all.
func addPercentiles(p *pass, slow []etcdSlowness) {
	type key struct{ member, operation string }
	groups := map[key][]etcdSlowness{}
	took := func(s etcdSlowness) time.Duration { return *cmp.Or(s.SlowestApply, s.SlowestSync) }
	for _, s := range slow {
		if s.Applies > 0 {
			groups[key{s.Member, "apply"}] = append(groups[key{s.Member, "apply"}], s)
		} else if s.Syncs > 0 {
			groups[key{s.Member, "sync"}] = append(groups[key{s.Member, "sync"}], s)
		}
	}
	var rows []etcdPercentiles
	for _, k := range slices.SortedFunc(maps.Keys(groups), func(a, b key) int {
		return cmp.Or(strings.Compare(a.operation, b.operation), strings.Compare(a.member, b.member))
	}) {
		all := groups[k]
		slices.SortStableFunc(all, func(a, b etcdSlowness) int { return cmp.Compare(took(a), took(b)) })
		at := func(share int) time.Duration { return took(all[(len(all)*share+99)/100-1]) }
		rows = append(rows, etcdPercentiles{all[len(all)-1].about, k.member, k.operation, len(all), at(50), at(90), at(99), at(100)})
	}
	addTable(p, "percentiles", "How slow those were", rows)
}
