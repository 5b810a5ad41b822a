package cause

import (
	"cmp"
	"math"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
	"inquest/internal/kube"
)

// An address is a Service that a setting names.
type address struct {
	service index.Ref
	port    string
	at      occurrence
}

var (
	hostInSetting = match.MustCompile(`(//|@)?\b([a-z][a-z0-9-]*(?:\.[a-z0-9-]+)*)(?::(\d{2,5}))?`)
	aboutHosts    = match.MustCompile(`(?i)host|server|addr|url|uri|endpoint|upstream|backend|_pass|-h |connect`)
)

// addressesIn returns the Services that an object's variables, arguments and files name.
func (in *Investigator) addressesIn(r index.Ref) []address {
	o := in.read(r)
	if o.address != nil {
		return *o.address
	}
	var found []address
	for _, path := range o.fields {
		isSetting := path[0].Name == "data" && r.Kind == "ConfigMap" ||
			slices.ContainsFunc(path, func(s kube.Step) bool { return s.Name == "env" || s.Name == "args" || s.Name == "command" })
		text := path.Value().Text()
		if !isSetting || len(text) > 32<<10 || last(path).Name == "name" || last(path).Name == "key" {
			continue
		}
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") {
				continue
			}
			isAboutHosts := aboutHosts.MatchString(line + path.Short())
			if !isAboutHosts && !strings.ContainsAny(line, "/@:") {
				continue
			}
			for _, m := range hostInSetting.FindAllStringSubmatch(line, 20) {
				service, known := graph.ServiceNamed(m[2], r.Namespace)
				if known && in.Object(service) != nil && (m[1] != "" || m[3] != "" || isAboutHosts) {
					found = append(found, address{service, m[3], occurrence{path: path, line: strings.Repeat(line, min(strings.Count(text, "\n"), 1))}})
				}
			}
		}
	}
	o.address = &found
	return found
}

// A callee is a Service that a symptom's calls go to.
type callee struct {
	service index.Ref
	// backend is the workload behind it, or the one that it seems to be for.
	backend index.Ref
	port    string
	call    errtext.Call
	// weight is 1 where an error names it, and less where only a setting does.
	weight float64
}

// settingsRead returns a symptom's own spec and its ConfigMaps.
func (s *symptom) settingsRead() []index.Ref {
	refs := []index.Ref{s.holder}
	for _, ref := range referencesOf(s.holder.Namespace, s.spec) {
		if ref.to.Kind == "ConfigMap" && !slices.Contains(refs, ref.to) {
			refs = append(refs, ref.to)
		}
	}
	return refs
}

func (in *Investigator) calleesOf(s *symptom) (callees []callee) {
	add := func(c callee) {
		c.backend = in.backendOf(c.service)
		if !slices.ContainsFunc(callees, func(known callee) bool { return known.service == c.service }) && len(callees) < 6 {
			callees = append(callees, c)
		}
	}
	unnamed := errtext.Call{}
	for _, c := range s.complaints {
		if c.call.Fault == errtext.NoResolver || c.isOfProbe() {
			continue
		}
		for _, host := range []string{c.call.Host, c.call.Address} {
			target, known := graph.Behind(in.Graph, host, s.object.Namespace)
			if target.Kind == "Route" {
				target = index.RefTo("Service", target.Namespace, in.Value(target).Text("spec", "to", "name"))
			}
			if known && target.Kind == "Service" && in.Object(target) != nil {
				add(callee{service: target, port: c.call.Port, call: c.call, weight: c.weight})
			}
		}
		if unnamed.Fault == errtext.NoCall && c.call.Host == "" {
			unnamed = c.call
		}
	}
	if s.holder.Name == "" {
		for _, edge := range in.Needs(s.object) { // of a Route, a webhook or an APIService
			if edge.To.Kind == "Service" && s.object.Group != configGroup && in.Object(edge.To) != nil {
				add(callee{service: edge.To, weight: 1, call: unnamed})
			}
		}
		return callees
	}
	if s.health.State >= graph.Progressing && s.health.Problem != graph.PodCrashing && s.health.Problem != graph.PodNotReady &&
		s.health.Problem != graph.PodKilled && s.health.Problem != graph.HasFailed && s.pod != nil && !slices.ContainsFunc(s.pod.Containers, isRunning) {
		return callees
	}
	// Many errors do not say whom they called.
	weight := 0.5
	if len(callees) > 0 {
		weight = 0.3
	} else if unnamed.Fault != errtext.NoCall || len(s.complaints) == 0 {
		weight = 0.85
	} else if graph.InPlatform(s.holder.Namespace) {
		return nil // its programs say so when a call fails
	}
	for _, r := range s.settingsRead() {
		for _, a := range in.addressesIn(r) {
			if backend := in.backendOf(a.service); backend != graph.WorkloadOf(in.Graph, s.holder) {
				named := s.says(" " + a.service.Name)
				for _, container := range podSpecOf(backend, in.Value(backend)).Each("containers") { // which is often named after its program
					named = max(named, either(len(container.Text("name")) > 4, s.says(" "+container.Text("name")+" "), 0))
				}
				add(callee{service: a.service, port: a.port, call: unnamed, weight: max(weight, 0.8*named)})
			}
		}
	}
	return callees
}

// podOf returns a workload's worst pod, a pod without a workload itself, or nil.
func (in *Investigator) podOf(backend index.Ref) *index.Pod {
	return cmp.Or(in.Index.Pod(backend), in.worstPod(graph.PodsOf(in.Graph, backend)))
}

func isRunning(c index.Container) bool { return c.State.Phase == "running" }

// backendOf returns the workload that a Service selects or seems to be for, or no Ref.
func (in *Investigator) backendOf(service index.Ref) index.Ref {
	selector := in.Value(service).Get("spec", "selector")
	if len(selector.Each()) == 0 {
		return index.Ref{}
	}
	if pod := in.worstPod(graph.PodsSelected(in.Graph, service.Namespace, selector)); pod != nil {
		return graph.WorkloadOf(in.Graph, pod.Ref)
	}
	if workloads := graph.WorkloadsSelected(in.Graph, service.Namespace, selector); len(workloads) > 0 {
		return workloads[0]
	}
	if pod := graph.MeantPod(in.Graph, service); pod != nil {
		return graph.WorkloadOf(in.Graph, pod.Ref)
	}
	return index.Ref{}
}

// calls goes along the way of each failed call, and proposes all that stands in it.
func calls(q *inquiry) {
	for _, c := range q.callees {
		ports := q.Value(c.service).Each("spec", "ports")
		port := kube.Find(q.Value(c.service).Get("spec", "ports"), "port", c.port)
		// A call to a headless Service goes to whatever port of its pods it asks for.
		direct := q.Value(c.service).Text("spec", "clusterIP") == "None" && !lacksPort(q, q.podOf(c.backend), c.port)
		if c.port != "" && port == nil && !direct && len(ports) > 0 {
			wrongPort(q, c, ports)
		}
		if port == nil && len(ports) == 1 {
			port = ports[0]
		}
		serviceFaults(q, c.service, port, c.weight)
		if pod := q.podOf(c.backend); pod != nil && (c.call.Fault.Unreached() || c.call.Fault == errtext.NoCall) {
			from := q.pod
			if q.object.Kind == "Route" || graph.IsRouteHost(q.Graph, c.call.Host) {
				from = q.worstPod(graph.PodsOf(q.Graph, index.RefTo("Deployment", "openshift-ingress", "router-default")))
			}
			policiesBetween(q, from, pod, portBehind(q, port, pod), c.weight)
		}
	}
	for _, c := range q.complaints {
		_, inside := graph.Behind(q.Graph, c.call.Host, q.object.Namespace)
		switch {
		case c.isOfProbe(), q.health.Problem == graph.PodNoImage: // the node makes those calls
		case c.call.Fault == errtext.NoResolver, c.call.Port == "53" && c.call.Fault.Unreached():
			lookupFaults(q, c)
		case c.call.Fault == errtext.NoName:
			lookupFaults(q, c)
			unknownName(q, c)
		case c.call.Fault.Unreached() && graph.IsRouteHost(q.Graph, c.call.Host):
			staleWildcard(q, c)
		case c.call.Fault.Unreached() && c.call.Host != "" && (!inside || isAPIService(c.call)):
			egressFaults(q, c)
		}
		// A lookup that gets no answer may show only as the call's own timeout.
		if c.call.Fault == errtext.Timeout && inside && c.call.Address == "" && net.ParseIP(c.call.Host) == nil &&
			!slices.ContainsFunc(q.suspects, func(s *Suspect) bool { return s.Has(Violates) }) {
			lookupFaults(q, c)
		}
		if graph.Misrouted(q.Graph, q.object, c.call) {
			q.suspect(
				q.fieldAt(graph.Setting("Proxy"), nil, "spec", "noProxy"),
				Violates,
				c.weight,
				"it does not cover %s, which is the cluster's own",
				c.call.Host,
			)
		}
	}
}

// lacksPort reports whether a pod, which may be nil, declares ports, and neither declares nor logs this one.
func lacksPort(q *inquiry, pod *index.Pod, port string) bool {
	if pod == nil {
		return false
	}
	declared := graph.ContainerPorts(q.Value(pod.Ref).Get("spec"))
	return len(declared) > 0 && !slices.Contains(listenersOf(q, pod, ""), port) &&
		!slices.ContainsFunc(declared, func(p *index.Value) bool { return p.Text("containerPort") == port })
}

// settingsWith returns the fields of the symptom's spec and ConfigMaps that hold a term.
func (q *inquiry) settingsWith(term string) (fields []Field) {
	for _, r := range q.settingsRead() {
		for _, at := range q.read(r).occurrences(term) {
			if !at.name && (r.Kind == "ConfigMap" || slices.ContainsFunc(at.path, func(s kube.Step) bool {
				return s.Name == "env" && last(at.path).Name == "value" || s.Name == "args" || s.Name == "command"
			})) {
				fields = append(fields, q.fieldWith(r, at))
			}
		}
	}
	return fields
}

func wrongPort(q *inquiry, c callee, ports []*index.Value) {
	offered := prose.List(kube.Texts(q.Value(c.service).Get("spec", "ports"), "port"))
	for _, field := range q.settingsWith(c.port) {
		q.suspect(field, Violates, 0.85*c.weight, "%s has no port %s, only %s", c.service.Short(), c.port, offered)
	}
	for _, port := range ports {
		strength, field := 0.75, q.fieldOf(c.service, port.Get("port"))
		if graph.TargetPort(port).Text() == c.port || portBehind(q, port, q.podOf(c.backend)).Number == atoi(c.port) {
			strength = 1
			for _, caller := range q.settingsWith(c.port) {
				q.suspect(caller, PeerHasIt, c.weight, "the pods of %s listen on that port", c.service.Short())
			}
		}
		q.suspect(field, Governs, 0.7*c.weight, "it is the port that callers must use")
		q.suspect(field, Violates, strength*c.weight/math.Sqrt(float64(len(ports))), "its caller asks for port %s", c.port).Want = c.port
	}
}

func atoi(text string) int {
	n, _ := strconv.Atoi(text) // 0 stands for no number
	return n
}

// portBehind returns the port of a pod that a Service's port leads to, as far as that is known.
func portBehind(q *inquiry, port *index.Value, pod *index.Pod) kube.Port {
	target := graph.TargetPort(port)
	if pod != nil {
		for _, p := range graph.ContainerPorts(q.Value(pod.Ref).Get("spec")) {
			if target != nil && (p.Text("name") == target.Text() || p.Text("containerPort") == target.Text()) {
				return kube.Port{Protocol: kube.Protocol(port), Name: p.Text("name"), Number: p.Int("containerPort")}
			}
		}
	}
	return kube.Port{Protocol: kube.Protocol(port), Number: target.Int()}
}

// unknownName weighs a wrong host name against a Service that has been lost.
func unknownName(q *inquiry, c complaint) {
	service, isLocal := graph.ServiceNamed(c.call.Host, q.object.Namespace)
	if spec := q.Value(service).Get("spec"); spec != nil {
		isPeer := kube.Selects(spec.Get("selector"), graph.LabelsOf(q.Graph, q.holder)) && service.Namespace == q.holder.Namespace
		if spec.Text("clusterIP") == "None" && !spec.Bool("publishNotReadyAddresses") && isPeer {
			q.suspect(q.fieldAt(service, spec, "publishNotReadyAddresses"), Violates, 1.05*c.weight, "its pods get a name only once they are ready").Want = "true"
		}
		return
	}
	strength, services := 0.45, namesOf(q.OfKind("", "Service", q.object.Namespace))
	if isLocal && q.Health(service).State == graph.Missing {
		strength = 0.8
		lost := 0.5
		if slices.ContainsFunc([]string{"Deployment", "StatefulSet", "DaemonSet"}, func(kind string) bool {
			return slices.ContainsFunc(q.OfKind("apps", kind, service.Namespace), func(r index.Ref) bool { return strings.Contains(service.Name, r.Name) })
		}) && !slices.ContainsFunc(services, func(name string) bool { return isSlip(name, service.Name) }) {
			strength, lost = 0.25, 1 // its workload is still there
		}
		q.suspect(q.whole(service), Missing, lost*c.weight, "%s calls it, and it does not exist", graph.WorkloadOf(q.Graph, q.object).Short())
		q.suspect(q.whole(service), Quoted, lost*c.weight, "the error names it")
	}
	if service.Namespace != q.object.Namespace && slices.Contains(services, service.Name) && isSlip(service.Namespace, q.object.Namespace) {
		strength = 0.9
	}
	for _, field := range q.settingsWith(c.call.Host) {
		q.suspect(field, Violates, strength*c.weight, "no Service has that name; the namespace has %s", cmp.Or(prose.List(services), "none"))
	}
	serviceReferences(q, service, c.weight)
}

// serviceReferences proposes the references, by name and namespace, to an absent Service whose name another namespace has.
func serviceReferences(q *inquiry, service index.Ref, weight float64) {
	elsewhere := serviceElsewhere(q, service)
	for _, r := range q.reads {
		for _, path := range q.read(r).byKey["service"] {
			if v := path.Value(); elsewhere != "" && v.Text("name") == service.Name && v.Text("namespace") == service.Namespace {
				q.suspect(q.fieldOf(r, v.Get("namespace")), Violates, weight, "the Service of that name is in %s", elsewhere).Want = elsewhere
			}
		}
	}
}

// serviceElsewhere returns a namespace that has a Service of the same name, or "".
func serviceElsewhere(q *inquiry, service index.Ref) string {
	for _, other := range q.everywhere("Service") {
		if other.Name == service.Name {
			return other.Namespace
		}
	}
	return ""
}

// DeadEnd returns a Service that a pod's settings name, and that was meant to serve it but cannot, or no Ref.
func (in *Investigator) DeadEnd(pod *index.Pod) index.Ref {
	s := &symptom{holder: pod.Ref, pod: pod, spec: in.Value(pod.Ref).Get("spec"), weight: 1}
	for _, r := range s.settingsRead() {
		for _, a := range in.addressesIn(r) {
			spec, backend := in.Value(a.service).Get("spec"), in.backendOf(a.service)
			wanted, _ := graph.Replicas(in.Graph, backend)
			port := kube.Find(spec.Get("ports"), "port", a.port)
			lacksPort := a.port != "" && spec.Get("ports") != nil && spec.Text("clusterIP") != "None" && port == nil
			if lacksPort || backend.Kind != "DaemonSet" && in.Object(backend) != nil && wanted == 0 || in.Health(a.service).Problem == graph.ServiceNoPods {
				return a.service
			}
			if ports := spec.Each("ports"); len(ports) == 1 {
				port = ports[0]
			}
			// A ConfigMap may be shared, and name what only its other readers call.
			if to := in.podOf(backend); to != nil && port != nil && r == pod.Ref && backend != graph.WorkloadOf(in.Graph, pod.Ref) {
				q := &inquiry{Investigator: in, symptom: s}
				if policiesBetween(q, pod, to, portBehind(q, port, to), 1); len(q.suspects) > 0 {
					return a.service
				}
			}
		}
	}
	return index.Ref{}
}

// partners returns the other workloads that use a Service of the symptom's, as a worker and its API use one queue.
func (in *Investigator) partners(s *symptom, keep func(index.Ref) bool) (partners []index.Ref) {
	if s.pod == nil || s.since == 0 || len(s.callees) == 0 || len(s.complaints) == 0 || graph.InPlatform(s.pod.Namespace) {
		return nil
	}
	for _, r := range in.OfKind("apps", "Deployment", s.pod.Namespace) {
		if r == graph.WorkloadOf(in.Graph, s.holder) || !keep(r) {
			continue
		}
		other := &symptom{holder: r, spec: podSpecOf(r, in.Value(r))}
		for _, read := range other.settingsRead() {
			if slices.ContainsFunc(in.addressesIn(read), func(a address) bool { return a.service == s.callees[0].service }) {
				partners = append(partners, r)
			}
		}
	}
	return partners
}

// editedPartners returns those that rolled out as the fault began.
func (in *Investigator) editedPartners(s *symptom) []index.Ref {
	return in.partners(s, func(r index.Ref) bool {
		return slices.ContainsFunc(in.changes()[r], func(e *index.Entry) bool { return e.Reason == "Rollout" && s.since.Sub(e.Time).Abs() < time.Minute })
	})
}

// stoppedPartners is for a program that waits in vain although its calls get through: whoever should answer by the same
// queue may be scaled to zero, or gone.
func stoppedPartners(q *inquiry) {
	waits := q.says("timeout", "timed out", "in time", "no worker", "no consumer")
	if waits == 0 || slices.ContainsFunc(q.complaints, func(c complaint) bool { return c.call.Host != "" }) {
		return
	}
	for _, r := range q.partners(q.symptom, func(r index.Ref) bool { return q.Value(r).Text("spec", "replicas") == "0" }) {
		q.suspect(q.fieldAt(r, nil, "spec", "replicas"), Violates, 0.75*waits, "it shares %s, and runs no pod", q.callees[0].service.Short())
	}
	for _, e := range q.Index.From(index.SourceEvent) {
		if r := e.Object; r.Kind == "Deployment" && r.Namespace == q.holder.Namespace && q.isAbsent(r) && recency(q.since, e.End) > 0.7 {
			q.suspect(q.whole(r), Missing, 0.65*waits, "events show that it ran until shortly before the fault").Signals[0].Origin = e.Origin
		}
	}
}
