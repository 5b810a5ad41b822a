package cluster

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// cgroups are the lab's folders, one for each of controllers. They lie below the caller's, whose limits therefore hold.
type cgroups []string

// cgroupsFor names them after dir, so that a run clears what a killed one left.
func cgroupsFor(dir string) (groups cgroups, err error) {
	own, err := os.ReadFile("/proc/self/cgroup")
	if err != nil {
		return nil, err
	}
	name := fmt.Sprintf("inquest-lab-%.4x", sha256.Sum256([]byte(dir)))
	for _, controller := range controllers {
		line := regexp.MustCompile(`(?m)^\d+:(?:name=)?` + controller + `:(.*)$`).FindSubmatch(own)
		if line == nil {
			return nil, fmt.Errorf("needs cgroup v1, with %s in a hierarchy of its own", controller)
		}
		groups = append(groups, filepath.Join(cgroupRoot, controller, string(line[1]), name))
	}
	return groups, nil
}

func (g cgroups) file(name string) string {
	controller, _, _ := strings.Cut(name, ".")
	return filepath.Join(g[slices.Index(controllers, controller)], name)
}

// read returns a counter, or 0 if it cannot be read.
func (g cgroups) read(name string) float64 {
	text, _ := os.ReadFile(g.file(name))
	n, _ := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
	return n
}

func (g cgroups) create() error {
	if err := g.remove(); err != nil {
		return err
	}
	for _, group := range g {
		if err := os.Mkdir(group, 0o755); err != nil {
			return err
		}
	}
	settings := map[string]string{"memory.limit_in_bytes": "5G", "pids.max": "8000"}
	for _, name := range []string{"cpuset.cpus", "cpuset.mems"} {
		inherited, err := os.ReadFile(filepath.Join(g.file(name), "..", "..", name))
		if err != nil {
			return err
		}
		settings[name] = string(inherited)
	}
	for name, value := range settings {
		if err := os.WriteFile(g.file(name), []byte(value), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// remove waits for the processes to end. The kernel keeps a cgroup that has one, so success shows that none is left.
func (g cgroups) remove() (err error) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		err = nil
		for _, group := range g {
			err = errors.Join(err, removeCgroup(group))
		}
		if err == nil {
			return nil
		}
	}
	return fmt.Errorf("a process or cgroup is left: %w", err)
}

func removeCgroup(group string) error {
	entries, err := os.ReadDir(group)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if path := filepath.Join(group, entry.Name()); entry.IsDir() {
			err = errors.Join(err, removeCgroup(path))
		} else if entry.Name() == "freezer.state" { // a frozen process cannot die
			err = errors.Join(err, os.WriteFile(path, []byte("THAWED"), 0o644))
		}
	}
	return errors.Join(err, os.Remove(group))
}
