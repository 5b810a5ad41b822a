package show

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/readiness"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

var apiTopic = &Topic{
	Name:    "api",
	Answers: "the heaviest clients of the API, and use of APIs that a later release removes",
	run:     showAPI,
}

type apiClient struct {
	about
	Requests    int      `show:"requests"`
	Share       percent  `show:"share"`
	User        string   `show:"user"`
	Agents      []string `show:"agents,wide"`
	TopResource string   `show:"topResource"`
	TopRequests int      `show:"topRequests"`
}

type removedAPI struct {
	about
	API       string   `show:"api"`
	RemovedIn string   `show:"removedIn"`
	Requests  int      `show:"requests"`
	Users     []string `show:"users"`
}

func showAPI(p *pass) {
	counts := p.items("apirequestcounts")
	clients := map[string]*apiClient{}
	var removed []removedAPI
	total := 0
	for _, it := range counts {
		requests, byUser := it.Int("status", "requestCount"), countRequests(it, clients)
		total += requests
		if release := it.Text("status", "removedInRelease"); release != "" && !readiness.IsPast(p.Cluster, release) {
			row := removedAPI{about: aboutObject(it.Object), API: it.Name, RemovedIn: release, Requests: requests}
			row.Users = slices.SortedFunc(maps.Keys(byUser), func(a, b string) int {
				return cmp.Or(byUser[b]-byUser[a], strings.Compare(a, b))
			})
			if requests > 0 {
				row.severity = index.Warning
			}
			removed = append(removed, row)
		}
	}
	var rows []apiClient
	for _, c := range clients {
		c.Share = percent(100 * c.Requests / max(total, c.Requests, 1))
		slices.Sort(c.Agents)
		rows = append(rows, *c)
	}
	slices.SortFunc(rows, func(a, b apiClient) int {
		return cmp.Or(b.Requests-a.Requests, strings.Compare(a.User, b.User))
	})
	slices.SortStableFunc(removed, func(a, b removedAPI) int { return b.Requests - a.Requests })

	table := addTable(p, "clients", "Heaviest clients of the last 24 hours", rows)
	table.Top = 15
	if len(counts) == 0 {
		table.Missing = "no APIRequestCounts were collected; with audit logs, audit --top user counts requests"
		return
	}
	addTable(p, "removed", "APIs that a later Kubernetes removes", removed)
	if len(rows) > 0 {
		p.say("Of %s requests, the most came from %s: %d%%.", prose.Number(total), rows[0].User, rows[0].Share)
	}
	var used []string
	for _, api := range removed {
		if api.Requests > 0 {
			used = append(used, api.API+" (in "+api.RemovedIn+")")
		}
	}
	if len(used) > 0 {
		p.say("In use, and to be removed: %s.", prose.List(used))
	} else {
		p.say("No API that is to be removed was used.")
	}
}

// countRequests adds the requests for one resource to clients, and returns them by user.
// The last 24 hours include the current one.
func countRequests(it kube.Item, clients map[string]*apiClient) map[string]int {
	byUser := map[string]int{}
	for _, hour := range it.Each("status", "last24h") {
		for _, node := range hour.Each("byNode") {
			for _, user := range node.Each("byUser") {
				name := user.Text("username")
				byUser[name] += user.Int("requestCount")
				if clients[name] == nil {
					clients[name] = &apiClient{about: aboutObject(it.Object), User: name}
				}
				if c, agent := clients[name], user.Text("userAgent"); agent != "" && !slices.Contains(c.Agents, agent) {
					c.Agents = append(c.Agents, agent)
				}
			}
		}
	}
	for name, requests := range byUser {
		c := clients[name]
		c.Requests += requests
		if requests > c.TopRequests {
			c.TopResource, c.TopRequests, c.about = it.Name, requests, aboutObject(it.Object)
		}
	}
	return byUser
}
