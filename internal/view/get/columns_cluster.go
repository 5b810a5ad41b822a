package get

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"inquest/index"
	"inquest/internal/kube"
)

var (
	createdAt      = field("CREATED AT", "metadata.creationTimestamp")
	webhookColumns = []column{size("WEBHOOKS", "webhooks"), age}
	bindingColumns = []column{
		computed("ROLE", func(r row) string { return reference(r.Get("roleRef")) }), age,
		subjects("USERS", "User"), subjects("GROUPS", "Group"), subjects("SERVICEACCOUNTS", "ServiceAccount"),
	}
)

var clusterColumns = map[string][]column{
	"nodes": {
		computed("STATUS", func(r row) string { return kube.NodeStatus(r.Item) }), computed("ROLES", nodeRoles), age,
		field("VERSION", "status.nodeInfo.kubeletVersion"),
		address("INTERNAL-IP", "InternalIP"), address("EXTERNAL-IP", "ExternalIP"),
		wide(fieldOr("OS-IMAGE", "status.nodeInfo.osImage", none)),
		wide(fieldOr("KERNEL-VERSION", "status.nodeInfo.kernelVersion", none)),
		wide(fieldOr("CONTAINER-RUNTIME", "status.nodeInfo.containerRuntimeVersion", none)),
	},
	"events": {
		ofEvent("LAST SEEN", func(r row, e *index.Entry) string { return r.age(e.End) }),
		field("TYPE", "type"), field("REASON", "reason"),
		ofEvent("OBJECT", func(_ row, e *index.Entry) string {
			return strings.ToLower(e.Object.Kind) + "/" + e.Object.Name
		}),
		wide(field("SUBOBJECT", "involvedObject.fieldPath")),
		wide(ofEvent("SOURCE", func(_ row, e *index.Entry) string { return e.Actor })),
		ofEvent("MESSAGE", func(_ row, e *index.Entry) string { return strings.TrimSpace(e.Message) }),
		wide(ofEvent("FIRST SEEN", func(r row, e *index.Entry) string { return r.age(e.Time) })),
		wide(ofEvent("COUNT", func(_ row, e *index.Entry) string { return strconv.Itoa(e.Count) })),
		wide(field("NAME", "metadata.name")),
	},
	"namespaces":                 {field("STATUS", "status.phase"), age},
	"secrets":                    {field("TYPE", "type"), size("DATA", "data"), age},
	"configmaps":                 {size("DATA", "data", "binaryData"), age},
	"serviceaccounts":            {size("SECRETS", "secrets"), age},
	"resourcequotas":             {age, quotaUse("REQUEST", false), quotaUse("LIMIT", true)},
	"limitranges":                {createdAt},
	"leases.coordination.k8s.io": {field("HOLDER", "spec.holderIdentity"), age},
	"runtimeclasses.node.k8s.io": {field("HANDLER", "handler"), age},
	"prioritylevelconfigurations.flowcontrol.apiserver.k8s.io": {
		field("TYPE", "spec.type"),
		computed("NOMINALCONCURRENCYSHARES", func(r row) string {
			return cmp.Or(r.Text("spec", "limited", "nominalConcurrencyShares"), r.Text("spec", "limited", "assuredConcurrencyShares"), none)
		}),
		fieldOr("QUEUES", "spec.limited.limitResponse.queuing.queues", none), fieldOr("HANDSIZE", "spec.limited.limitResponse.queuing.handSize", none),
		fieldOr("QUEUELENGTHLIMIT", "spec.limited.limitResponse.queuing.queueLengthLimit", none), age,
	},
	"priorityclasses.scheduling.k8s.io": {
		count("VALUE", "value"), fieldOr("GLOBAL-DEFAULT", "globalDefault", "false"), age, field("PREEMPTIONPOLICY", "preemptionPolicy"),
	},
	"certificatesigningrequests.certificates.k8s.io": {
		age, fieldOr("SIGNERNAME", "spec.signerName", none), field("REQUESTOR", "spec.username"),
		computed("REQUESTEDDURATION", requestedDuration), computed("CONDITION", requestState),
	},
	"apiservices.apiregistration.k8s.io": {
		computed("SERVICE", apiServiceTarget), computed("AVAILABLE", apiServiceAvailable), age,
	},
	"customresourcedefinitions.apiextensions.k8s.io":               {createdAt},
	"validatingwebhookconfigurations.admissionregistration.k8s.io": webhookColumns,
	"mutatingwebhookconfigurations.admissionregistration.k8s.io":   webhookColumns,
	"roles.rbac.authorization.k8s.io":                              {createdAt},
	"clusterroles.rbac.authorization.k8s.io":                       {createdAt},
	"rolebindings.rbac.authorization.k8s.io":                       bindingColumns,
	"clusterrolebindings.rbac.authorization.k8s.io":                bindingColumns,
	"flowschemas.flowcontrol.apiserver.k8s.io": {
		field("PRIORITYLEVEL", "spec.priorityLevelConfiguration.name"),
		count("MATCHINGPRECEDENCE", "spec.matchingPrecedence"),
		fieldOr("DISTINGUISHERMETHOD", "spec.distinguisherMethod.type", none), age,
		computed("MISSINGPL", func(r row) string { return cmp.Or(r.Condition("Dangling").Text("status"), "?") }),
	},
}

func nodeRoles(r row) string {
	var roles []string
	for key := range r.Labels() {
		if role, ok := strings.CutPrefix(key, "node-role.kubernetes.io/"); ok {
			roles = append(roles, role)
		}
	}
	slices.Sort(roles)
	return joinOrNone(roles)
}

func address(heading, addressType string) column {
	return wide(computed(heading, func(r row) string {
		return cmp.Or(kube.Find(r.Get("status", "addresses"), "type", addressType).Text("address"), none)
	}))
}

// ofEvent fills a cell from the event's entry, in which both of the APIs for events look the same.
func ofEvent(heading string, cell func(row, *index.Entry) string) column {
	return computed(heading, func(r row) string {
		if r.Event() == nil {
			return ""
		}
		return cell(r, r.Event())
	})
}

func quotaUse(heading string, limits bool) column {
	return computed(heading, func(r row) string {
		var uses []string
		for _, hard := range r.Each("status", "hard") {
			if strings.HasPrefix(hard.Key(), "limits.") == limits {
				used := cmp.Or(r.Text("status", "used", hard.Key()), "0")
				uses = append(uses, fmt.Sprintf("%s: %s/%s", hard.Key(), used, hard.Text()))
			}
		}
		return strings.Join(uses, ", ")
	})
}

func subjects(heading, kind string) column {
	return wide(computed(heading, func(r row) string {
		var names []string
		for _, s := range r.Each("subjects") {
			if s.Text("kind") == kind {
				names = append(names, strings.TrimPrefix(s.Text("namespace")+"/"+s.Text("name"), "/"))
			}
		}
		return strings.Join(names, ", ")
	}))
}

func requestedDuration(r row) string {
	if r.Int("spec", "expirationSeconds") == 0 {
		return none
	}
	return duration.HumanDuration(time.Duration(r.Int("spec", "expirationSeconds")) * time.Second)
}

func requestState(r row) string {
	var states []string
	for _, name := range []string{"Approved", "Denied", "Failed"} {
		if r.Condition(name) != nil {
			states = append(states, name)
		}
	}
	if r.Text("status", "certificate") != "" {
		states = append(states, "Issued")
	}
	return cmp.Or(strings.Join(states, ","), "Pending")
}

func apiServiceTarget(r row) string {
	service := r.Get("spec", "service")
	if !service.IsMap() {
		return "Local"
	}
	return service.Text("namespace") + "/" + service.Text("name")
}

func apiServiceAvailable(r row) string {
	available := r.Condition("Available")
	status := cmp.Or(available.Text("status"), index.Unknown)
	if reason := available.Text("reason"); status != index.True && reason != "" {
		return status + " (" + reason + ")"
	}
	return status
}
