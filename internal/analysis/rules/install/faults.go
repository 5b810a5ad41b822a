package install

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/diagnose/message"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/prose"
)

// A fault is one thing that keeps failing.
type fault struct {
	depth    depth
	what     string // a clause: "bootkube keeps failing on the bootstrap machine"
	cause    string
	host     string
	service  string
	since    index.Time
	evidence []graph.Evidence
	next     string
}

// A depth orders faults so that each can bring on those after it.
type depth int

const (
	beforeBootkube depth = iota
	inRendering
	bootstrapContainer
	masterService
	masterRegistration
	masterContainer
	masterSilent
	inWaiting
)

// essentialUnits are those without which a host does not do its part.
var essentialUnits = []string{
	"node-image-pull", "release-image", "release-image-pivot", "crio-configure", "machine-config-daemon-pull",
	"machine-config-daemon-firstboot", "nodeip-configuration", "ovs-configuration", "crio", "kubelet", "bootkube",
}

// findFaults returns what keeps failing, the deepest first.
func findFaults(p *diagnose.Pass, hosts []*host) (faults []fault) {
	for _, h := range hosts {
		for _, name := range essentialUnits {
			if u := h.units[name]; u != nil && u.keepsFailing() {
				faults = append(faults, unitFault(u))
			}
		}
		if kubelet := h.units["kubelet"]; kubelet != nil {
			faults = append(faults, kubeletFaults(p, kubelet)...)
		}
	}
	faults = append(faults, faultsWithoutJournals(p, hosts)...)
	slices.SortStableFunc(faults, func(a, b fault) int { return cmp.Compare(a.depth, b.depth) })
	return faults
}

const patience = 10 * time.Minute

func (u *unit) keepsFailing() bool {
	switch {
	case u.down:
		return true
	case u.name == "kubelet", u.name == "crio": // they log errors all the time, and run on after a restart
		return u.exits > 1 && u.host.last.Sub(u.lastExit.Time) < patience
	case u.stage == startingAPI, u.stage == waitingForMasters: // manifests are refused until the masters are up
		return u.exits > 1 || u.lastWords > 1
	}
	retries := u.errors >= 3 && u.lastError.Time.Sub(u.firstError) >= patience
	return u.exits > 1 || retries
}

func (r *recurrence) goesOn(h *host) bool { return r.count >= 3 && h.last.Sub(r.last.Time) < patience }

func lineEvidence(line index.Line, note string) graph.Evidence {
	return graph.Evidence{Note: note, Quote: line.Message(), Origin: line.Origin()}
}

func serviceFault(h *host, service string) fault {
	f := fault{depth: masterService, host: h.name, service: service, what: service + " keeps failing on " + h.String()}
	f.next = fmt.Sprintf("Read its whole log on %s: %s", h, shell.Command("journalctl -b -u %s", service))
	if h.isBootstrap() {
		f.depth = beforeBootkube
	}
	if service == "release-image" || service == "node-image-pull" {
		f.next = "Check that the pull secret, mirror, proxy and trust bundle of install-config.yaml let that machine " +
			"pull the release image."
	}
	return f
}

func unitFault(u *unit) fault {
	f := serviceFault(u.host, u.name)
	f.since = cmp.Or(u.firstError, u.lastExit.Time)
	if u.name == "bootkube" {
		f.depth = inRendering
		if next := whileWaiting[u.stage]; next != "" && gaveUpWaiting(u.lastError.Payload) {
			f.depth, f.next = inWaiting, next
		}
	}
	if u.lastError.Log != nil {
		f.cause = u.lastError.Message()
		f.evidence = append(f.evidence, lineEvidence(u.lastError, "The last error of "+u.name))
	}
	if u.exits > 0 {
		f.evidence = append(f.evidence, lineEvidence(u.lastExit, u.name+" has failed "+prose.Count(u.exits, "time")))
	}
	return f
}

// gaveUpWaiting tells an error that only means that something else did not come from one of bootkube's own.
func gaveUpWaiting(lastError string) bool {
	return lastError == "" || message.HasAny(lastError, "timed out", "timeout", "deadline", "unhealthy", "etcdctl",
		"connection refused")
}

// whileWaiting gives the next step for each stage in which bootkube only waits for something else.
var whileWaiting = map[string]string{
	waitingForEtcd:    "Read etcd's log on the bootstrap machine: crictl logs $(crictl ps -a -q --name '^etcd$' | head -1)",
	startingAPI:       "See which container does not stay up on the bootstrap machine: crictl ps -a",
	waitingForMasters: "Check that the masters booted, and that they reach api-int on ports 22623 and 6443.",
	handingOverEtcd:   "See which master's etcd is not up: oc get pods -n openshift-etcd -o wide",
}

func kubeletFaults(p *diagnose.Pass, kubelet *unit) (faults []fault) {
	h := kubelet.host
	for _, name := range slices.Sorted(maps.Keys(kubelet.containers)) {
		r := kubelet.containers[name]
		if !r.goesOn(h) {
			continue
		}
		f := fault{depth: masterContainer, host: h.name, service: name, since: r.first}
		if h.isBootstrap() {
			f.depth = bootstrapContainer
		}
		f.what = fmt.Sprintf("container %s keeps failing on %s", name, h)
		f.next = fmt.Sprintf("Read its log on %s: %s", h, shell.Command("crictl logs $(crictl ps -a -q --name %s | head -1)", "^"+name+"$"))
		if last := lastErrorOf(p, h, name); last.Log != nil {
			f.cause = last.Message()
			f.evidence = append(f.evidence, lineEvidence(last, "The last error of "+name))
		} else if !strings.Contains(r.last.Payload, "CrashLoopBackOff") {
			f.cause = r.last.Message()
		}
		f.evidence = append(f.evidence, lineEvidence(r.last, "The kubelet reports it "+prose.Count(r.count, "time")))
		faults = append(faults, f)
	}
	// Of containers that fail together, the one that began is the one that the others need.
	slices.SortStableFunc(faults, func(a, b fault) int {
		return cmp.Or(collect.Rank(b.service == "etcd")-collect.Rank(a.service == "etcd"), cmp.Compare(a.since, b.since))
	})
	if r := kubelet.unregistered; r.goesOn(h) && !h.isBootstrap() {
		faults = append(faults, fault{
			depth: masterRegistration, host: h.name, service: "kubelet", since: r.first,
			what: h.String() + " cannot register with the API server", cause: r.last.Message(),
			evidence: []graph.Evidence{lineEvidence(r.last, "Its kubelet has tried "+prose.Count(r.count, "time"))},
			next: "Check from that master that api-int resolves, and that its load balancer passes port 6443 to the " +
				"bootstrap machine.",
		})
	}
	return faults
}

// faultsWithoutJournals reads what a bundle's other files say of the units and hosts that it has no journal of.
func faultsWithoutJournals(p *diagnose.Pass, hosts []*host) (faults []fault) {
	isNew := func(hostName, service string) bool {
		hasJournal := slices.ContainsFunc(hosts, func(h *host) bool { return h.name == hostName && h.units[service] != nil })
		listed := slices.ContainsFunc(faults, func(f fault) bool { return f.host == hostName && f.service == service })
		return slices.Contains(essentialUnits, service) && !hasJournal && !listed
	}
	for _, r := range recordedFailures(p) {
		if !isNew("bootstrap", r.service) {
			continue
		}
		f := serviceFault(&host{name: "bootstrap"}, r.service)
		if r.stage != "" {
			f.what += ", in its stage " + r.stage
		}
		if strings.HasPrefix(r.stage, "wait-for") || r.stage == "cb-bootstrap" {
			f.depth = inWaiting
		}
		f.cause, f.since = r.lastError.Text, r.since
		note := r.service + " has failed " + prose.Count(r.runs, "time")
		f.evidence = []graph.Evidence{{Note: note, Quote: r.lastError.Text, Origin: r.lastError.Origin}}
		faults = append(faults, f)
	}
	for _, origin := range bundleFiles(p, failedUnitsFile) {
		h := &host{name: cmp.Or(hostOf(origin.File), "bootstrap")}
		for _, failed := range matchesIn(p, origin, failedUnit) {
			if isNew(h.name, failed.Text) {
				f := serviceFault(h, failed.Text)
				f.evidence = []graph.Evidence{{Note: "A failed unit of " + h.String(), Quote: failed.Text,
					Origin: failed.Origin}}
				faults = append(faults, f)
			}
		}
	}
	if silent := silentMasters(p); len(silent) > 0 {
		f := fault{depth: masterSilent, host: silent[0].Text}
		var names []string
		for _, m := range silent {
			names = append(names, m.Text)
			f.evidence = append(f.evidence, graph.Evidence{Note: "The bundle has nothing of", Quote: m.Text, Origin: m.Origin})
		}
		f.what = prose.Pick(len(names), "master ", "masters ") + prose.List(names) + " could not be reached"
		f.next = "Look at the masters' consoles: did they boot, and fetch their Ignition config from api-int on port " +
			"22623? If they did, only the installer's SSH key was refused."
		faults = append(faults, f)
	}
	return faults
}

// overdue reports a bootkube that neither fails nor finishes. The installer makes a bundle only once it has given up.
func overdue(bootkube *unit, inBundle bool) []fault {
	budget := 45 * time.Minute
	if inBundle {
		budget = patience
	}
	if bootkube.stage == "" || bootkube.keepsFailing() || bootkube.host.last.Sub(bootkube.first) < budget {
		return nil
	}
	f := unitFault(bootkube)
	f.depth, f.next = inWaiting, cmp.Or(whileWaiting[bootkube.stage], f.next)
	f.since, f.cause = bootkube.stageLine.Time, ""
	f.what = "bootkube has not finished after " + prose.Duration(bootkube.host.last.Sub(bootkube.first))
	return []fault{f}
}
