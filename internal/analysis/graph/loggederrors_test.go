package graph_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"inquest/internal/analysis/graph"
	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
)

func TestLoggedErrors(t *testing.T) {
	now := time.Date(2023, 1, 1, 1, 0, 0, 0, time.UTC)
	// every writes text n times, 10 s apart, the last so many seconds ago.
	every := func(n, ago int, text string) (log string) {
		for i := n - 1; i >= 0; i-- {
			for line := range strings.SplitSeq(text, "\n") {
				log += now.Add(-time.Duration(ago+10*i)*time.Second).Format(time.RFC3339) + " " + line + "\n"
			}
		}
		return log
	}
	const (
		running = `ready: true, state: {running: {startedAt: "2023-01-01T00:00:00Z"}}`
		dead    = `state: {terminated: {exitCode: 1, startedAt: "2023-01-01T00:59:00Z", finishedAt: "2023-01-01T01:00:00Z"}}`
		redis   = "*** FATAL CONFIG FILE ERROR ***\nReading the configuration file, at line 3\n>>> 'maxmemory 1x'\nargument must be a memory value"
		request = `10.0.0.1 - - "GET / HTTP/1.1" `
	)
	for name, c := range map[string]struct {
		state, log string
		want       []string
	}{
		"lasting":       {running, every(90, 5, "ERROR no db"), []string{"no db ×90 true"}},
		"stopped":       {running, every(90, 120, "ERROR no db"), []string{"no db ×90 false"}},
		"spells":        {running, every(4, 1500, "ERROR no db") + every(4, 900, "ERROR no db") + every(4, 300, "ERROR no db"), []string{"no db ×12 false"}},
		"twice":         {running, every(2, 0, "ERROR no db"), []string{"no db ×2 false"}},
		"tuning":        {running, every(1, 9, "# WARNING Memory overcommit must be enabled! A save may fail"), nil},
		"good requests": {running, every(5, 0, request+"200 500") + every(1, 0, request+"404 9"), nil},
		"lasting 4xx":   {running, every(5, 0, request+"403 9"), []string{request + "403 9 ×5 true"}},
		"one 5xx":       {running, every(1, 0, request+"502 9"), []string{request + "502 9 ×1 false"}},
		"wait over":     {running, every(5, 600, "waiting for db"), nil},
		"wait":          {running, every(5, 0, "waiting for db"), []string{"waiting for db ×5 true"}},
		"echo":          {running, every(5, 0, "nc: bad address 'db'\nwaiting for db"), []string{"nc: bad address 'db' ×5 true"}},
		"usage": {
			dead, every(1, 1, "flag provided but not defined: -x\nUsage of a:\n  -y\n    \tfail: on error"),
			[]string{"flag provided but not defined: -x ×1 false"},
		},
		"redis":   {dead, every(1, 1, redis), []string{redis + " ×1 false"}},
		"detail":  {dead, every(1, 1, "[1] FATAL:  no access\n[1] HINT:  Use chmod."), []string{"[1] FATAL:  no access\nHINT:  Use chmod. ×1 false"}},
		"parting": {dead, every(1, 1, "cannot open /a\nERROR shutting down"), []string{"cannot open /a ×1 false"}},
		"stack": {
			dead, every(1, 1, "ERROR failed\na.BException: b\n\tat a.B(B:1)\nCaused by: a.CException: c"+strings.Repeat("\n\tat a.Error(B:1)", 99)),
			[]string{"a.CException: c ×1 false"},
		},
	} {
		ix := Index(t, demo.Files{
			"timestamp": []byte("2023-01-01 01:00:00 +0000 UTC\n2023-01-01 01:00:00 +0000 UTC\n"),
			"namespaces/a/pods/p/p.yaml": []byte("apiVersion: v1\nkind: Pod\nmetadata: {name: p, namespace: a}\nstatus:\n  containerStatuses:\n  - {name: c, " +
				c.state + "}\n"),
			"namespaces/a/pods/p/c/c/logs/current.log": []byte(c.log),
		})
		var got []string
		for _, e := range graph.LoggedErrors(graph.New(ix), ix.Pods[0]) {
			got = append(got, fmt.Sprintf("%s ×%d %t", e.Text, e.Count, e.Lasting))
		}
		Equal(t, name, got, c.want)
	}
}
