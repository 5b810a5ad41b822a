package describe

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"inquest/index"
	"inquest/internal/kube"
)

func workload(s *subject, f *fields) {
	spec, status := s.Get("spec"), s.Get("status")
	f.addOrNone("Selector", kube.Selector(spec.Get("selector")).String())
	switch s.Kind {
	case "DaemonSet":
		f.add("Nodes", fmt.Sprintf("%d desired | %d scheduled | %d up-to-date | %d available | %d misscheduled",
			status.Int("desiredNumberScheduled"), status.Int("currentNumberScheduled"),
			status.Int("updatedNumberScheduled"), status.Int("numberAvailable"), status.Int("numberMisscheduled")))
	case "ReplicaSet", "ReplicationController":
		f.add("Replicas", fmt.Sprintf("%d current / %d desired", status.Int("replicas"), spec.Int("replicas")))
	default:
		available := status.Int("availableReplicas")
		if status.Get("availableReplicas") == nil && s.Kind == "StatefulSet" { // older ones count only the ready
			available = status.Int("readyReplicas")
		}
		f.add("Replicas", fmt.Sprintf("%d desired | %d updated | %d total | %d available | %d unavailable",
			spec.Int("replicas"), status.Int("updatedReplicas"), status.Int("replicas"), available,
			cmp.Or(status.Int("unavailableReplicas"), max(spec.Int("replicas")-available, 0))))
	}
	f.add("Paused", spec.Text("paused"))
	f.tree("Strategy", cmp.Or(spec.Get("strategy"), spec.Get("updateStrategy")))
	f.add("Min Ready Seconds", spec.Text("minReadySeconds"))
	podTemplate(s, f, spec.Get("template"))
	f.add("Volume Claims", each(spec.Get("volumeClaimTemplates"), func(v *index.Value) string {
		return fmt.Sprintf("%s: %s %s, class %s",
			v.Text("metadata", "name"), kube.At(v, "spec.resources.requests.storage").Text(),
			kube.AccessModes(v.Get("spec", "accessModes")), cmp.Or(v.Text("spec", "storageClassName"), "<default>"))
	})...)
	replicaSets(s, f)
	ownPods(s, f)
}

func podTemplate(s *subject, f *fields, template *index.Value) {
	if template == nil {
		return
	}
	f.group("Pod Template", func(f *fields) {
		f.addOrNone("Labels", kube.Pairs(template.Get("metadata", "labels"))...)
		f.add("Annotations", annotations(template.Get("metadata"))...)
		podSpec(s, f, template.Get("spec"), nil)
	})
}

// owned returns the objects of a kind that the subject owns, the newest first.
func owned(s *subject, kind string) []kube.Item {
	var objects []*index.Object
	for _, o := range s.ix.Objects(kind) {
		if o.Owner != nil && *o.Owner == s.Ref {
			objects = append(objects, o)
		}
	}
	slices.SortStableFunc(objects, func(a, b *index.Object) int { return cmp.Compare(b.Created, a.Created) })
	items, err := kube.Decode(objects...)
	s.check(err)
	return items
}

func replicaSets(s *subject, f *fields) {
	const revisionKey = "deployment.kubernetes.io/revision"
	var rows [][]string
	for _, set := range owned(s, "ReplicaSet") {
		revision := set.Annotation(revisionKey)
		if revision != "" && revision == s.Annotation(revisionKey) {
			revision += " (new)"
		}
		rows = append(rows, []string{
			set.Name, revision, strconv.Itoa(set.Int("spec", "replicas")), strconv.Itoa(set.Int("status", "replicas")),
			strconv.Itoa(set.Int("status", "readyReplicas")), s.age(set.Created),
		})
	}
	f.table("ReplicaSets", []string{"Name", "Revision", "Desired", "Current", "Ready", "Age"}, rows)
}

func ownPods(s *subject, f *fields) {
	pods, err := kube.PodsOf(s.ix, s.Item)
	s.check(err)
	podTable(s, f, "Pods", pods)
}

func jobSpec(f *fields, spec *index.Value) {
	for _, key := range []string{"parallelism", "completions", "completionMode", "backoffLimit", "activeDeadlineSeconds"} {
		f.add(label(key), spec.Text(key))
	}
}

func job(s *subject, f *fields) {
	status := s.Get("status")
	jobSpec(f, s.Get("spec"))
	f.add("Suspend", s.Text("spec", "suspend"))
	f.add("Start Time", s.timeAt(status, "startTime"))
	f.add("Completed At", s.timeAt(status, "completionTime"))
	if start, end := s.Time("status.startTime"), s.Time("status.completionTime"); start != 0 && end != 0 {
		f.add("Duration", kube.Age(start, end))
	}
	f.add("Pods Statuses", fmt.Sprintf("%d Active / %d Succeeded / %d Failed",
		status.Int("active"), status.Int("succeeded"), status.Int("failed")))
	podTemplate(s, f, s.Get("spec", "template"))
	ownPods(s, f)
}

func cronJob(s *subject, f *fields) {
	spec, status := s.Get("spec"), s.Get("status")
	f.members(spec, "jobTemplate")
	jobSpec(f, spec.Get("jobTemplate", "spec"))
	podTemplate(s, f, spec.Get("jobTemplate", "spec", "template"))
	f.add("Last Schedule Time", s.timeAt(status, "lastScheduleTime"))
	f.add("Last Successful Time", s.timeAt(status, "lastSuccessfulTime"))
	f.addOrNone("Active Jobs", kube.Texts(status.Get("active"), "name")...)
	ownPods(s, f)
}
