package explain

import "strings"

// A KnownError is an error text whose meaning is not plain from its words.
type KnownError struct {
	// Sign is a lower-case part of the text.
	Sign            string
	Meaning, Advice string
}

const (
	pidsLimit      = "That is how reaching the limit on processes and threads (pids) of a pod shows, even with memory to spare."
	raisePidsLimit = "Use fewer threads, or raise podPidsLimit with a KubeletConfig."
)

// KnownErrors only adds to a finding. No root is found by it, and a test empties it to prove that.
var KnownErrors = []KnownError{
	{"layer not known", "The node's container storage is corrupt, as after an unclean shutdown.",
		"Drain the node, stop kubelet and crio, and wipe the storage with: crio wipe -f"},
	{"no ip addresses available", "The node's range of pod addresses is used up, often by leaked reservations.",
		"Compare the reservations under /var/lib/cni/networks with the pods that run there."},
	{"too many open files", "A limit on file descriptors or inotify instances is reached.",
		"Check fs.inotify.max_user_instances and the process's nofile limit."},
	{"resource temporarily unavailable", pidsLimit, raisePidsLimit},
	{"create native thread", pidsLimit, raisePidsLimit},
	{"pthread_create", pidsLimit, raisePidsLimit},
	{"create new os thread", pidsLimit, raisePidsLimit},
	{"no space left on device", "The volume or disk that it writes to is full.", "Make room, or make it larger."},
	{"invalidoutputreference", "The integrated registry is not there, or the ImageStream does not exist.", "See: oc get configs.imageregistry cluster -o yaml"},
	{"suitable subnets", "The cloud finds no subnet for the load balancer.",
		"Tag a subnet of each zone for the cluster and for load balancers."},
	{"insufficientinstancecapacity", "The cloud has no capacity for that instance type in that zone.",
		"Choose another instance type or zone."},
	{"quota_exceeded", "A quota of the cloud account is used up.", "Ask the cloud provider for more, or free some."},
	{"limitexceeded", "A limit of the cloud account is reached.", "Ask the cloud provider for more, or free some."},
	{"access denied by server", "The NFS server does not export that path to the node.",
		"Check the export and its list of clients."},
	{"ldap result code 49", "The directory refuses the bind DN or its password.",
		"Correct the identity provider's bindPassword Secret."},
	{"database space exceeded", "etcd has reached its quota, and takes no writes.",
		"Defragment each member, then disarm the alarm."},
	{"runasnonroot and image", "The pod must not run as root, and the image names no numeric user.",
		"Set a numeric USER in the image, or runAsUser in the pod."},
	{"is forbidden: user", "RBAC gives that account no such permission.",
		"Bind it to a role that has it; check with: oc auth can-i --as=USER"},
	{"no matches for kind", "That API is not served: its CRD is missing, or its version was removed.",
		"See what is served: oc api-resources"},
	{"missing request for", "An autoscaler needs a resource request on every container.",
		"Set that request in the workload's template."},
}

// Known returns what is known of the errors in a text.
func Known(text string) (known Account) {
	text = strings.ToLower(text)
	for _, e := range KnownErrors {
		if strings.Contains(text, e.Sign) {
			known.Sentences, known.Next = append(known.Sentences, e.Meaning), append(known.Next, e.Advice)
		}
	}
	return known
}
