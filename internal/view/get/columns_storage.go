package get

import (
	"cmp"
	"strings"

	"inquest/internal/kube"
)

var storageColumns = map[string][]column{
	"persistentvolumes": {
		field("CAPACITY", "spec.capacity.storage"), accessModes("spec.accessModes"),
		field("RECLAIM POLICY", "spec.persistentVolumeReclaimPolicy"), phaseOrTerminating,
		computed("CLAIM", claimOfVolume), storageClass, attributesClass, field("REASON", "status.reason"),
		age, volumeMode,
	},
	"persistentvolumeclaims": {
		phaseOrTerminating, field("VOLUME", "spec.volumeName"), field("CAPACITY", "status.capacity.storage"),
		accessModes("status.accessModes"), storageClass, attributesClass, age, volumeMode,
	},
	"storageclasses.storage.k8s.io": {
		field("PROVISIONER", "provisioner"), fieldOr("RECLAIMPOLICY", "reclaimPolicy", "Delete"),
		fieldOr("VOLUMEBINDINGMODE", "volumeBindingMode", "Immediate"),
		fieldOr("ALLOWVOLUMEEXPANSION", "allowVolumeExpansion", "false"), age,
	},
	"volumeattachments.storage.k8s.io": {
		field("ATTACHER", "spec.attacher"), field("PV", "spec.source.persistentVolumeName"),
		field("NODE", "spec.nodeName"), fieldOr("ATTACHED", "status.attached", "false"), age,
	},
	"csinodes.storage.k8s.io": {size("DRIVERS", "spec.drivers"), age},
	"csidrivers.storage.k8s.io": {
		fieldOr("ATTACHREQUIRED", "spec.attachRequired", "true"),
		fieldOr("PODINFOONMOUNT", "spec.podInfoOnMount", "false"),
		fieldOr("STORAGECAPACITY", "spec.storageCapacity", "false"),
		listOf("TOKENREQUESTS", "spec.tokenRequests", "audience"),
		fieldOr("REQUIRESREPUBLISH", "spec.requiresRepublish", "false"),
		listOf("MODES", "spec.volumeLifecycleModes"), age,
	},
}

var (
	attributesClass = fieldOr("VOLUMEATTRIBUTESCLASS", "spec.volumeAttributesClassName", unset)
	volumeMode      = wide(fieldOr("VOLUMEMODE", "spec.volumeMode", unset))
	storageClass    = computed("STORAGECLASS", func(r row) string {
		return cmp.Or(r.Annotation("volume.beta.kubernetes.io/storage-class"), r.Text("spec", "storageClassName"))
	})
	phaseOrTerminating = computed("STATUS", func(r row) string {
		if r.Text("metadata", "deletionTimestamp") != "" {
			return "Terminating"
		}
		return r.Text("status", "phase")
	})
)

func accessModes(path string) column {
	return computed("ACCESS MODES", func(r row) string { return kube.AccessModes(r.At(path)) })
}

func claimOfVolume(r row) string {
	claim := r.Get("spec", "claimRef")
	return strings.Trim(claim.Text("namespace")+"/"+claim.Text("name"), "/")
}
