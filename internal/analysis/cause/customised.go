package cause

import (
	"slices"
	"sort"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/custom"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

// Settings returns how the cluster differs from a stock one.
func (in *Investigator) Settings() []custom.Setting { return in.settings() }

// knownSettings proposes the customised settings that are known to bring about such errors, whatever fails.
func knownSettings(q *inquiry) {
	said := slices.Concat(q.complaints, q.notices())
	reasons := make([]string, len(said))
	for i, c := range said {
		reasons[i] = fromRefusal(c.lower)
	}
	for _, setting := range q.settings() {
		for i, c := range said {
			bearing := max(setting.BearingOn(reasons[i]), byName(setting, c))
			if bearing == custom.None || !q.isWithinReach(setting.Object) {
				continue
			}
			field := q.field(setting.Object, setting.Path)
			if bearing == custom.Causes {
				q.suspect(field, Violates, 0.75*c.weight, "this setting is known to bring about that error").Signals[0].Origin = c.Origin
			}
			q.suspect(field, Governs, either(bearing == custom.Causes, 0.9, 0.5)*c.weight, "it governs this kind of fault").Signals[0].Origin = c.Origin
			s := q.suspect(field, Customised, either(setting.Installed, 0.5, 0.8)*c.weight, "it is not as a cluster comes")
			s.ChangedBy, s.ChangedAt = setting.By, setting.At
		}
	}
}

// fromRefusal cuts off what a refused pod was needed for, which says nothing of why it was refused.
func fromRefusal(text string) string {
	if at := strings.Index(text, `pods "`); at >= 0 && strings.Contains(text[at:], `" is forbidden: `) {
		return text[at:]
	}
	return text
}

// byName ties a setting to an error that has its name, where that is no single word.
func byName(setting custom.Setting, c complaint) custom.Bearing {
	if setting.Path == nil {
		return custom.None
	}
	name := last(setting.Path).Name
	return either(name != strings.ToLower(name) && strings.Contains(c.lower, strings.ToLower(name)), custom.Touches, custom.None)
}

// isWithinReach rules out the objects that apply only to what names them, where the symptom does not.
func (q *inquiry) isWithinReach(r index.Ref) bool {
	switch r.Kind {
	case "StorageClass":
		if q.Value(r).Text("provisioner") == "kubernetes.io/no-provisioner" { // it has no say in volumes that are made by hand
			return false
		}
		return q.nearness[r] > afar || q.object.Kind == "PersistentVolumeClaim" && graph.ClassOf(q.Graph, q.object) == r
	case "Namespace", "ConsolePlugin":
		return q.names(r.Name)
	}
	return true
}

// notices are the events that other controllers, such as an autoscaler or a descheduler, have left on the failing workload's
// pods, those that are gone too.
func (q *inquiry) notices() (said []complaint) {
	const most = 8
	workload := graph.WorkloadOf(q.Graph, q.holder)
	if workload.Name == "" {
		return nil
	}
	all := q.podEvents()[workload.Namespace]
	first, _ := slices.BinarySearchFunc(all, workload.Name, func(e *index.Entry, name string) int { return strings.Compare(e.Object.Name, name) })
	count := sort.Search(len(all)-first, func(i int) bool { return !strings.HasPrefix(all[first+i].Object.Name, workload.Name) })
	for _, e := range slices.Backward(slices.SortedFunc(slices.Values(all[first:first+count]), (*index.Entry).Compare)) {
		if len(said) < most && q.since.Sub(e.End) < 30*time.Minute {
			text := e.Reason + " " + e.Message
			said = append(said, complaint{Note: index.Note{Text: text, Origin: e.Origin}, lower: strings.ToLower(text), weight: 1})
		}
	}
	return said
}

// routineReasons are those of the kubelet and the scheduler, whose errors are read with the pod's status.
var routineReasons = strings.Fields(`Scheduled FailedScheduling AddedInterface Pulling Pulled Created Started Killing Unhealthy ProbeError BackOff Failed
	FailedMount SuccessfulAttachVolume FailedCreatePodSandBox NetworkNotReady`)

// noticesByNamespace sorts each by the name of its pod.
func noticesByNamespace(ix *index.Index) map[string][]*index.Entry {
	notices := map[string][]*index.Entry{}
	for _, e := range ix.From(index.SourceEvent) {
		if e.Object.Kind == "Pod" && !slices.Contains(routineReasons, e.Reason) {
			notices[e.Object.Namespace] = append(notices[e.Object.Namespace], e)
		}
	}
	for _, ofNamespace := range notices {
		slices.SortFunc(ofNamespace, func(a, b *index.Entry) int { return strings.Compare(a.Object.Name, b.Object.Name) })
	}
	return notices
}

// settingsQuoted proposes the customised settings that hold a host or an address which an error could not reach.
func settingsQuoted(q *inquiry) {
	for _, c := range q.complaints {
		host := c.call.Host
		if !strings.Contains(host, ".") || q.health.Problem == graph.PodNoImage && q.pulls(host) {
			continue
		}
		for _, setting := range q.settings() {
			for _, at := range q.read(setting.Object).occurrences(host) {
				if setting.Path != nil && q.nearness[setting.Object] <= afar && holds(setting.Path.String(), at.path.String()) {
					q.suspect(q.fieldWith(setting.Object, at), Quoted, 0.8*c.weight, "the error quotes %s", host).Signals[0].Origin = c.Origin
					q.suspect(q.fieldWith(setting.Object, at), Customised, 0.8*c.weight, "it is not as a cluster comes")
				}
			}
		}
	}
}

// pulls reports whether a host is the registry of one of the pod's images.
func (q *inquiry) pulls(host string) bool {
	return slices.ContainsFunc(q.read(q.holder).byKey["image"], func(path kube.Path) bool { return strings.HasPrefix(path.Value().Text(), host) })
}

// customisation proposes what anyone but the platform has set in the platform's own settings, however long ago.
func customisation(q *inquiry) {
	for _, r := range q.witnessed() {
		if r.Namespace != "" && !graph.InPlatform(r.Namespace) || r.Kind == "PersistentVolume" || q.Index.Cluster.Object == nil {
			continue
		}
		for _, e := range q.editsOf(r) {
			if e.by != "" && !q.Index.InInstall(e.at) && !isInert(e.Field) {
				s := q.suspect(e.Field, Customised, e.certainty*q.bearing(e.Field), "it is not as the cluster came: %s set it", e.by)
				s.ChangedBy, s.ChangedAt = e.by, e.at
				spokenOf(q, e.Field)
			}
		}
		if _, ofUser := custom.Maker(q.Graph, r); ofUser && r.Kind != "Node" && r.Kind != "Namespace" && !q.Index.InInstall(q.Created(r)) {
			q.suspect(q.whole(r), Customised, 0.8*q.bearing(q.whole(r)), "it was made after the install")
		}
	}
}

// spokenOf ties an edited field to the errors by the words of its whole path and its value. Those of an address are no prose.
func spokenOf(q *inquiry, field Field) {
	var words []string
	splitWords(field.Path+" "+either(strings.Contains(field.Value, "/"), "", field.Value), func(word string) {
		const stem = 6 // so that Migrate meets migration
		isSaid := func(t term) bool {
			return t.text == wordMark+word || len(word) > stem && strings.HasPrefix(t.text, wordMark+word[:stem])
		}
		if !slices.Contains(words, word) && word != q.Index.OperatorOf(q.object) && slices.ContainsFunc(q.terms, isSaid) {
			words = append(words, word)
		}
	})
	if len(words) > 0 {
		q.suspect(field, Governs, min(0.2+0.2*float64(len(words)), 0.85)*max(q.bearing(field), 0.6), "the error speaks of %s", prose.List(words))
	}
}
