package graph

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/errtext"
	"inquest/internal/base/match"
	"inquest/internal/kube"
)

// A nameTable finds objects by the words that messages use for them. It is built only once something is unhealthy.
type nameTable struct {
	// failing holds, by name, the objects that may be failing. No other is worth an edge.
	failing      map[string][]index.Ref
	failingPods  []*index.Pod
	operatorPods map[string][]*index.Pod // by ClusterOperator
	addresses    map[string]index.Ref    // nodes and pods
	webhooks     map[string]index.Ref    // configurations, by the names of their webhooks
	services     map[string]index.Ref    // by cluster IP; filled when one is first asked for
	routes       map[string]index.Ref    // by host; likewise
}

func newNameTable(g *Graph) *nameTable {
	t := &nameTable{failing: map[string][]index.Ref{}, addresses: map[string]index.Ref{}, operatorPods: map[string][]*index.Pod{}}
	for _, r := range g.Failed() {
		t.failing[r.Name] = append(t.failing[r.Name], r)
	}
	for _, pod := range g.Index.Pods {
		if pod.IP != "" && pod.Phase == "Running" {
			t.addresses[pod.IP] = pod.Ref
		}
		if strings.Contains(pod.Name, "operator") {
			operator := g.Index.OperatorOf(pod.Ref)
			t.operatorPods[operator] = append(t.operatorPods[operator], pod)
		}
		if h := g.Health(pod.Ref); h.State >= Progressing && !h.Latent {
			t.failingPods = append(t.failingPods, pod)
		}
	}
	for _, node := range g.Index.Nodes {
		for _, address := range slices.Concat(node.Addresses, []string{node.Name}) {
			t.addresses[address] = node.Ref
		}
	}
	return t
}

// Behind returns the Service, Route, pod or node that a host name or an address stands for, seen from a namespace.
func Behind(g *Graph, host, namespace string) (index.Ref, bool) {
	t := g.names()
	if r, ok := t.addresses[host]; ok || host == "" {
		return r, ok
	}
	if service, named := ServiceNamed(host, namespace); named && (g.Object(service) != nil || strings.Count(host, ".") > 1) {
		return service, true
	}
	if t.services == nil {
		t.services, t.routes = map[string]index.Ref{}, map[string]index.Ref{}
		for _, service := range g.all("", "Service") {
			t.services[g.Value(service).Text("spec", "clusterIP")] = service
		}
		for _, route := range g.all("route.openshift.io", "Route") {
			t.routes[strings.ToLower(g.Value(route).Text("spec", "host"))] = route
		}
	}
	if r, ok := t.services[host]; ok {
		return r, true
	}
	r, ok := t.routes[host]
	return r, ok
}

// ServiceNamed returns the Service that a host name would stand for, seen from a namespace, whether or not it exists.
func ServiceNamed(host, namespace string) (index.Ref, bool) {
	labels := strings.Split(strings.TrimSuffix(strings.TrimSuffix(host, "."), ".cluster.local"), ".")
	if last := len(labels) - 1; last >= 2 && labels[last] == "svc" {
		return index.RefTo("Service", labels[last-1], labels[last-2]), true
	}
	if len(labels) == 2 && strings.HasPrefix(labels[0], labels[1]+"-") { // a pod of a headless Service
		return index.RefTo("Service", namespace, labels[1]), true
	}
	if len(labels) == 2 {
		namespace = labels[1]
	}
	return index.RefTo("Service", namespace, labels[0]), len(labels) <= 2 && host != "" && host != "localhost"
}

// IsRouteHost reports whether a host lies under the wildcard domain of the cluster's routers.
func IsRouteHost(g *Graph, host string) bool {
	if domain := strings.ToLower(g.Value(Setting("Ingress")).Text("spec", "domain")); domain != "" {
		// The platform's own routes may have been given another domain.
		return strings.HasSuffix(host, "."+domain) || strings.HasPrefix(host, "oauth-openshift.") ||
			strings.HasPrefix(host, "console") && strings.Contains(host, ".apps.")
	}
	return strings.Contains(host, ".apps.")
}

var (
	namedWebhook = match.MustCompile(`webhook \\*"([^"\\]+)`)
	namedAPI     = match.MustCompile(
		`([a-z0-9.-]+\.[a-z]+)/(v\d\w*): (?:the server is currently unable|stale GroupVersion|received empty|an error on the server)`,
	)
	unserved        = match.MustCompile(`unable to handle the request \(\w+ [\w-]+\.([a-z0-9.-]+)`)
	closedNamespace = match.MustCompile(`namespace \\*"?([a-z0-9-]+)\\*"? (?:because it )?is (?:being terminated|terminating)`)
	notFound        = match.MustCompile(
		`(?i)not found|does not exist|is not present|no such|could not (?:find|be found)|missing`,
	)
)

// mentionedNeeds adds the objects that an error of n's object names, and marks those among its other needs.
func mentionedNeeds(n *needList, said index.Note) {
	mention := func(to index.Ref, why string) {
		edge := n.byRef[to]
		if edge == nil {
			edge = n.infer(to, why, Likely)
			edge.Origin = said.Origin
		} else if edge.Confidence == Likely {
			edge.Confidence = Certain
		}
		edge.Named, edge.Irrelevant = true, false
	}
	for line := range strings.Lines(said.Text) {
		words := errtext.Words(line)
		confirmNeeds(n, line, words)
		for _, r := range namedIn(n, words) {
			mention(r, "names")
		}
		for _, r := range calledIn(n, line) {
			mention(r, "cannot reach")
		}
		for _, r := range gatekeepersIn(n.Graph, line) {
			mention(r, "is held up by")
		}
	}
}

// confirmNeeds marks the needs that a line names, and those that it says are not found.
func confirmNeeds(n *needList, line string, words []string) {
	for _, edge := range n.edges {
		name, kindWord := edge.To.Name, strings.ToLower(edge.To.Kind)
		if edge.To.Group == configGroup && edge.To.Kind != "ClusterOperator" {
			name = n.Health(edge.To).Message // what the setting lacks
			kindWord = cmp.Or(strings.ToLower(n.Health(edge.To).Reason), kindWord)
		}
		ofKind := strings.Contains(strings.ToLower(line), kindWord) ||
			edge.To.Kind == "MachineConfigPool" && slices.Contains(words, "pool")
		if name == "" || edge.To.Kind == "ClusterOperator" || !slices.Contains(words, name) ||
			!ofKind && !isDistinctive(name) {
			continue
		}
		absent := ofKind && notFound.MatchString(line) && n.Object(edge.To) == nil
		if edge.Confidence == Likely {
			edge.Confidence = Certain
		}
		edge.Named, edge.Absent = true, edge.Absent || absent
		if absent || n.from.Kind != "Pod" && n.from.Kind != "Service" && !IsWorkload(n.from) {
			edge.Irrelevant = false
		}
	}
}

// isDistinctive reports whether a name is unlikely to stand in a message by chance.
func isDistinctive(name string) bool { return len(name) >= 7 && strings.ContainsAny(name, "-.") }

// namedIn returns the failing objects among some words. A name counts only near its kind, unless it is a node's.
func namedIn(n *needList, words []string) (refs []index.Ref) {
	for i, word := range words {
		for _, r := range n.names().failing[word] {
			isKind := func(other string) bool {
				return strings.HasPrefix(strings.ToLower(other), strings.ToLower(r.Kind)) ||
					other == "pool" && r.Kind == "MachineConfigPool"
			}
			near := r.Namespace == "" || r.Namespace == n.from.Namespace ||
				n.from.Namespace == "" && n.Index.OperatorOf(r) == n.Index.OperatorOf(n.from) ||
				slices.Contains(words, r.Namespace)
			byKind := slices.ContainsFunc(words[max(i-3, 0):i], isKind)
			if near && (byKind || r.Kind == "Node" && isDistinctive(word)) && !isAbove(n, r) {
				refs = append(refs, r)
			}
		}
	}
	return refs
}

// isAbove reports whether r needs n's object, so that naming it tells only of where the failure shows.
func isAbove(n *needList, r index.Ref) bool {
	switch {
	case r.Kind == "Namespace", r.Kind == "ClusterVersion", r.Kind == "ClusterOperator" && n.from.Kind != "ClusterVersion":
		return true
	case n.from.Group == admissionGroup, n.from.Kind == "Webhook": // its errors are those of the requests that it stops
		return true
	case r.Kind == "Node":
		return n.from.Kind == "Pod" || n.from.Kind == "Machine"
	case r.Kind == "Subscription", r.Kind == n.from.Kind:
		return true
	case r.Kind == "Pod":
		return n.from.Kind == "PersistentVolumeClaim" || n.from.Kind == "Node"
	}
	return slices.Contains(n.Index.OwnersOf(n.from), r)
}

// CallIn is errtext.CallIn with a memory: many objects repeat one error, and reading it takes a dozen expressions.
func CallIn(g *Graph, text string) errtext.Call {
	call, seen := g.calls[text]
	if !seen {
		call = errtext.CallIn(text)
		g.calls[text] = call
	}
	return call
}

// calledIn returns what a line says could not be reached, and what lies on the way there.
func calledIn(n *needList, line string) (refs []index.Ref) {
	call := CallIn(n.Graph, line)
	// A Route that speaks the wrong protocol gets an answer from its pods, though a useless one.
	if call.Web && call.Fault == errtext.NoCall && n.from.Kind != "Route" {
		if r, known := Behind(n.Graph, call.Host, n.from.Namespace); known && r.Kind == "Route" &&
			n.Health(r).Problem == RouteWrongProtocol {
			return []index.Ref{r}
		}
	}
	lookupFailed := call.Fault == errtext.NoName || call.Fault == errtext.NoResolver
	if !call.Fault.Unreached() && !lookupFailed || strings.Contains(line, " probe ") {
		return nil
	}
	if call.Host == "" && n.from.Kind == "Pod" {
		call.Host = hostInCommand(n.Value(n.from).Get("spec"))
	}
	if call.Fault == errtext.NoResolver && n.Index.OperatorOf(n.from) != "dns" {
		return []index.Ref{operatorRef("dns")}
	}
	for _, host := range []string{call.Host, call.Address} {
		r, known := Behind(n.Graph, host, n.from.Namespace)
		// A request that never found the routers has not tried the Route, and the routers need no Route.
		if r.Kind == "Route" && (lookupFailed || n.Index.OperatorOf(n.from) == "ingress") {
			continue
		}
		if known && (r.Kind != "Node" || n.from.Kind != "Node") && !slices.Contains(n.Index.OwnersOf(r), n.from) {
			refs = append(refs, r)
		}
	}
	viaRouters := IsRouteHost(n.Graph, call.Host) ||
		slices.ContainsFunc(refs, func(r index.Ref) bool { return r.Kind == "Route" })
	if viaRouters && n.Index.OperatorOf(n.from) != "ingress" {
		refs = append(refs, operatorRef("ingress"))
	}
	if strings.Contains(line, "etcdserver: ") && n.Index.OperatorOf(n.from) != "etcd" {
		refs = append(refs, operatorRef("etcd"))
	}
	return refs
}

// hostInCommand returns the host of the first URL in a pod's commands, for an error that does not say whom it called.
func hostInCommand(spec *index.Value) string {
	for _, container := range kube.Containers(spec) {
		for _, word := range slices.Concat(container.Each("command"), container.Each("args")) {
			if call := errtext.CallIn(word.Text()); call.Web && call.Host != "localhost" {
				return call.Host
			}
		}
	}
	return ""
}

// gatekeepersIn returns the webhooks, aggregated APIs and namespaces that a line says stand in the way of a request.
func gatekeepersIn(g *Graph, line string) (refs []index.Ref) {
	if found := namedWebhook.FindStringSubmatch(line); found != nil {
		if config, ok := WebhookConfiguration(g, found[1]); ok {
			refs = append(refs, config)
		}
	}
	if found := closedNamespace.FindStringSubmatch(line); found != nil {
		refs = append(refs, index.RefTo("Namespace", "", found[1]))
	}
	for _, found := range namedAPI.FindAllStringSubmatch(line, -1) {
		refs = append(refs, index.RefTo("APIService", "", found[2]+"."+found[1]))
	}
	if found := unserved.FindStringSubmatch(line); found != nil {
		for _, service := range g.all("apiregistration.k8s.io", "APIService") {
			if _, group, _ := strings.Cut(service.Name, "."); group == found[1] {
				refs = append(refs, service)
			}
		}
	}
	return refs
}

// WebhookConfiguration returns the configuration that holds the webhook of a name.
func WebhookConfiguration(g *Graph, name string) (index.Ref, bool) {
	t := g.names()
	if t.webhooks == nil {
		t.webhooks = map[string]index.Ref{}
		for _, config := range slices.Concat(g.all(admissionGroup, "ValidatingWebhookConfiguration"),
			g.all(admissionGroup, "MutatingWebhookConfiguration")) {
			for _, webhook := range g.Value(config).Each("webhooks") {
				t.webhooks[webhook.Text("name")] = config
			}
		}
	}
	config, ok := t.webhooks[name]
	return config, ok
}
