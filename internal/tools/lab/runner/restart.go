package runner

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"inquest/internal/tools/lab/cluster"
	"inquest/internal/tools/lab/mutate"
)

// restartAfter restarts what would not notice an edit until its next start. Otherwise a later edit would take the blame.
func (t *trial) restartAfter(ctx context.Context, e *edit) error {
	var ids []string
	for _, o := range t.Objects {
		if mutate.Get[mutate.Object](o, "spec", "template") == nil || !t.mustRestart(o, e.Change) {
			continue
		}
		if mutate.Kind(o) != "Job" {
			ids = append(ids, mutate.ID(o))
		} else if err := t.rerun(ctx, e.user, o); err != nil {
			return err
		}
	}
	if ids == nil {
		return nil
	}
	if err := cluster.Sleep(ctx, 2*time.Second); err != nil { // for the API server and the kubelet to see the edit
		return err
	}
	// A rollout leaves old pods serving where the new ones fail. Deleting them does not.
	if kind := mutate.Kind(e.Object()); (kind == "ConfigMap" || kind == "Secret") && t.chance(40) {
		return t.deletePods(ctx, e.user, func(name string, _ bool) bool {
			return slices.ContainsFunc(ids, func(id string) bool { return strings.HasPrefix(name, id[strings.Index(id, "/")+1:]+"-") })
		})
	}
	return t.kubectl(ctx, e.user, nil, append([]string{"rollout", "restart"}, ids...)...)
}

func (t *trial) mustRestart(workload mutate.Object, c mutate.Change) bool {
	if strings.HasPrefix(c.Path, "metadata.") || mutate.ID(workload) == mutate.ID(c.Object()) {
		return false
	}
	if t.Webhook && mutate.Name(workload) == t.Front { // only a new pod meets the webhook
		return true
	}
	switch mutate.Kind(c.Object()) {
	case "ConfigMap", "Secret", "PersistentVolumeClaim", "ServiceAccount":
		return regexp.MustCompile(`[nN]ame:` + regexp.QuoteMeta(mutate.Name(c.Object())) + `[ \]]`).MatchString(fmt.Sprint(workload["spec"]))
	case "ResourceQuota", "LimitRange", "Node", webhookKind:
		return true
	case "Service", "NetworkPolicy":
		return mutate.Kind(workload) == "Job"
	}
	return false
}

func (t *trial) rerun(ctx context.Context, user string, job mutate.Object) error {
	if err := t.kubectl(ctx, user, nil, "delete", "--ignore-not-found", mutate.ID(job)); err != nil {
		return err
	}
	return t.deploy(ctx, user, []mutate.Object{job})
}

func (t *trial) deletePods(ctx context.Context, user string, chosen func(name string, ready bool) bool) error {
	var names []string
	for _, pod := range t.run.List(cluster.Pods, t.Namespace) {
		if name := pod.Get("metadata.name").Str; pod.Get("metadata.ownerReferences.0.kind").Str != "Job" && chosen(name, isReady(pod)) {
			names = append(names, name)
		}
	}
	if names == nil {
		return nil
	}
	return t.kubectl(ctx, user, nil, append([]string{"delete", "pods", "--wait=false", "--ignore-not-found"}, names...)...)
}

// undo takes an edit back, and replaces the pods that would otherwise sit out a back-off or hold up a StatefulSet.
// A Service that was deleted comes back at another address, so then all pods are replaced.
func (t *trial) undo(ctx context.Context, e *edit) error {
	if err := t.carryOut(ctx, t.newEdit(e.Reverse())); err != nil {
		return err
	}
	return errors.Join(cluster.Sleep(ctx, 2*time.Second), t.deletePods(ctx, "lab", func(_ string, ready bool) bool { return !ready || e.After == nil }))
}
