package install

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/diagnose/message"
	"inquest/internal/analysis/errtext"
	"inquest/internal/base/match"
)

// A unit is what the journal of one host says of one systemd service.
type unit struct {
	name        string
	host        *host
	lines       int
	first, last index.Time
	// exits counts the failures since the unit last succeeded or reached a new stage.
	exits    int
	lastExit index.Line
	allExits int
	// down is set from a failure until the unit next prints a line.
	down     bool
	finished bool
	// errors counts the lines that report one, over the same time as exits.
	errors int
	// lastWords counts those of them with which a program exits. A journal may lack systemd's own lines.
	lastWords  int
	firstError index.Time
	lastError  index.Line
	// errorRank is that of lastError, within the present run.
	errorRank int
	// gathering is set while bootkube collects data after a failure, which prints errors of its own.
	gathering bool

	// Of bootkube.
	stage      string
	stageLine  index.Line
	stagesSeen []string
	podStates  map[string]string

	// Of the kubelet.
	containers        map[string]*recurrence
	unregistered      recurrence
	runsBootstrapPods bool
}

// A recurrence is a line that keeps coming.
type recurrence struct {
	count int
	first index.Time
	last  index.Line
}

func (r *recurrence) add(line index.Line) {
	r.count++
	r.first, r.last = cmp.Or(r.first, line.Time), line
}

// A host is the bootstrap machine or a master.
type host struct {
	name  string // its folder in a bundle, or else the name in its journal
	units map[string]*unit
	last  index.Time
}

func (h *host) isBootstrap() bool {
	if kubelet := h.units["kubelet"]; kubelet != nil && kubelet.runsBootstrapPods {
		return true
	}
	return strings.Contains(h.name, "bootstrap") || h.units["bootkube"] != nil || h.units["release-image"] != nil
}

func (h *host) String() string {
	if h.isBootstrap() {
		return "the bootstrap machine"
	}
	return "master " + h.name
}

var (
	bundleHost     = match.MustCompile(`(?:^|/)(?:(bootstrap)|control-plane/([^/]+))/|^(?:[^/]+/)?unit-status/`)
	restartCounter = match.MustCompile(`restart counter is at (\d+)`)
	programName    = match.MustCompile(`^.{15,60}? ([\w.@-]+)\[\d+\]: `)
	unitEvent      = match.MustCompile(
		`^([\w@-]+)\.service: ([Mm]ain process exited.*status=[1-9]|Failed with result|Succeeded|Deactivated successfully)`,
	)
)

// hostOf names the host of a bundle's file, or returns "" for a loose one.
func hostOf(file string) string {
	if !bundleHost.MatchString(file) {
		return ""
	}
	return cmp.Or(message.Capture(bundleHost, file), "bootstrap")
}

// unitsOfPrograms gives the unit of the programs that do not log under its name.
var unitsOfPrograms = map[string]string{
	"cluster-bootstrap": "bootkube", "release-image-download": "release-image",
	"hyperkube": "kubelet", "kubenswrapper": "kubelet",
}

// unitOf names the unit that a line is from or about, or returns "".
func unitOf(line index.Line) string {
	if m := unitEvent.FindStringSubmatch(line.Payload); m != nil {
		return m[1]
	}
	program := message.Capture(programName, line.Raw)
	program = strings.TrimSuffix(strings.TrimSuffix(program, ".sh"), ".service")
	switch program {
	case "podman", "sudo":
		return ""
	case "", "systemd", "init.scope":
		return unitOfFile(line.Log)
	}
	return cmp.Or(unitsOfPrograms[program], program)
}

// unitOfFile names the unit whose journal a file is, by the file's name, which people add to as they like.
func unitOfFile(log *index.Log) string {
	name := cmp.Or(log.Unit, path.Base(log.Origin.File))
	for _, unit := range []string{"bootkube", "kubelet", "release-image"} {
		if strings.Contains(name, unit) && !slices.Contains(essentialUnits, name) {
			return unit
		}
	}
	return name
}

// readHosts reads the journals. Several files may hold one unit's lines, and the fullest counts.
func readHosts(p *diagnose.Pass, journals []*index.Log) []*host {
	hosts := map[string]*host{}
	for _, log := range journals {
		for key, u := range readUnits(p, log) {
			h := hosts[key.host]
			if h == nil {
				h = &host{name: key.host, units: map[string]*unit{}}
				hosts[key.host] = h
			}
			if known := h.units[u.name]; known == nil || u.lines > known.lines {
				h.units[u.name], u.host = u, h
			}
			h.last = max(h.last, u.last)
		}
	}
	return slices.SortedFunc(maps.Values(hosts), func(a, b *host) int {
		return cmp.Or(collect.Rank(b.isBootstrap())-collect.Rank(a.isBootstrap()), strings.Compare(a.name, b.name))
	})
}

type unitKey struct{ host, unit string }

func readUnits(p *diagnose.Pass, log *index.Log) map[unitKey]*unit {
	units := map[unitKey]*unit{}
	folder := hostOf(log.Origin.File)
	for line, err := range log.Read(1) {
		if err != nil {
			p.Unreadable(err)
			break
		}
		key := unitKey{host: cmp.Or(folder, line.Node, "bootstrap"), unit: unitOf(line)}
		if key.unit == "" || strings.HasPrefix(line.Raw, "-- ") {
			continue
		}
		if units[key] == nil {
			units[key] = &unit{name: key.unit, podStates: map[string]string{}, containers: map[string]*recurrence{}}
		}
		units[key].take(line)
	}
	return units
}

func (u *unit) take(line index.Line) {
	u.lines++
	u.first, u.last = cmp.Or(u.first, line.Time), line.Time
	text := line.Payload
	if m := unitEvent.FindStringSubmatch(text); m != nil {
		u.takeExit(line, m[2])
		return
	}
	switch {
	case strings.HasPrefix(text, "bootkube.service complete"), strings.HasPrefix(text, "Finished "):
		u.succeed()
		return
	case strings.Contains(line.Raw, " systemd[1]: "), strings.Contains(line.Raw, " init.scope[1]: "):
		// A journal may begin late, and then only the counter tells of the earlier failures.
		if restarts, _ := strconv.Atoi(message.Capture(restartCounter, text)); restarts > u.allExits && u.down {
			u.exits, u.allExits = u.exits+restarts-u.allExits, restarts
		}
		return
	case u.name == "bootkube":
		u.takeBootkube(line)
	case u.name == "kubelet":
		u.takeKubelet(line)
	}
	u.down = false
	if rank := errorRank(line); rank > 0 && !u.gathering {
		u.errors++
		u.lastWords += collect.Rank(errtext.GivesUp(text))
		u.firstError = cmp.Or(u.firstError, line.Time)
		if rank >= u.errorRank {
			u.lastError, u.errorRank = line, rank
		}
	}
}

func (u *unit) takeExit(line index.Line, event string) {
	if event == "Succeeded" || event == "Deactivated successfully" {
		u.succeed()
		return
	}
	// systemd reports most failures twice: the exit, and then the result.
	repeats := event == "Failed with result" && strings.Contains(u.lastExit.Payload, "process exited")
	u.exits += collect.Rank(!repeats)
	u.allExits += collect.Rank(!repeats)
	u.down = true
	u.lastExit, u.finished, u.errorRank, u.gathering = line, false, 0, false
}

func (u *unit) succeed() {
	u.finished, u.down = true, false
	u.forgetFailures()
}

func (u *unit) forgetFailures() {
	u.exits, u.errors, u.lastWords, u.firstError, u.errorRank, u.lastError = 0, 0, 0, 0, 0, index.Line{}
}

var (
	startsAsError = match.MustCompile(`^(?:[Ee]rror|ERROR)\b`)
	errorWords    = match.MustCompile(
		`(?i)\b(?:error|fail(?:ed|ure)?|unable|cannot|could not|denied|no such|timed out|not found)\b`,
	)
)

// errorRank is 2 for the line on which a program gives up, 1 for other errors, and 0 for the rest.
func errorRank(line index.Line) int {
	switch {
	case errtext.GivesUp(line.Payload), startsAsError.MatchString(line.Payload):
		return 2
	case line.Severity == index.Error, errorWords.MatchString(line.Payload):
		return 1
	}
	return 0
}

// The stages of bootkube after its manifests are rendered.
const (
	waitingForEtcd    = "waiting for etcd"
	startingAPI       = "starting the temporary control plane"
	waitingForMasters = "waiting for the masters' control plane"
	handingOverEtcd   = "handing etcd over to the masters"
)

var (
	rendering = match.MustCompile(`^Rendering (.+?)(?: core)? [Mm]anifests`)
	podStatus = match.MustCompile(`Pod Status:\s*(\S+)\s+(\w+)`)
)

// stageOf returns the stage that a line of bootkube shows, or "".
func stageOf(text string) string {
	switch {
	case rendering.MatchString(text):
		return "rendering the " + message.Capture(rendering, text) + " manifests"
	case strings.HasPrefix(text, "Moving OpenShift manifests"):
		return "collecting the manifests"
	case message.HasAny(text, "waiting for etcd cluster", "etcdctl failed"):
		return waitingForEtcd
	case message.HasAny(text, "starting cluster-bootstrap", "starting temporary bootstrap control plane"):
		return startingAPI
	case podStatus.MatchString(text):
		return waitingForMasters
	case strings.HasPrefix(text, "Waiting for CEO to finish"):
		return handingOverEtcd
	}
	return ""
}

func (u *unit) takeBootkube(line index.Line) {
	if strings.HasPrefix(line.Payload, "Gathering cluster resources") {
		u.gathering = true
	}
	if m := podStatus.FindStringSubmatch(line.Payload); m != nil {
		u.podStates[m[1]] = m[2]
	}
	// Each new run passes the stages that are done again.
	if stage := stageOf(line.Payload); stage != "" && !slices.Contains(u.stagesSeen, stage) {
		u.stage, u.stageLine, u.stagesSeen = stage, line, append(u.stagesSeen, stage)
		u.forgetFailures()
	}
}

var failedContainer = match.MustCompile(`failed to \\*"StartContainer\\*" for \\*"([\w-]+)\\*" with \w+`)

func (u *unit) takeKubelet(line index.Line) {
	u.runsBootstrapPods = u.runsBootstrapPods || hasBootstrapSign(line.Payload)
	switch name := message.Capture(failedContainer, line.Payload); {
	case name != "":
		if u.containers[name] == nil {
			u.containers[name] = &recurrence{}
		}
		u.containers[name].add(line)
	case strings.Contains(line.Payload, "Unable to register node"):
		u.unregistered.add(line)
	case strings.Contains(line.Payload, "Successfully registered node"):
		u.unregistered = recurrence{}
	}
}
