package cause

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

const olmGroup = "operators.coreos.com"

// operators proposes what takes an operator out of the platform's hands, or keeps OLM from installing one.
func operators(q *inquiry) {
	if q.object.Group == olmGroup {
		operatorGroups(q)
		resolution(q)
		for _, need := range q.Value(q.object).Each("status", "requirementStatus") {
			r := index.RefTo(need.Text("kind"), either(need.Text("kind") == "ServiceAccount", q.object.Namespace, ""), need.Text("name"))
			if need.Text("status") == "NotPresent" && q.Object(r) == nil && q.weight == 1 {
				q.suspect(q.whole(r), Missing, 0.9, "the operator requires it")
			}
		}
	}
	if q.object.Kind == "ClusterVersion" && q.says("overrides") > 0 {
		q.suspect(q.fieldAt(q.object, nil, "spec", "overrides"), Violates, 1, "no update begins while there are any")
	}
	if q.object.Kind != "ClusterOperator" {
		return
	}
	for _, edge := range q.Needs(q.object) {
		spec := q.Value(edge.To).Get("spec")
		switch {
		case !graph.IsOperatorResource(edge.To) || q.Index.OperatorOf(edge.To) != q.object.Name:
		case spec.Text("managementState") == "Unmanaged":
			q.suspect(q.fieldOf(edge.To, spec.Get("managementState")), Violates, 0.7, "the operator neither repairs nor updates what it runs").Want = "Managed"
		case len(spec.Each("unsupportedConfigOverrides")) > 0:
			q.suspect(q.fieldOf(edge.To, spec.Get("unsupportedConfigOverrides")), Governs, 0.8, "it overrides what the operator would set")
		}
	}
	version := index.RefTo("ClusterVersion", "", "version")
	for _, override := range q.Value(version).Each("spec", "overrides") {
		r := index.Ref{Group: override.Text("group"), Kind: override.Text("kind"), Namespace: override.Text("namespace"), Name: override.Text("name")}
		if override.Bool("unmanaged") && q.Index.OperatorOf(r) == q.object.Name {
			q.suspect(q.fieldOf(version, override), Violates, 0.7, "it leaves %s unmanaged", r.Short())
		}
	}
}

// StoppedOperators returns the Deployments of the platform's operators that are scaled to zero.
func (in *Investigator) StoppedOperators() []index.Ref { return in.stopped() }

func stoppedOperators(in *Investigator) []index.Ref {
	operators := slices.DeleteFunc(in.everywhere("Deployment"), func(r index.Ref) bool {
		return !strings.HasSuffix(r.Name, "-operator") || Answerer(in.Index, r) == ""
	})
	in.ReadAhead(operators)
	return slices.DeleteFunc(operators, func(r index.Ref) bool { return in.Value(r).Text("spec", "replicas") != "0" })
}

// stoppedOperator proposes the operator that answers for what fails, where it does not run.
func stoppedOperator(q *inquiry) {
	for _, r := range q.stopped() {
		if q.holder.Name == "" && Answerer(q.Index, r) == Answerer(q.Index, q.object) {
			q.suspect(q.fieldAt(r, nil, "spec", "replicas"), Violates, 1, "the operator itself does not run").Want = "1"
		}
	}
}

// unmanaged is for a suspect in the resource of an operator that does not act on it.
func unmanaged(q *inquiry) {
	for _, s := range q.suspects {
		state := q.Value(s.Object).Get("spec", "managementState")
		if graph.IsOperatorResource(s.Object) && state.Text() == "Unmanaged" && s.Has(Governs, Quoted) && s.Path != "spec.managementState" {
			q.suspect(q.fieldOf(s.Object, state), Violates, 1, "the operator does not carry out %s", s.Path).Want = "Managed"
			q.suspect(q.fieldOf(s.Object, state), Governs, 0.8, "it decides whether the operator acts at all")
		}
	}
}

func operatorGroups(q *inquiry) {
	groups := graph.OperatorGroupsOf(q.Graph, q.object.Namespace)
	said := q.says("operatorgroup", "operator group", "installmode")
	switch {
	case q.object.Kind == "CatalogSource":
	case len(groups) > 1:
		newest := slices.MaxFunc(groups, func(a, b index.Ref) int { return cmp.Compare(q.Created(a), q.Created(b)) })
		q.suspect(q.whole(newest), Violates, 1, "the namespace has %s, and OLM needs exactly one", prose.List(namesOf(groups))).Advice = "Delete all but one."
	case len(groups) == 0 && (said > 0 || len(q.complaints) == 0 && len(q.everywhere("operatorgroups")) > 0):
		q.suspect(q.whole(index.Ref{Group: olmGroup, Kind: "OperatorGroup", Namespace: q.object.Namespace, Name: q.object.Namespace}), Missing, 0.9,
			"the namespace has no OperatorGroup, and OLM needs exactly one")
	case len(groups) == 1:
		q.suspect(
			q.fieldAt(groups[0], nil, "spec", "targetNamespaces"),
			Violates,
			q.says("installmode", "install mode", "intersecting"),
			"it decides the install mode, and which other groups it meets",
		)
		q.suspect(
			q.fieldAt(groups[0], nil, "spec", "serviceAccountName"),
			Violates,
			0.9*q.says("attenuated"),
			"OLM installs with that account, and cannot use it",
		)
	}
}

var failingCatalog = match.MustCompile(`from source ([a-z0-9.-]+)/([a-z0-9-]+)`)

// resolution goes through the whole namespace, as OLM resolves and approves it as one.
func resolution(q *inquiry) {
	for _, c := range q.complaints {
		for _, found := range failingCatalog.FindAllStringSubmatch(c.Text, 3) {
			catalog := index.Ref{Group: olmGroup, Kind: "CatalogSource", Namespace: found[2], Name: found[1]}
			q.suspect(q.whole(catalog), Violates, 0.7, "nothing is resolved while one catalog does not answer")
			q.suspect(q.whole(catalog), Quoted, 0.5, "the error names it")
		}
	}
	subscriptions := q.OfKind(olmGroup, "Subscription", q.object.Namespace)
	for _, other := range subscriptions {
		spec := q.Value(other).Get("spec")
		if q.health.Problem == graph.SubscriptionUnapproved && spec.Text("installPlanApproval") == "Manual" {
			q.suspect(q.fieldOf(other, spec.Get("installPlanApproval")), Violates, 1, "it holds for every InstallPlan of the namespace")
		}
		served, catalog := 1.0, index.Ref{Group: olmGroup, Kind: "CatalogSource", Namespace: spec.Text("sourceNamespace"), Name: spec.Text("source")}
		if q.Object(catalog) != nil && q.Value(catalog).Text("status", "connectionState", "lastObservedState") != "READY" {
			served = 0 // a catalog that is down has nothing for anyone
			q.suspect(q.fieldOf(other, spec.Get("source")), Unrelated, 1, "that catalog exists")
		}
		visible := catalog.Namespace == other.Namespace || catalog.Namespace == "openshift-marketplace" || catalog.Namespace == "olm"
		elsewhere := q.Object(catalog) == nil && slices.Contains(namesOf(q.everywhere("CatalogSource")), catalog.Name)
		if (!visible || elsewhere) && q.says("from catalog "+catalog.Name, "/"+catalog.Name+" missing") > 0 {
			q.suspect(q.fieldOf(other, spec.Get("sourceNamespace")), Violates, 1,
				"a Subscription sees the catalogs of its own namespace and of the global one, and %s is not among them there", catalog.Name)
			served = 0
		}
		hub := graph.Setting("OperatorHub")
		if source := kube.Find(q.Value(hub).Get("status", "sources"), "name", catalog.Name); source.Bool("disabled") && q.Object(catalog) == nil {
			field := cmp.Or(kube.Find(q.Value(hub).Get("spec", "sources"), "name", catalog.Name), q.Value(hub).Get("spec", "disableAllDefaultSources"))
			q.suspect(q.fieldOf(hub, field), Violates, q.says(catalog.Name), "it turns off the catalog %s", catalog.Name)
			q.suspect(q.fieldOf(other, spec.Get("source")), Unrelated, 1, "that is one of the default catalogs")
			served = 0
		}
		for _, check := range [][2]string{{"name", "found in package "}, {"channel", "found in channel "}, {"source", "found from catalog "}, {"startingCSV", "found with name "}} {
			q.suspect(
				q.fieldOf(other, spec.Get(check[0])),
				Violates,
				q.says(check[1]+strings.ToLower(cmp.Or(spec.Text(check[0]), "?")))*served,
				"the catalog has nothing for it",
			)
		}
	}
	for _, csv := range q.OfKind(olmGroup, "ClusterServiceVersion", q.object.Namespace) {
		owns := func(subscription index.Ref) bool {
			return q.Value(subscription).Text("status", "installedCSV") == csv.Name
		}
		if q.health.Problem == graph.SubscriptionUnresolved && q.names(csv.Name) && !slices.ContainsFunc(subscriptions, owns) {
			q.suspect(q.whole(csv), Violates, 1, "it belongs to no Subscription, which blocks resolution in its namespace").
				Advice = "Delete it, and let its Subscription install it again."
		}
	}
}

func (in *Investigator) subscriptionsOf(csv index.Ref) []index.Ref {
	return slices.DeleteFunc(slices.Clone(in.OfKind(olmGroup, "Subscription", csv.Namespace)), func(r index.Ref) bool {
		return in.Value(r).Text("status", "installedCSV") != csv.Name && in.Value(r).Text("status", "currentCSV") != csv.Name
	})
}
