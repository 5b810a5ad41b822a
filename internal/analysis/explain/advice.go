package explain

import (
	"slices"
	"strings"
)

// A KnownError is an error text whose meaning is not plain from its words.
type KnownError struct {
	// Signs are lower-case parts of the text, of which one is enough.
	Signs           []string
	Meaning, Advice string
	// Unless are parts of the text with which the signs mean something else.
	Unless []string
}

// KnownErrors only adds to a finding. No root is found by it, and a test empties it to prove that.
var KnownErrors = []KnownError{
	{
		Signs:   []string{"layer not known"},
		Meaning: "The node's container storage is corrupt, as after an unclean shutdown.",
		Advice:  "Drain the node, stop kubelet and crio, and wipe the storage with: crio wipe -f",
	}, {
		Signs: []string{"stage container volume configuration", "setting volume ownership"},
		Meaning: "Relabelling a volume for SELinux, or changing its ownership, outlasts the timeout where it holds very " +
			"many files.",
		Advice: "Set fsGroupChangePolicy to OnRootMismatch, and have CRI-O skip the relabelling of that volume.",
	}, {
		Signs:   []string{"no ip addresses available", "could not allocate ip", "range is full"},
		Meaning: "The range of addresses is exhausted: it is too small, or holds reservations of pods that are gone.",
		Advice:  "Compare the reservations with the pods that run, and widen the range if they agree.",
	}, {
		Signs:   []string{"too many open files", "inotify"},
		Meaning: "A limit on open files, or on inotify instances or watches, is reached.",
		Advice:  "Check the sysctls fs.inotify.max_user_instances and max_user_watches, and the process's nofile limit.",
	}, {
		Signs: []string{"resource temporarily unavailable", "create native thread", "pthread_create",
			"create new os thread"},
		Meaning: "That is how reaching the limit on processes and threads (pids) of a pod shows, even with memory to spare.",
		Advice:  "Use fewer threads, or raise podPidsLimit with a KubeletConfig.",
	}, {
		Signs:   []string{"resize shared memory", "/dev/shm"},
		Meaning: "A container has only 64 MiB of shared memory, in /dev/shm, unless its pod mounts more.",
		Advice:  "In the pod that needs it, mount an emptyDir of medium Memory at /dev/shm.",
	}, {
		Signs:   []string{"no space left on device"},
		Unless:  []string{"shared memory", "/dev/shm", "kubernetes.io~projected"},
		Meaning: "The volume or disk that it writes to is full, or out of inodes.",
		Advice:  "Make room, or make it larger.",
	}, {
		Signs:   []string{"nf_conntrack: table full"},
		Meaning: "The node's table of tracked connections is full, so it drops packets.",
		Advice:  "Find what opens so many connections, or raise net.netfilter.nf_conntrack_max.",
	}, {
		Signs:   []string{"does not support x86-64-v", "illegal instruction"},
		Meaning: "The node's CPU, or its virtual CPU model, lacks instructions that the image needs.",
		Advice:  "Give the machines a newer CPU model, or use an image built for this one.",
	}, {
		Signs:   []string{"suitable subnets"},
		Meaning: "The cloud finds no subnet for the load balancer.",
		Advice:  "Tag a subnet of each zone for the cluster and for load balancers.",
	}, {
		Signs:   []string{"insufficientinstancecapacity", "resource_pool_exhausted", "skunotavailable"},
		Meaning: "The cloud has no capacity for that instance type in that zone.",
		Advice:  "Choose another instance type or zone.",
	}, {
		Signs:   []string{"quota_exceeded", "quotaexceeded", "limitexceeded"},
		Meaning: "A quota of the cloud account is used up.",
		Advice:  "Ask the cloud provider for more, or free some.",
	}, {
		Signs:   []string{"unauthorizedoperation", "authorizationfailed", "accessdenied", "permission_denied"},
		Meaning: "The cloud knows the credentials, but their role lacks that permission.",
		Advice:  "Grant the permission that the error names.",
	}, {
		Signs:   []string{"exceed max volume count"},
		Meaning: "Each node has reached the limit of disks that its instance type can attach.",
		Advice:  "Add nodes, or use larger ones.",
	}, {
		Signs:   []string{"access denied by server"},
		Meaning: "The NFS server does not export that path to the node.",
		Advice:  "Check the export and its list of clients.",
	}, {
		Signs:   []string{"stale file handle"},
		Meaning: "The NFS export was moved or made anew under the mount.",
		Advice:  "Unmount it on the node, and start the pod again.",
	}, {
		Signs:   []string{"unexpected inconsistency", "structure needs cleaning", "bad superblock"},
		Meaning: "The volume's file system is corrupt.",
		Advice:  "Take a snapshot, and repair it from a node.",
	}, {
		Signs:   []string{"ldap result code 49"},
		Meaning: "The directory refuses the bindDN or its bindPassword.",
		Advice:  "Correct the identity provider's bindPassword Secret.",
	}, {
		Signs:   []string{"certificate is valid for", "doesn't contain any ip sans"},
		Meaning: "The certificate does not cover that host: no subject alternative name matches it.",
		Advice:  "Issue a certificate for that name, or call the server by a name that it has.",
	}, {
		Signs:   []string{"legacy common name"},
		Meaning: "The certificate has no subject alternative name (SAN), and its Common Name no longer counts.",
		Advice:  "Issue it again with a SAN.",
	}, {
		Signs:   []string{"private key does not match"},
		Meaning: "The key and the certificate in the Secret do not belong together.",
		Advice:  "Put the matching pair in the Secret, with the server's certificate first in its chain.",
	}, {
		Signs:   []string{"protocol version not supported", "tls: handshake failure", "no cipher suite supported"},
		Meaning: "The two ends share no TLS version or cipher.",
		Advice:  "Compare the tlsSecurityProfile of the APIServer or IngressController with what the other end supports.",
	}, {
		Signs:   []string{"database space exceeded"},
		Meaning: "etcd has reached its quota, and takes no writes.",
		Advice:  "Defragment each member, then disarm the alarm.",
	}, {
		Signs:   []string{"runasnonroot and image"},
		Meaning: "The pod must not run as root, and the image names no numeric user.",
		Advice:  "Set a numeric USER in the image, or runAsUser in the pod.",
	}, {
		Signs:   []string{"is forbidden: user"},
		Meaning: "RBAC gives that account no such permission: a rule of its role, or its role binding, is missing.",
		Advice:  "Bind it to a role that has it; check with: oc auth can-i --as=USER",
	}, {
		Signs:   []string{"no matches for kind", "could not find the requested resource"},
		Meaning: "That API is not served: its CRD is missing, or its version was removed.",
		Advice:  "See what is served: oc api-resources",
	}, {
		Signs:   []string{"field is immutable", "updates to statefulset spec for fields other than"},
		Meaning: "That field cannot be changed on an object that exists.",
		Advice:  "Take the change back, or delete the object so that it is made anew.",
	}, {
		Signs:   []string{"missing request for"},
		Meaning: "An autoscaler needs a resource request on every container.",
		Advice:  "Set that request in the workload's template.",
	}, {
		Signs:   []string{"invalidoutputreference"},
		Meaning: "The integrated image registry is not there, or the ImageStream does not exist.",
		Advice:  "See whether it is Managed: oc get configs.imageregistry.operator.openshift.io cluster -o yaml",
	}, {
		Signs:   []string{"could not depsolve", "hardlinking"},
		Meaning: "A package that is layered on the node, by hand or as an extension, conflicts with the new OS image.",
		Advice:  "List the layered packages, and remove the one that the error names: rpm-ostree status",
	}, {
		Signs:   []string{"invalid header field value", "invalid control character in url"},
		Meaning: "That value holds a character that it may not, mostly the trailing newline of a Secret made with echo.",
		Advice:  "Make the Secret again with printf, or with --from-literal.",
	}, {
		Signs:   []string{"pleg is not healthy"},
		Meaning: "The container runtime answers the kubelet too slowly: it hangs, or the node is overloaded.",
		Advice:  "Read the runtime's log, and count the node's containers: crictl ps -a",
	},
}

// Known returns what is known of the errors in a text.
func Known(text string) (known Account) {
	text = strings.ToLower(text)
	holds := func(part string) bool { return strings.Contains(text, part) }
	for _, e := range KnownErrors {
		if slices.ContainsFunc(e.Signs, holds) && !slices.ContainsFunc(e.Unless, holds) {
			known.Sentences, known.Next = append(known.Sentences, e.Meaning), append(known.Next, e.Advice)
		}
	}
	return known
}
