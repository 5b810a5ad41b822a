package cluster

import (
	"net"
	"strings"

	"github.com/miekg/dns"
)

func (c *cache) serveDNS() error {
	return dns.ListenAndServe(nodeAddress+":53", "udp", dns.HandlerFunc(func(w dns.ResponseWriter, query *dns.Msg) {
		reply, question := new(dns.Msg).SetReply(query), query.Question[0] // the server lets only single questions through
		reply.Authoritative, reply.RecursionAvailable = true, true
		addresses := c.lookUp(question.Name)
		if addresses == nil {
			reply.Rcode = dns.RcodeNameError
		}
		if question.Qtype == dns.TypeA {
			for _, address := range addresses {
				header := dns.RR_Header{Name: question.Name, Rrtype: dns.TypeA, Class: dns.ClassINET, Ttl: 5}
				reply.Answer = append(reply.Answer, &dns.A{Hdr: header, A: net.ParseIP(address)})
			}
		}
		_ = w.WriteMsg(reply) // the client asks again
	}))
}

// lookUp knows only [HOST.]SERVICE.NAMESPACE.svc.cluster.local.
func (c *cache) lookUp(name string) (addresses []string) {
	name, ok := strings.CutSuffix(strings.ToLower(name), ".svc.cluster.local.")
	labels := strings.Split(name, ".")
	if len(labels) == 2 {
		labels = []string{"", labels[0], labels[1]}
	}
	if !ok || len(labels) != 3 {
		return nil
	}
	host, service, namespace := labels[0], labels[1], labels[2]
	for _, s := range c.List(Services, namespace) {
		if address := s.Get("spec.clusterIP").Str; s.Get("metadata.name").Str == service && address != "None" && host == "" {
			return []string{address}
		}
	}
	for _, slice := range c.List(endpointSlices, namespace) {
		if slice.Get(`metadata.labels.kubernetes\.io/service-name`).Str != service {
			continue
		}
		for _, endpoint := range slice.Get("endpoints").Array() {
			if endpoint.Get("conditions.ready").Bool() && (host == "" || host == endpoint.Get("hostname").Str) {
				addresses = append(addresses, endpoint.Get("addresses.0").Str)
			}
		}
	}
	return addresses
}
