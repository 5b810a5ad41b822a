package index

import (
	"slices"
	"strings"

	"inquest/index/internal/scan"
)

// platformManagers holds the names that the cluster shows to be of its own programs.
type platformManagers map[string]bool

// IsPlatformManager reports whether a field manager is a part of Kubernetes or OpenShift, and so neither a person's
// tool nor a program that was added to the cluster. It is one that writes the status of the platform's kinds, did most
// of its writing during the install, or is named after the platform or one of its workloads or containers.
func (ix *Index) IsPlatformManager(name string) bool {
	program, _, _ := strings.Cut(name, "/") // the rest names one of its controllers
	switch {
	case name == "oc", strings.HasPrefix(name, "kubectl"): // the platform's own clients can write anything, at any time
		return false
	case name == "ancient-changes", name == "before-first-apply": // the API server's names for writes that it has lost track of
		return true
	}
	return ix.managers[name] || ix.managers[program] || hasPlatformName(program)
}

func hasPlatformName(name string) bool {
	first := name[:strings.IndexAny(name+"-", "-.")]
	return first == "openshift" || first == "kube" || first == "kubelet"
}

func (o *Object) writes() []scan.Write {
	if o.status == nil {
		return nil
	}
	return o.status.Writes
}

func findPlatformManagers(ix *Index) {
	ix.managers = platformManagers{}
	lead := map[string]int{} // of a manager's writes during the install over its later ones
	for _, objects := range ix.objects {
		for _, o := range objects {
			for _, w := range o.writes() {
				switch {
				case w.ToStatus && isPlatformGroup(o.Group):
					ix.managers[w.Manager] = true
				case w.Time != 0 && ix.InInstall(Time(w.Time)):
					lead[w.Manager]++
				default:
					lead[w.Manager]--
				}
			}
		}
	}
	for name, by := range lead {
		ix.managers[name] = ix.managers[name] || by > 0
	}
	for _, o := range slices.Concat(ix.Objects("Deployment"), ix.Objects("DaemonSet"), ix.Objects("CronJob")) {
		if isPlatformNamespace(ix, o.Namespace) {
			ix.managers[o.Name] = true
		}
	}
	for _, pod := range ix.Pods {
		if isPlatformNamespace(ix, pod.Namespace) {
			for _, c := range pod.Containers {
				ix.managers[c.Name] = true
			}
		}
	}
}

func isPlatformGroup(group string) bool {
	return !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io") || strings.HasSuffix(group, ".openshift.io") ||
		group == "operators.coreos.com" || group == "monitoring.coreos.com"
}

// isPlatformNamespace leaves out the namespaces of added operators, which are named like the platform's.
func isPlatformNamespace(ix *Index, name string) bool {
	if !hasPlatformName(name) || name == "openshift-operators" {
		return false
	}
	o := ix.Object(RefTo("Namespace", "", name))
	return o == nil || ix.Cluster.InstallEnd() == 0 || ix.InInstall(o.Created)
}
