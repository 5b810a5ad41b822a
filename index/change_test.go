package index_test

import (
	"fmt"
	"strings"
	"testing"

	"inquest/index"
	"inquest/internal/demo"
	. "inquest/internal/testing/testkit"
)

func changesIn(t *testing.T, objects ...string) (changes []string) {
	for _, e := range Index(t, demo.Files{"objects.yaml": []byte(strings.Join(objects, "\n---\n"))}).From(index.SourceChange) {
		if e.Reason != "Rollout" {
			changes = append(changes, e.Object.Name+": "+e.Message)
		}
	}
	return changes
}

func TestEditsAreThoseOfManagersOutsideThePlatform(t *testing.T) {
	written := func(name, manager, subresource string) string {
		return fmt.Sprintf(`apiVersion: v1
kind: Service
metadata:
  name: %s
  namespace: a
  creationTimestamp: "2023-01-01T00:00:00Z"
  managedFields:
  - manager: %s
    subresource: %q
    time: "2023-01-01T01:00:00Z"
    fieldsV1:
      f:spec:
        f:ports:
          k:{"port":80,"protocol":"TCP"}:
            .: {}
            f:port: {}
            f:targetPort: {}`, name, manager, subresource)
	}
	Equal(t, "changes", changesIn(t,
		written("a", "vault-sync", ""), written("b", "kube-controller-manager", ""),
		written("c", "balancer", "status"), written("d", "balancer", ""), written("e", "kubectl-patch", "status"),
	), []string{"a: Edited with vault-sync: spec.ports[port=80,protocol=TCP].targetPort"})
}

func TestScalingsAreToldFromRollouts(t *testing.T) {
	for name, c := range map[string]struct{ events, want []string }{
		"to zero and back": {
			[]string{"00:00 up replica set api-1 from 0 to 2", "05:00 down replica set api-1 from 2 to 0", "06:00 up replica set api-1 from 0 to 1"},
			[]string{"api: Scaled from 2 to 0", "api: Scaled from 0 to 1"},
		},
		"rolling": {events: []string{
			"00:00 up replica set api-1 to 2", "05:00 up replica set api-2 to 1", "06:00 down replica set api-1 to 1 from 2",
			"06:00 up replica set api-2 to 2 from 1", "09:00 down replica set api-1 to 0 from 1",
		}},
		"recreating": {events: []string{"00:00 up replica set api-1 to 1", "05:00 down replica set api-1 to 0", "05:31 up replica set api-2 to 1"}},
	} {
		var events []string
		for i, e := range c.events {
			events = append(events, fmt.Sprintf(`apiVersion: v1
kind: Event
metadata: {name: api.%d, namespace: a}
involvedObject: {apiVersion: apps/v1, kind: Deployment, name: api, namespace: a}
reason: ScalingReplicaSet
lastTimestamp: "2023-01-01T00:%sZ"
message: Scaled%s`, i, e[:5], e[5:]))
		}
		Equal(t, name, changesIn(t, events...), c.want)
	}
}
