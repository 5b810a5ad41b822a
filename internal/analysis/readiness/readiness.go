// Package readiness finds what stands in the way of an update.
package readiness

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/match"
)

// A Level says what an Obstacle does to an update.
type Level int

// What is Noted would stop another update, but not this one. What is Risky may stall it or do harm. Where it is Blocked, the
// cluster refuses to start.
const (
	Noted Level = iota
	Risky
	Blocked
)

func (l Level) String() string { return [...]string{"noted", "risky", "blocked"}[l] }

// A Check is a kind of Obstacle.
type Check string

// The checks. Each says what its Name is, if it has one.
const (
	NoState        Check = "no-state"
	Backward       Check = "downgrade"
	Leap           Check = "leap"
	NotUpgradeable Check = "upgradeable" // the condition's reason
	AdminGate      Check = "admin-gate"  // the gate
	Override       Check = "override"
	FeatureSet     Check = "feature-set"
	Unsupported    Check = "unsupported" // the field
	UnderWay       Check = "under-way"   // the version
	Unhealthy      Check = "unhealthy"   // the condition and its status
	KnownRisk      Check = "known-risk"  // the risk; Names are the versions
	NotOffered     Check = "not-offered"
	RemovedAPI     Check = "removed-api"    // the release of Kubernetes; Names are the users
	OperatorLimit  Check = "operator-limit" // its last release
	Budget         Check = "budget"
	Paused         Check = "paused"
	Cordoned       Check = "cordoned"
	NoRoom         Check = "no-room" // the resource; Names are the nodes
	Webhook        Check = "webhook" // the webhook; Names are the resources
)

// An Obstacle is one reason not to update yet.
type Obstacle struct {
	Check  Check
	Level  Level
	Object index.Ref
	Origin index.Origin
	Name   string
	Names  []string
	// Message and Link are the cluster's own, where it has any.
	Message, Link string
}

// An Assessment is what the cluster's own objects say of one update.
type Assessment struct {
	// Current and Target are "" where the version is not known and none was given.
	Current, Target string
	Obstacles       []Obstacle
	Offers          []Offer
}

// A release is a version. patch is -1 where only the minor release is named.
type release struct {
	major, minor, patch int
	// stage is that of a candidate, such as ec or rc, and build its number. A final release has a stage that sorts last.
	stage string
	build int
}

var versionForm = match.MustCompile(`^v?(\d{1,4})\.(\d{1,4})(?:\.(\d{1,4})(?:-(ec|fc|rc)\.(\d{1,4})|[-+].*)?)?$`)

func parseRelease(version string) (r release, ok bool) {
	m := versionForm.FindStringSubmatch(version)
	if m == nil {
		return r, false
	}
	number := func(text string) int { n, _ := strconv.Atoi(text); return n }
	return release{number(m[1]), number(m[2]), number(cmp.Or(m[3], "-1")), cmp.Or(m[4], "~"), number(m[5])}, true
}

// IsVersion reports whether text will do as a target.
func IsVersion(text string) bool { return versionForm.MatchString(text) }

func (r release) compareMinor(o release) int { return cmp.Or(r.major-o.major, r.minor-o.minor) }

func (r release) compare(o release) int {
	return cmp.Or(r.compareMinor(o), r.patch-o.patch, cmp.Compare(r.stage, o.stage), r.build-o.build)
}

// kubernetes is the release of Kubernetes in one of OpenShift 4.
func (r release) kubernetes() release { return release{major: 1, minor: r.minor + 13} }

type assessor struct {
	*Assessment
	*index.Index
	g               *graph.Graph
	current, target release
	// minor is the Level of what stops only minor updates.
	minor Level
}

func newAssessor(g *graph.Graph, to string) *assessor {
	a := &assessor{Assessment: &Assessment{Target: to}, Index: g.Index, g: g, minor: Blocked}
	a.target, _ = parseRelease(to)
	version := cmp.Or(a.Cluster.Desired, a.Cluster.Version)
	current, known := parseRelease(version)
	if !known {
		return a
	}
	a.Current, a.current = version, current
	if to == "" {
		a.target = release{major: current.major, minor: current.minor + 1, patch: -1}
		a.Target = fmt.Sprintf("%d.%d", a.target.major, a.target.minor)
	} else if a.target.compareMinor(current) == 0 {
		a.minor = Noted
	}
	return a
}

func (a *assessor) add(o Obstacle) { a.Obstacles = append(a.Obstacles, o) }

// Assess checks an update to a version or, for "", to the next minor release.
func Assess(g *graph.Graph, to string) *Assessment {
	a := newAssessor(g, to)
	a.findRefusals()
	a.findUnhealthy()
	a.readOffers(to != "")
	a.findRemovedAPIs()
	a.findBudgets()
	a.findHeldNodes()
	a.findFullNodes()
	a.findWebhooks()
	return a.Assessment
}

// IsBlocked reports whether the cluster would refuse the next minor update, once no other is under way. It is quicker than Assess.
func IsBlocked(g *graph.Graph) bool {
	a := newAssessor(g, "")
	if history := a.Cluster.History; len(history) > 0 && !history[0].Done() {
		return false
	}
	a.findRefusals()
	return slices.ContainsFunc(a.Obstacles, func(o Obstacle) bool { return o.Level == Blocked })
}
