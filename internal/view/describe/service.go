package describe

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"inquest/index"
	"inquest/internal/kube"
)

func service(s *subject, f *fields) {
	spec := s.Get("spec")
	f.addOrNone("Selector", strings.Join(kube.Pairs(spec.Get("selector")), ","))
	f.add("Type", cmp.Or(spec.Text("type"), "ClusterIP"))
	f.add("IP Family Policy", spec.Text("ipFamilyPolicy"))
	f.add("IP", cmp.Or(strings.Join(kube.Texts(spec.Get("clusterIPs")), ","), spec.Text("clusterIP")))
	f.add("External IPs", kube.Texts(spec.Get("externalIPs"))...)
	f.add("External Name", spec.Text("externalName"))
	if spec.Text("type") == "LoadBalancer" {
		f.add("LoadBalancer Ingress", cmp.Or(strings.Join(kube.LoadBalancerAddresses(s.Item), ", "), "<pending>"))
	}
	endpoints, found, err := kube.EndpointsOf(s.ix, s.Ref)
	s.check(err)
	for _, port := range spec.Each("ports") {
		protocol := "/" + cmp.Or(port.Text("protocol"), "TCP")
		var details fields
		details.add("TargetPort", cmp.Or(port.Text("targetPort"), port.Text("port"))+protocol)
		details.add("NodePort", port.Text("nodePort"))
		if found || s.collected("endpoints") {
			details.addOrNone("Endpoints", addresses(endpoints, port, true))
			details.add("Not Ready", addresses(endpoints, port, false))
		} else {
			details.add("Endpoints", notCollected)
		}
		title := fmt.Sprintf("%s  %s%s", cmp.Or(port.Text("name"), "<unset>"), port.Text("port"), protocol)
		*f = append(*f, Field{Name: "Port", Lines: []string{title}, Fields: details})
	}
	for _, key := range []string{"sessionAffinity", "externalTrafficPolicy", "internalTrafficPolicy", "healthCheckNodePort"} {
		f.add(label(key), spec.Text(key))
	}
	if len(spec.Each("selector")) > 0 {
		ownPods(s, f)
	}
}

func endpoints(s *subject, f *fields) { f.endpointTable("Endpoints", kube.EndpointsIn(s.Item)) }

func (f *fields) endpointTable(name string, endpoints []kube.Endpoint) {
	if len(endpoints) == 0 {
		f.addOrNone(name)
		return
	}
	rows := [][]string{{"Address", "Port Name", "Ready"}}
	for _, e := range endpoints {
		rows = append(rows, []string{e.String(), cmp.Or(e.PortName, "<unset>"), strconv.FormatBool(e.Ready)})
	}
	*f = append(*f, Field{Name: name, Rows: rows})
}

func route(s *subject, f *fields) {
	spec := s.Get("spec")
	f.add("Requested Host", spec.Text("host"))
	for _, ingress := range s.Each("status", "ingress") {
		admitted := kube.Find(ingress.Get("conditions"), "type", "Admitted")
		f.add(
			"Router "+ingress.Text("routerName"),
			strings.TrimSpace("Admitted="+cmp.Or(admitted.Text("status"), "Unknown")+" "+admitted.Text("reason")+" "+admitted.Text("message")),
		)
	}
	f.addOrNone("Path", spec.Text("path"))
	f.addOrNone("TLS Termination", spec.Text("tls", "termination"))
	f.add("Insecure Policy", spec.Text("tls", "insecureEdgeTerminationPolicy"))
	f.add("Endpoint Port", cmp.Or(spec.Text("port", "targetPort"), "<all endpoint ports>"))
	for _, backend := range append([]*index.Value{spec.Get("to")}, spec.Each("alternateBackends")...) {
		f.add("Service", backend.Text("name"))
		f.add("Weight", backend.Text("weight"))
		endpoints, found, err := kube.EndpointsOf(s.ix, index.RefTo("Service", s.Namespace, backend.Text("name")))
		if s.check(err); found || s.collected("endpoints") {
			f.endpointTable("Endpoints", endpoints)
		} else {
			f.add("Endpoints", notCollected)
		}
	}
}

func addresses(endpoints []kube.Endpoint, port *index.Value, ready bool) string {
	var texts []string
	for _, e := range endpoints {
		if e.Ready == ready && e.PortName == port.Text("name") {
			texts = append(texts, e.String())
		}
	}
	return strings.Join(texts, ",")
}

func claim(s *subject, f *fields) {
	spec, status := s.Get("spec"), s.Get("status")
	olderClass := s.Annotation("volume.beta.kubernetes.io/storage-class")
	f.addOrNone("StorageClass", cmp.Or(spec.Text("storageClassName"), olderClass))
	f.add("Status", status.Text("phase"))
	f.addOrNone("Volume", spec.Text("volumeName"))
	f.add("Requested", kube.At(spec, "resources.requests.storage").Text())
	f.add("Capacity", status.Text("capacity", "storage"))
	f.add("Access Modes", kube.AccessModes(cmp.Or(status.Get("accessModes"), spec.Get("accessModes"))))
	f.add("VolumeMode", spec.Text("volumeMode"))
	f.add("Selector", kube.Selector(spec.Get("selector")).String())
	f.tree("Data Source", spec.Get("dataSource"))
	pods, err := kube.Pods(s.ix, func(p *index.Pod) bool { return p.Namespace == s.Namespace })
	s.check(err)
	podTable(s, f, "Used By", slices.DeleteFunc(pods, func(p kube.Item) bool {
		return !slices.Contains(kube.Texts(p.Get("spec", "volumes"), "persistentVolumeClaim", "claimName"), s.Name)
	}))
}
