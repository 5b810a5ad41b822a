package explain

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/prose"
)

var quotedValue = regexp.MustCompile(`["'` + "`" + `]([\w./:@-]{5,80})\\?["'` + "`" + `]`)

// Setting finds where a value that an error complains of was set: in a pod's spec, in a ConfigMap that it
// reads, or in the configuration of an operator.
func Setting(g *graph.Graph, r index.Ref, message string) Account {
	a := &account{Graph: g, object: r}
	sayServiceWithPort(a, message)
	var values []string
	if call := errtext.CallIn(message); len(call.Host) > 3 && call.Fault != errtext.NoCall &&
		!graph.IsRouteHost(g, call.Host) {
		values = append(values, call.Host)
	}
	for _, found := range quotedValue.FindAllStringSubmatch(errtext.Deciding(message), 3) {
		values = append(values, found[1])
	}
	// What keeps a platform's pod off every node was usually set on its operator.
	if g.Health(r).Problem == graph.PodUnscheduled {
		for _, pair := range g.Value(r).Each("spec", "nodeSelector") {
			if pair.Key() != "kubernetes.io/os" {
				values = append(values, pair.Key())
			}
		}
	}
	for _, source := range settingsFor(g, r) {
		v := g.Value(source)
		settings := settingsOf(v.Get("spec"), "spec")
		if source.Kind == "ConfigMap" {
			settings = settingsOf(v.Get("data"), "data")
		}
		for _, path := range slices.Sorted(maps.Keys(settings)) {
			if source.Kind == "Pod" && !strings.Contains(path, ".env") && !strings.Contains(path, ".args") &&
				!strings.Contains(path, ".command") {
				continue
			}
			if line := lineNaming(settings[path]+keyOf(source, path, values), values); line != "" &&
				!strings.Contains(path, "observedConfig") {
				a.say("That is set in %s, at %s: %s.", Name(graph.WorkloadOf(g, source)), path, prose.Clip(line, 200))
				return a.Account
			}
		}
	}
	return a.Account
}

var namedPort = regexp.MustCompile(`port[ =:]+(\d{2,5})\b`)

// sayServiceWithPort is for a component of the platform that fails over a user's Service, and names only its port.
func sayServiceWithPort(a *account, message string) {
	port := namedPort.FindStringSubmatch(message)
	if port == nil || !graph.InPlatform(a.object.Namespace) || !strings.Contains(strings.ToLower(message), "service") {
		return
	}
	services := slices.DeleteFunc(everywhere(a.Graph, "Service"), func(r index.Ref) bool {
		return !slices.Contains(texts(a.Value(r).Each("spec", "ports"), "port"), port[1])
	})
	if len(services) != 1 || graph.InPlatform(services[0].Namespace) {
		return
	}
	var settings []string
	for _, field := range a.Value(services[0]).Each("spec") {
		if field.Text() != "" {
			settings = append(settings, field.Key()+": "+field.Text())
		}
	}
	a.say("The only Service with port %s is %s, of namespace %s (%s).", port[1], services[0].Name, services[0].Namespace,
		some(settings))
	a.cite(services[0], a.Value(services[0]).Get("spec", "ports"), "The Service that the error is about")
}

// keyOf returns the value that a path ends in, as a label's key does, or "".
func keyOf(source index.Ref, path string, values []string) string {
	for _, value := range values {
		if source.Kind != "Pod" && strings.HasSuffix(path, "."+value) {
			return " for " + value
		}
	}
	return ""
}

func lineNaming(text string, values []string) string {
	for line := range strings.Lines(text) {
		if slices.ContainsFunc(values, func(value string) bool { return errtext.Names(line, value) }) {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

// settingsFor returns the objects that people edit to configure r.
func settingsFor(g *graph.Graph, r index.Ref) (sources []index.Ref) {
	if r.Kind == "Pod" {
		sources = append(sources, r)
	}
	needs := g.Needs(r)
	if operator := g.Index.OperatorOf(r); operator != "" && r.Kind != "ClusterOperator" {
		needs = slices.Concat(needs, g.Needs(index.RefTo("ClusterOperator", "", operator)))
	}
	for _, e := range g.Index.From(index.SourceChange) {
		if e.Object.Kind == "ConfigMap" && g.Index.OperatorOf(r) != "" &&
			g.Index.OperatorOf(e.Object) == g.Index.OperatorOf(r) {
			sources = append(sources, e.Object)
		}
	}
	for _, edge := range needs {
		if graph.IsOperatorResource(edge.To) || edge.To.Kind == "ConfigMap" && r.Kind == "Pod" {
			sources = append(sources, edge.To)
		}
	}
	for _, setting := range graph.Settings(g) {
		if g.Index.OperatorOf(r) != "" && setting.Kind != "Infrastructure" {
			sources = append(sources, setting)
		}
	}
	return sources
}

// IdentityProviders names those that the cluster logs users in with, for an error of authentication that names no host.
func IdentityProviders(g *graph.Graph, message string) Account {
	a := &account{Graph: g}
	settings, call := graph.Setting("OAuth"), errtext.CallIn(message)
	aboutLogins := strings.Contains(message, "IDP") ||
		strings.Contains(message, "uthenticat") && strings.Contains(message, "rror")
	if call.Fault != errtext.Untrusted && call.Host == "" && !aboutLogins || graph.IsRouteHost(g, call.Host) {
		return a.Account
	}
	for _, provider := range g.Value(settings).Each("spec", "identityProviders") {
		for _, kind := range provider.Each() {
			address := kind.Text("issuer") + kind.Text("url")
			if address == "" || call.Host != "" && !strings.Contains(address, call.Host) {
				continue
			}
			a.Culprit = settings
			a.say("It calls the identity provider %s (%s), at %s.", provider.Text("name"), provider.Text("type"), address)
			a.cite(settings, provider.Get("name"), "The identity provider")
			if ca := kind.Text("ca", "name"); strings.Contains(message, "unknown authority") && ca == "" {
				a.say("That provider names no ca ConfigMap, so a private CA is not trusted.")
			} else if strings.Contains(message, "unknown authority") {
				a.say("Its CA is not in ConfigMap %s, the provider's ca.", ca)
			}
		}
	}
	return a.Account
}
