package describe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/kube"
)

func pod(s *subject, f *fields) {
	spec, status := s.Get("spec"), s.Get("status")
	f.addOrNone("Node", strings.TrimSuffix(spec.Text("nodeName")+"/"+status.Text("hostIP"), "/"))
	f.add("Start Time", s.timeAt(status, "startTime"))
	phase := status.Text("phase")
	if summary := kube.StatusOf(s.Item).Status; summary != phase {
		phase += " (" + summary + ")"
	}
	f.add("Status", phase)
	f.add("Reason", status.Text("reason"))
	f.add("Message", status.Text("message"))
	f.add("IP", cmp.Or(strings.Join(kube.Texts(status.Get("podIPs"), "ip"), ", "), status.Text("podIP")))
	f.add("QoS Class", status.Text("qosClass"))
	f.add("Nominated Node", status.Text("nominatedNodeName"))
	podSpec(s, f, spec, status)
}

// podSpec serves pods, and templates, which have no status.
func podSpec(s *subject, f *fields, spec, status *index.Value) {
	f.add("Service Account", spec.Text("serviceAccountName"))
	f.add("Priority", spec.Text("priority"))
	f.add("Priority Class Name", spec.Text("priorityClassName"))
	f.add("Runtime Class Name", spec.Text("runtimeClassName"))
	f.add("Host Network", spec.Text("hostNetwork"))
	for _, list := range []string{"initContainer", "container", "ephemeralContainer"} {
		f.group(label(list+"s"), func(f *fields) {
			for _, c := range spec.Each(list + "s") {
				own := kube.Find(status.Get(list+"Statuses"), "name", c.Text("name"))
				f.group(c.Text("name"), func(f *fields) { container(s, f, c, own) })
			}
		})
	}
	f.group("Volumes", func(f *fields) {
		for _, v := range spec.Each("volumes") {
			f.group(v.Text("name"), func(f *fields) { volume(f, v) })
		}
	})
	f.addOrNone("Node-Selectors", kube.Pairs(spec.Get("nodeSelector"))...)
	f.addOrNone("Tolerations", each(spec.Get("tolerations"), toleration)...)
	f.tree("Affinity", spec.Get("affinity"))
	f.tree("Topology Spread Constraints", spec.Get("topologySpreadConstraints"))
}

// each gives a line for each element of a list.
func each(list *index.Value, line func(*index.Value) string) (lines []string) {
	for _, v := range list.Each() {
		lines = append(lines, line(v))
	}
	return lines
}

func container(s *subject, f *fields, spec, status *index.Value) {
	f.add("Container ID", status.Text("containerID"))
	f.addOrNone("Image", spec.Text("image"))
	f.add("Image ID", status.Text("imageID"))
	if kube.IsSidecar(spec) {
		f.add("Sidecar", "true")
	}
	f.add("Ports", strings.Join(each(spec.Get("ports"), containerPort), ", "))
	f.add("Command", kube.Texts(spec.Get("command"))...)
	f.add("Args", kube.Texts(spec.Get("args"))...)
	containerState(s, f, "State", status.Get("state"))
	containerState(s, f, "Last State", status.Get("lastState"))
	f.add("Ready", status.Text("ready"))
	f.add("Restart Count", status.Text("restartCount"))
	f.group("Limits", func(f *fields) { quantities(f, spec.Get("resources", "limits")) })
	f.group("Requests", func(f *fields) { quantities(f, spec.Get("resources", "requests")) })
	f.add("Liveness", probe(spec.Get("livenessProbe")))
	f.add("Readiness", probe(spec.Get("readinessProbe")))
	f.add("Startup", probe(spec.Get("startupProbe")))
	f.add("Environment From", each(spec.Get("envFrom"), environmentSource)...)
	f.group("Environment", func(f *fields) {
		for _, v := range spec.Each("env") {
			f.add(v.Text("name"), cmp.Or(strings.TrimSpace(v.Text("value")), valueSource(v.Get("valueFrom")), `""`))
		}
	})
	mounts := each(spec.Get("volumeMounts"), mount)
	slices.Sort(mounts)
	f.add("Mounts", mounts...)
}

func quantities(f *fields, v *index.Value) {
	for _, q := range v.Each() {
		f.add(q.Key(), q.Text())
	}
}

func containerPort(v *index.Value) string {
	text := v.Text("containerPort") + "/" + cmp.Or(v.Text("protocol"), "TCP")
	if name := v.Text("name"); name != "" {
		text += " (" + name + ")"
	}
	if host := v.Text("hostPort"); host != "" {
		text += " on host port " + host
	}
	return text
}

func containerState(s *subject, f *fields, name string, state *index.Value) {
	for _, v := range state.Each() { // it has one member, named for the state
		var details fields
		details.add("Reason", v.Text("reason"))
		details.add("Message", v.Text("message"))
		details.add("Exit Code", v.Text("exitCode"))
		details.add("Signal", v.Text("signal"))
		details.add("Started", s.timeAt(v, "startedAt"))
		details.add("Finished", s.timeAt(v, "finishedAt"))
		*f = append(*f, Field{Name: name, Lines: []string{label(v.Key())}, Fields: details})
	}
}

func probe(v *index.Value) string {
	if !v.IsMap() {
		return ""
	}
	action := "unknown"
	if get := v.Get("httpGet"); get != nil {
		scheme := strings.ToLower(cmp.Or(get.Text("scheme"), "http"))
		path := strings.TrimPrefix(get.Text("path"), "/")
		action = fmt.Sprintf("http-get %s://%s:%s/%s", scheme, get.Text("host"), get.Text("port"), path)
	} else if socket := v.Get("tcpSocket"); socket != nil {
		action = "tcp-socket " + socket.Text("host") + ":" + socket.Text("port")
	} else if exec := v.Get("exec"); exec != nil {
		action = "exec [" + strings.Join(kube.Texts(exec.Get("command")), " ") + "]"
	} else if grpc := v.Get("grpc"); grpc != nil {
		action = "grpc <pod>:" + grpc.Text("port")
	}
	return fmt.Sprintf("%s delay=%ds timeout=%ds period=%ds #success=%d #failure=%d", action,
		v.Int("initialDelaySeconds"), cmp.Or(v.Int("timeoutSeconds"), 1), cmp.Or(v.Int("periodSeconds"), 10),
		cmp.Or(v.Int("successThreshold"), 1), cmp.Or(v.Int("failureThreshold"), 3))
}

func optional(v *index.Value) string {
	if v.Bool("optional") {
		return " (optional)"
	}
	return ""
}

func environmentSource(v *index.Value) string {
	if secret := v.Get("secretRef"); secret != nil {
		return "Secret " + secret.Text("name") + optional(secret)
	}
	return "ConfigMap " + v.Text("configMapRef", "name") + optional(v.Get("configMapRef"))
}

func valueSource(v *index.Value) string {
	for kind, key := range map[string]string{"secret": "secretKeyRef", "config map": "configMapKeyRef"} {
		if ref := v.Get(key); ref != nil {
			return fmt.Sprintf("<set to the key '%s' in %s '%s'>%s",
				ref.Text("key"), kind, ref.Text("name"), optional(ref))
		}
	}
	if field := cmp.Or(v.Text("fieldRef", "fieldPath"), v.Text("resourceFieldRef", "resource")); field != "" {
		return "(" + field + ")"
	}
	return ""
}

func mount(v *index.Value) string {
	flags := "rw"
	if v.Bool("readOnly") {
		flags = "ro"
	}
	if path := v.Text("subPath"); path != "" {
		flags += fmt.Sprintf(",path=%q", path)
	}
	return fmt.Sprintf("%s from %s (%s)", v.Text("mountPath"), v.Text("name"), flags)
}

func volume(f *fields, v *index.Value) {
	members := v.Each()
	i := slices.IndexFunc(members, (*index.Value).IsMap)
	if i < 0 {
		f.add("Type", "<unknown>")
		return
	}
	source := members[i]
	f.add("Type", label(source.Key()))
	if source.Key() != "projected" {
		f.members(source, "defaultMode", "items")
		return
	}
	f.add("Sources", each(source.Get("sources"), func(v *index.Value) string {
		return strings.Join(each(v, func(part *index.Value) string {
			return strings.TrimSpace(part.Key()+" "+part.Text("name")) + optional(part)
		}), ", ")
	})...)
}

func toleration(v *index.Value) string {
	text := strings.TrimSuffix(v.Text("key")+"="+v.Text("value"), "=")
	text = strings.TrimSuffix(text+":"+v.Text("effect"), ":")
	if v.Text("operator") == "Exists" {
		text += " op=Exists"
	}
	if seconds := v.Text("tolerationSeconds"); seconds != "" {
		text += " for " + seconds + "s"
	}
	return strings.TrimSpace(text)
}

// podTable lists pods, or says that there are none, if the archive can tell.
func podTable(s *subject, f *fields, name string, pods []kube.Item) {
	var rows [][]string
	for _, p := range pods {
		status := kube.StatusOf(p)
		ready := fmt.Sprintf("%d/%d", status.Ready, status.Containers)
		rows = append(rows, []string{
			p.Name, ready, status.Status, status.RestartsText(s.ix.Now), s.age(p.Created), p.Text("spec", "nodeName"),
		})
	}
	hasNeighbours := slices.ContainsFunc(s.ix.Pods, func(p *index.Pod) bool { return p.Namespace == s.Namespace })
	switch {
	case len(rows) > 0:
		f.table(name, []string{"Name", "Ready", "Status", "Restarts", "Age", "Node"}, rows)
	case hasNeighbours || s.collected("pods"):
		f.addOrNone(name)
	default:
		f.add(name, notCollected)
	}
}
