package index

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"inquest/archive"
	"inquest/index/internal/layout"
	"inquest/index/internal/logstore"
	"inquest/index/internal/scan"
)

// A scannedLog is a Log in the making.
type scannedLog struct {
	*Log
	place   layout.File
	opening uint64 // hashes its first line
}

func addLog(a *assembly, f *scan.File, file sourceFile) *Log {
	store := &logstore.Log{
		File: file.File, Blocks: f.Log.Blocks, SavedTail: f.Log.Tail,
		Mode:     scan.LogMode(f, a.opts.Only != nil),
		Previous: f.Place.Previous,
		Rank:     rankOf(f.Place),
	}
	log := &Log{Origin: file.at(1), Previous: f.Place.Previous, store: store}
	a.logs = append(a.logs, scannedLog{Log: log, place: f.Place, opening: f.Log.Opening})
	if store.Mode.Audit {
		a.ix.audits = append(a.ix.audits, log)
	} else {
		a.ix.Logs = append(a.ix.Logs, log)
	}
	for _, b := range store.Blocks {
		for _, d := range b.Damage {
			a.ix.Problems = append(a.ix.Problems, Problem{Origin: file.at(d.Line), Damage: true, Message: d.Message})
		}
	}
	return log
}

func rankOf(place layout.File) logstore.Rank {
	switch {
	case place.Copy == layout.Retry:
		return logstore.RetryRank
	case place.Copy == layout.Rotated:
		return logstore.RotatedRank
	case place.Copy == layout.Excerpt, place.Previous:
		return logstore.PreviousRank
	}
	return logstore.CurrentRank
}

// settleLogs completes what the scan could not know: whose each log is, its
// years, and which of its lines another file repeats.
func settleLogs(a *assembly) {
	ix := a.ix
	a.each(len(a.logs), func(w worker, i int) {
		log := a.logs[i]
		log.store.Year, log.store.Hosts = int64(ix.yearOf), ix.hosts
		if host := log.place.Host; host != "" { // before a host has its name
			log.store.Hosts = logstore.Hosts{"localhost": host, "localhost.localdomain": host}
			maps.Copy(log.store.Hosts, ix.hosts)
		}
		a.unreadable(log.Origin, log.store.Settle(w.logs, int64(ix.Now)))
		log.First, log.Last, log.Nodes = Time(log.store.First), Time(log.store.Last), log.store.Nodes
		findOwner(ix, log.Log, log.place)
		log.store.Nodes, log.store.Journal = log.Nodes, log.Unit != ""
	})
	ix.logByFile = map[*archive.File]*Log{}
	originals := adoptCopies(a.logs)
	streams := map[streamKey][]*logstore.Log{}
	for _, log := range a.logs {
		ix.logByFile[log.store.File] = log.Log
		key := streamOf(cmp.Or(originals[log.Log], log))
		streams[key] = append(streams[key], log.store)
	}
	for _, files := range streams {
		logstore.HideOverlaps(files)
		stream := make([]*Log, len(files))
		for i, file := range files {
			stream[i] = ix.logByFile[file.File]
			stream[i].stream = stream
		}
	}
	a.each(len(a.logs), func(w worker, i int) { a.unreadable(a.logs[i].Origin, a.logs[i].store.DropHidden(w.logs)) })

	byName := slices.Concat(ix.Logs, ix.audits)
	slices.SortStableFunc(byName, func(x, y *Log) int {
		return cmp.Or(cmp.Compare(x.Name(), y.Name()), cmp.Compare(x.First, y.First))
	})
	for i, log := range byName {
		log.store.Ordinal = i
	}
}

// A streamKey is what the files of one container or unit have in common.
type streamKey struct {
	object  Ref
	actor   string
	opening uint64
}

func streamOf(log scannedLog) streamKey {
	switch {
	case log.Unit != "":
		return streamKey{actor: log.Unit}
	case log.store.Mode.Audit: // rotation renames these
		return streamKey{opening: log.opening}
	case log.Object.Kind == "Log": // a name alone does not make two loose files one log
		return streamKey{object: log.Object, opening: log.opening}
	}
	return streamKey{object: log.Object, actor: log.Container}
}

// findOwner says whose log it is, from its place, the hosts in its lines, and the pods and nodes of the cluster.
func findOwner(ix *Index, log *Log, place layout.File) {
	log.Object = Ref{Kind: "Log", Namespace: place.Namespace, Name: place.Name}
	switch {
	case log.store.Mode.Audit:
		log.Object.Namespace, log.Nodes = place.Server, nodeIn(ix, place.Name)
	case place.Pod != "":
		log.Object, log.Container = podNamed(ix, place.Namespace, place.Pod), place.Container
	case place.Container != "": // of a host that runs no cluster yet
		log.Object.Name, log.Container = place.Container, place.Container
	case place.Unit != "":
		log.Unit = place.Unit
	case len(log.Nodes) > 0:
		log.Unit = layout.UnitNamed(place.Name)
	default:
		matchPod(ix, log, place.Namespace, place.Name)
		if log.Object.Kind != "Pod" {
			matchFolder(ix, log, place.Name)
		}
	}
	if len(log.Nodes) == 0 && place.Node != "" {
		log.Nodes = []string{ix.hosts.Node(place.Node)}
	}
	if log.Unit != "" && len(log.Nodes) == 1 {
		log.Object = RefTo("Node", "", log.Nodes[0])
	} else if pod := ix.Pod(log.Object); pod != nil && pod.Node != "" {
		log.Nodes = []string{pod.Node}
	} else if log.Unit == "" && !log.store.Mode.Audit && place.Node == "" {
		log.Nodes = nodeIn(ix, log.Object.Name)
	}
}

// podNamed fills in the namespace where it is not given, and only one pod has the name.
func podNamed(ix *Index, namespace, name string) Ref {
	if namespace == "" {
		found := 0
		for _, p := range ix.Pods {
			if p.Name == name {
				namespace = p.Namespace
				found++
			}
		}
		if found > 1 {
			namespace = ""
		}
	}
	return RefTo("Pod", namespace, name)
}

// matchFolder finds the pod that one of the log's folders is named after, and the container that the rest names.
func matchFolder(ix *Index, log *Log, name string) {
	folders := strings.Split(path.Dir(log.Origin.File), "/")
	var best *Pod
	for _, p := range ix.Pods {
		if slices.Contains(folders, p.Name) && (best == nil || slices.Contains(folders, p.Namespace)) {
			best = p
		}
	}
	if best == nil {
		return
	}
	log.Object, log.Container = best.Ref, name
	for _, c := range best.Containers {
		if slices.Contains(folders, c.Name) && name != c.Name {
			log.Container = c.Name
		}
	}
}

// matchPod finds the pod whose name is a part of a file's, between separators, and the container that follows it.
func matchPod(ix *Index, log *Log, namespace, name string) {
	var best *Pod
	var container string
	for _, p := range ix.Pods {
		before, rest, ok := strings.Cut(name, p.Name)
		isWhole := (before == "" || strings.ContainsAny(before[len(before)-1:], "-_.")) && (rest == "" || strings.ContainsAny(rest[:1], "-_."))
		if !ok || !isWhole || namespace != "" && namespace != p.Namespace {
			continue
		}
		if best == nil || len(p.Name) > len(best.Name) || p.Name == best.Name && strings.Contains(before, p.Namespace) {
			best, container = p, strings.TrimLeft(rest, "-_.")
		}
	}
	if best != nil {
		log.Object, log.Container = best.Ref, container
		if container == "" && len(best.Containers) == 1 {
			log.Container = best.Containers[0].Name
		}
	}
}

// nodeIn returns the node whose name is part of name, as in those of static pods, or nil.
func nodeIn(ix *Index, name string) []string {
	var best string
	for _, node := range ix.hosts {
		better := len(node) > len(best) || len(node) == len(best) && node < best
		if better && strings.Contains("-"+name+"-", "-"+node+"-") {
			best = node
		}
	}
	if best != "" {
		return []string{best}
	}
	if len(ix.Nodes) > 0 || strings.Contains(name, "operator") || strings.Contains(name, "guard") {
		return nil
	}
	for _, prefix := range staticPodPrefix {
		if node, ok := strings.CutPrefix(name, prefix); ok {
			return []string{node}
		}
	}
	return nil
}
