package workload_test

import (
	"strings"
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/workload"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestPanic(t *testing.T) {
	s := ruletest.For(t, workload.Panic)
	const value, function = "runtime error: index out of range", "resolver.(*Reconciler).sync"
	crashing := func(c *demo.Cluster, output string) { c.Crash(c.OperatorPod("dns"), c.Ago(45), 2, "Error", output) }
	panics := ruletest.With(crashing, demo.Stack(value, function))
	observed := func(c *demo.Cluster, minutes float64) {
		crashing(c, "")
		c.Write(c.OperatorPod("dns"), "previous", c.Ago(minutes), demo.Klog("E", c.Ago(minutes), "Observed a panic: "+value))
	}
	s.Ignores("recovered from", panics, ruletest.LookAlike("panic"))
	s.Limit("recovered from", observed, 2.05, 2.15)
	_, dump, _ := strings.Cut(demo.Stack(value, function), "\n\n")
	s.Ignores("Stack dumps", panics, ruletest.With(crashing, "SIGQUIT: quit\n"+dump))
	recovered := func(c *demo.Cluster) {
		demo.SetContainer(c.OperatorPod("dns"), 1, demo.Map{"running": demo.Map{"startedAt": c.Ago(1)}}, nil, c.Ago(1))
	}
	s.Unless("got over", panics, recovered)

	s.Reports(
		"in a loop",
		panics,
		ruletest.Want{
			Severity: diagnose.Critical,
			First:    "pod/dns-operator",
			Says:     []string{"panics in a loop in " + function + ": " + value, "may go on looking healthy"},
		},
	)
	s.Reports(
		"once",
		ruletest.All(panics, recovered),
		ruletest.Want{Severity: diagnose.Info, Says: []string{"panicked 1 time"}},
	)
	s.Reports(
		"no pod status",
		ruletest.All(panics, func(c *demo.Cluster) { c.Drop("Pod") }),
		ruletest.Want{Severity: diagnose.Critical, Says: []string{"no pod status"}},
	)
	terminated := func(c *demo.Cluster, text string) {
		crashing(c, "")
		demo.At(demo.ListAt(c.OperatorPod("dns"), "status", "containerStatuses")[0].(demo.Map),
			"lastState terminated")["message"] = text
	}
	s.Reports(
		"in the termination message",
		ruletest.With(terminated, "starting\npanic: boom"),
		ruletest.Want{Severity: diagnose.Critical, Says: []string{"loop: boom", "not hold enough of the stack"}},
	)
	s.Reports(
		"only its frames",
		ruletest.With(terminated, dump),
		ruletest.Want{Severity: diagnose.Critical, Says: []string{function, "The end of its stack"}},
	)

	s.Reports("an operand", func(c *demo.Cluster) {
		c.Crash(c.Deploy("openshift-dns", "cache", c.Ago(50), c.Workers[0]), c.Ago(45), 2, "Error",
			demo.Stack(value, function))
		c.Drop("Pod")
	}, ruletest.Want{Severity: diagnose.Warning})
	s.Counts("no pod status, and long ago", ruletest.All(panics, func(c *demo.Cluster) {
		c.Drop("Pod")
		c.Now = c.Ago(-30)
	}), 0)
	s.Counts("a message without frames", ruletest.With(terminated, "usage: dns-operator"), 0)
	const inMain = "panic: boom\n\ngoroutine 1 [running]:\nnet/http.(*Server).Serve(0x0)\n\t/go/server.go:1 " +
		"+0x1\nmain.run(0x0)\n\t/src/main.go:2 +0x1"
	s.Reports(
		"a frame of main",
		ruletest.With(crashing, inMain),
		ruletest.Want{Severity: diagnose.Critical, Says: []string{"in a loop in main.run"}},
	)
}
