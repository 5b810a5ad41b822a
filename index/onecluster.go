package index

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"inquest/archive"
	"inquest/index/internal/layout"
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
	if s.archive == o.archive && layout.HostedRoot(s.root) != layout.HostedRoot(o.root) {
		return true
	}
	if s.id != "" && o.id != "" {
		return s.id != o.id
	}
	return s.name != "" && o.name != "" && s.name != o.name
}

func checkOneCluster(a *assembly, objects []*Object) error {
	signs := clusterSigns(a, objects)
	for i, sign := range signs {
		for _, first := range signs[:i] {
			if !sign.contradicts(first) {
				continue
			}
			err := fmt.Errorf("%w: it holds %s under %q and %s under %q; pick one with --root PATH",
				ErrSeveralClusters, first, first.root, sign, sign.root)
			if sign.archive != first.archive {
				err = fmt.Errorf("%w: it is of %s, but %s is of %s", ErrSeveralClusters, sign, a.ix.Archives[first.archive].Path, first)
			}
			return &archive.InputError{Path: a.ix.Archives[sign.archive].Path, Err: err}
		}
	}
	return nil
}

func clusterSigns(a *assembly, objects []*Object) []clusterSign {
	byRoot := map[Origin]clusterSign{}
	var last Origin
	for _, o := range objects {
		identifies := o.Group == "config.openshift.io" && (o.Kind == "ClusterVersion" || o.Kind == "Infrastructure")
		if !identifies && o.Origin.File == last.File && o.Origin.Archive == last.Archive {
			continue
		}
		last = o.Origin
		key := Origin{Archive: o.Origin.Archive, File: cmp.Or(layout.HostedRoot(o.Origin.File), ".")}
		if identifies {
			key.File = layout.Locate(o.Origin.File).Root
		}
		sign := byRoot[key]
		sign.archive, sign.root = key.Archive, key.File
		if identifies {
			v := a.decode(o)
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
