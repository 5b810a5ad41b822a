package show

import (
	"cmp"
	"fmt"
	"strings"

	"inquest/internal/analysis/readiness"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/prose"
)

// wordObstacle says what stands in an update's way, and how to clear it.
func wordObstacle(r *readiness.Assessment, o readiness.Obstacle) (reason, fix string) {
	name, message := o.Object.String(), prose.OneLine(o.Message)
	reason, fix = wordCheck(r, o, name, message)
	if o.Level == readiness.Noted {
		reason = strings.TrimSuffix(reason, ".") + ". That stops minor updates, but not this one."
	}
	return reason, fix
}

func wordCheck(r *readiness.Assessment, o readiness.Obstacle, name, message string) (reason, fix string) {
	switch o.Check {
	case readiness.NoState:
		return "The archive lacks the ClusterVersion or the ClusterOperators, which say whether an update may start", "Collect them: oc adm must-gather"
	case readiness.Backward:
		return r.Target + " is older than " + r.Current, "Choose a later version."
	case readiness.Leap:
		return r.Target + " is more than one minor release after " + r.Current, "Go through each minor release, and check again before each."
	case readiness.NotUpgradeable:
		return prose.WithCause(name+" is Upgradeable=False ("+o.Name+")", message), "Do what its message says, and wait for the condition to clear."
	case readiness.AdminGate:
		return prose.WithCause("The gate "+o.Name+" is not acknowledged", message),
			"After its checks: " + shell.Command("oc patch cm admin-acks -n openshift-config --type merge -p %s", `{"data":{"`+o.Name+`":"true"}}`)
	case readiness.Override:
		return name + " has overrides, which stop every update", `Remove them: oc patch clusterversion version --type json -p '[{"op":"remove","path":"/spec/overrides"}]'`
	case readiness.FeatureSet:
		return "The feature set " + message + " allows no minor update", "It cannot be taken back: install a new cluster."
	case readiness.Unsupported:
		return name + " has " + o.Name + " set: " + message, "Set it back, and let the operator settle."
	case readiness.UnderWay:
		return "The install or update to " + o.Name + " has not finished", "Let it finish; diagnose says what holds it."
	case readiness.Unhealthy:
		return prose.WithCause(name+" is "+o.Name, prose.Clip(message, 300)), "Repair it first; diagnose names the cause."
	case readiness.KnownRisk:
		return prose.WithCause(
				o.Name+" applies to "+prose.List(o.Names),
				message,
			), "Choose a recommended version, or accept the risk after reading " + cmp.Or(
				o.Link,
				"of it",
			)
	case readiness.NotOffered:
		return r.Target + " is not among the updates on offer", "Choose one that is, or another channel: oc adm upgrade channel"
	case readiness.RemovedAPI:
		return o.Object.Name + " goes in Kubernetes " + o.Name + ", and is used by " + cmp.Or(
			prose.List(o.Names),
			"clients that are not named",
		), "Move these clients to a later version of the API."
	case readiness.OperatorLimit:
		return name + " runs on OpenShift " + o.Name + " at most", "Update or remove that operator first."
	case readiness.Budget:
		return name + " can never allow a disruption: " + message, "Allow one, or add a replica: else the drain of its node never ends."
	case readiness.Paused:
		return name + " is paused, so its nodes stay on the old release", "Unless that is planned: " + shell.Command(
			"oc patch mcp %s --type merge -p %s",
			o.Object.Name,
			`{"spec":{"paused":false}}`,
		)
	case readiness.Cordoned:
		return name + " is cordoned, and counts as unavailable in its pool", shell.Command("oc adm uncordon %s", o.Object.Name)
	case readiness.NoRoom:
		return fmt.Sprintf(
			"The pods of %s request more %s than the other nodes have free",
			prose.List(o.Names),
			o.Name,
		), "Add a node for the time of the update."
	case readiness.Webhook:
		return "The webhook " + o.Name + " of " + name + " fails closed on the platform's " + prose.List(
			o.Names,
		), "Keep the platform's namespaces out of it, or set failurePolicy to Ignore."
	}
	return name, ""
}
