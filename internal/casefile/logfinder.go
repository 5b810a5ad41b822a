package casefile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

// A logFinder turns a LogsRequest into files.
type logFinder struct {
	LogsRequest
	ix    *index.Index
	notes []string
	// node is set for a journal, which may hold the lines of other nodes too.
	node string
	// units are set where the journal holds the lines of others too.
	units []string
}

// keeps reports whether a line of the files that were found is one that was asked for.
func (f *logFinder) keeps(l *index.Line) bool {
	return (f.node == "" || l.Node == f.node) && (f.units == nil || slices.Contains(f.units, strings.ToLower(l.Entry().Actor)))
}

func (f *logFinder) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(f.notes, text) {
		f.notes = append(f.notes, text)
	}
}

// find returns at least one log, or an error.
func (f *logFinder) find() ([]*index.Log, error) {
	var pods []index.Ref
	var err error
	switch kind, name := f.target(); {
	case kind == "node":
		return f.journals(name)
	case f.Selector != "":
		pods, err = f.selectedPods()
	case kind == "pod":
		pods, err = f.namedPod(name)
	default:
		pods, err = f.podsOfWorkload()
	}
	if err != nil {
		return nil, err
	}
	var logs []*index.Log
	var gaps []error
	for _, pod := range pods {
		own, err := f.containerLogs(pod)
		logs, gaps = append(logs, own...), append(gaps, err)
	}
	if len(logs) == 0 {
		return nil, errors.Join(gaps...)
	}
	for _, gap := range gaps {
		if gap != nil {
			f.note("%v", gap)
		}
	}
	return logs, nil
}

// hostNamed returns the node with a journal that a name means: the one that it is, or else the only one that it ends.
func (f *logFinder) hostNamed(name string) (string, error) {
	var hosts []string
	for _, log := range f.ix.Logs {
		if log.Unit != "" {
			hosts = append(hosts, log.Nodes...)
		}
	}
	slices.Sort(hosts)
	hosts = slices.Compact(hosts)
	var ending []string
	for _, host := range hosts {
		if host == name || strings.HasPrefix(host, name+".") || strings.HasPrefix(name, host+".") { // either may lack its domain
			return host, nil
		}
		if short, _, _ := strings.Cut(host, "."); strings.HasSuffix(short, "-"+name) {
			ending = append(ending, host)
		}
	}
	switch meant := match.Closest(name, hosts); {
	case f.ix.Node(name) != nil:
	case len(ending) == 1:
		return ending[0], nil
	case len(ending) > 1:
		return "", Invalidf("%s all end in %s; name one", prose.List(ending), name)
	case meant != "":
		return "", NotFoundf("the archive has no journal of node %s; did you mean %s?", name, meant)
	}
	return "", NotFoundf("the archive has no journal of node %s; a must-gather usually has only the masters'", name)
}

func (f *logFinder) journals(name string) (logs []*index.Log, err error) {
	if f.node, err = f.hostNamed(name); err != nil {
		return nil, err
	}
	unit := strings.ReplaceAll(cmp.Or(f.Unit, "kubelet"), ".service", "")
	wanted := strings.Split(strings.ToLower(unit), ",")
	var units []string
	var whole, all []*index.Log
	for _, log := range f.ix.Logs {
		if log.Unit == "" || !slices.Contains(log.Nodes, f.node) {
			continue
		}
		if units = append(units, log.Unit); log.Unit != "kernel" { // dmesg has no times to be merged by
			all = append(all, log)
		}
		if slices.Contains(wanted, strings.ToLower(log.Unit)) {
			logs = append(logs, log)
		} else if log.Unit == AllUnits {
			whole = append(whole, log)
		}
	}
	slices.Sort(units)
	switch {
	case len(logs) > 0:
	case unit == AllUnits && len(all) > 0:
		logs = all
	case len(whole) > 0:
		logs, f.units = whole, wanted
		f.note("the lines of %s in the node's whole journal; --unit journal gives them all", unit)
	default:
		err = NotFoundf("node %s has no journal of %s, only of %s", name, unit, strings.Join(slices.Compact(units), ", "))
	}
	return logs, err
}

// namedPod goes by logs first, as an archive may hold them without their pod.
func (f *logFinder) namedPod(name string) (pods []index.Ref, err error) {
	isPod := func(r index.Ref) bool { return r.Name == name && (f.Namespace == "" || r.Namespace == f.Namespace) }
	for _, log := range f.ix.Logs {
		if log.Unit == "" && isPod(log.Object) && !slices.Contains(pods, log.Object) {
			pods = append(pods, log.Object)
		}
	}
	if len(pods) > 1 {
		return nil, Invalidf("%s and %s both have a pod %s; pick one with -n", pods[0].Namespace, pods[1].Namespace, name)
	}
	if len(pods) == 1 {
		return pods, nil
	}
	for _, p := range f.ix.Pods {
		if isPod(p.Ref) {
			return []index.Ref{p.Ref}, nil
		}
	}
	return nil, NotFoundf("pod %s: not found in the archive", name)
}

func (f *logFinder) selectedPods() (pods []index.Ref, err error) {
	found, err := ObjectQuery{Args: []string{"pods"}, Namespace: f.Namespace, Labels: f.Selector}.Find(f.ix)
	if err != nil {
		return nil, err
	}
	if len(found.Sections) == 0 {
		return nil, NotFoundf("no pod matches %s: %s", f.Selector, found.Notes[0])
	}
	return refsOf(found.Items()), nil
}

func refsOf(items []kube.Item) (refs []index.Ref) {
	for _, it := range items {
		refs = append(refs, it.Ref)
	}
	return refs
}

func (f *logFinder) podsOfWorkload() ([]index.Ref, error) {
	found, err := ObjectQuery{Args: []string{f.Target}, Namespace: f.Namespace}.Find(f.ix)
	if err != nil {
		return nil, err
	}
	if found.NotFound != nil {
		return nil, found.NotFound
	}
	workloads := found.Items()
	if len(workloads) > 1 {
		return nil, Invalidf("%s and %s both have %s; pick one with -n",
			workloads[0].Namespace, workloads[1].Namespace, f.Target)
	}
	if !found.Sections[0].Kind.Namespaced {
		return nil, Invalidf("%s has no pods; logs takes a pod, a node, a workload or a Service", f.Target)
	}
	pods, err := kube.PodsOf(f.ix, workloads[0])
	switch {
	case err != nil:
		return nil, err
	case len(pods) == 0:
		return nil, NotFoundf("the archive has no pod of %s", workloads[0].Ref)
	case f.AllPods || len(pods) == 1:
		return refsOf(pods), nil
	}
	best := slices.MinFunc(refsOf(pods), f.comparePods)
	f.note("found %s, using %s; --all-pods takes them all", prose.Count(len(pods), "pod"), best.Short())
	return []index.Ref{best}, nil
}

// comparePods puts first the pod that has the log asked for, and then the one that oc would pick: ready, running,
// ready for longest, and oldest.
func (f *logFinder) comparePods(a, b index.Ref) int {
	rank := func(r index.Ref) int {
		pod := f.ix.Pod(r)
		hasLog := slices.ContainsFunc(f.ix.LogsOf(r), func(log *index.Log) bool { return log.Previous == f.Previous })
		switch {
		case !hasLog:
			return 3
		case pod.Phase != "Running":
			return 2
		case !pod.Ready:
			return 1
		}
		return 0
	}
	x, y := f.ix.Pod(a), f.ix.Pod(b)
	return cmp.Or(rank(a)-rank(b), cmp.Compare(x.ReadyChanged, y.ReadyChanged), cmp.Compare(x.Created, y.Created))
}

func (f *logFinder) containerLogs(pod index.Ref) (logs []*index.Log, err error) {
	var all []*index.Log
	var containers []string
	for _, log := range f.ix.Logs {
		if log.Unit != "" || log.Object != pod {
			continue
		}
		all = append(all, log)
		if !slices.Contains(containers, log.Container) {
			containers = append(containers, log.Container)
		}
	}
	if len(all) == 0 {
		return nil, NotFoundf("the logs of pod %s are empty, or were not collected", pod.Name)
	}
	name := f.Container
	if name == "" && !f.AllContainers {
		name = defaultContainer(f.ix.Object(pod), containers)
		if len(containers) > 1 {
			f.note("defaulted to container %s, out of: %s", name, strings.Join(containers, ", "))
		}
	}
	for _, log := range all {
		if (f.AllContainers || log.Container == name) && log.Previous == f.Previous {
			logs = append(logs, log)
		}
	}
	switch {
	case len(logs) > 0:
		return logs, nil
	case f.AllContainers && f.Previous:
		return nil, NotFoundf("no container of pod %s has a previous log", pod.Name)
	case f.AllContainers:
		return nil, NotFoundf("pod %s has only previous logs", pod.Name)
	case f.Previous:
		return nil, NotFoundf("container %s of pod %s has no previous log", name, pod.Name)
	}
	return nil, NotFoundf("pod %s has no current log of container %s; containers with a log: %s",
		pod.Name, name, strings.Join(containers, ", "))
}

// defaultContainer picks as oc does, among the containers that have a log.
func defaultContainer(pod *index.Object, logged []string) string {
	if pod == nil {
		return logged[0]
	}
	v, _ := pod.Decode() // without it, the first log will do
	annotations := v.Get("metadata", "annotations")
	preferred := []string{
		annotations.Text("kubectl.kubernetes.io/default-container"),
		annotations.Text("kubectl.kubernetes.io/default-logs-container"),
	}
	for _, name := range append(preferred, kube.Texts(v.Get("spec", "containers"), "name")...) {
		if slices.Contains(logged, name) {
			return name
		}
	}
	return logged[0]
}
