package demo

import (
	"archive/tar"
	"cmp"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
)

// Files are contents by path.
type Files map[string][]byte

// Root is the folder under which a cluster's files lie.
const Root = "must-gather.local.1/made-up-image/"

// Files writes the cluster out in must-gather layout, or as a log bundle if it never came up.
func (c *Cluster) Files() Files {
	if c.bootstrap != nil {
		return c.bootstrap.files
	}
	files, lists := Files{}, map[string]List{}
	for _, k := range c.keys("") {
		if c.changed != nil && !c.changed[k] {
			continue
		}
		group, _, versioned := strings.Cut(apiVersions[k.kind], "/")
		if !versioned {
			group = "core"
		}
		folder := group + "/" + plural(k.kind)
		whole := appendYAML([]byte("---\n"), c.objects[k], "", "")
		switch {
		case k.kind == "Namespace":
			files[Root+"namespaces/"+k.name+"/"+k.name+".yaml"] = whole
		case k.namespace == "":
			files[Root+"cluster-scoped-resources/"+folder+"/"+k.name+".yaml"] = whole
		case k.kind == "Pod":
			files[Root+"namespaces/"+k.namespace+"/pods/"+k.name+"/"+k.name+".yaml"] = whole
			fallthrough
		default:
			path := Root + "namespaces/" + k.namespace + "/" + folder + ".yaml"
			lists[path] = append(lists[path], c.objects[k])
		}
	}
	for path, items := range lists {
		first := items[0].(Map)
		files[path] = appendYAML([]byte("---\n"), Map{"apiVersion": first["apiVersion"], "items": items,
			"kind": first["kind"].(string) + "List"}, "", "")
	}
	for path, lines := range c.logs {
		slices.SortStableFunc(lines, func(a, b logLine) int { return a.at.Compare(b.at) })
		for _, line := range lines {
			files[Root+path] = append(append(files[Root+path], line.text...), '\n')
		}
	}
	for path, content := range c.extra {
		files[Root+path] = content
	}
	if _, given := c.extra["timestamp"]; c.changed == nil && !given {
		const goTime = "2006-01-02 15:04:05.999999999 -0700 MST m=+0.1\n"
		files[Root+"timestamp"] = []byte(c.Ago(2).Format(goTime) + c.Now.Format(goTime))
	}
	return files
}

// Paths returns the paths in order.
func (f Files) Paths() []string { return slices.Sorted(maps.Keys(f)) }

// WriteTar writes the files as a plain tar.
func (f Files) WriteTar(w io.Writer) error {
	tw := tar.NewWriter(w)
	for _, path := range f.Paths() {
		if err := tw.WriteHeader(
			&tar.Header{Name: path, Size: int64(len(f[path])), Mode: 0o644, ModTime: time.Unix(1e9, 0)},
		); err != nil {
			return err
		}
		if _, err := tw.Write(f[path]); err != nil {
			return err
		}
	}
	return tw.Close()
}

// WriteTarGz writes the files as a .tar.gz.
func (f Files) WriteTarGz(w io.Writer) error {
	zw := gzip.NewWriter(w)
	return cmp.Or(f.WriteTar(zw), zw.Close())
}

// WriteFolder writes the files under dir.
func (f Files) WriteFolder(dir string) error {
	for path, content := range f {
		path = filepath.Join(dir, path)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, 0o644)); err != nil {
			return err
		}
	}
	return nil
}
