// Package cluster runs a one-node Kubernetes cluster in Linux namespaces of its own.
// Isolate is called on the host. All else is for the program that Isolate runs.
package cluster

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
)

// Node is the name of the only node, and StorageClass that of the only class.
const (
	Node         = "worker-0"
	StorageClass = "standard"
)

const (
	nodeAddress = "10.0.0.10"
	serviceNet  = "10.96.0.0/16"
	podNet      = "10.128.0.0/20"
)

const cgroupRoot = "/sys/fs/cgroup/"

var controllers = []string{"cpu", "cpuacct", "cpuset", "memory", "devices", "freezer", "blkio", "pids", "systemd"}

// Users may do anything, and appear in the audit log. The lab's own user does not.
var Users = []string{"alice", "bob", "carol", "dave", "erin", "ci-bot", "release-bot"}

// CheckHost says all that the machine lacks.
func CheckHost() error {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		return errors.New("needs Debian 12 on amd64")
	}
	var lacks []error
	if os.Geteuid() != 0 {
		lacks = append(lacks, errors.New("needs root, to make namespaces and cgroups"))
	}
	for _, controller := range controllers {
		if _, err := os.Stat(cgroupRoot + controller + "/tasks"); err != nil {
			lacks = append(lacks, fmt.Errorf("needs cgroup v1, with %s%s", cgroupRoot, controller))
			break
		}
	}
	for _, source := range []struct{ programs, advice string }{
		{"etcd kubeadm kube-apiserver kube-controller-manager kube-scheduler kube-proxy kubelet kubectl oc",
			"micromamba create -p DIR -c conda-forge kubernetes-server=1.34.3 kubernetes-node=1.34.3 kubernetes-client=1.34.3 etcd openshift-cli"},
		{"bash unshare mount hostname ip ldd apt-get dpkg javac jlink", "apt-get install util-linux iproute2 openjdk-17-jdk-headless"},
	} {
		var missing []string
		for program := range strings.FieldsSeq(source.programs) {
			if _, err := exec.LookPath(program); err != nil {
				missing = append(missing, program)
			}
		}
		if missing != nil {
			lacks = append(lacks, fmt.Errorf("needs %s on PATH:\n  %s", strings.Join(missing, ", "), source.advice))
		}
	}
	return errors.Join(lacks...)
}
