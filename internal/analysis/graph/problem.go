package graph

import "strings"

// A Problem is the way in which an object is not healthy.
type Problem int

// The problems of any kind, and then those of one kind each.
const (
	NoProblem Problem = iota
	NoStatus
	NotFound
	Failing
	HasFailed
	Degraded
	Unavailable
	InProgress
	Updating
	BadPhase // Health.Detail is the phase, or "not" and a condition
	NotReconciled
	NotDeleted
	Alerting // Health.Detail is the alert
	AtFault  // a rule says so; Health.Message is its finding
	BrokenReference

	PodNodeDown
	PodUnscheduled
	PodUnseen
	PodNotStarting
	PodNoImage
	PodCrashing
	PodKilled
	PodNotReady

	CannotCreatePods
	PodsUnready // Health.Detail is "N of M"
	PodsFailing
	RolloutStuck
	JobFailing

	ClaimUnbound
	NamespaceTerminating

	ServiceNoBalancer
	ServiceBalancerStale
	ServiceNoPods
	ServiceNoPort
	ServiceNotReady
	RouteNoPort
	RouteWrongProtocol
	RouteNoRouter
	RouteNoBackend

	NodeNotReady
	MachineNotJoined
	KeepsReplacing
	PoolNodeDown
	OperatorStuck

	SubscriptionUnresolved
	SubscriptionUnapproved
	SubscriptionNotInstalling
	SubscriptionIdle
	CatalogUnreachable
)

var phrases = map[Problem]string{
	NoStatus:        "has no status",
	NotFound:        "does not exist",
	Failing:         "is failing",
	HasFailed:       "has failed",
	Degraded:        "is degraded",
	Unavailable:     "is unavailable",
	InProgress:      "is progressing",
	Updating:        "is updating",
	BadPhase:        "is %s",
	NotReconciled:   "has a change that its controller has not taken up",
	NotDeleted:      "cannot be deleted",
	Alerting:        "has the alert %s",
	AtFault:         "is at fault",
	BrokenReference: "names something that does not exist",

	PodNodeDown:    "is on a node that is down",
	PodUnscheduled: "fits on no node",
	PodUnseen:      "has not been looked at by a scheduler",
	PodNotStarting: "cannot start",
	PodNoImage:     "cannot pull its image",
	PodCrashing:    "keeps crashing",
	PodKilled:      "keeps being killed by its probe",
	PodNotReady:    "runs but is not ready",

	CannotCreatePods: "cannot create its pods",
	PodsUnready:      "has %s pods ready",
	PodsFailing:      "has pods that are failing",
	RolloutStuck:     "cannot finish its rollout",
	JobFailing:       "has a failing Job",

	ClaimUnbound:         "gets no volume",
	NamespaceTerminating: "stays Terminating",

	ServiceNoBalancer:    "gets no load balancer",
	ServiceBalancerStale: "cannot update its load balancer",
	ServiceNoPods:        "selects no pod",
	ServiceNoPort:        "points at a port that its pods do not serve",
	ServiceNotReady:      "has no ready pod",
	RouteNoPort:          "names a port that its Service does not have",
	RouteWrongProtocol:   "does not speak its pods' protocol",
	RouteNoRouter:        "is served by no router",
	RouteNoBackend:       "has no backend",

	NodeNotReady:     "is not ready",
	MachineNotJoined: "has not become a node",
	KeepsReplacing:   "keeps deleting machines",
	PoolNodeDown:     "has a node that is down",
	OperatorStuck:    "cannot apply its changes",

	SubscriptionUnresolved:    "cannot be resolved",
	SubscriptionUnapproved:    "waits for the approval of its InstallPlan",
	SubscriptionNotInstalling: "cannot install its operator",
	SubscriptionIdle:          "has installed nothing",
	CatalogUnreachable:        "cannot be reached",
}

// Phrase words the problem, to complete a sentence that starts with the object: "is not ready". It is "" for none.
func (h Health) Phrase() string { return strings.Replace(phrases[h.Problem], "%s", h.Detail, 1) }
