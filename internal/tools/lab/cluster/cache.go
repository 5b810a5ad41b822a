package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os/exec"
	"slices"
	"sync"

	"github.com/tidwall/gjson"
)

// A Resource is the API path of a kind.
type Resource string

// The resources that List knows.
const (
	Pods           Resource = "/api/v1/pods"
	Services       Resource = "/api/v1/services"
	Claims         Resource = "/api/v1/persistentvolumeclaims"
	Deployments    Resource = "/apis/apps/v1/deployments"
	StatefulSets   Resource = "/apis/apps/v1/statefulsets"
	DaemonSets     Resource = "/apis/apps/v1/daemonsets"
	Jobs           Resource = "/apis/batch/v1/jobs"
	endpointSlices Resource = "/apis/discovery.k8s.io/v1/endpointslices"
	policies       Resource = "/apis/networking.k8s.io/v1/networkpolicies"
)

var watched = []Resource{Pods, Services, Claims, Deployments, StatefulSets, DaemonSets, Jobs, endpointSlices, policies}

// A cache holds the live objects, since a kubectl for each question would take most of the CPU.
type cache struct {
	mu      sync.RWMutex
	objects map[Resource]map[[2]string]gjson.Result // by namespace and name
}

// List returns the objects of a namespace or, for "", of all, in order. It may be called on any goroutine.
func (c *cache) List(resource Resource, namespace string) (objects []gjson.Result) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	for _, key := range slices.SortedFunc(maps.Keys(c.objects[resource]), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		if namespace == "" || key[0] == namespace {
			objects = append(objects, c.objects[resource][key])
		}
	}
	return objects
}

func (c *cache) record(resource Resource, event string, object gjson.Result) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.objects == nil {
		c.objects = map[Resource]map[[2]string]gjson.Result{}
	}
	if c.objects[resource] == nil {
		c.objects[resource] = map[[2]string]gjson.Result{}
	}
	if key := [2]string{object.Get("metadata.namespace").Str, object.Get("metadata.name").Str}; event == "DELETED" {
		delete(c.objects[resource], key)
	} else {
		c.objects[resource][key] = object
	}
}

// watch follows a resource, and goes on from the last version seen whenever the server hangs up.
func (c *cache) watch(ctx context.Context, resource Resource) error {
	for version := "0"; ; {
		cmd := exec.CommandContext(ctx, "kubectl", "get", "--raw", string(resource)+"?watch=true&resourceVersion="+version)
		output, err := cmd.StdoutPipe()
		if err != nil {
			return err
		}
		if err := cmd.Start(); err != nil {
			return err
		}
		var event struct {
			Type   string
			Object json.RawMessage
		}
		for events := json.NewDecoder(output); events.Decode(&event) == nil; {
			if event.Type == "ERROR" {
				return errors.New(string(event.Object))
			}
			object := gjson.ParseBytes(event.Object)
			version = object.Get("metadata.resourceVersion").Str
			c.record(resource, event.Type, object)
		}
		if err := cmd.Wait(); err != nil {
			return err
		}
	}
}
