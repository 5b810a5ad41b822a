// Package describe says of one object what oc describe does, and how it is doing. A few kinds have a file of their
// own; any other is described by its fields.
package describe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

// A Description is an object's fields, in the order to read them in.
type Description struct {
	Object index.Ref
	Origin index.Origin
	Fields []Field
}

// A Field has a name and, beside or under it, lines of text, further fields or a table.
type Field struct {
	Name   string
	Lines  []string
	Fields []Field
	// Rows is a table, whose first row holds the headings.
	Rows [][]string
}

// A describer adds the fields of one well-known kind.
type describer struct {
	describe  func(*subject, *fields)
	shortName string
	// reads names the other kinds that it, or the kind's health, looks at.
	reads []string
}

var (
	workloadParts = []string{"pods", "deployments", "replicasets", "replicationcontrollers", "jobs", "cronjobs"}
	serviceParts  = []string{"pods", "endpoints", "endpointslices"}
)

var describers = map[string]describer{
	"Pod":                   {describe: pod, shortName: "po", reads: workloadParts},
	"Node":                  {describe: node, shortName: "no", reads: []string{"pods", "machineconfigpools"}},
	"Deployment":            {describe: workload, shortName: "deploy", reads: workloadParts},
	"DeploymentConfig":      {describe: workload, shortName: "dc", reads: workloadParts},
	"ReplicaSet":            {describe: workload, shortName: "rs", reads: workloadParts},
	"ReplicationController": {describe: workload, shortName: "rc", reads: workloadParts},
	"StatefulSet":           {describe: workload, shortName: "sts", reads: workloadParts},
	"DaemonSet":             {describe: workload, shortName: "ds", reads: workloadParts},
	"Job":                   {describe: job, reads: workloadParts},
	"CronJob":               {describe: cronJob, shortName: "cj", reads: workloadParts},
	"Service":               {describe: service, shortName: "svc", reads: serviceParts},
	"PersistentVolumeClaim": {describe: claim, shortName: "pvc", reads: []string{"pods", "storageclasses"}},
	"Endpoints":             {describe: endpoints, shortName: "ep", reads: serviceParts},
	"Route":                 {describe: route, reads: append([]string{"services"}, serviceParts...)},
	"ResourceQuota":         {describe: quota, shortName: "quota"},
	"Secret":                {describe: secret},
	"ClusterOperator":       {describe: operator, shortName: "co"},
	"MachineConfigPool":     {describe: pool, shortName: "mcp"},
}

// reads returns the kinds that describing a kind looks at, given its name as a user writes it.
func reads(kind string) []string {
	name, _, _ := strings.Cut(strings.ToLower(kind), ".")
	for known, d := range describers {
		if singular := strings.ToLower(known); name == singular || name == singular+"s" || name == d.shortName {
			return append([]string{"events", "nodes"}, d.reads...)
		}
	}
	return []string{"*"} // the health of other kinds may rest on anything
}

// A subject is the object that is being described. It keeps the first error of reading others.
type subject struct {
	kube.Item
	ix  *index.Index
	err error
}

// object describes one item. health says in words how it is doing.
func object(ix *index.Index, it kube.Item, health []string) (*Description, error) {
	s := &subject{Item: it, ix: ix}
	f := new(fields)
	f.add("Name", s.Name)
	f.add("Namespace", s.Namespace)
	f.add("Kind", strings.TrimSuffix(s.Kind+"."+s.Group, "."))
	f.add("Health", health...)
	s.metadata(f)
	if d, ok := describers[s.Kind]; ok && s.Ref == index.RefTo(s.Kind, s.Namespace, s.Name) {
		d.describe(s, f)
	} else {
		anyKind(s, f)
	}
	s.conditions(f)
	s.events(f)
	return &Description{Object: s.Ref, Origin: s.Origin, Fields: *f}, s.err
}

func (s *subject) metadata(f *fields) {
	meta := s.Get("metadata")
	f.add("Created", s.moment(s.Created))
	f.add("Deleting Since", s.moment(s.Time("metadata.deletionTimestamp")))
	f.add("Finalizers", kube.Texts(meta.Get("finalizers"))...)
	if s.Owner != nil {
		f.add("Controlled By", s.Owner.Kind+"/"+s.Owner.Name)
	}
	f.addOrNone("Labels", kube.Pairs(meta.Get("labels"))...)
	f.addOrNone("Annotations", annotations(meta)...)
}

func annotations(meta *index.Value) (lines []string) {
	const longest = 140
	for _, a := range meta.Each("annotations") {
		if a.Key() != "kubectl.kubernetes.io/last-applied-configuration" {
			lines = append(lines, a.Key()+": "+shorten(strings.Join(strings.Fields(a.Text()), " "), longest))
		}
	}
	slices.Sort(lines)
	return lines
}

func shorten(text string, longest int) string {
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "…"
}

func (s *subject) conditions(f *fields) {
	var rows [][]string
	for _, c := range index.ConditionsOf(s.Object, s.Value) {
		rows = append(rows, []string{c.Type, c.Status, s.age(c.Since), c.Reason, strings.TrimSpace(c.Message)})
	}
	f.table("Conditions", []string{"Type", "Status", "Since", "Reason", "Message"}, rows)
}

func (s *subject) events(f *fields) {
	var events []*index.Entry
	collected := false
	for _, o := range s.ix.Objects("Event") {
		collected = collected || s.Namespace == "" || o.Namespace == s.Namespace
		if e := o.Event(); e != nil && e.Object == s.Ref {
			events = append(events, e)
		}
	}
	slices.SortFunc(events, func(a, b *index.Entry) int { return cmp.Or(cmp.Compare(a.End, b.End), a.Compare(b)) })
	var rows [][]string
	for _, e := range events {
		eventType, age := "Normal", s.age(e.End)
		if e.Severity > index.Info {
			eventType = "Warning"
		}
		if e.Count > 1 {
			age += fmt.Sprintf(" (x%d over %s)", e.Count, s.age(e.Time))
		}
		rows = append(
			rows,
			[]string{
				eventType,
				e.Reason,
				age,
				fmt.Sprintf("%.40s", e.Actor),
				strings.Join(prose.Wrap(prose.Clip(strings.TrimSpace(e.Message), 400), 80), "\n"),
			},
		)
	}
	switch {
	case len(rows) > 0:
		f.table("Events", []string{"Type", "Reason", "Age", "From", "Message"}, rows)
	case collected || s.collected("events"):
		f.addOrNone("Events")
	default:
		f.add("Events", notCollected)
	}
}

const notCollected = "<not collected>"

// collected reports whether the list of a kind was collected for the subject's namespace.
func (s *subject) collected(kind string) bool { return s.ix.Collected(s.ix.Kind(kind), s.Namespace) }

func (s *subject) check(err error) {
	if s.err == nil {
		s.err = err
	}
}

func (s *subject) age(t index.Time) string {
	if t == 0 {
		return ""
	}
	return kube.Age(t, s.ix.Now)
}

// moment gives a time with its age, or "".
func (s *subject) moment(t index.Time) string {
	if t == 0 {
		return ""
	}
	if t > s.ix.Now {
		return t.String()
	}
	return t.String() + " (" + s.age(t) + " ago)"
}

// timeAt is the moment in a field of v.
func (s *subject) timeAt(v *index.Value, key string) string {
	return s.moment(index.ParseTime(v.Text(key)))
}
