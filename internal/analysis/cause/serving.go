package cause

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

// serving proposes what keeps a Service or a Route that fails by itself from its pods.
func serving(q *inquiry) {
	switch {
	case q.object.Kind == "Service" && q.object.Group == "":
		for _, port := range q.Value(q.object).Each("spec", "ports") {
			serviceFaults(q, q.object, port, 1)
		}
	case q.object.Kind == "Route":
		routeFaults(q, q.object)
	}
	for _, c := range q.complaints {
		if c.target.Kind == "Route" {
			routeFaults(q, c.target)
		}
	}
}

// serviceFaults sets a Service, and one of its ports, which may be nil, against the pods that it is for.
func serviceFaults(q *inquiry, service index.Ref, port *index.Value, weight float64) {
	selector, backend := q.Value(service).Get("spec", "selector"), q.backendOf(service)
	if selector == nil && q.Value(service).Text("spec", "type") != "ExternalName" && service.Name != "kubernetes" && !graph.HasEndpoints(q.Graph, service) {
		q.suspect(q.fieldAt(service, nil, "spec", "selector"), Violates, weight, "without it, the Service has no endpoints")
	}
	if len(selector.Each()) == 0 {
		return
	}
	pods := graph.PodsSelected(q.Graph, service.Namespace, selector)
	labels := templateOf(q.Value(backend)).Get("metadata", "labels")
	switch wanted, _ := graph.Replicas(q.Graph, backend); {
	case len(pods) > 0:
		portFaults(q, service, port, pods, weight)
	case backend.Name == "" && !graph.InPlatform(service.Namespace) && q.Index.Collected(q.Index.Kind("Pod"), service.Namespace):
		q.suspect(q.fieldOf(service, selector), Violates, 0.6*weight, "no pod has those labels")
		lostBackend(q, service, weight)
	case backend.Name == "":
	case labels != nil && kube.Selects(selector, labels):
		if wanted == 0 && backend.Kind != "DaemonSet" {
			q.suspect(q.fieldAt(backend, nil, "spec", "replicas"), Violates, weight, "it is scaled to zero, so %s has no pods", service.Short())
		} else if wanted == 0 {
			for _, path := range slices.Concat(q.read(backend).byKey["nodeSelector"], q.read(backend).byKey["nodeAffinity"]) {
				q.suspect(q.field(backend, path), Violates, 0.9*weight, "it fits no node, so %s has no pods", service.Short())
			}
		}
	default:
		if pod := graph.MeantPod(q.Graph, service); pod != nil {
			labels = graph.LabelsOf(q.Graph, pod.Ref)
		}
		for _, pair := range selector.Each() {
			if has := labels.Get(pair.Key()); has == nil || has.Text() != pair.Text() {
				q.suspect(q.fieldOf(service, pair), Violates, weight, "the pods of %s lack that label; they have %s", backend.Short(),
					strings.Join(kube.Pairs(labels), ", ")).Want = has.Text()
				q.suspect(
					q.fieldAt(backend, templateOf(q.Value(backend)), "metadata", "labels"),
					Violates,
					0.6*weight,
					"%s selects %s=%s",
					service.Short(),
					pair.Key(),
					pair.Text(),
				)
			}
		}
	}
}

// lostBackend proposes the workload that a Service was for: one that events still tell of, or else one of its name.
func lostBackend(q *inquiry, service index.Ref, weight float64) {
	lost, told := graph.LostWorkload(q.Graph, service)
	kind := either(q.Value(service).Text("spec", "clusterIP") == "None", "StatefulSet", "Deployment")
	if told {
		q.suspect(q.whole(lost), Changed, weight, "events show that it was there within the last hour")
	} else if lost = index.RefTo(kind, service.Namespace, service.Name); q.Object(lost) != nil {
		return
	}
	q.suspect(q.whole(lost), Missing, 0.9*weight, "%s is for its pods, and it does not exist", service.Short())
}

// MissesItsPods reports whether a Service with ready pods leads to none of the ports on which they are known to listen.
func (in *Investigator) MissesItsPods(service index.Ref) bool {
	ports := in.Value(service).Each("spec", "ports")
	pods := graph.PodsSelected(in.Graph, service.Namespace, in.Value(service).Get("spec", "selector"))
	if len(pods) == 0 || len(ports) == 0 || in.Value(service).Text("spec", "clusterIP") == "None" || len(in.Value(service).Each("spec", "selector")) == 0 {
		return false
	}
	edited := slices.ContainsFunc(in.editsOf(service), func(e edit) bool { return strings.HasPrefix(e.Path, "spec.ports") })
	return !slices.ContainsFunc(ports, func(port *index.Value) bool {
		q := &inquiry{Investigator: in, symptom: &symptom{weight: 1}}
		portFaults(q, service, port, pods, 1)
		return !slices.ContainsFunc(q.suspects, func(s *Suspect) bool { return s.Signals[0].Strength >= 0.85 || edited && s.Object == service })
	})
}

func portFaults(q *inquiry, service index.Ref, port *index.Value, pods []*index.Pod, weight float64) {
	if port == nil {
		return
	}
	isServing := func(pod *index.Pod) bool { return !slices.Contains(graph.UnservedPorts(q.Graph, service, pod), port) }
	pod, target := q.worstPod(pods), graph.TargetPort(port)
	declared := graph.ContainerPorts(q.Value(pod.Ref).Get("spec"))
	if stray := slices.IndexFunc(pods, func(p *index.Pod) bool { return !isServing(p) }); stray >= 0 {
		serving := slices.IndexFunc(pods, isServing)
		if serving >= 0 && graph.WorkloadOf(q.Graph, pods[serving].Ref) != graph.WorkloadOf(q.Graph, pods[stray].Ref) {
			q.suspect(q.fieldAt(service, nil, "spec", "selector"), Violates, weight, "it also selects %s, which lacks its port", pods[stray].Short())
			return
		}
	}
	number, container := strconv.Itoa(portBehind(q, port, pod).Number), ""
	for _, p := range declared {
		if p.Text("containerPort") == number {
			container = containerOf(q.read(pod.Ref).pathOf(p.Get("containerPort")))
		}
	}
	listening := listenersOf(q, pod, container)
	probed := probedPorts(q.Value(pod.Ref).Get("spec"))
	known := slices.Compact(slices.Sorted(slices.Values(slices.Concat(listening, probed))))
	isTarget := func(p *index.Value) bool {
		return p.Text("name") == target.Text() || p.Text("containerPort") == target.Text()
	}
	// A program may serve a port that it neither declares nor logs, but not by a slip of the hand.
	doubt := 0.55
	if slices.ContainsFunc(known, func(other string) bool { return isNeighbour(other, number) }) {
		doubt = 0.9
	}
	switch {
	case kube.Protocol(port) != "TCP" && !isServing(pod) && (slices.Contains(known, number) || slices.ContainsFunc(declared, isTarget)):
		q.suspect(q.fieldOf(service, port.Get("protocol")), Violates, weight, "its pods do not serve that").Want = "TCP"
	case slices.Contains(known, number), isServing(pod) && len(listening) == 0, len(declared)+len(known) == 0 && target.Int() != 0:
	case isServing(pod):
		for _, p := range declared {
			if p.Text("containerPort") == number {
				q.suspect(q.fieldOf(pod.Ref, p.Get("containerPort")), Violates, 0.8*doubt*weight, "the container listens on %s", prose.List(listening))
			}
		}
		holder := &inquiry{Investigator: q.Investigator, symptom: &symptom{holder: pod.Ref, spec: q.Value(pod.Ref).Get("spec")}}
		for _, field := range holder.settingsWith(listening[0]) {
			q.suspect(field, Violates, doubt*weight, "%s leads to port %s", service.Short(), number)
			portElsewhere(q, field, listening[0], weight)
		}
	default:
		for _, p := range declared {
			known, doubt = append(known, p.Text("containerPort")), 0.9
			q.suspect(q.fieldOf(pod.Ref, p), Violates, 0.6*weight/math.Sqrt(float64(len(declared))), "%s leads to port %s", service.Short(), target.Text())
		}
		known = slices.Compact(slices.Sorted(slices.Values(known)))
		s := q.suspect(q.fieldAt(service, port, "targetPort"), Violates, doubt*weight, "its pods have only %s", cmp.Or(prose.List(known), "other ports"))
		if s.Want = sole(known); target.Text() == port.Text("port") && isNeighbour(s.Want, number) {
			q.suspect(q.fieldOf(service, port.Get("port")), Violates, 1.02*doubt*weight, "its targetPort follows it, and its pods have only %s", s.Want).Want = s.Want
		}
		if namesake := graph.Namesake(q.Graph, service); namesake.Name != "" && graph.WorkloadOf(q.Graph, pod.Ref) != namesake {
			q.suspect(
				q.fieldAt(service, nil, "spec", "selector"),
				Violates,
				weight,
				"it selects the pods of %s, and not those of %s",
				graph.WorkloadOf(q.Graph, pod.Ref).Short(),
				namesake.Short(),
			)
		}
	}
}

// portElsewhere speaks for a setting whose port a policy or a Service has too.
func portElsewhere(q *inquiry, field Field, port string, weight float64) {
	namespace := field.Object.Namespace
	for _, r := range slices.Concat(q.OfKind("networking.k8s.io", "NetworkPolicy", namespace), q.OfKind("", "Service", namespace)) {
		if len(q.read(r).occurrences(port)) > 0 {
			q.suspect(field, PeerHasIt, 0.7*weight, "%s has port %s too", r.Short(), port)
		}
	}
}

// sole returns the one item of a list, or "".
func sole(items []string) string {
	if len(items) != 1 {
		return ""
	}
	return items[0]
}

func isNeighbour(a, b string) bool {
	return max(atoi(a)-atoi(b), atoi(b)-atoi(a)) <= 2 || atoi(a)*10 == atoi(b) || atoi(b)*10 == atoi(a) || atoi(a)/10 == atoi(b)
}

func probedPorts(spec *index.Value) (ports []string) {
	for _, container := range kube.Containers(spec) {
		probe := container.Get("readinessProbe")
		if port := cmp.Or(probe.Get("httpGet", "port"), probe.Get("tcpSocket", "port")); port != nil {
			ports = append(ports, cmp.Or(kube.Find(container.Get("ports"), "name", port.Text()).Text("containerPort"), port.Text()))
		}
	}
	return ports
}

var listenDirective = match.MustCompile(`(?m)^\s*[lL]isten\s+(?:\S+:)?(\d{2,5})\b`)

var listens = match.MustCompile(
	`(?i)(?:listen|serving|started|running|bound|starting)[^\n]{0,60}?(?:ports?(?:\(s\))?[:= ]+|[\w.\]]*:)(\d{2,5})\b(?:[^:.]|$|\.$)`,
)

// listenersOf returns the ports on which a container, or any of a pod's, listens by its log or by a web server's settings.
func listenersOf(q *inquiry, pod *index.Pod, container string) (ports []string) {
	spec := q.Value(pod.Ref).Get("spec")
	for _, mount := range kube.Find(spec.Get("containers"), "name", container).Each("volumeMounts") {
		source := kube.Find(spec.Get("volumes"), "name", mount.Text("name")).Text("configMap", "name")
		for _, file := range q.Value(index.RefTo("ConfigMap", pod.Namespace, source)).Each("data") {
			if !strings.Contains(file.Text(), "isten") {
				continue
			}
			for _, found := range listenDirective.FindAllStringSubmatch(file.Text(), 8) {
				ports = append(ports, found[1])
			}
		}
	}
	for _, log := range q.Index.LogsOf(pod.Ref) {
		if container != "" && log.Container != container {
			continue
		}
		for _, line := range log.Tail() {
			if found := listens.FindStringSubmatch(line.Message()); found != nil && !slices.Contains(ports, found[1]) && !errtext.TellsOfFailure(line.Payload) {
				ports = append(ports, found[1])
			}
		}
	}
	return ports
}

// probes sets each probe that fails against the ports of its container.
func probes(q *inquiry) {
	if q.pod == nil {
		return
	}
	for _, container := range kube.Containers(q.spec) {
		for _, kind := range []string{"startup", "liveness", "readiness"} {
			probe := container.Get(kind + "Probe")
			ofProbe := func(c complaint) bool { return strings.HasPrefix(c.lower, kind+" probe ") }
			// An answer says more than the refusals while the container starts.
			at := slices.IndexFunc(q.complaints, func(c complaint) bool { return ofProbe(c) && strings.Contains(c.lower, "statuscode: 4") })
			if at < 0 {
				at = slices.IndexFunc(q.complaints, ofProbe)
			}
			if at < 0 || probe == nil || q.container != "" && container.Text("name") != q.container {
				continue
			}
			probeFaults(q, container, probe, q.complaints[at])
		}
	}
}

func probeFaults(q *inquiry, container, probe *index.Value, c complaint) {
	port := cmp.Or(probe.Get("httpGet", "port"), probe.Get("tcpSocket", "port"), probe.Get("grpc", "port"))
	number := cmp.Or(kube.Find(container.Get("ports"), "name", port.Text()).Text("containerPort"), port.Text())
	declared, listening := kube.Texts(container.Get("ports"), "containerPort"), listenersOf(q, q.pod, container.Text("name"))
	governs := func(strength float64, keys ...string) *Suspect {
		s := q.suspect(q.fieldAt(q.holder, probe, keys...), Governs, strength*c.weight, "the probe fails: %s", errtext.Deciding(c.Text))
		s.Signals[0].Origin = c.Origin
		return s
	}
	targeted := isTargeted(q, number)
	status := strings.TrimSpace(c.lower[strings.LastIndexByte(c.lower, ':')+1:])
	switch {
	case strings.Contains(c.lower, "statuscode: 5"):
		governs(0.35, "httpGet", "path") // the program answers, and says that it is not well
	case strings.Contains(c.lower, "statuscode: 4") && status != "400":
		governs(1, "httpGet", "path")
		q.suspect(q.fieldAt(q.holder, probe, "httpGet", "path"), Violates, 0.3*c.weight, "the program answers it with %s", status)
	case strings.Contains(c.lower, "https client"), strings.Contains(c.lower, "malformed http"), strings.Contains(c.lower, "tls:"), status == "400":
		s := governs(1, "httpGet", "scheme")
		if s.Want = "HTTPS"; s.Value == "HTTPS" {
			s.Want = "HTTP"
		}
	case probe.Get("exec") != nil:
		governs(0.7, "exec")
		asked := slices.DeleteFunc(kube.Texts(probe.Get("exec", "command")), func(word string) bool { return atoi(word) < 80 })
		if len(asked) == 1 && len(listening) == 1 && asked[0] != listening[0] {
			for _, field := range q.settingsWith(listening[0]) {
				q.suspect(field, Violates, either(slices.Contains(declared, listening[0]), 0.3, 0.8), "its probe asks for port %s", asked[0])
			}
		}
	case atoi(number) == 0:
		q.suspect(q.fieldOf(q.holder, port), Violates, either(targeted, 0.5, 0.9), "the container has no port of that name")
		q.suspect(q.fieldAt(q.holder, container, "ports"), Violates, either(targeted, 0.9, 0.6), "a probe asks for the port %s", number)
	case len(declared)+len(listening) > 0 && !slices.Contains(slices.Concat(declared, listening), number) && !targeted:
		q.suspect(q.fieldOf(q.holder, port), Violates, 0.9, "the container has only %s", prose.List(slices.Compact(slices.Concat(declared, listening)))).
			Want = sole(slices.Compact(slices.Concat(declared, listening)))
	case len(listening) > 0 && !slices.Contains(listening, number):
		q.suspect(q.fieldOf(q.holder, cmp.Or(kube.Find(container.Get("ports"), "name", port.Text()).Get("containerPort"), port)), Violates, 0.6,
			"the container logs that it listens on %s", prose.List(listening))
		for _, field := range q.settingsWith(listening[0]) {
			q.suspect(field, Violates, 0.8, "its probe asks for port %s", number)
			portElsewhere(q, field, listening[0], 1)
		}
		if len(q.settingsWith(listening[0])) == 0 && targeted {
			q.suspect(
				q.fieldAt(q.holder, container, "args"),
				Violates,
				0.7,
				"nothing tells the program to listen on %s, as its probe and its Service expect",
				number,
			)
		}
	case c.call.Fault == errtext.Timeout:
		governs(0.8, "timeoutSeconds")
	case !strings.HasPrefix(c.lower, "readiness"):
		governs(0.75)
	default:
		governs(0.3)
	}
}

// isTargeted reports whether a Service leads to a port of the failing pod, by its name or number.
func isTargeted(q *inquiry, port string) bool {
	return slices.ContainsFunc(q.OfKind("", "Service", q.pod.Namespace), func(service index.Ref) bool {
		spec := q.Value(service).Get("spec")
		return len(spec.Each("selector")) > 0 && kube.Selects(spec.Get("selector"), graph.LabelsOf(q.Graph, q.pod.Ref)) &&
			slices.ContainsFunc(spec.Each("ports"), func(p *index.Value) bool { return graph.TargetPort(p).Text() == port })
	})
}

func routeFaults(q *inquiry, route index.Ref) {
	spec := q.Value(route).Get("spec")
	switch q.Health(route).Problem {
	case graph.RouteNoPort:
		q.suspect(q.fieldOf(route, spec.Get("port", "targetPort")), Violates, 1, "a Route goes by the name of its Service's port, or the number of the pods', and this is neither").
			Want = sole(
			kube.Texts(q.Value(index.RefTo("Service", route.Namespace, spec.Text("to", "name"))).Get("spec", "ports"), "name"),
		)
	case graph.RouteWrongProtocol:
		pod, probe := graph.ProbeAgainstRoute(q.Graph, route)
		q.suspect(
			q.fieldAt(route, spec, "tls", "termination"),
			Violates,
			0.9,
			"the probe of %s succeeds on that port by %s",
			pod.Short(),
			cmp.Or(probe.Text("scheme"), "HTTP"),
		)
	case graph.RouteNoRouter:
		for _, controller := range graph.ShardsWithout(q.Graph, route) {
			for _, name := range []string{"routeSelector", "namespaceSelector"} {
				if selector := q.Value(controller).Get("spec", name); selector != nil {
					q.suspect(q.fieldOf(controller, selector), Violates, either(controller.Name == "default", 1, 0.6), "it leaves out %s", route.Short())
				}
			}
		}
	case graph.NoProblem, graph.RouteNoBackend:
	default:
		for _, other := range q.routes()[spec.Text("host")] {
			if theirs := q.Value(other).Get("spec"); other != route && q.Created(other) <= q.Created(route) {
				if theirs.Text("tls", "termination") == "passthrough" && spec.Text("path") != "" {
					q.suspect(
						q.fieldOf(other, theirs.Get("tls", "termination")),
						Violates,
						1,
						"it takes the whole host, so %s gets no path of it",
						route.Short(),
					)
				} else {
					q.suspect(q.fieldOf(route, spec.Get("host")), Violates, 0.6, "the older %s has that host", other)
				}
			}
		}
	}
}
