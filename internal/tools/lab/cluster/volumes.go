package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"
)

const volume = `{"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": "pvc-%[1]s"}, "spec": {
	"claimRef": {"uid": %[1]q, "namespace": %[2]q, "name": %[3]q}, "storageClassName": %[4]q,
	"capacity": {"storage": %[5]q}, "accessModes": %[6]s, "hostPath": {"path": %[7]q}}}`

// provision gives each claim of the lab's class an empty folder.
func (c *cache) provision(ctx context.Context) error {
	for served := map[string]bool{}; ; {
		for _, claim := range c.List(Claims, "") {
			uid := claim.Get("metadata.uid").Str
			if served[uid] || claim.Get("spec.storageClassName").Str != StorageClass {
				continue
			}
			served[uid] = true
			folder := "/var/lib/volumes/" + uid
			manifest := fmt.Appendf(nil, volume, uid, claim.Get("metadata.namespace").Str, claim.Get("metadata.name").Str, StorageClass,
				claim.Get("spec.resources.requests.storage").Str, claim.Get("spec.accessModes").Raw, folder)
			err := errors.Join(os.MkdirAll(folder, 0o755), os.Chmod(folder, 0o777),
				Run(ctx, manifest, "kubectl", "create", "--validate=false", "--field-manager", "local-provisioner", "-f", "-"))
			if err != nil {
				return err
			}
		}
		if err := Sleep(ctx, 500*time.Millisecond); err != nil {
			return err
		}
	}
}
