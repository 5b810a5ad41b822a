package explain

import (
	"regexp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/prose"
)

const olmGroup = "operators.coreos.com"

func explainOLM(a *account) {
	groups := graph.OperatorGroupsOf(a.Graph, a.object.Namespace)
	aboutGroups := strings.Contains(strings.ToLower(strings.ReplaceAll(a.health.Message, " ", "")), "operatorgroup")
	switch {
	case a.object.Kind == "CatalogSource":
		a.say("It serves the index image %s.", a.Value(a.object).Text("spec", "image"))
	case len(groups) > 1:
		a.Culprit = slices.MaxFunc(groups, func(x, y index.Ref) int { return int(a.Created(x).Sub(a.Created(y))) })
		a.because("namespace %s has %d OperatorGroups, %s, and OLM needs exactly one", a.object.Namespace, len(groups),
			prose.List(names(groups)))
		a.say("With more than one, no operator is installed or updated there.")
		for _, group := range groups {
			a.cite(group, a.Value(group).Get("metadata", "name"), "An OperatorGroup of the namespace")
		}
		a.advise("Delete all but one: %s", shell.Command("oc get operatorgroups -n %s", a.object.Namespace))
	case len(groups) == 0 && (aboutGroups || a.health.Message == "" && len(everywhere(a.Graph, "operatorgroups")) > 0):
		a.because("namespace %s has no OperatorGroup, and OLM needs exactly one", a.object.Namespace)
		if !aboutGroups {
			a.Confidence = graph.Likely
		}
		a.advise("Make one there, for the namespaces that the operator is to watch.")
	case a.health.Problem == graph.SubscriptionUnapproved:
		explainApproval(a)
	case a.health.Problem == graph.SubscriptionUnresolved:
		explainResolution(a)
	case a.object.Kind == "ClusterServiceVersion":
		explainRequirements(a)
	}
	if len(groups) == 1 && (aboutGroups || strings.Contains(a.health.Message, "InstallModeType")) {
		targets := texts(a.Value(groups[0]).Each("spec", "targetNamespaces"))
		if len(targets) == 0 {
			targets = []string{"all namespaces"}
		}
		a.Culprit = groups[0]
		a.say("OperatorGroup %s targets %s, which must be an install mode that the operator supports.", groups[0].Name,
			prose.List(targets))
	}
}

var subscriptionExists = regexp.MustCompile(`^subscription \S+ exists$`)

// explainResolution looks first for an operator that no Subscription owns, as one blocks every Subscription of its
// namespace.
func explainResolution(a *account) {
	namespace := a.object.Namespace
	for _, csv := range a.OfKind(olmGroup, "ClusterServiceVersion", namespace) {
		owns := func(subscription index.Ref) bool {
			return a.Value(subscription).Text("status", "installedCSV") == csv.Name
		}
		if !errtext.Names(a.health.Message, csv.Name) ||
			slices.ContainsFunc(a.OfKind(olmGroup, "Subscription", namespace), owns) {
			continue
		}
		a.Culprit = csv
		a.because("the CSV %s belongs to no Subscription, which blocks resolution in %s", csv.Name, namespace)
		a.say("OLM resolves a namespace as a whole, so every Subscription there waits.")
		a.cite(csv, a.Value(csv).Get("metadata", "name"), "No Subscription has it as its installedCSV")
		a.advise("Delete the orphaned CSV, and let its Subscription install it again: %s", Command(a.Graph, "delete", csv))
		return
	}
	_, constraints, _ := strings.Cut(a.health.Message, "constraints not satisfiable: ")
	if telling := slices.DeleteFunc(strings.Split(constraints, ", "),
		subscriptionExists.MatchString); constraints != "" && len(telling) > 0 {
		a.Cause = errtext.Deciding(strings.Join(telling, ", "))
	}
	for _, other := range a.OfKind(olmGroup, "Subscription", namespace) {
		if strings.Contains(a.health.Message, "subscription "+other.Name+" ") ||
			strings.HasSuffix(a.health.Message, "subscription "+other.Name) {
			spec := a.Value(other).Get("spec")
			a.Culprit = other
			a.say("Subscription %s asks for package %s, channel %s, from catalog %s.", other.Name, spec.Text("name"),
				spec.Text("channel"), spec.Text("source"))
			a.advise("See what the catalog offers: %s", shell.Command("oc get packagemanifest %s -n openshift-marketplace -o yaml", spec.Text("name")))
			return
		}
	}
}

func explainApproval(a *account) {
	plan := a.Value(a.object).Text("status", "installPlanRef", "name")
	for _, other := range a.OfKind(olmGroup, "Subscription", a.object.Namespace) {
		if approval := a.Value(other).Get("spec", "installPlanApproval"); approval.Text() == "Manual" {
			a.Culprit = other
			a.because("Subscription %s has installPlanApproval Manual, which holds for its whole namespace", other.Name)
			a.cite(other, approval, "The approval of %s", other.Short())
		}
	}
	a.advise("Approve it: %s", shell.Command(`oc patch installplan %s -n %s --type merge -p '{"spec":{"approved":true}}'`, plan, a.object.Namespace))
}

func explainRequirements(a *account) {
	var unmet []string
	for _, requirement := range a.Value(a.object).Each("status", "requirementStatus") {
		if status := requirement.Text("status"); status != "Present" && status != "DeploymentFound" {
			unmet = append(
				unmet,
				requirement.Text("kind")+" "+requirement.Text("name")+prose.InBrackets(requirement.Text("message")),
			)
			a.cite(a.object, requirement.Get("name"), "A requirement that is %s", status)
		}
	}
	if len(unmet) > 0 {
		a.because("it requires %s", unmet[0])
		a.say("It waits for %s.", prose.List(unmet))
	}
}
