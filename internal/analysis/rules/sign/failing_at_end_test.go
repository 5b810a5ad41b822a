package sign_test

import (
	"fmt"
	"testing"
	"time"

	"inquest/internal/analysis/rules/sign"
	"inquest/internal/demo"
	"inquest/internal/testing/ruletest"
	"inquest/internal/testing/sketch"
)

const fatal = "F0101 00:00:00.000000       1 main.go:30] cannot open the store: permission denied"

// strayLog writes the log of a pod whose namespace has no list of pods.
func strayLog(c *demo.Cluster, lines ...string) {
	text := ""
	for i, line := range lines {
		text += c.Ago(1).Add(time.Duration(i)*time.Second).Format(time.RFC3339Nano) + " " + line + "\n"
	}
	c.SetFile("namespaces/shop/pods/web-1/web/web/logs/current.log", text)
}

func TestFailingAtEnd(t *testing.T) {
	s := ruletest.For(t, sign.FailingAtEnd)
	dies := func(c *demo.Cluster) { strayLog(c, "starting", fatal) }
	s.Ignores("the log goes on", dies, func(c *demo.Cluster) { strayLog(c, fatal, "starting", "listening", "serving", "ready") })
	s.Unless("status is in the archive", dies, func(c *demo.Cluster) { c.AddPod("shop", "web-1", "web", c.Workers[0], c.Ago(60)) })
	s.Limit("Events that ended", func(c *demo.Cluster, minutes float64) {
		c.RemoveFile("version")
		c.SetFile("namespaces/shop/core/events.yaml", fmt.Sprintf(`{apiVersion: v1, kind: Event, metadata: {name: e, namespace: shop}, type: Warning,
  involvedObject: {apiVersion: example.com/v1, kind: Queue, namespace: shop, name: q}, reason: FailedCreate, count: 9,
  message: "failed to create the queue: access denied", firstTimestamp: "%s", lastTimestamp: "%s"}`,
			c.Ago(90).Format(time.RFC3339), c.Ago(minutes).Format(time.RFC3339)))
	}, 10, 20)
	fails := func(c *demo.Cluster) {
		sketch.Of(`Queue.example.com shop/q: {since: 0.1m ago, conditions: [[Ready, "False", Broken, no store]]}`)(c)
	}
	s.Ignores("only briefly", ruletest.All(fails, undate), fails)
}

// undate takes away all that says when the files were collected.
func undate(c *demo.Cluster) {
	c.Drop("Node")
	c.SetFile("timestamp", "")
}
