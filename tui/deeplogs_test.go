package tui

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"inquest/internal/demo"
	"inquest/internal/testing/sketch"
	"inquest/internal/testing/testkit"
)

// shop has two pods that log in turns, and an audit record of what one of them speaks of.
func shop(t *testing.T, width int, more ...string) *driver {
	t.Helper()
	const uid = "0a1b2c3d-1111-2222-3333-444455556666"
	c := demo.New(0, "4.16.3")
	web, db := c.AddPod("shop", "web-1", "web", c.Workers[0], c.Ago(60)), c.AddPod("shop", "db-1", "db", c.Workers[1], c.Ago(60))
	for i := range 600 {
		at := c.Ago(30).Add(time.Duration(i)*time.Second + 125*time.Millisecond)
		c.Write(web, "current", at, fmt.Sprintf("web request %d from 10.9.0.%d", i, i%20))
		c.Write(db, "current", at.Add(-100*time.Millisecond), fmt.Sprintf("db query %d", i))
	}
	c.Write(db, "current", c.Ago(10), "db lost order "+uid)
	for _, lines := range more {
		c.Write(web, "current", c.Ago(9), lines)
	}
	c.Write(web, "current", c.Ago(8), "web retries order "+uid)
	c.Audit(c.Ago(7), "system:admin", "oc", "update", c.Create("ConfigMap", "shop", "order-"+uid, c.Ago(50)), 200)
	return drive(t, testkit.Index(t, c.Files()), width, 30).press("5", "tab")
}

func TestTheListOfLogsNarrowsAsOneTypes(t *testing.T) {
	d := shop(t, 100).press("shop/x", "backspace").shows("Logs: shop/", "web-1/web", "db-1/db").lacks("openshift-etcd")
	d.press("  ").shows("2 ticked").press("enter", "g").shows("Merged: db-1/db and web-1/web")
	inOrder(t, d.screen(), ".025", "db query 0", ".125", "web request 0", "db query 1")
}

func TestASecondLogStaysAtTheTimeOfTheFirst(t *testing.T) {
	for _, width := range []int{80, 160} {
		d := shop(t, width).press("web-1", "enter", "g", "|", "db-1", "enter").shows("web request 0 ", "db query 0")
		d.press("/", "request 500 ", "enter").shows("db query 500").lacks("db query 0")
		d.press("|", "g", "j", "j").shows("web request 1 ", "db query 2").lacks("request 500")
		d.press(`\`).lacks("web request").chosen("db query 2")
	}
}

func TestFollowingAValue(t *testing.T) {
	d := shop(t, 160).press("web-1", "enter", "G", "*").shows("0a1b2c3d-1111").press("enter")
	inOrder(t, d.screen(), "All logs and audit records", "db lost order", "web retries order", "200 update configmaps/order-")
	d.lacks("web request").press("*", "10.9.0.1", "enter", "g").shows("request 1 from", "request 21 from").lacks("10.9.0.11")
}

func TestAStackTraceIsOneRow(t *testing.T) {
	d := shop(t, 160,
		"java.lang.IllegalStateException: no pool\n\tat a.B.c(B.java:1)\nCaused by: java.sql.SQLException: denied\n\tat a.D.e(D.java:2)\n\t... 3 more",
		"Traceback (most recent call last):\n  File \"a.py\", line 1, in f\n    g()\n  File \"b.py\", line 2, in g\nKeyError: 'x'",
		"panic: boom\ngoroutine 1 [running]:\nmain.run(0x1, {0x2})\n\t/src/main.go:12 +0x1d",
	).press("web-1", "enter", "G")
	d.shows(
		"+4 lines java.lang.IllegalStateException: no pool Caused by: java.sql.SQLException: denied",
		"+3 lines Traceback",
		"KeyError",
		"+3 lines panic: boom",
	)
	d.lacks("B.java", "a.py", "main.go").press("d", "d").shows("B.java", "a.py", "main.go")
}

func TestALogIsSavedAsFilteredAndMasked(t *testing.T) {
	const body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
	d := shop(t, 100, "login with password=hunter2secret", "-----BEGIN PRIVATE KEY-----\n"+body+"\n-----END PRIVATE KEY-----")
	saved := d.press("web-1", "enter", "x", "request|PRIVATE", "enter").saves("web.txt")
	for text, want := range map[string]bool{"retries order": true, "password=[REDACTED]": true, "request": false, "hunter2": false, body: false} {
		testkit.Equal(t, "it holds "+text, strings.Contains(saved, text), want)
	}
}

func TestWhoWroteAndWhatChanged(t *testing.T) {
	shop(t, 120).press("esc", "ctrl+p", "cm order", "enter", "A").shows("Written by", "system:admin", "update, 1 time")

	c := sketch.Cluster(`ReplicaSet shop/web-1: {created: 90m ago, owner: Deployment web, spec: {template: {spec: {containers: [{name: app, image: "web:1"}]}}}}
ReplicaSet shop/web-2: {created: 5m ago, owner: Deployment web, spec: {template: {spec: {containers: [{name: app, image: "web:2"}]}}}}`)
	d := drive(t, testkit.Index(t, c.Files()), 200, 30).press("2", "/", "reason:Rollout", "enter").shows("spec.containers[name=app].image")
	d.press("=").shows("web:1", "web:2")
	d.press("C", testkit.Folder(t, testkit.Scenario(t, "a", 0).Files()), "enter").shows("difference from", "Before", "Version")
}

func TestAHealthyClusterOpensOnItsOverview(t *testing.T) {
	drive(t, testkit.Index(t, demo.New(0, "4.16.3").Files()), 80, 24).shows("OpenShift 4.16.3", "6 of 6 ready")
	driveScenario(t, "a", 80, 24).shows("[1 Findings]")
}
