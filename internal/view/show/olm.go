package show

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

var olmTopic = &Topic{
	Name:    "olm",
	Answers: "installed operators without their copies: channel, catalog, phase and failure",
	run:     showOLM,
}

type installedOperator struct {
	about
	Namespace string `show:"namespace"`
	Name      string `show:"name"`
	Version   string `show:"version"`
	Channel   string `show:"channel"`
	Catalog   string `show:"catalog"`
	Approval  string `show:"approval"`
	Phase     string `show:"phase"`
	CSV       string `show:"csv,wide"`
	Copies    int    `show:"copies,wide"`
	Problem   string `show:"problem"`
}

const awaitsApproval = " waits for approval"

type catalog struct {
	about
	Namespace string `show:"namespace"`
	Name      string `show:"name"`
	State     string `show:"state"`
	Image     string `show:"image"`
}

func installedOperators(p *pass) (rows []installedOperator) {
	csvs, copies := originalCSVs(p.items("clusterserviceversions"))
	subscribed, withSubscriptions := map[index.Ref]bool{}, map[string]bool{}
	for _, sub := range p.items("subscriptions.operators.coreos.com") {
		name := cmp.Or(sub.Text("status", "installedCSV"), sub.Text("status", "currentCSV"))
		ref := index.RefTo("ClusterServiceVersion", sub.Namespace, name)
		subscribed[ref], withSubscriptions[sub.Namespace] = true, true
		row := installedOperator{about: aboutObject(sub.Object), Phase: "Not installed", CSV: name}
		if csv, ok := csvs[ref]; ok {
			row = operatorOfCSV(ref, csv, copies[ref])
		} else if sub.Get("status") == nil || sub.Text("status", "installedCSV") != "" && len(csvs) == 0 {
			row.Phase = "Unknown"
		} else {
			row.severity = index.Warning
		}
		row.addSubscription(p, sub)
		rows = append(rows, row)
	}
	for ref, csv := range csvs {
		if subscribed[ref] {
			continue
		}
		row := operatorOfCSV(ref, csv, copies[ref])
		if withSubscriptions[ref.Namespace] { // elsewhere, they may just not have been collected
			row.Problem = cmp.Or(row.Problem, "no Subscription names it")
		}
		rows = append(rows, row)
	}
	for _, extension := range p.items("clusterextensions.olm.operatorframework.io") {
		rows = append(rows, operatorOfExtension(extension))
	}
	slices.SortFunc(rows, func(a, b installedOperator) int {
		return cmp.Or(strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name),
			a.object.Compare(b.object))
	})
	return rows
}

func showOLM(p *pass) {
	rows := installedOperators(p)
	if table := addTable(p, "operators", "Operators", rows); len(rows) == 0 {
		table.Missing = "no ClusterServiceVersions, Subscriptions or ClusterExtensions were collected"
	} else {
		sayOperators(p, rows)
	}
	addCatalogs(p)
}

// originalCSVs goes by where each was installed. A copy stands in for an original that was not collected.
func originalCSVs(all []kube.Item) (originals map[index.Ref]kube.Item, copies map[index.Ref]int) {
	originals, copies = map[index.Ref]kube.Item{}, map[index.Ref]int{}
	for _, csv := range all {
		ref := csv.Ref
		ref.Namespace = cmp.Or(csv.Labels()["olm.copiedFrom"], ref.Namespace)
		if csv.Text("status", "reason") == "Copied" {
			ref.Namespace = cmp.Or(csv.Annotation("olm.operatorNamespace"), ref.Namespace)
		}
		if _, seen := originals[ref]; !seen || ref == csv.Ref {
			originals[ref] = csv
		}
		if ref != csv.Ref {
			copies[ref]++
		}
	}
	return originals, copies
}

// operatorOfExtension reads what OLM v1 installs.
func operatorOfExtension(extension kube.Item) installedOperator {
	source, conditions := extension.Get("spec", "source", "catalog"), index.ConditionsOf(extension.Object, extension.Value)
	row := installedOperator{
		about: aboutObject(extension.Object), Namespace: extension.Text("spec", "namespace"), Name: cmp.Or(source.Text("packageName"), extension.Name),
		Version: extension.Text("status", "install", "bundle", "version"), CSV: extension.Text("status", "install", "bundle", "name"),
		Channel: strings.Join(kube.Texts(source.Get("channels")), ","), Phase: "Not installed",
	}
	if conditions.Get("Installed").Is(index.True) {
		row.Phase = "Succeeded"
	}
	if c := conditions.Get("Progressing"); c != nil && (c.Reason == "Retrying" || c.Reason == "Blocked") {
		row.Phase, row.Problem, row.severity = c.Reason, c.Message, index.Warning
	}
	return row
}

func operatorOfCSV(ref index.Ref, csv kube.Item, copies int) installedOperator {
	name, _, _ := strings.Cut(ref.Name, ".")
	row := installedOperator{
		about: aboutObject(csv.Object), Namespace: ref.Namespace, Name: name, CSV: ref.Name, Copies: copies,
		Version: csv.Text("spec", "version"), Phase: cmp.Or(csv.Text("status", "phase"), "Unknown"),
	}
	if row.Phase == "Succeeded" {
		return row
	}
	row.severity = index.Warning
	if row.Phase == "Failed" {
		row.severity = index.Error
	}
	if ref == csv.Ref { // a copy's message says only that it is one
		row.Problem = csv.Text("status", "message")
	}
	return row
}

// addSubscription lets a failure to resolve or install outrank the CSV's message, which follows from it.
func (row *installedOperator) addSubscription(p *pass, sub kube.Item) {
	row.Namespace, row.Name = sub.Namespace, cmp.Or(sub.Text("spec", "name"), sub.Name)
	row.Channel, row.Catalog = sub.Text("spec", "channel"), sub.Text("spec", "source")
	row.Approval = cmp.Or(sub.Text("spec", "installPlanApproval"), "Automatic")
	for _, name := range []string{
		"InstallPlanFailed", "ResolutionFailed", "BundleUnpackFailed", "InstallPlanMissing", "CatalogSourcesUnhealthy",
	} {
		if c := sub.Condition(name); c.Bool("status") {
			row.Problem = name + ": " + cmp.Or(c.Text("message"), c.Text("reason"))
			row.about = about{object: sub.Ref, origin: sub.Origin.At(c), severity: index.Error}
			return
		}
	}
	plan := p.item(p.Object(index.RefTo("InstallPlan", sub.Namespace, sub.Text("status", "installPlanRef", "name"))))
	switch next := sub.Text("status", "currentCSV"); {
	case plan.Text("status", "phase") == "Failed":
		message := cmp.Or(plan.Condition("Installed").Text("message"), plan.Text("status", "message"))
		row.Problem = "InstallPlanFailed: " + message
		row.about = about{object: plan.Ref, origin: plan.Origin, severity: index.Error}
	case plan.Text("status", "phase") == "RequiresApproval",
		sub.Condition("InstallPlanPending").Text("reason") == "RequiresApproval":
		row.Problem = cmp.Or(row.Problem, next+awaitsApproval)
	}
}

func sayOperators(p *pass, rows []installedOperator) {
	var names, failing, unfinished []string
	for _, row := range rows {
		names = append(names, row.Name)
		switch row.severity {
		case index.Error:
			failing = append(failing, row.Name)
		case index.Warning:
			unfinished = append(unfinished, row.Name)
		}
	}
	names = slices.Compact(names)
	p.say("OLM manages %s: %s.", prose.Count(len(names), "operator"), prose.List(names))
	if len(failing) > 0 {
		p.say("Failing: %s.", prose.List(failing))
	}
	if len(unfinished) > 0 {
		p.say("Not installed yet: %s.", prose.List(unfinished))
	}
}

func addCatalogs(p *pass) {
	var rows []catalog
	for _, it := range p.items("catalogsources") {
		row := catalog{
			about: aboutObject(it.Object), Namespace: it.Namespace, Name: it.Name,
			State: it.Text("status", "connectionState", "lastObservedState"),
			Image: cmp.Or(it.Text("spec", "image"), it.Text("spec", "address")),
		}
		if row.State != "READY" && row.State != "IDLE" {
			row.severity = index.Warning
		}
		rows = append(rows, row)
	}
	if table := addTable(p, "catalogs", "Catalogs", rows); len(rows) == 0 && !p.listed("catalogsources") {
		table.Missing = "no CatalogSources were collected"
	}
}
