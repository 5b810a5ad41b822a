package graph

import (
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/kube"
)

func olmRef(kind, namespace, name string) index.Ref {
	return index.Ref{Group: olmGroup, Kind: kind, Namespace: namespace, Name: name}
}

func subscriptionHealth(g *Graph, o *index.Object) Health {
	var own *index.Entry
	for _, e := range g.troubles[o.Ref] {
		// One unhealthy catalog shows on every Subscription, whichever catalog it uses.
		if e.Condition != "CatalogSourcesUnhealthy" && (own == nil || informativeness(e) > informativeness(own)) {
			own = e
		}
	}
	status := g.Value(o.Ref).Get("status")
	plan := g.Health(planOf(g, o.Ref))
	switch {
	case own != nil && own.Condition == "ResolutionFailed":
		return g.clock.await(fromEntry(own, SubscriptionUnresolved))
	case own != nil:
		h := g.clock.await(fromEntry(own, SubscriptionNotInstalling))
		if plan.State == Failed {
			h.State = Failed
		}
		h.Since = 0 // its conditions outlive the attempts that they tell of
		return h
	case status == nil && g.Index.Archives[o.Origin.Archive].Layout == index.InsightsLayout: // which leaves it out
		return Health{Problem: NoStatus}
	case status.Text("installedCSV") == "" && status.Text("currentCSV") == "":
		h := g.clock.await(Health{Since: o.Created, Earliest: o.Created, Problem: SubscriptionIdle})
		resolution := g.lastWarning(
			index.RefTo("Namespace", "", o.Namespace),
			func(e *index.Entry) bool { return e.Reason == "ResolutionFailed" },
		)
		if h = h.quoting(resolution); resolution != nil {
			h.Problem = SubscriptionUnresolved
		}
		h.Since = 0
		return h
	}
	// One Subscription with manual approval makes every plan of its namespace manual.
	phase := g.Value(planOf(g, o.Ref)).Get("status", "phase")
	if phase.Text() == "RequiresApproval" && g.Value(o.Ref).Text("spec", "installPlanApproval") != "Manual" {
		created := g.Created(planOf(g, o.Ref))
		return g.clock.await(Health{Since: created, Earliest: created, Problem: SubscriptionUnapproved})
	}
	for _, part := range []Health{plan, g.Health(csvOf(g, o.Ref))} {
		if part.State == Failed || part.State == Progressing {
			return Health{State: part.State, Since: part.Since, Earliest: part.Earliest, Problem: SubscriptionNotInstalling}
		}
	}
	return Health{State: Healthy}
}

func planOf(g *Graph, subscription index.Ref) index.Ref {
	return olmRef("InstallPlan", subscription.Namespace, g.Value(subscription).Text("status", "installPlanRef", "name"))
}

func csvOf(g *Graph, subscription index.Ref) index.Ref {
	return olmRef("ClusterServiceVersion", subscription.Namespace, g.Value(subscription).Text("status", "currentCSV"))
}

func subscriptionNeeds(n *needList) {
	h, spec, status := n.Health(n.from), n.value.Get("spec"), n.value.Get("status")
	resolving := h.Problem == SubscriptionUnresolved || status.Text("currentCSV") == ""
	n.add(olmRef("CatalogSource", spec.Text("sourceNamespace"), spec.Text("source")), "installs from",
		spec.Get("source")).Irrelevant = !resolving
	plan := planOf(n.Graph, n.from)
	n.add(plan, "is installed by", status.Get("installPlanRef")).Irrelevant = n.Health(plan).State == Missing
	csv := csvOf(n.Graph, n.from)
	n.add(csv, "installs", status.Get("currentCSV")).Irrelevant = n.Health(csv).State == Missing
	if status.Get("installPlanRef") == nil {
		unpackNeeds(n, "")
	}
	operatorGroupNeeds(n)
}

// OperatorGroupsOf returns the OperatorGroups of a namespace, of which OLM needs exactly one.
func OperatorGroupsOf(g *Graph, namespace string) []index.Ref {
	return g.OfKind(olmGroup, "OperatorGroup", namespace)
}

func operatorGroupNeeds(n *needList) {
	for _, group := range OperatorGroupsOf(n.Graph, n.from.Namespace) {
		n.infer(group, "is scoped by", Certain)
	}
}

// installPlanHealth takes a failed plan for history once no Subscription points at it.
func installPlanHealth(g *Graph, o *index.Object) Health {
	h, troubled := troubledHealth(g, o)
	if !troubled || g.Value(o.Ref).Text("status", "phase") == "RequiresApproval" {
		return Health{State: Healthy}
	}
	subscriptions := g.OfKind(olmGroup, "Subscription", o.Namespace)
	h.Earliest = o.Created
	h.Latent = len(subscriptions) > 0 &&
		!slices.ContainsFunc(subscriptions, func(r index.Ref) bool { return planOf(g, r) == o.Ref })
	return h
}

func installPlanNeeds(n *needList) {
	for _, lookup := range n.value.Each("status", "bundleLookups") {
		unpackNeeds(n, lookup.Text("path"))
	}
	operatorGroupNeeds(n)
}

// unpackNeeds adds the failed Jobs that unpack a bundle image. Where none has the image, the object's own words must
// tell of unpacking.
func unpackNeeds(n *needList, bundle string) {
	var ofBundle, others []index.Ref
	for _, job := range n.all("batch", "Job") {
		containers := kube.Containers(n.Value(job).Get("spec", "template", "spec"))
		if !slices.ContainsFunc(containers, func(c *index.Value) bool { return c.Text("name") == "extract" }) {
			continue
		}
		if slices.ContainsFunc(containers, func(c *index.Value) bool { return c.Text("image") == bundle }) {
			ofBundle = append(ofBundle, job)
		} else {
			others = append(others, job)
		}
	}
	for _, job := range ofBundle {
		n.infer(job, "is unpacked by", Certain)
	}
	if len(ofBundle) == 0 && strings.Contains(strings.ToLower(n.Health(n.from).Message), "unpack") {
		for _, job := range others {
			n.infer(job, "is unpacked by", Likely)
		}
	}
}

func csvNeeds(n *needList) {
	for _, deployment := range n.value.Each("spec", "install", "spec", "deployments") {
		edge := n.addNamed("Deployment", "runs", deployment.Get("name"))
		edge.Irrelevant = n.Health(edge.To).State == Missing // it is made only once the requirements are met
	}
	for _, plan := range n.OfKind(olmGroup, "InstallPlan", n.from.Namespace) {
		lists := func(name *index.Value) bool { return name.Text() == n.from.Name }
		if slices.ContainsFunc(n.Value(plan).Each("spec", "clusterServiceVersionNames"), lists) {
			n.infer(plan, "is installed by", Certain).Irrelevant = n.Health(plan).Latent
		}
	}
	operatorGroupNeeds(n)
}

// catalogHealth dates a catalog by its pods, as its connection state has no start. The default catalogs
// fail on every disconnected cluster, so one counts only for what installs from it.
func catalogHealth(g *Graph, o *index.Object) Health {
	h, troubled := troubledHealth(g, o)
	if !troubled {
		return Health{State: Healthy}
	}
	for _, pod := range PodsOf(g, o.Ref) {
		if health := g.Health(pod.Ref); health.State == Progressing ||
			pod.Ready && !g.clock.lasted(pod.ReadyChanged, patience) {
			h.State = Progressing
		}
	}
	h.Problem, h.Since, h.Earliest = CatalogUnreachable, 0, 0
	h.Latent = h.Latent || IsDefaultCatalog(g, o.Ref)
	return h
}

// IsDefaultCatalog reports whether a CatalogSource came with the cluster.
func IsDefaultCatalog(g *Graph, catalog index.Ref) bool {
	return g.Value(catalog).Text("metadata", "annotations", "operatorframework.io/managed-by") != ""
}
