package index

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"inquest/archive"
)

// ErrSeveralClusters is wrapped by the error for input that would mix two clusters.
var ErrSeveralClusters = errors.New("not of one cluster")

// A clusterSign is evidence of which cluster a folder holds.
type clusterSign struct {
	id, name string
	archive  int
	root     string
}

func (s clusterSign) String() string {
	if s.name != "" && s.id != "" {
		return fmt.Sprintf("%s (%s)", s.name, s.id)
	}
	return cmp.Or(s.id, s.name, "a cluster")
}

func (s clusterSign) contradicts(o clusterSign) bool {
	if s.archive == o.archive && s.root != o.root && strings.Contains("/"+s.root+"/"+o.root, "/"+hostedPrefix) && hostedRoot(s.root) != hostedRoot(o.root) {
		return true
	}
	if s.id != "" && o.id != "" {
		return s.id != o.id
	}
	return s.name != "" && o.name != "" && s.name != o.name
}

func (l *loader) checkOneCluster(objects []*Object) error {
	signs := l.clusterSigns(objects)
	for i, a := range signs {
		for _, b := range signs[:i] {
			if !a.contradicts(b) {
				continue
			}
			err := fmt.Errorf("%w: it holds %s under %q and %s under %q; pick one with --root PATH", ErrSeveralClusters, b, b.root, a, a.root)
			if a.archive != b.archive {
				err = fmt.Errorf("%w: it is of %s, but %s is of %s", ErrSeveralClusters, a, l.Archives[b.archive].Path, b)
			}
			return &archive.InputError{Path: l.Archives[a.archive].Path, Err: err}
		}
	}
	return nil
}

func (l *loader) clusterSigns(objects []*Object) []clusterSign {
	byRoot := map[Origin]clusterSign{}
	var last Origin
	for _, o := range objects {
		identifies := o.Group == "config.openshift.io" && (o.Kind == "ClusterVersion" || o.Kind == "Infrastructure")
		if !identifies && o.Origin.File == last.File && o.Origin.Archive == last.Archive {
			continue
		}
		last = o.Origin
		key := Origin{Archive: o.Origin.Archive, File: cmp.Or(hostedRoot(o.Origin.File), ".")}
		if identifies {
			key.File = rootOf(o.Origin.File)
		}
		sign := byRoot[key]
		sign.archive, sign.root = key.Archive, key.File
		if identifies {
			v := l.pool[0].decode(o)
			id := v.Text("spec", "clusterID")
			if id != "" && sign.id != "" && id != sign.id { // loose files of two clusters in one folder
				key.Line, key.File = o.Origin.Line, o.Origin.File
			}
			sign.id, sign.name = cmp.Or(id, sign.id), cmp.Or(v.Text("status", "infrastructureName"), sign.name)
		}
		byRoot[key] = sign
	}
	// Signs that name their cluster go first, so that an error can name both.
	return slices.SortedFunc(maps.Values(byRoot), func(a, b clusterSign) int {
		return cmp.Or(a.archive-b.archive, min(len(b.id), 1)-min(len(a.id), 1), cmp.Compare(a.root, b.root), cmp.Compare(a.id, b.id))
	})
}

// hostedRoot is the folder of the hosted cluster that name lies in, or "".
func hostedRoot(name string) string {
	i := strings.LastIndex("/"+name, "/"+hostedPrefix)
	if i < 0 {
		return ""
	}
	folder, _, _ := strings.Cut(name[i:], "/")
	if path.Ext(folder) == ".yaml" {
		return ""
	}
	return name[:i] + folder
}

func rootOf(name string) string {
	root, _, found := strings.Cut("/"+name, "/cluster-scoped-resources/")
	if !found {
		return path.Dir(name)
	}
	return cmp.Or(strings.TrimPrefix(root, "/"), ".")
}
