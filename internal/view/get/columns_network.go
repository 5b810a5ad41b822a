package get

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"inquest/internal/kube"
)

var networkColumns = map[string][]column{
	"services": {
		fieldOr("TYPE", "spec.type", "ClusterIP"), fieldOr("CLUSTER-IP", "spec.clusterIP", none),
		computed("EXTERNAL-IP", externalAddresses), computed("PORT(S)", servicePorts), age,
		wide(pairs("SELECTOR", "spec.selector")),
	},
	"endpoints": {computed("ENDPOINTS", readyEndpoints), age},
	"endpointslices.discovery.k8s.io": {
		field("ADDRESSTYPE", "addressType"),
		computed("PORTS", func(r row) string { return cmp.Or(firstFew(kube.Texts(r.Get("ports"), "port")), unset) }),
		computed("ENDPOINTS", sliceAddresses), age,
	},
	"ingresses.networking.k8s.io": {
		fieldOr("CLASS", "spec.ingressClassName", none), computed("HOSTS", ingressHosts),
		computed("ADDRESS", func(r row) string { return strings.Join(kube.LoadBalancerAddresses(r.Item), ",") }),
		computed("PORTS", ingressPorts), age,
	},
	"ingressclasses.networking.k8s.io": {
		field("CONTROLLER", "spec.controller"), fieldOr("PARAMETERS", "spec.parameters.name", none), age,
	},
	"networkpolicies.networking.k8s.io": {selector("POD-SELECTOR", "spec.podSelector"), age},
	"routes.route.openshift.io": {
		computed("HOST/PORT", routeHost), field("PATH", "spec.path"), computed("SERVICES", routeServices),
		fieldOr("PORT", "spec.port.targetPort", "<all>"), computed("TERMINATION", routeTermination),
		fieldOr("WILDCARD", "spec.wildcardPolicy", "None"),
	},
}

func externalAddresses(r row) string {
	addresses := slices.Concat(kube.LoadBalancerAddresses(r.Item), kube.Texts(r.Get("spec", "externalIPs")))
	switch serviceType := r.Text("spec", "type"); {
	case serviceType == "ExternalName":
		return r.Text("spec", "externalName")
	case serviceType == "LoadBalancer" && len(addresses) == 0:
		return "<pending>"
	}
	return joinOrNone(addresses)
}

func servicePorts(r row) string {
	var ports []string
	for _, port := range r.Each("spec", "ports") {
		numbers := strings.TrimSuffix(port.Text("port")+":"+port.Text("nodePort"), ":")
		ports = append(ports, numbers+"/"+cmp.Or(port.Text("protocol"), "TCP"))
	}
	return joinOrNone(ports)
}

func readyEndpoints(r row) string {
	var ready []string
	for _, e := range kube.EndpointsIn(r.Item) {
		if e.Ready {
			ready = append(ready, e.String())
		}
	}
	return cmp.Or(firstFew(ready), none)
}

func sliceAddresses(r row) string {
	var addresses []string
	for _, e := range r.Each("endpoints") {
		addresses = append(addresses, kube.Texts(e.Get("addresses"))...)
	}
	return cmp.Or(firstFew(addresses), unset)
}

func ingressHosts(r row) string {
	hosts := slices.DeleteFunc(kube.Texts(r.Get("spec", "rules"), "host"), func(host string) bool { return host == "" })
	return cmp.Or(firstFew(hosts), "*")
}

func ingressPorts(r row) string {
	if len(r.Each("spec", "tls")) > 0 {
		return "80, 443"
	}
	return "80"
}

// routeHost gives the host with what the routers made of it, in the words of oc.
func routeHost(r row) string {
	host := r.Text("spec", "host")
	admitted, rejected, matched, refusal := 0, 0, false, ""
	for _, ingress := range r.Each("status", "ingress") {
		switch condition := kube.Find(ingress.Get("conditions"), "type", "Admitted"); condition.Text("status") {
		case "True":
			if admitted++; !matched {
				host, matched = ingress.Text("host"), ingress.Text("host") == r.Text("spec", "host")
			}
		case "False":
			rejected, refusal = rejected+1, condition.Text("reason")
		}
	}
	switch {
	case r.Get("status", "ingress") == nil:
		return host
	case admitted == 0:
		return cmp.Or(refusal, "Pending")
	case rejected > 0:
		return fmt.Sprintf("%s ... %d rejected", host, rejected)
	case admitted > 1:
		return fmt.Sprintf("%s ... %d more", host, admitted-1)
	}
	return host
}

func routeServices(r row) string {
	backends := r.Each("spec", "alternateBackends")
	if len(backends) == 0 {
		return r.Text("spec", "to", "name")
	}
	backends = slices.Insert(backends, 0, r.Get("spec", "to"))
	total := 0
	for _, b := range backends {
		total += b.Int("weight")
	}
	var shares []string
	for _, b := range backends {
		shares = append(shares, fmt.Sprintf("%s(%d%%)", b.Text("name"), b.Int("weight")*100/max(total, 1)))
	}
	return strings.Join(shares, ",")
}

func routeTermination(r row) string {
	tls := r.Get("spec", "tls")
	return strings.TrimSuffix(tls.Text("termination")+"/"+tls.Text("insecureEdgeTerminationPolicy"), "/")
}
