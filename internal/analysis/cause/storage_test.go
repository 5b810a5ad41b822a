package cause_test

import "testing"

func TestAClaimThatDoesNotBind(t *testing.T) {
	const (
		// The claim and the volume fit each other, and the bystander is far from either.
		pair = `
			StorageClass local: {provisioner: kubernetes.io/no-provisioner}
			PersistentVolume bystander:
				spec: {storageClassName: tape, capacity: {storage: 1Gi}, claimRef: {namespace: team, name: logs}}
				status: {phase: Bound}
			PersistentVolume pv1:
				spec: {storageClassName: local, capacity: {storage: 10Gi}, accessModes: [ReadWriteOnce]}
				status: {phase: Available}
			PersistentVolumeClaim shop/data:
				spec: {storageClassName: local, accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}
				status: {phase: Pending}`
		claim, volume = "PersistentVolumeClaim shop/data", "PersistentVolume pv1"
		young         = `PersistentVolumeClaim shop/data: {created: 20s ago}`
		dynamic       = `StorageClass local: {provisioner: disk.example.com}`
	)
	unbound := func(fault, culprit string, or ...string) story {
		return story{given: pair, fault: fault, lookAlike: young, culprit: culprit, or: or, omits: words("bystander")}
	}
	tell(t, map[string]story{
		"class": unbound(`PersistentVolume pv1: {spec: {storageClassName: slow}}`,
			claim+" spec.storageClassName", volume+" spec.storageClassName"),
		"size": unbound(`PersistentVolume pv1: {spec: {capacity: {storage: 10G}}}`,
			claim+" spec.resources.requests.storage", volume+" spec.capacity.storage"),
		"access mode": unbound(`PersistentVolumeClaim shop/data: {spec: {accessModes: [ReadWriteMany]}}`,
			claim+" spec.accessModes", volume+" spec.accessModes"),
		"volume mode": unbound(`PersistentVolume pv1: {spec: {volumeMode: Block}}`, volume+" spec.volumeMode", claim+" spec.volumeMode"),
		"selector": unbound(`PersistentVolumeClaim shop/data: {spec: {selector: {matchLabels: {tier: gold}}}}`,
			claim+" spec.selector", claim+" spec.selector.matchLabels.tier"),
		"taken": unbound(`PersistentVolume pv1: {spec: {claimRef: {namespace: team, name: x}}, status: {phase: Bound}}`,
			claim),
		"released": unbound(`PersistentVolume pv1: {spec: {claimRef: {namespace: shop, name: data}}, status: {phase: Released}}`,
			volume+" spec.claimRef"),
		"no provisioner answers": unbound(dynamic, "StorageClass local provisioner"),
		"the provisioner's error": unbound(dynamic+`
PersistentVolumeClaim shop/data:
	warning:
	- ProvisioningFailed
	- 'failed to provision volume with StorageClass "local": rpc error: code = Internal desc = pool p7 has no space'`,
			"StorageClass local", claim),
		"no default class": unbound(`
			PersistentVolume pv1: null
			PersistentVolumeClaim shop/data: {spec: {storageClassName: null}}`, claim+" spec.storageClassName"),
	})
}

func TestAVolumeThatDoesNotMount(t *testing.T) {
	const bound = `
		PersistentVolume pv1: {spec: {csi: {driver: disk.example.com}, claimRef: {namespace: shop, name: data}}}
		PersistentVolumeClaim shop/data: {spec: {volumeName: pv1, accessModes: [ReadWriteOnce]}, status: {phase: Bound}}
		CSINode worker-0: {spec: {drivers: [{name: disk.example.com}]}}
		App shop/web: {spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]}}`
	stuck := func(reason, message string) string {
		return "\n\t\tApp shop/web: {waiting: [ContainerCreating], warning: [" + reason + ", '" + message + "']}"
	}
	const briefly = `App shop/web: {waiting: [ContainerCreating], since: 2m ago, warning: [FailedMount, not attached yet]}`
	tell(t, map[string]story{
		"the mount's error": {
			given: bound, lookAlike: briefly, culprit: "PersistentVolume pv1", or: words("PersistentVolume pv1 spec.csi.fsType"),
			error: "wrong fs type",
			fault: stuck("FailedMount", `MountVolume.MountDevice failed for volume "pv1" : rpc error: code = Internal `+
				`desc = mount: /dev/sdb: wrong fs type, bad option, bad superblock`),
		},
		"attached elsewhere": {
			given: bound + `
		Pod shop/backup: {spec: {nodeName: worker-2, volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]}}`,
			fault:     stuck("FailedAttachVolume", `Multi-Attach error for volume "pv1"`),
			lookAlike: `Pod shop/backup: {}`, culprit: "PersistentVolumeClaim shop/data spec.accessModes", says: words("backup", "worker-2"),
		},
		"a node without the plugin": {
			given: bound + `
		CSINode worker-0: {spec: {drivers: []}}
		DaemonSet disks/plugin: {spec: {template: {spec: {nodeSelector: {disks: "yes"}}}}}
		Pod disks/plugin-a: {owner: DaemonSet plugin, spec: {nodeName: worker-1}, container: {args: [disk.example.com]}}`,
			fault:   stuck("FailedMount", "driver name disk.example.com not found in the list of registered CSI drivers"),
			culprit: "DaemonSet disks/plugin spec.template.spec.nodeSelector.disks", or: words("DaemonSet disks/plugin spec.template.spec.nodeSelector"),
		},
	})
}

func TestAShareThatDoesNotMount(t *testing.T) {
	answered := func(output, field string) story {
		return story{
			given: `
				PersistentVolume data: {spec: {mountOptions: [hard, nfsvers=3], nfs: {server: nas.example, path: /exports/a}, claimRef: {namespace: shop, name: data}}}
				PersistentVolumeClaim shop/data: {spec: {volumeName: data, accessModes: [ReadWriteMany]}, status: {phase: Bound}}
				App shop/web: {spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]}}`,
			fault: `App shop/web: {waiting: [ContainerCreating], warning: [FailedMount, "MountVolume.SetUp failed for volume \"data\" : mount failed: ` +
				`exit status 32\nMounting command: mount\nMounting arguments: -t nfs -o hard,nfsvers=3 nas.example:/exports/a /mnt\nOutput: mount.nfs: ` + output + `\n"]}`,
			culprit: "PersistentVolume data spec." + field, says: words(output),
		}
	}
	tell(t, map[string]story{
		"its version": answered("Protocol not supported", "mountOptions"),
		"its server":  answered("Connection timed out", "nfs.server"),
		"its path":    answered("mounting nas.example:/exports/a failed, reason given by server: No such file or directory", "nfs.path"),
	})
}
