package demo

import (
	"fmt"
	"io/fs"
	"maps"
	"time"

	"inquest/internal/base/match"

	"gopkg.in/yaml.v3"
)

// A Base is the objects of a real must-gather, over which faults can be written.
type Base struct {
	objects map[key]Map
}

var baseFiles = match.MustCompile(
	`/(clusteroperators|clusterversions|infrastructures|nodes|machineconfigpools|machineconfigs|etcds|kubeapiservers|` +
		`kubecontrollermanagers|kubeschedulers|ingresscontrollers|pods/[^/]+)(/[^/]+)?\.yaml$`,
)

// ReadBase reads the objects that faults change from an unpacked must-gather.
func ReadBase(files fs.FS) (*Base, error) {
	b := &Base{map[key]Map{}}
	return b, fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !baseFiles.MatchString(path) {
			return err
		}
		content, err := fs.ReadFile(files, path)
		if err != nil {
			return err
		}
		var doc Map
		if err := yaml.Unmarshal(content, &doc); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		for _, item := range append(ListAt(doc, "", "items"), doc) {
			object := item.(Map)
			if kind, _ := object["kind"].(string); apiVersions[kind] == object["apiVersion"] {
				delete(At(object, "metadata"), "managedFields")
				b.objects[key{kind, text(object, "metadata", "namespace"), NameOf(object)}] = object
			}
		}
		return nil
	})
}

// Overlay returns the base as a cluster at a later time. Its Files are only what faults then change.
func (b *Base) Overlay(now time.Time) *Cluster {
	c := newCluster(0)
	c.Now, c.changed = now, map[key]bool{}
	for k, object := range b.objects {
		c.objects[k] = deepCopy(object).(Map)
	}
	for _, k := range c.keys("Node") {
		if _, master := At(c.objects[k], "metadata labels")["node-role.kubernetes.io/master"]; master {
			c.Masters = append(c.Masters, k.name)
		} else {
			c.Workers = append(c.Workers, k.name)
		}
	}
	c.Version = text(c.objects[key{"ClusterVersion", "", "version"}], "status desired", "version")
	return c
}

func deepCopy(v any) any {
	switch v := v.(type) {
	case Map:
		out := maps.Clone(v)
		for key := range out {
			out[key] = deepCopy(out[key])
		}
		return out
	case List:
		out := make(List, len(v))
		for i := range out {
			out[i] = deepCopy(v[i])
		}
		return out
	}
	return v
}
