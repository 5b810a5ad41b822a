package index

import (
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"inquest/index/internal/logline"
	"inquest/index/internal/logstore"
	"inquest/internal/base/match"
	"inquest/internal/base/parallel"
)

// routineReasons are the events of pods, controllers and operators going about their work.
var routineReasons = setOf(`
	Scheduled Pulling Pulled Created Started AddedInterface SuccessfulCreate SuccessfulDelete ScalingReplicaSet
	Completed SawCompletedJob LeaderElection RegisteredNode CreatedSCCRanges NoPods Synced Update
	NodeHasSufficientMemory NodeHasNoDiskPressure NodeHasSufficientPID NodeAllocatableEnforced
	EnsuringLoadBalancer EnsuredLoadBalancer UpdatedLoadBalancer TopologyAwareHintsEnabled TopologyAwareHintsDisabled
	WaitForFirstConsumer ExternalProvisioning Provisioning ProvisioningSucceeded SuccessfulAttachVolume

	OperatorStatusChanged FastControllerResync FeatureGatesInitialized FileChangeWatchdogStarted ControlPlaneTopology
	MasterNodeObserved AnnotationChange ConfigDriftMonitorStarted RenderedConfigGenerated
	RevisionTriggered RevisionCreate StartingNewRevision NodeTargetRevisionChanged StaticPodInstallerCompleted
	CSRCreated CSRApproval CSRApproved ClientCertificateCreated NoValidCertificateFound

	TerminationPreShutdownHooksFinished TerminationMinimalShutdownDurationFinished TerminationStoppedServing
	TerminationGracefulTerminationFinished AfterShutdownDelayDuration InFlightRequestsDrained HTTPServerStoppedListening`)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// routineLines are parts of the warnings and errors that healthy components log as they start, stop and tidy up.
var routineLines = match.NewFinder([]string{
	"Use of insecure cipher", "Using insecure, self-signed certificates", "cipher is not supported for use with etcd",
	"Neither --kubeconfig nor --master was specified", "Setting GA feature gate", "unrecognized feature gate",
	"is deprecated", "has been deprecated", "will be removed in a future release",
	"Skipping API ", "Failed to release lock: resource name may not be empty",
	"RemoveStaleState: removing container", "Partial failure issuing cadvisor", "Failed to update stats for container",
	"Failed to process watch event", "failed to collect filesystem stats", "Failed to clear quota on",
	"ContainerStatus from runtime service failed", "too old resource version", "watch chan error: etcdserver: mvcc",
}, 8, match.ExactCase)

// manyRepeats is the count past which OpenShift CI, too, finds an event worth a look.
const manyRepeats = 20

// sameChange is how far apart a condition and the event about it may be dated.
const sameChange = 5 * time.Second

// markEntries sets which of the entries, which are in time order, are routine and which are new.
// Those of logs are most of the work, and have no bearing on the others.
func markEntries(entries []*Entry, workers int) {
	logged := make([]*Entry, 0, len(entries))
	for _, e := range entries {
		if e.Source == SourceLog {
			logged = append(logged, e)
		}
	}
	var firsts []int32
	steps := []func(){
		func() { firsts = firstsOfPatterns(logged); markNewLogEntries(logged, firsts) },
		func() { markOtherEntries(entries, len(entries)-len(logged)) },
	}
	parallel.Each(workers, len(steps), func(_, i int) { steps[i]() })
	markRoutineLogEntries(logged, firsts, workers)
}

// firstsOfPatterns gives for each entry the position of the first that has its pattern. A panic or a fatal error stands for no other.
func firstsOfPatterns(logged []*Entry) []int32 {
	firsts, byPattern := make([]int32, len(logged)), make(map[uint64]int32, len(logged))
	for i, e := range logged {
		first, known := byPattern[e.pattern]
		if !known {
			if first = int32(i); e.Reason == "" {
				byPattern[e.pattern] = first
			}
		}
		firsts[i] = first
	}
	return firsts
}

// markNewLogEntries notes who has shown a pattern only where several entries may have it.
func markNewLogEntries(logged []*Entry, firsts []int32) {
	shared, grave := make([]bool, len(logged)), map[uint64]bool{}
	for i, first := range firsts {
		shared[first] = shared[first] || first != int32(i)
		if logged[i].Reason != "" {
			grave[logged[i].pattern] = true
		}
	}
	seen := shownPatterns{}
	for i, e := range logged {
		e.novel = e.pattern != 0 && !shared[firsts[i]] && !grave[e.pattern] || seen.add(e, e.Actor)
	}
}

func markOtherEntries(entries []*Entry, count int) {
	retold := map[Origin]bool{} // the events that an entry of another source was derived from
	made := map[Ref]bool{}
	for _, e := range entries {
		if e.Derived && e.Source != SourceEvent {
			retold[e.Origin] = true
		}
		if e.Source == SourceChange && e.Reason == changeMade {
			made[e.Object] = true
		}
	}
	seen := make(shownPatterns, count)
	lastChange := map[series]*Entry{}
	for _, e := range entries {
		if e.Source == SourceLog {
			continue
		}
		e.novel = seen.add(e, "")
		switch e.Source {
		case SourceEvent:
			e.routine = isRoutineEvent(e) || tellsOfState[e.Reason] && retold[e.Origin]
		case SourcePool:
			e.routine = e.Reason == "Created" && made[e.Object]
		case SourceOperator:
			markSecondTelling(e, lastChange)
		default:
			e.routine = e.Severity == Info && isRoutineState(e)
		}
	}
}

// shownPatterns are those that each object, and each writer within it, has shown so far.
type shownPatterns map[ID]bool

// add reports whether e has a pattern, and is the first to show it.
func (s shownPatterns) add(e *Entry, writer string) bool {
	if e.pattern == 0 {
		return false
	}
	before := len(s)
	s[identify(e.Source, Time(e.pattern), e.Object, writer)] = true
	return len(s) > before
}

func isRoutineEvent(e *Entry) bool {
	switch {
	case e.Count > manyRepeats:
		return false
	case routineReasons[e.Reason]:
		return true
	case e.Severity > Info:
		return false
	case e.Reason == "Killing": // as opposed to a kill for a failed probe
		return strings.HasPrefix(e.Message, "Stopping container")
	case strings.HasPrefix(e.Reason, "Observe"): // ObservedConfigChanged sums these up
		return e.Reason != "ObservedConfigChanged"
	}
	return strings.HasSuffix(e.Reason, "Created")
}

// isRoutineState is for entries that are no worse than Info.
func isRoutineState(e *Entry) bool {
	switch e.Source {
	case SourcePod:
		return !strings.Contains(e.Message, restartNote)
	case SourcePool: // its steps are told of the node
		return e.Object.Kind == "MachineConfigNode"
	case SourceCert:
		return true
	case SourceNode:
		return e.Condition != "" && e.Condition != "Ready" || e.Reason == "Running"
	case SourceAlert:
		return e.Reason == "Watchdog"
	case SourceAudit:
		return strings.HasPrefix(e.Actor, "system:") && e.Actor != "system:admin"
	}
	return false
}

// markSecondTelling leaves one entry for a change of an operator's condition: the condition itself, if it is there.
func markSecondTelling(e *Entry, lastChange map[series]*Entry) {
	if e.Condition == "" {
		return
	}
	key := series{object: e.Object, condition: e.Condition}
	if before := lastChange[key]; before != nil && before.Status == e.Status {
		switch {
		case e.Derived && e.Count == 1 && e.Time.Sub(before.Time) <= sameChange:
			e.routine = true
			return
		case !e.Derived && before.Derived && before.Count == 1 && e.Time.Sub(before.Time) <= sameChange:
			before.routine = true
		}
	}
	lastChange[key] = e
}

// markRoutineLogEntries finds the log entries that tell nothing that their log has not told.
func markRoutineLogEntries(logged []*Entry, firsts []int32, workers int) {
	families := make([]logFamily, len(logged))
	parallel.Many(workers, len(logged), func(_, i int) {
		if firsts[i] == int32(i) {
			families[i] = familyOf(logged[i].Message)
		}
	})
	lastShown := make(map[ID]Time, len(logged)) // by log, severity and family
	for i, e := range logged {
		switch family := families[firsts[i]]; {
		case e.Reason != "": // a panic or a fatal error
		case family == harmless, e.Severity == Warning && !e.novel && e.Count <= manyRepeats:
			e.routine = true
		default:
			key := identify(SourceLog, Time(family), e.Object, e.Actor, e.Severity.String())
			last, shown := lastShown[key]
			if e.routine = shown && e.Time.Sub(last) <= logstore.BurstGap; !e.routine {
				lastShown[key] = e.Time
			}
		}
	}
}

// A logFamily hashes what patterns share that start alike and end in the same cause, such as one failure to watch each of 40 kinds.
type logFamily uint64

// harmless is the family of the routineLines.
const harmless logFamily = 0

func familyOf(message string) logFamily {
	const start, searched, longestCause = 24, 200, 100
	message, _, _ = strings.Cut(message, "\n")
	opening := message[:min(len(message), searched)]
	if message == "" || routineLines.AnyIn(opening) {
		return harmless
	}
	var room [256]byte
	cause := innermostError(message)
	if cause == "" {
		return logFamily(xxhash.Sum64(logline.AppendPattern(room[:0], message)))
	}
	key := logline.AppendPattern(room[:0], message[:min(len(message), start)])
	return logFamily(xxhash.Sum64(logline.AppendPattern(key, cause[:min(len(cause), longestCause)])))
}

// innermostError returns the error that a line ends in, or "". Go wraps errors from the left, so the cause stands last.
func innermostError(line string) string {
	wrapped := strings.LastIndex(line, ": ")
	if wrapped < 0 {
		return ""
	}
	cause := line[wrapped+len(": "):]
	for i := 1; i < len(cause); i++ {
		if strings.HasPrefix(cause[i:], `" `) && strings.Contains(cause[i:], "=") && cause[i-1] != '\\' {
			return cause[:i] // further fields follow the error
		}
	}
	return strings.TrimRight(cause, `"}`)
}
