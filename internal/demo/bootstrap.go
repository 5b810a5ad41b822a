package demo

import (
	"cmp"
	"fmt"
	"path"
	"strings"
)

// A Bootstrap is an install that has no cluster yet, as the installer's log bundle shows it.
type Bootstrap struct {
	c     *Cluster
	files Files
	root  string
}

// BootstrapHost is the folder of the bootstrap machine. A master's is control-plane/ADDRESS.
const BootstrapHost = "bootstrap"

// Bootstrap puts a log bundle in the cluster's place. The first call begins an install an hour before the gather.
func (c *Cluster) Bootstrap() *Bootstrap {
	if c.bootstrap == nil {
		c.bootstrap = &Bootstrap{c: c, files: Files{}, root: "log-bundle-" + c.Now.Format("20060102150405") + "/"}
		c.bootstrap.Append("failed-units.txt", "0 loaded units listed.")
		c.bootstrap.Systemd(BootstrapHost, "kubelet", 60, "Started Kubernetes Kubelet.")
		c.bootstrap.Say(BootstrapHost, "crio", 0, "Checking image status")
	}
	return c.bootstrap
}

// Loosen leaves only the journals, as files that someone saved by hand.
func (b *Bootstrap) Loosen() {
	loose := Files{}
	for name, content := range b.files {
		if strings.Contains(name, "/journals/") {
			loose[fmt.Sprintf("%s-%s.txt", path.Base(path.Dir(path.Dir(name))),
				strings.TrimSuffix(path.Base(name), ".log"))] = content
		}
	}
	b.files = loose
}

// Append adds lines to a file of the bundle.
func (b *Bootstrap) Append(name string, lines ...string) {
	for _, line := range lines {
		b.files[b.root+name] = append(b.files[b.root+name], line+"\n"...)
	}
}

// programs gives the name under which a unit logs, where that is not its own.
var programs = map[string]string{"bootkube": "bootkube.sh", "release-image": "release-image-download.sh",
	"kubelet": "kubenswrapper"}

// Say adds lines of a unit's own to its journal. Calls for one unit must be in time order.
func (b *Bootstrap) Say(host, unit string, minutes float64, lines ...string) {
	for _, line := range lines {
		b.journal(host, unit, minutes, cmp.Or(programs[unit], unit)+"[2210]: "+line)
	}
}

// Systemd adds what systemd says of a unit.
func (b *Bootstrap) Systemd(host, unit string, minutes float64, line string) {
	b.journal(host, unit, minutes, "systemd[1]: "+line)
}

// Fail has a unit print its last lines, and exit in failure.
func (b *Bootstrap) Fail(host, unit string, minutes float64, lines ...string) {
	b.Say(host, unit, minutes, lines...)
	b.Systemd(host, unit, minutes, unit+".service: Main process exited, code=exited, status=1/FAILURE")
	b.Systemd(host, unit, minutes, unit+".service: Failed with result 'exit-code'.")
}

func (b *Bootstrap) journal(host, unit string, minutes float64, line string) {
	name := host + "/journals/" + unit + ".log"
	if b.files[b.root+name] == nil {
		const layout = "Mon 2006-01-02 15:04:05 MST"
		b.Append(name, "-- Logs begin at "+b.c.Ago(61).Format(layout)+", end at "+b.c.Now.Format(layout)+". --")
	}
	hostname := "host-" + strings.ReplaceAll(path.Base(host), ".", "-")
	b.Append(name, b.c.Ago(minutes).Format("Jan 02 15:04:05 ")+hostname+" "+line)
}

// Render takes bootkube through the stages before the control plane starts.
func (b *Bootstrap) Render(minutes float64) {
	b.Say(BootstrapHost, "release-image", minutes+1, "Pulling registry.example/release...")
	b.Systemd(BootstrapHost, "release-image", minutes, "Finished Download the OpenShift Release Image.")
	b.Say(BootstrapHost, "bootkube", minutes, "Moving OpenShift manifests in with the rest of them",
		"Rendering Cluster Version Operator Manifests...", "Rendering MCO manifests...")
}
