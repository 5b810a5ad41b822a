package etcd_test

import (
	"fmt"
	"testing"

	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/rules/etcd"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
)

func TestUnhealthy(t *testing.T) {
	s := ruletest.For(t, etcd.Unhealthy)
	s.Ignores("unixs://", ruletest.Fault("etcd-unhealthy"), ruletest.LookAlike("etcd-unhealthy"))
	oneAway := func(c *demo.Cluster) { check(c, 3, 1) }
	updating := func(c *demo.Cluster, name string) { c.StartNode(name, "rendered-2", 3) }
	s.Ignores(
		"master reboots",
		ruletest.All(oneAway, func(c *demo.Cluster) { updating(c, c.Workers[0]) }),
		ruletest.All(oneAway, func(c *demo.Cluster) { updating(c, c.Masters[0]) }),
	)
	reported := func(c *demo.Cluster, minutes float64) {
		c.Degrade("etcd", minutes, "EtcdMembers", "EtcdMembersDegraded: 2 of 3 members are available, master-0 is unhealthy")
	}
	s.Ignores("for 15 minutes", ruletest.All(ruletest.Updating, ruletest.With(reported, 16)),
		ruletest.All(ruletest.Updating, ruletest.With(reported, 14)))
	s.Unless("already reported", ruletest.With(reported, 5), func(c *demo.Cluster) { c.Silence(c.Masters[0], 30) })
	s.Unless("during the install", oneAway, ruletest.Installing)
	for _, quota := range []float64{7, 8, 32} {
		s.Limit("under 90%", func(c *demo.Cluster, share float64) {
			status := demo.Map{"dbSize": int(share * quota * (1 << 30))}
			if quota != 8 {
				status["dbSizeQuota"] = int(quota) << 30
			}
			c.SetJSON("etcd_info/endpoint_status.json",
				demo.List{demo.Map{"Endpoint": "https://192.0.2.10:2379", "Status": status}})
		}, 0.91, 0.89)
	}

	s.Reports(
		"one of three",
		oneAway,
		ruletest.Want{
			Severity: diagnose.Warning,
			First:    "node/master-0",
			Says:     []string{"member master-0 is unhealthy", "2 of 3, but not with one fewer"},
		},
	)
	s.Reports("two of three, in an update", func(c *demo.Cluster) {
		check(c, 3, 2)
		updating(c, c.Masters[0])
	}, ruletest.Want{Severity: diagnose.Critical, Says: []string{"2 of 3 etcd members", "quorum is lost"}})
	s.Reports(
		"one of five",
		func(c *demo.Cluster) { check(c, 5, 1) },
		ruletest.Want{Severity: diagnose.Warning, Says: []string{"holds with 4 of 5."}},
	)
	s.Escalates("away of five", func(c *demo.Cluster, away float64) { check(c, 5, int(away)) }, 2, 3)
	s.Reports("five, by the operator's word", func(c *demo.Cluster) {
		c.Degrade("etcd", 30, "EtcdMembers", "EtcdMembersDegraded: 3 of 5 members are available, a is unhealthy, b has "+
			"not started")
	}, ruletest.Want{Severity: diagnose.Warning, Says: []string{"3 of 5"}})
	topology := func(name string, members int) ruletest.Change {
		return func(c *demo.Cluster) {
			demo.At(c.Object("Infrastructure", "", "cluster"), "status")["controlPlaneTopology"] = name
			for _, master := range c.Masters[members:] {
				c.Remove("Node", "", master)
			}
			check(c, members, 1)
		}
	}
	s.Reports("a single node", topology("SingleReplica", 1), ruletest.Want{Severity: diagnose.Critical})
	s.Reports("two nodes", topology("DualReplica", 2), ruletest.Want{Severity: diagnose.Warning, Says: []string{"Pacemaker"}})
	s.Reports("two masters that should be three", topology("HighlyAvailable", 2), ruletest.Want{Severity: diagnose.Critical})
	s.Reports("two masters and an arbiter", ruletest.All(topology("HighlyAvailableArbiter", 2), func(c *demo.Cluster) {
		demo.At(c.Object("Node", "", "arbiter-0"), "metadata labels")["node-role.kubernetes.io/arbiter"] = ""
	}), ruletest.Want{Severity: diagnose.Warning, Says: []string{"2 of 3"}})
	s.Reports("an alarm", func(c *demo.Cluster) {
		c.SetJSON("etcd_info/alarm_list.json", demo.Map{"alarms": demo.List{demo.Map{"memberID": 1, "alarm": 1}}})
	}, ruletest.Want{Severity: diagnose.Critical, Says: []string{"NOSPACE"}})

	s.Reports(
		"both of two nodes",
		ruletest.All(topology("DualReplica", 2), func(c *demo.Cluster) { check(c, 2, 2) }),
		ruletest.Want{Severity: diagnose.Critical},
	)

	s.Reports(
		"a check that lists only some members",
		ruletest.Fault("etcd-unhealthy"),
		ruletest.Want{Severity: diagnose.Warning, Says: []string{"2 of 3"}},
	)
}

// check writes a health check of etcd in which the first members fail.
func check(c *demo.Cluster, members, away int) {
	var list demo.List
	for i := range members {
		item := demo.Map{"endpoint": fmt.Sprintf("https://192.0.2.%d:2379", 10+i), "health": i >= away}
		if i < away {
			item["error"] = "context deadline exceeded"
		}
		list = append(list, item)
	}
	c.SetJSON("etcd_info/endpoint_health.json", list)
}
