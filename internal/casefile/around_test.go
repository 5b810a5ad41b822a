package casefile_test

import (
	"testing"
	"time"

	"inquest/index"
	"inquest/internal/casefile"
	"inquest/internal/demo"
	"inquest/internal/testing/testkit"
)

func TestAroundListsWhatIsNewAndNear(t *testing.T) {
	c := demo.New(0, "4.14.8")
	var pods []demo.Map
	for _, name := range []string{"a", "b", "c"} {
		pod := c.AddPod("shop", name, "web", c.Workers[0], c.Ago(300))
		c.Log(pod, "I", c.Ago(299), "listening")
		c.Log(pod, "E", c.Ago(200), "cache is cold")
		c.Log(pod, "E", c.Ago(20), "cache is cold")
		c.Log(pod, "E", c.Ago(20), "database refuses connections")
		pods = append(pods, pod)
	}
	c.Log(pods[0], "W", c.Ago(20), "retrying slowly")
	c.Log(pods[1], "E", c.Ago(16), "gave up waiting")
	c.Log(pods[2], "E", c.Ago(5), "too late to count")
	c.Emit(demo.Event{About: pods[0], Reason: "Pulled", Message: "routine", At: c.Ago(20)})
	c.Emit(demo.Event{About: pods[0], Reason: "Unhealthy", Message: "probe failed", Warning: true, At: c.Ago(20)})
	c.Emit(demo.Event{About: pods[1], Reason: "SecretUpdated", Message: "Updated Secret/db -n shop", At: c.Ago(21)})
	c.Degrade("dns", 19, "Now", "began with it")
	c.Degrade("ingress", 100, "Long", "was failing")
	c.Degrade("console", 2, "Later", "fails only later")

	opened := casefile.New(testkit.Index(t, c.Files()), casefile.Options{})
	found := opened.Around(t.Context(), index.TimeOf(c.Ago(20)), 5*time.Minute)
	messages := func(highlights []casefile.Highlight) (texts []string) {
		for _, highlight := range highlights {
			texts = append(texts, highlight.Entry.Message)
		}
		return texts
	}
	testkit.Equal(t, "changed", messages(found.Changed), []string{"Updated Secret/db -n shop"})
	testkit.Equal(t, "began to fail", messages(found.BeganToFail), []string{"began with it", "probe failed"})
	testkit.Equal(t, "failing already", messages(found.AlreadyFailing), []string{"was failing"})
	testkit.Equal(
		t,
		"new in logs",
		messages(found.NewInLogs),
		[]string{"database refuses connections", "gave up waiting", "retrying slowly"},
	)
	testkit.Equal(t, "objects that show the first", found.NewInLogs[0].Objects, 3)
}
