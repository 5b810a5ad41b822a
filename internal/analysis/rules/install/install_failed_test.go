package install_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/install"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestFailed(t *testing.T) {
	s := ruletest.For(t, install.Failed)
	const boot, master = demo.BootstrapHost, "control-plane/192.0.2.10"
	const badYAML = "F0209 06:00:00.000000       1 bootstrap.go:47] error parsing 99-chrony.yaml: did not find expected key"
	renderFails := func(c *demo.Cluster, times float64) {
		c.Bootstrap().Render(8)
		for i := range int(times) {
			c.Bootstrap().Fail(boot, "bootkube", 7-float64(i), "Rendering MCO manifests...", badYAML, "Removing the container")
		}
		c.Bootstrap().Say(boot, "bootkube", 1, "Rendering MCO manifests...")
	}
	waiting := func(c *demo.Cluster, minutes float64) {
		c.Bootstrap().Render(minutes)
		c.Bootstrap().Say(
			boot,
			"bootkube",
			minutes,
			"Starting cluster-bootstrap...",
			"Failed to create a manifest: no such kind yet",
			"\tPod Status:openshift-kube-apiserver/kube-apiserver\tDoesNotExist",
			"\tPod Status:openshift-cluster-version/cluster-version-operator\tReady",
		)
	}
	timesOut := func(c *demo.Cluster) {
		waiting(c, 50)
		for _, minutes := range []float64{30, 10} {
			c.Bootstrap().Fail(boot, "bootkube", minutes, "Starting cluster-bootstrap...",
				"Error: error while checking pod status: timed out waiting for the condition",
				"Gathering cluster resources ...", "error: the server has no such resource")
		}
	}
	loose := func(c *demo.Cluster) { c.Bootstrap().Loosen() }
	broken := ruletest.With(renderFails, 3)
	s.Unless(
		"that finished",
		timesOut,
		func(c *demo.Cluster) { c.Bootstrap().Say(boot, "bootkube", 1, "bootkube.service complete") },
	)
	s.Unless(
		"got past",
		broken,
		func(c *demo.Cluster) { c.Bootstrap().Say(boot, "bootkube", 0.5, "Rendering CCO manifests...") },
	)
	s.Reports("one failure of bootkube", ruletest.With(renderFails, 1), ruletest.Want{Severity: diagnose.Warning})
	s.Unless("One failure", func(c *demo.Cluster) { c.Bootstrap().Fail(boot, "release-image", 2, "Error: unauthorized") },
		func(c *demo.Cluster) { c.Bootstrap().Say(boot, "release-image", 1, "Pulling the release image...") })
	installer := func(lines ...string) ruletest.Change {
		return func(c *demo.Cluster) {
			text := ""
			for i, line := range lines {
				text += `time="` + c.Ago(float64(len(lines)-i)).Format(time.RFC3339) + `" ` + line + "\n"
			}
			c.Bootstrap().Loosen()
			c.Bootstrap().Append(".openshift_install.log", text)
		}
	}
	const began, gaveUp = `level=debug msg="OpenShift Installer 4.18.0"`, `level=error msg="Bootstrap failed to complete: timed out waiting for the condition"`
	s.Ignores("A slip", installer(began, gaveUp), installer(began, gaveUp, began, `level=info msg="Install complete!"`))
	s.Ignores(
		"A slip",
		installer(began, gaveUp),
		installer(began, `level=fatal msg="failed to fetch Metadata: failed to fetch dependency of \"Metadata\": failed UserInput: interrupt"`),
	)
	pullFails := func(c *demo.Cluster, minutes float64) {
		for _, ago := range []float64{minutes, minutes / 2, 0} {
			c.Bootstrap().Say(boot, "release-image", ago, "Error: initializing source: unauthorized: authentication required",
				"Pull failed. Retrying...")
		}
	}
	s.Limit("under 10 minutes", pullFails, 11, 9)
	const crashing = `E0209 06:00:00.000000 1 pod_workers.go:965] "Error syncing pod, skipping" err="failed to \"StartContainer\" for \"%s\" with CrashLoopBackOff"`
	const unregistered = `E0209 06:00:00.000000 1 kubelet_node_status.go:94] "Unable to register node with API server" err="dial tcp: lookup api-int.example.com: no such host"`
	kubelet := func(c *demo.Cluster, host, line string, times int, ended float64) {
		for i := range times {
			c.Bootstrap().Say(host, "kubelet", ended+float64(times-1-i), line)
		}
		c.Bootstrap().Say(host, "crio", 0, "Checking image status")
	}
	s.Limit(
		"under 3 times",
		func(c *demo.Cluster, times float64) { kubelet(c, boot, fmt.Sprintf(crashing, "etcd"), int(times), 1) },
		3,
		2,
	)
	s.Limit("last 10 minutes", func(c *demo.Cluster, minutes float64) { kubelet(c, master, unregistered, 5, minutes) }, 9, 11)
	s.Unless(
		"a registration",
		func(c *demo.Cluster) { kubelet(c, master, unregistered, 5, 2) },
		func(c *demo.Cluster) { c.Bootstrap().Say(master, "kubelet", 1, "Successfully registered node") },
	)
	s.Ignores("first 20 minutes", ruletest.All(ruletest.With(waiting, 21), loose),
		ruletest.All(ruletest.With(waiting, 19), loose))
	s.Limit("the first 10", waiting, 11, 9)
	failedUnit := func(c *demo.Cluster, name string) {
		c.Bootstrap().Append(master+"/failed-units.txt", "* "+name+".service loaded failed failed A service")
	}
	s.Ignores("can do without", ruletest.With(failedUnit, "ovs-configuration"), ruletest.With(failedUnit, "sssd"))
	version := func(c *demo.Cluster, state string) {
		c.Bootstrap().Append("resources/clusterversion.json",
			`{"apiVersion": "config.openshift.io/v1", "kind": "ClusterVersion", "metadata": {"name": "version"}, `+
				`"status": {"history": [{"version": "4.14.8", "state": "`+state+`", "startedTime": "2023-02-09T06:00:00Z"}]}}`)
	}
	s.Ignores("has completed", ruletest.All(broken, ruletest.With(version, "Partial")),
		ruletest.All(broken, ruletest.With(version, "Completed")))

	inRendering := ruletest.Want{
		Severity: diagnose.Critical,
		Says: []string{
			"bootkube keeps failing on the bootstrap machine: error parsing 99-chrony.yaml",
			"as far as rendering the MCO manifests",
			"failed 3 times",
		},
	}
	s.Reports("a bad manifest", broken, inRendering)
	s.Reports("a bad manifest, in loose journals", ruletest.All(broken, loose), inRendering)
	s.Reports(
		"the release image",
		ruletest.With(pullFails, 30),
		ruletest.Want{
			Severity: diagnose.Critical,
			Says:     []string{"release-image keeps failing", "unauthorized", "has not begun", "pull secret"},
		},
	)
	s.Reports(
		"no masters",
		timesOut,
		ruletest.Want{
			Severity: diagnose.Critical,
			Says: []string{
				"error while checking pod status",
				"waits for kube-apiserver (DoesNotExist).",
				"22623",
				"no logs of the masters",
			},
			Omits: []string{"no such resource", "as a result"},
		},
	)
	s.Reports("masters that cannot be reached", ruletest.All(timesOut, func(c *demo.Cluster) {
		c.Bootstrap().Append("gather.log", "Collecting info from 192.0.2.10", "Collecting info from 192.0.2.11")
		failedUnit(c, "sssd")
	}), ruletest.Want{Severity: diagnose.Critical, Says: []string{"as master 192.0.2.11 could not be reached", "as a result, bootkube keeps failing"}})
	s.Reports(
		"a master that cannot register",
		ruletest.All(timesOut, func(c *demo.Cluster) { kubelet(c, master, unregistered, 5, 1) }),
		ruletest.Want{Severity: diagnose.Critical, Says: []string{"as master 192.0.2.10 cannot register", "no such host"}},
	)
	s.Reports(
		"a master's service",
		ruletest.All(timesOut, func(c *demo.Cluster) {
			c.Bootstrap().Fail(master, "machine-config-daemon-firstboot", 40, "error: cannot pull the OS image")
		}),
		ruletest.Want{
			Severity: diagnose.Critical,
			Says:     []string{"as machine-config-daemon-firstboot keeps failing on master 192.0.2.10: cannot pull"},
		},
	)
	s.Reports("containers", ruletest.All(timesOut, func(c *demo.Cluster) {
		kubelet(c, boot, fmt.Sprintf(crashing, "kube-apiserver"), 3, 5)
		kubelet(c, boot, fmt.Sprintf(crashing, "etcd"), 3, 1)
		c.Bootstrap().Append("bootstrap/containers/etcd-0a1b2c3d4e5f.log",
			demo.Klog("F", c.Ago(2), "listen tcp: address already in use"), demo.Klog("E", c.Ago(2), "closing"))
	}), ruletest.Want{Severity: diagnose.Critical, Says: []string{"as container etcd keeps failing on the bootstrap machine: listen tcp", "container kube-apiserver"}})
	restarts := func(c *demo.Cluster, minutes float64) {
		c.Bootstrap().Fail(boot, "kubelet", minutes+1, "Error: no such file")
		c.Bootstrap().Fail(boot, "kubelet", minutes, "Error: no such file")
		c.Bootstrap().Say(boot, "kubelet", minutes-0.5, "Starting")
	}
	s.Counts("a kubelet that keeps exiting", ruletest.With(restarts, 1), 1)
	s.Counts("a kubelet that has run since", ruletest.With(restarts, 30), 0)
	recorded := func(c *demo.Cluster, result string) {
		c.Bootstrap().Append("bootstrap/services/bootkube.json", "[",
			`{"phase": "stage end", "stage": "mco-bootstrap", "result": "failure", "errorMessage": "error: bad key\nRemoving"},`,
			`{"phase": "service end", "result": "failure", "errorMessage": "error: bad key\nRemoving"},`,
			`{"phase": "stage end", "stage": "`+result+`", "result": "success"}`, "]")
	}
	s.Reports(
		"the service's records alone",
		ruletest.With(recorded, "check-api-url"),
		ruletest.Want{Severity: diagnose.Critical, Says: []string{"in its stage mco-bootstrap: bad key"}},
	)
	s.Counts("records of a stage that then succeeded", ruletest.With(recorded, "mco-bootstrap"), 0)
	s.Reports(
		"under way",
		ruletest.With(waiting, 5),
		ruletest.Want{Severity: diagnose.Info, Says: []string{"The install is waiting for the masters'"}},
	)
	s.Reports(
		"finished",
		ruletest.All(timesOut, func(c *demo.Cluster) { c.Bootstrap().Say(boot, "bootkube", 1, "bootkube.service complete") }),
		ruletest.Want{Severity: diagnose.Info, Says: []string{"oc adm must-gather"}},
	)

	onlyKubelet := func(c *demo.Cluster, pod string) {
		kubelet(c, master, fmt.Sprintf(crashing, "kube-apiserver")+` pod="`+pod+`"`, 3, 1)
		loose(c)
	}
	s.Reports(
		"a kubelet's journal alone",
		ruletest.With(onlyKubelet, "bootstrap-kube-apiserver-a"),
		ruletest.Want{Severity: diagnose.Critical, Says: []string{"kube-apiserver keeps failing on the bootstrap machine"}},
	)
	s.Counts("that of a running cluster", ruletest.With(onlyKubelet, "kube-apiserver-a"), 0)
	s.Reports("the whole journal repeats the units'", ruletest.All(broken, func(c *demo.Cluster) {
		for _, line := range []string{"bootkube.service[7]: " + badYAML, "init.scope[1]: Finished Rotate log files."} {
			c.Bootstrap().Append("bootstrap/journals/journal.log", "Thu 2023-02-09 06:40:30 UTC host-bootstrap "+line)
		}
	}), inRendering)
	s.Reports(
		"a master's container comes before bootkube's wait",
		ruletest.All(timesOut, func(c *demo.Cluster) {
			kubelet(c, master, strings.Replace(fmt.Sprintf(crashing, "etcd"), "CrashLoopBackOff", "ErrImagePull: denied", 1), 3,
				1)
		}),
		ruletest.Want{
			Severity: diagnose.Critical,
			Says:     []string{"as container etcd keeps failing on master 192.0.2.10", "ErrImagePull"},
		},
	)
	s.Reports(
		"rendering comes before silent masters",
		ruletest.All(broken, func(c *demo.Cluster) { c.Bootstrap().Append("gather.log", "Collecting info from 192.0.2.10") }),
		inRendering,
	)
	s.Counts("a service that then succeeded", ruletest.All(ruletest.With(pullFails, 30), func(c *demo.Cluster) {
		c.Bootstrap().Systemd(boot, "release-image", 0, "release-image.service: Deactivated successfully.")
	}), 0)
	s.Counts(
		"a pull that then finished",
		ruletest.All(ruletest.With(pullFails, 30), func(c *demo.Cluster) { c.Bootstrap().Render(-1) }),
		0,
	)
	s.Reports("a unit that the journal and the list both show", ruletest.All(broken, func(c *demo.Cluster) {
		c.Bootstrap().Append("failed-units.txt", "* bootkube.service loaded failed failed Bootstrap a Kubernetes cluster")
	}), ruletest.Want{Severity: diagnose.Critical, Omits: []string{"as a result"}})

	refused := func(c *demo.Cluster, stage string) {
		c.Bootstrap().Say(boot, "bootkube", 15, stage)
		for _, minutes := range []float64{15, 10, 1} {
			c.Bootstrap().Say(boot, "bootkube", minutes, `"99-ssh.yaml": unable to get REST mapping`)
		}
		loose(c)
	}
	s.Ignores("masters come up", ruletest.With(refused, "Waiting for etcd cluster..."),
		ruletest.With(refused, "Starting cluster-bootstrap..."))
	s.Reports("the end of a journal, and an error of its own while it waits", func(c *demo.Cluster) {
		c.Bootstrap().Fail(boot, "bootkube", 1, "Waiting for CEO to finish...",
			`Error: the container name "wait-for-ceo" is already in use`)
		c.Bootstrap().Systemd(boot, "bootkube", 0.9, "bootkube.service: Scheduled restart job, restart counter is at 21.")
		loose(c)
	}, ruletest.Want{Severity: diagnose.Critical, Says: []string{"already in use", "failed 21 times", "handing etcd over", "journalctl -b -u bootkube"}, Omits: []string{"only waits"}})

	s.Reports("the newest log of that container on that host", func(c *demo.Cluster) {
		kubelet(c, boot, fmt.Sprintf(crashing, "etcd"), 3, 1)
		for name, minutes := range map[string]float64{"bootstrap/containers/etcd-0a1b2c3d4e5f": 9,
			"bootstrap/containers/etcd-1a1b2c3d4e5f":    3,
			"bootstrap/containers/coredns-2a1b2c3d4e5f": 2, master + "/containers/etcd-3a1b2c3d4e5f": 1} {
			c.Bootstrap().Append(name+".log", demo.Klog("F", c.Ago(minutes), fmt.Sprint("the error of minute ", minutes)))
		}
	}, ruletest.Want{Severity: diagnose.Critical, Says: []string{"the error of minute 3", "do not show which stage"}})
	s.Counts(
		"the bootstrap kubelet, which never registers",
		func(c *demo.Cluster) { kubelet(c, boot, unregistered, 5, 1) },
		0,
	)
	s.Counts("a kubelet that restarted once", func(c *demo.Cluster) {
		c.Bootstrap().Fail(boot, "kubelet", 2, "Error: no such file")
		c.Bootstrap().Say(boot, "kubelet", 1, "Starting")
	}, 0)
	s.Counts("a kubelet that has run for 11 minutes", ruletest.With(restarts, 11), 0)
	s.Counts("a kubelet that has run for 9", ruletest.With(restarts, 9), 1)
	s.Reports(
		"a master's unit, though the bootstrap machine's runs",
		ruletest.With(failedUnit, "kubelet"),
		ruletest.Want{
			Severity: diagnose.Critical,
			Says:     []string{"kubelet keeps failing on master"},
			Omits:    []string{"has not begun"},
		},
	)
}
