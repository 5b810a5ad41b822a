package kube

import (
	"cmp"
	"net"
	"slices"

	"inquest/index"
)

// An Endpoint is one address and port behind a Service.
type Endpoint struct {
	IP, Port string
	// PortName is that of the Service's port.
	PortName string
	Ready    bool
	// Pod is the name of the pod that it was made for, or "".
	Pod string
}

func (e Endpoint) String() string {
	if e.Port == "" {
		return e.IP
	}
	return net.JoinHostPort(e.IP, e.Port)
}

// EndpointsIn reads an Endpoints object or an EndpointSlice.
func EndpointsIn(it Item) (endpoints []Endpoint) {
	add := func(ports, addresses []*index.Value, of *index.Value, ready bool) {
		if len(ports) == 0 {
			ports = []*index.Value{nil}
		}
		for _, port := range ports {
			for _, address := range addresses {
				endpoints = append(endpoints, Endpoint{
					IP: cmp.Or(address.Text("ip"), address.Text()), Port: port.Text("port"), PortName: port.Text("name"),
					Ready: ready, Pod: cmp.Or(of, address).Text("targetRef", "name"),
				})
			}
		}
	}
	for _, subset := range it.Each("subsets") {
		add(subset.Each("ports"), subset.Each("addresses"), nil, true)
		add(subset.Each("ports"), subset.Each("notReadyAddresses"), nil, false)
	}
	for _, e := range it.Each("endpoints") {
		add(it.Each("ports"), e.Each("addresses"), e, e.Text("conditions", "ready") != "false")
	}
	return endpoints
}

// EndpointsOf returns the endpoints of a Service. found is false where the archive has no record of them.
func EndpointsOf(ix *index.Index, service index.Ref) (endpoints []Endpoint, found bool, err error) {
	if o := ix.Object(index.RefTo("Endpoints", service.Namespace, service.Name)); o != nil {
		items, err := Decode(o)
		if err != nil {
			return nil, false, err
		}
		return EndpointsIn(items[0]), true, nil
	}
	kind := ix.Kind("endpointslices.discovery.k8s.io")
	if kind == nil {
		return nil, false, nil
	}
	var nearby []*index.Object
	for _, o := range ix.OfKind(kind) {
		if o.Namespace == service.Namespace {
			nearby = append(nearby, o)
		}
	}
	items, err := Decode(nearby...)
	for _, slice := range items {
		if slice.Labels()["kubernetes.io/service-name"] == service.Name {
			found = true
			endpoints = append(endpoints, EndpointsIn(slice)...)
		}
	}
	return endpoints, found, err
}

// LoadBalancerAddresses returns where the load balancer of a Service or Ingress is reached.
func LoadBalancerAddresses(it Item) (addresses []string) {
	for _, v := range it.Each("status", "loadBalancer", "ingress") {
		addresses = append(addresses, cmp.Or(v.Text("ip"), v.Text("hostname")))
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}
