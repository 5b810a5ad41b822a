package object

import (
	"cmp"
	"slices"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
)

func describeResolver(p *diagnose.Pass, c *errorGroup) *diagnose.Finding {
	f := fromGroup(p, c)
	f.Affects = append(f.Affects, facts.OperatorRef("dns"))
	f.Title = "The upstream resolver " + c.text + " does not answer CoreDNS"
	f.Explain("The DNS pods' queries to it fail, so names outside the cluster do not resolve: %s.",
		errtext.Deciding(f.Text))
	f.Lookup = c.reports[0].object
	f.Suspect(index.Ref{Group: "operator.openshift.io", Kind: "DNS", Name: "default"}, "", 0.35, "it decides which resolvers CoreDNS asks")
	f.Advise("Check that it is up, and that port 53 is open to it from the nodes: dig @%s example.com", c.text)
	return f
}

// describeWayOut is for calls to several hosts outside that all time out. It returns nil where there are too few,
// or where they always did and nothing fails for it, as on a disconnected cluster.
func describeWayOut(p *diagnose.Pass, c *errorGroup, all []errorReport) *diagnose.Finding {
	if graph.UsesMirrors(p.Graph) {
		return nil
	}
	var hosts []string
	for _, v := range c.reports {
		if len(hosts) < 20 {
			hosts = collect.AppendNew(hosts, v.call.Host)
		}
	}
	// A public load balancer is reached by way of the outside, even from within.
	viaBalancer := slices.ContainsFunc(all, func(v errorReport) bool {
		return v.failing && v.call.Fault == errtext.Timeout && graph.IsRouteHost(p.Graph, v.call.Host)
	}) && p.Graph.Value(index.RefTo("IngressController", "openshift-ingress-operator", "default")).
		Text("status", "endpointPublishingStrategy", "loadBalancer", "scope") == "External"
	fails := slices.ContainsFunc(
		c.reports,
		func(v errorReport) bool {
			return v.failing && !slices.Contains(facts.OptionalOperators, v.component.Name)
		},
	)
	if len(hosts) < 2 || len(c.components) < 2 || !fails && !viaBalancer {
		return nil
	}
	f := fromGroup(p, c)
	f.Suspect(graph.Setting("Infrastructure"), "", 0.7, "the network that the cluster stands in lets no call out")
	f.Title = "The cluster has no way out: calls to " + prose.Count(len(hosts), "outside host") + " time out"
	f.Explain("%s cannot reach %s. So many hosts do not fail at once, so the fault is in the egress path: a NAT "+
		"gateway, a route or a firewall.",
		prose.Count(len(c.components), "component"), prose.List(hosts))
	if viaBalancer {
		f.Affects = append(f.Affects, facts.OperatorRef("ingress"))
		f.Explain("The routers' load balancer has a public address, so the cluster cannot reach its own routes either.")
	}
	f.Advise("Try the way out from a node: %s", shell.Command("oc debug node/NODE -- chroot /host curl -v https://%s", hosts[0]))
	return f
}

var namedSecret = match.MustCompile(`(?i)secret[=: "]+([a-z0-9-]+)/([a-z0-9.-]+)`)

func describeOutside(p *diagnose.Pass, c *errorGroup) *diagnose.Finding {
	f := fromGroup(p, c)
	var who, hosts []string
	reporter := c.reports[0]
	for _, component := range c.components {
		who = append(who, cmp.Or(component.Name, component.Kind))
	}
	for _, v := range c.reports {
		if v.outside && len(hosts) < 5 {
			hosts, reporter = collect.AppendNew(hosts, v.call.Host), v
		}
	}
	f.Text = reporter.said.Text
	count, cause := prose.Count(len(who), "component"), errtext.Deciding(f.Text)
	switch {
	case c.kind == ofProxy:
		f.Title = prose.WithCause(count+" cannot get through the proxy", cause)
	case c.kind == ofTrust:
		f.Title = count + " do not trust the certificate of " + prose.List(hosts) + ": it is signed by an unknown authority"
	case reporter.call.Fault == errtext.Denied:
		f.Title = prose.WithCause("The credentials of "+count+" are refused", cause)
	case c.kind == ofHost:
		f.Title = prose.WithCause(count+" cannot reach "+c.text, cause)
	default:
		f.Title = prose.WithCause(count+" fail on one error", cause)
	}
	f.Explain("%s all report it, so look at what they share%s and not at each of them.", prose.List(who),
		prose.InBrackets(prose.List(hosts)))
	f.Explain("The whole error is: %s.", errtext.Whole(f.Text))
	f.Lookup = reporter.object
	if c.kind == ofTrust {
		f.Suspect(graph.Setting("Proxy"), "+spec.trustedCA", 0.7, "the CAs that it adds do not include that of "+prose.List(hosts))
		f.Advise("Add the CA to a ConfigMap in openshift-config, and name that as spec.trustedCA: oc edit proxy cluster")
	}
	if reporter.call.Fault == errtext.Denied {
		nameCredentials(p, f, c)
	}
	if len(f.Next) == 0 {
		f.Advise("Check the way there from a node: %s",
			shell.Command("oc debug node/NODE -- chroot /host curl -v https://%s", cmp.Or(reporter.call.Target(), "HOST")))
	}
	return f
}

// cloudCredentials are the Secrets in kube-system from which the platform's components get their cloud credentials.
var cloudCredentials = map[string]string{
	"AWS":       "aws-creds",
	"Azure":     "azure-credentials",
	"GCP":       "gcp-credentials",
	"VSphere":   "vsphere-creds",
	"OpenStack": "openstack-credentials",
}

func nameCredentials(p *diagnose.Pass, f *diagnose.Finding, c *errorGroup) {
	var secret index.Ref
	if slices.Contains(c.components, facts.OperatorRef("machine-api")) ||
		slices.Contains(c.components, facts.OperatorRef("storage")) {
		secret = index.RefTo("Secret", "kube-system", cloudCredentials[p.Cluster.Platform])
	}
	for _, v := range c.reports {
		if found := namedSecret.FindStringSubmatch(v.said.Text); found != nil {
			secret = index.RefTo("Secret", found[1], found[2])
		}
	}
	if secret.Name == "" {
		f.Advise("Renew the credentials that they share.")
		return
	}
	f.Accuse(secret, "data", "it has the credentials that are refused")
	f.Explain("Their cloud credentials come from the Secret %s/%s.", secret.Namespace, secret.Name)
	f.Advise("Issue new credentials, and put them there: %s", shell.Command("oc edit %s", secret))
}
