package runner

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"inquest/internal/tools/lab/cluster"
	"inquest/internal/tools/lab/mutate"
)

// mostRefusals is how many changes in a row the API server may refuse.
const mostRefusals = 25

const webhookKind = "ValidatingWebhookConfiguration"

// A tool is how a team deploys, which decides what managedFields and annotations later show.
type tool struct {
	manager string
	command []string
	// applies is set where edits go the same way. Otherwise they are patches by hand.
	applies bool
}

var (
	clientSide = []string{"apply", "--openapi-patch=false"}
	serverSide = []string{"apply", "--server-side", "--force-conflicts"}

	tools = []tool{
		{"kubectl-client-side-apply", clientSide, true}, {"kubectl-client-side-apply", clientSide, false},
		{"argocd-controller", serverSide, true}, {"kustomize-controller", serverSide, false},
		{"helm", []string{"create"}, false}, {"kubectl-create", []string{"create"}, false},
	}
	handManagers = []string{"kubectl-edit", "kubectl-patch", "oc", "Mozilla", "OpenAPI-Generator"}
)

func (t *trial) kubectl(ctx context.Context, user string, input []byte, args ...string) error {
	return cluster.Run(ctx, input, append([]string{"kubectl", "--user", user, "-n", t.Namespace}, args...)...)
}

func (t *trial) newEdit(c mutate.Change) *edit {
	e := &edit{Change: c, user: mutate.Choose(t.random, cluster.Users...), manager: t.tool.manager, at: time.Now().UTC().Truncate(time.Second)}
	if t.patches(c) {
		e.manager = mutate.Choose(t.random, handManagers...)
	}
	return e
}

func (t *trial) patches(c mutate.Change) bool {
	kind := mutate.Kind(c.Object())
	return c.Before != nil && c.After != nil && kind != "Job" && (kind == "Node" || !t.tool.applies)
}

// deploy sends whole objects with the team's tool.
func (t *trial) deploy(ctx context.Context, user string, objects []mutate.Object, flags ...string) error {
	var items []mutate.Object
	for _, o := range objects {
		items = append(items, encoded(o))
	}
	list, err := json.Marshal(mutate.Object{"apiVersion": "v1", "kind": "List", "items": items})
	if err != nil {
		return err
	}
	args := append([]string{}, t.tool.command...)
	return t.kubectl(ctx, user, list, append(append(args, "--validate=false", "--field-manager", t.tool.manager, "-f", "-"), flags...)...)
}

// create makes the namespace and the application. If flawed, it changes the manifests first, and returns that change.
func (t *trial) create(ctx context.Context, flawed bool) (flaw *edit, err error) {
	user := mutate.Choose(t.random, cluster.Users...)
	if err := t.kubectl(ctx, user, nil, "create", "namespace", t.Namespace); err != nil {
		return nil, err
	}
	for refusals := 0; flawed && flaw == nil; refusals++ {
		e := t.pick(nil)
		if e.After != nil {
			err = t.deploy(ctx, "lab", []mutate.Object{e.After}, "--dry-run=server")
		}
		if e.After == nil || err == nil {
			e.user, e.manager = user, t.tool.manager
			flaw, t.edits, t.Objects = e, append(t.edits, e), e.Apply(t.Objects)
		} else if refusals == mostRefusals {
			return nil, err
		}
	}
	// Pods that a webhook turns away are tried again ever more slowly, so its server gets a head start.
	first := slices.IndexFunc(t.Objects, func(o mutate.Object) bool { return mutate.Kind(o) == webhookKind })
	if first <= 0 {
		return flaw, t.deploy(ctx, user, t.Objects)
	}
	err = t.deploy(ctx, user, t.Objects[:first])
	for deadline := time.Now().Add(editPatience); err == nil && time.Now().Before(deadline); {
		if err = cluster.Sleep(ctx, checkEvery); t.checkWorkloads() == nil {
			break
		}
	}
	return flaw, errors.Join(err, t.deploy(ctx, user, t.Objects[first:]))
}

// editAtRandom makes the first change that the API server accepts.
func (t *trial) editAtRandom(ctx context.Context, apart *edit) (e *edit, err error) {
	for range mostRefusals {
		e = t.pick(apart)
		if err = t.send(ctx, e); err == nil {
			t.edits = append(t.edits, e)
			return e, t.restartAfter(ctx, e)
		}
	}
	return nil, err
}

func (t *trial) carryOut(ctx context.Context, e *edit) error {
	if err := t.send(ctx, e); err != nil {
		return err
	}
	return t.restartAfter(ctx, e)
}

// send makes one change. After an error nothing has changed.
func (t *trial) send(ctx context.Context, e *edit) (err error) {
	id := mutate.ID(e.Object())
	switch {
	case e.After == nil:
		err = t.kubectl(ctx, e.user, nil, "delete", id, "--wait=false")
	case t.patches(e.Change):
		patch, _ := json.Marshal(mergePatch(encoded(e.Before), encoded(e.After))) // it came from YAML, with strings for keys
		err = t.kubectl(ctx, e.user, nil, "patch", id, "--type", "merge", "--field-manager", e.manager, "--patch", string(patch))
	case mutate.Kind(e.After) == "Job": // a Job cannot be edited, only run anew
		twin := maps.Clone(e.After)
		twin["metadata"] = mutate.Object{"name": "check", "labels": mutate.Get[mutate.Object](twin, "metadata", "labels")}
		if err = t.deploy(ctx, "lab", []mutate.Object{twin}, "--dry-run=server"); err == nil {
			err = t.rerun(ctx, e.user, e.After)
		}
	default:
		err = t.deploy(ctx, e.user, []mutate.Object{e.After})
	}
	if err == nil {
		t.Objects = e.Apply(t.Objects)
	}
	return err
}

// remove deletes what the trial made, without waiting.
func (t *trial) remove(ctx context.Context) error {
	return t.kubectl(ctx, "lab", nil, append([]string{"delete", "--wait=false", "--ignore-not-found", "namespace/" + t.Namespace}, t.webhooks()...)...)
}

func (t *trial) webhooks() (ids []string) {
	for _, o := range t.Objects {
		if mutate.Kind(o) == webhookKind {
			ids = append(ids, mutate.ID(o))
		}
	}
	return ids
}

// encoded returns a Secret with its data in base64, and any other object as it is.
func encoded(o mutate.Object) mutate.Object {
	if mutate.Kind(o) != "Secret" {
		return o
	}
	o, data := maps.Clone(o), mutate.Object{}
	for key, value := range mutate.Get[mutate.Object](o, "data") {
		data[key] = base64.StdEncoding.EncodeToString(fmt.Append(nil, value))
	}
	o["data"] = data
	return o
}

// mergePatch returns the difference in the form of RFC 7386.
func mergePatch(before, after mutate.Object) mutate.Object {
	patch := mutate.Object{}
	for key := range before {
		if after[key] == nil {
			patch[key] = nil
		}
	}
	for key, now := range after {
		was, wasMap := before[key].(mutate.Object)
		switch is, isMap := now.(mutate.Object); {
		case reflect.DeepEqual(before[key], now):
		case wasMap && isMap:
			patch[key] = mergePatch(was, is)
		default:
			patch[key] = now
		}
	}
	return patch
}
