package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"inquest/internal/tools/lab/cluster"
)

// settles reports whether the application starts to work within patience, and goes on working.
// After false, it was broken a moment ago, and t.symptom says how.
func (t *trial) settles(ctx context.Context, patience time.Duration) bool {
	steady := steadyFor
	if slices.ContainsFunc(t.edits[max(0, len(t.edits)-2):], func(e *edit) bool { return strings.Contains(e.Path, "livenessProbe") }) {
		steady = probesFor
	}
	var since time.Time
	for deadline := time.Now().Add(patience); ; {
		// The requests go on while the pods are unready too, as users' would.
		err := errors.Join(t.checkWorkloads(), t.checkFrontPage(ctx), cluster.Sleep(ctx, 0))
		if err == nil && t.Webhook && (since.IsZero() || time.Since(since) >= steady) {
			err = t.checkAdmission(ctx)
		}
		switch {
		case err != nil:
			since, t.symptom = time.Time{}, err
			if ctx.Err() != nil || time.Now().After(deadline) {
				return false
			}
		case since.IsZero():
			since = time.Now()
		case time.Since(since) >= steady:
			return true
		}
		_ = cluster.Sleep(ctx, checkEvery) // the next round sees the end of ctx
	}
}

// rolledOut has, for each kind of workload, the field with the number of pods wanted, and those that must equal it.
var rolledOut = []struct {
	resource cluster.Resource
	want     string
	have     []string
}{
	{cluster.Deployments, "spec.replicas", []string{"replicas", "updatedReplicas", "availableReplicas"}},
	{cluster.StatefulSets, "spec.replicas", []string{"replicas", "updatedReplicas", "readyReplicas"}},
	{cluster.DaemonSets, "status.desiredNumberScheduled", []string{"updatedNumberScheduled", "numberAvailable"}},
	{cluster.Jobs, "spec.completions", []string{"succeeded"}},
}

// checkWorkloads wants every rollout finished, every Job done, and every pod ready and not just restarted.
func (t *trial) checkWorkloads() error {
	for _, kind := range rolledOut {
		for _, o := range t.run.List(kind.resource, t.Namespace) {
			status, want := o.Get("status"), o.Get(kind.want).Int()
			stale := kind.resource != cluster.Jobs && status.Get("observedGeneration").Int() < o.Get("metadata.generation").Int()
			if stale || slices.ContainsFunc(kind.have, func(count string) bool { return status.Get(count).Int() != want }) {
				return fmt.Errorf("%s %s is not rolled out", o.Get("kind"), o.Get("metadata.name"))
			}
		}
	}
	for _, pod := range t.run.List(cluster.Pods, t.Namespace) {
		restarted := slices.ContainsFunc(pod.Get("status.containerStatuses.#.lastState.terminated.finishedAt").Array(),
			func(at gjson.Result) bool { return time.Since(at.Time()) < steadyFor })
		if pod.Get("metadata.ownerReferences.0.kind").Str != "Job" && (restarted || !isReady(pod)) {
			return fmt.Errorf("pod %s is not ready, or has just restarted", pod.Get("metadata.name"))
		}
	}
	return nil
}

func isReady(pod gjson.Result) bool {
	return pod.Get(`status.conditions.#(type=="Ready").status`).Str == "True" && !pod.Get("metadata.deletionTimestamp").Exists()
}

var client = http.Client{
	Timeout: 5 * time.Second, Transport: &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// checkFrontPage calls the front Service from the node, at whatever port it has, as a router would.
func (t *trial) checkFrontPage(ctx context.Context) error {
	services := t.run.List(cluster.Services, t.Namespace)
	i := slices.IndexFunc(services, func(s gjson.Result) bool { return s.Get("metadata.name").Str == t.Front })
	if i < 0 {
		return errors.New("the front Service is missing")
	}
	url := fmt.Sprintf("http://%s:%s/", services[i].Get("spec.clusterIP"), services[i].Get("spec.ports.0.port"))
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK || !strings.Contains(string(body), t.Reply) {
		return fmt.Errorf("the front page is wrong, with status %d", response.StatusCode)
	}
	return err
}

func (t *trial) checkAdmission(ctx context.Context) error {
	return t.kubectl(ctx, "lab", nil, "run", "check", "--image", "registry.lab.test/busybox:1.35", "--labels", "team="+t.Team, "--dry-run=server")
}
