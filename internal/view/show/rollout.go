package show

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
)

const (
	mcoNamespace = "openshift-machine-config-operator"
	mcoPrefix    = "machineconfiguration.openshift.io/"
)

var rolloutTopic = &Topic{
	Name:    "rollout",
	Answers: "each node's phase in its pool's update, since when, and what holds it",
	Reads:   []string{mcoNamespace},
	run:     showRollout,
}

type poolRollout struct {
	about
	Name           string `show:"name"`
	State          string `show:"state"`
	Nodes          int    `show:"nodes"`
	Updated        int    `show:"updated"`
	Updating       int    `show:"updating"`
	Pending        int    `show:"pending"`
	Degraded       int    `show:"degraded"`
	MaxUnavailable int    `show:"maxUnavailable"`
	Target         string `show:"target"`
}

type nodeRollout struct {
	about
	Name     string         `show:"name"`
	Pool     string         `show:"pool"`
	Phase    string         `show:"phase"`
	Degraded bool           `show:"degraded"`
	Since    index.Time     `show:"since"`
	For      *time.Duration `show:"for"`
	Version  string         `show:"version"`
	Current  string         `show:"currentConfig,wide"`
	Desired  string         `show:"desiredConfig,wide"`
	HeldBy   string         `show:"heldBy"`
}

// phaseOrder has first the nodes that are at work.
var phaseOrder = []string{"Draining", "Updating", "Rebooting", "Pending", "Paused", "Updated", "Unknown"}

// longPhase is more than any one step of a node's update usually takes.
const longPhase = 30 * time.Minute

func showRollout(p *pass) {
	r := rolloutReader{pass: p, versions: map[string]string{}}
	var nodes []nodeRollout
	for _, n := range p.Nodes {
		if n.Pool != "" || n.CurrentConfig != "" {
			nodes = append(nodes, r.node(n))
		}
	}
	slices.SortStableFunc(nodes, func(a, b nodeRollout) int {
		byPhase := slices.Index(phaseOrder, a.Phase) - slices.Index(phaseOrder, b.Phase)
		return cmp.Or(strings.Compare(a.Pool, b.Pool), cmp.Compare(b.severity, a.severity), byPhase)
	})
	var pools []poolRollout
	for _, pool := range p.Pools {
		row := r.pool(pool, nodes)
		pools = append(pools, row)
		if row.Nodes > 0 {
			p.say("%s", row.headline())
		}
	}
	if table := addTable(p, "pools", "Pools", pools); len(pools) == 0 {
		table.Missing = "no MachineConfigPools were collected"
	}
	if table := addTable(p, "nodes", "Nodes", nodes); len(p.Nodes) == 0 {
		table.Missing = "no Nodes were collected"
	}
}

type rolloutReader struct {
	*pass
	versions map[string]string // of rendered configs
}

func (r rolloutReader) pool(pool *index.Pool, nodes []nodeRollout) poolRollout {
	row := poolRollout{
		about: aboutObject(pool.Object), Name: pool.Name, State: "Updated", Target: pool.DesiredConfig,
		MaxUnavailable: r.maxUnavailable(pool),
	}
	for _, n := range nodes {
		if n.Pool != pool.Name {
			continue
		}
		row.Nodes++
		switch n.Phase {
		case "Updated":
			row.Updated++
		case "Draining", "Updating", "Rebooting":
			row.Updating++
		default:
			row.Pending++
		}
		if n.Degraded {
			row.Degraded++
		}
	}
	if len(r.Nodes) == 0 { // the pool's own counts are all there is
		row.Nodes, row.Updated, row.Degraded = pool.MachineCount, pool.UpdatedMachineCount, pool.DegradedMachineCount
		row.Pending = row.Nodes - row.Updated
	}
	switch {
	case row.Degraded > 0, pool.Conditions.Get("Degraded").Is(index.True),
		pool.Conditions.Get("RenderDegraded").Is(index.True):
		row.State, row.severity = "Degraded", index.Error
	case pool.Paused:
		row.State, row.severity = "Paused", index.Warning
	case row.Updated < row.Nodes:
		row.State = "Updating"
	}
	return row
}

func (row poolRollout) headline() string {
	text := fmt.Sprintf("Pool %s: %d of %s updated", row.Name, row.Updated, prose.Count(row.Nodes, "node"))
	if row.Updated < row.Nodes {
		text += fmt.Sprintf(", %d updating and %d pending", row.Updating, row.Pending)
	}
	switch {
	case row.Degraded > 0:
		text += fmt.Sprintf("; %d degraded", row.Degraded)
	case row.State == "Degraded" || row.State == "Paused":
		text += "; the pool is " + strings.ToLower(row.State)
	}
	return text + "."
}

func (r rolloutReader) maxUnavailable(pool *index.Pool) int {
	number, isPercent := strings.CutSuffix(r.item(pool.Object).Text("spec", "maxUnavailable"), "%")
	most, _ := strconv.Atoi(number) // the controller takes at least 1
	if isPercent {
		most = most * max(len(pool.Nodes), pool.MachineCount) / 100
	}
	return max(most, 1)
}

func (r rolloutReader) node(n *index.Node) nodeRollout {
	pool := r.Pool(n.Pool)
	row := nodeRollout{
		about: aboutObject(n.Object), Name: n.Name, Pool: n.Pool, Phase: r.phase(n, pool),
		Version: r.version(n.CurrentConfig), Current: n.CurrentConfig, Desired: n.DesiredConfig,
		Degraded: n.State == "Degraded" || n.State == "Unreconcilable",
	}
	row.Since = r.since(n, pool, row.Phase)
	row.For = between(row.Since, r.Now)
	isReady := n.Conditions.Get("Ready").Is(index.True)
	switch {
	case row.Degraded:
		row.HeldBy, row.severity = cmp.Or(prose.OneLine(n.Reason), n.State), index.Error
	case row.Phase == "Rebooting":
		row.HeldBy = "it has not come back"
	case !isReady:
		row.HeldBy, row.severity = "it is not ready", index.Warning
	case row.Phase == "Paused":
		row.HeldBy = "its pool is paused"
	case n.Cordoned && !n.IsUpdating():
		row.HeldBy, row.severity = "it is cordoned", index.Warning
	case row.Phase == "Pending" && pool != nil:
		row.HeldBy = r.whyPending(pool)
	}
	if n.IsUpdating() && row.For != nil && *row.For > longPhase {
		row.severity = max(row.severity, index.Warning)
	}
	if row.Phase == "Draining" {
		row.HeldBy = cmp.Or(r.refusedEviction(n, row.Since), row.HeldBy)
	}
	return row
}

func (r rolloutReader) phase(n *index.Node, pool *index.Pool) string {
	it := r.item(n.Object)
	newImage := it.Annotation(mcoPrefix+"currentImage") != it.Annotation(mcoPrefix+"desiredImage")
	atWork := n.IsUpdating() || newImage
	switch {
	case n.CurrentConfig == "":
		return "Unknown"
	case atWork && n.Draining:
		return "Draining"
	case atWork && (n.State == "Rebooting" || n.Cordoned && !n.Conditions.Get("Ready").Is(index.True)):
		return "Rebooting"
	case n.CurrentConfig != n.DesiredConfig || newImage:
		return "Updating"
	case pool != nil && pool.DesiredConfig != "" && (pool.DesiredConfig != n.CurrentConfig || r.awaitsRelease(pool)):
		if pool.Paused {
			return "Paused"
		}
		return "Pending"
	case atWork:
		return "Updating"
	}
	return "Updated"
}

// awaitsRelease reports whether the cluster is updating, and the pool has no config of the new release yet.
func (r rolloutReader) awaitsRelease(pool *index.Pool) bool {
	history, version := r.Cluster.History, r.version(pool.DesiredConfig)
	return len(history) > 1 && !history[0].Done() && version != "" && version != history[0].Version
}

// version is the release that a rendered config is of, or "".
func (r rolloutReader) version(config string) string {
	if _, known := r.versions[config]; !known {
		rendered := r.item(r.Object(index.RefTo("MachineConfig", "", config)))
		r.versions[config] = rendered.Annotation(mcoPrefix + "release-image-version")
	}
	return r.versions[config]
}

// since is when the node entered its phase, or 0. Annotations have no times, so it comes from the node's last
// step on the timeline or, failing that, from when it was cordoned or went down.
func (r rolloutReader) since(n *index.Node, pool *index.Pool, phase string) (since index.Time) {
	if phase == "Pending" || phase == "Paused" {
		if pool.DesiredConfig == n.CurrentConfig { // it awaits the release
			return r.Cluster.History[0].Started
		}
		if target := r.Object(index.RefTo("MachineConfig", "", pool.DesiredConfig)); target != nil {
			since = target.Created
		}
		if updating := pool.Conditions.Get("Updating"); updating.Is(index.True) {
			since = max(since, updating.Since)
		}
		return since
	}
	for _, e := range r.From(index.SourcePool) {
		if e.Object == n.Ref && e.Derived {
			since = e.Time
			if (e.Reason == "Done") != (phase == "Updated") { // a step of another update
				since = 0
			}
		}
	}
	if ready := n.Conditions.Get("Ready"); since == 0 && phase == "Rebooting" && ready != nil {
		return ready.Since
	}
	if since == 0 && phase != "Updated" {
		for _, taint := range r.item(n.Object).Each("spec", "taints") {
			if taint.Text("key") == "node.kubernetes.io/unschedulable" {
				return index.ParseTime(taint.Text("timeAdded"))
			}
		}
	}
	return since
}

// whyPending names the nodes that use up the pool's budget.
func (r rolloutReader) whyPending(pool *index.Pool) string {
	if render := pool.Conditions.Get("RenderDegraded"); render.Is(index.True) {
		return "its pool cannot render: " + prose.Clip(render.Message, 120)
	}
	if r.awaitsRelease(pool) && pool.CurrentConfig == pool.DesiredConfig {
		return "the update to " + r.Cluster.History[0].Version + " has not reached its pool"
	}
	var unavailable []string
	for _, n := range pool.Nodes {
		if n.IsUpdating() || n.Cordoned || !n.Conditions.Get("Ready").Is(index.True) {
			unavailable = append(unavailable, n.Name)
		}
	}
	switch most := r.maxUnavailable(pool); {
	case len(unavailable) < most:
		return ""
	case len(unavailable) == 1:
		return "it waits for " + unavailable[0]
	default:
		return fmt.Sprintf("it waits its turn: %d nodes are unavailable, and %d may be", len(unavailable), most)
	}
}

var evictionError = match.MustCompile(
	`error when evicting pods?[/ ]\\?"([^"\\]+)\\?"(?: -n \\?"([^"\\]+)\\?")?(?: \([^)]*\))?: (.*)`)

// refusedEviction gives the last refusal to evict a pod of the node since its drain began, or "".
func (r rolloutReader) refusedEviction(n *index.Node, since index.Time) string {
	var logs []*index.Log
	for _, log := range r.Logs {
		if log.Object.Namespace == mcoNamespace {
			logs = append(logs, log)
		}
	}
	mentions := func(text string) bool { return strings.Contains(text, "error when evicting") }
	search := index.Search{
		Logs: logs, Backward: true, From: index.Position{Time: math.MaxInt64},
		Prefilter: mentions, Match: func(l *index.Line) bool { return l.Time >= since && mentions(l.Raw) },
	}
	for line, err := range r.Search(r.ctx, search) {
		r.check(err)
		found := evictionError.FindStringSubmatch(line.Payload)
		if found == nil {
			continue
		}
		pod := index.RefTo("Pod", found[2], found[1])
		// The controller drains for all nodes, and up to 4.10 each daemon for its own.
		isOwnDaemon := line.Node == n.Name && line.Log.Container == "machine-config-daemon"
		isOwnPod := r.Pod(pod) != nil && r.Pod(pod).Node == n.Name
		if isOwnDaemon || isOwnPod || strings.Contains(line.Payload, "node "+n.Name+":") {
			return pod.String() + " cannot be evicted: " + prose.Clip(found[3], 120)
		}
	}
	return ""
}
