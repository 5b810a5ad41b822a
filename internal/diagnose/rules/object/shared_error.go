package object

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"inquest/index"
	"inquest/internal/diagnose"
	"inquest/internal/diagnose/collect"
	"inquest/internal/diagnose/facts"
	"inquest/internal/errtext"
	"inquest/internal/explain"
	"inquest/internal/graph"
	"inquest/internal/prose"
)

// SharedError is the rule shared-error.
var SharedError = &diagnose.Rule{
	ID:      "shared-error",
	Summary: "Several components fail on one error, about something that they all reach",
	LooksFor: "One error in the conditions, events or logs of two or more components, about a proxy, a certificate " +
		"authority, credentials or a host outside the cluster; calls to several outside hosts that all time out; an upstream resolver that does not answer the DNS pods; " +
		"or one error that " +
		"keeps the pods of three workloads from starting on one node only. It names the setting that governs it.",
	Ignores: []string{
		"The error of one component.",
		"Errors that only logs report, while nothing fails.",
		"Errors that have lasted under 10 minutes.",
		"Calls to the cluster's own Services, pods and nodes, which the graph follows.",
	},
	Role:  diagnose.Role{Layer: diagnose.Condition, Breaks: diagnose.NoKind, Follows: diagnose.NoKind},
	Stage: diagnose.General,
	Run:   findSharedErrors,
}

// A chorus is the voices of one error.
type chorus struct {
	signature
	voices     []voice
	components []index.Ref
}

func findSharedErrors(p *diagnose.Pass) {
	bySignature := map[signature]*chorus{}
	var choruses []*chorus
	all := gatherVoices(p)
	for _, v := range all {
		for _, s := range v.signatures() {
			if bySignature[s] == nil {
				bySignature[s] = &chorus{signature: s}
				choruses = append(choruses, bySignature[s])
			}
			c := bySignature[s]
			c.voices = append(c.voices, v)
			if len(c.components) < 50 {
				c.components = collect.AppendNew(c.components, v.component)
			}
		}
	}
	slices.SortStableFunc(choruses, func(a, b *chorus) int {
		return cmp.Or(len(b.components)-len(a.components), collect.Rank(b.kind == ofWayOut)-collect.Rank(a.kind == ofWayOut), collect.Rank(b.kind == ofPhrase)-collect.Rank(a.kind == ofPhrase))
	})
	lookupsFail := slices.ContainsFunc(all, func(v voice) bool { return v.failing && v.call.Fault == errtext.NoResolver })
	faults, told := p.Faults(), map[index.Origin]bool{}
	for _, c := range choruses {
		if slices.ContainsFunc(c.voices, func(v voice) bool { return told[v.said.Origin] }) || !c.lasts(p) {
			continue
		}
		var f *diagnose.Finding
		switch {
		case c.kind == ofResolver && (lookupsFail || c.onEveryDNSPod(p)):
			f = describeResolver(p, c)
		case c.kind == ofWayOut:
			if f = describeWayOut(p, c, all); f == nil {
				continue
			}
		case c.isAboutTheOutside(p):
			f = describeOutside(p, c)
		case c.soleNode(p, faults) != "":
			f = describeNode(p, c, c.soleNode(p, faults))
		default:
			continue
		}
		for _, v := range c.voices {
			told[v.said.Origin] = true
		}
		f.Key = c.kind
		f.Facts = diagnose.Facts{"components": len(c.components)}
		p.Report(f)
	}
}

func (c *chorus) lasts(p *diagnose.Pass) bool {
	return slices.ContainsFunc(c.voices, func(v voice) bool { return p.Lasted(v.from, 10*time.Minute) }) &&
		slices.ContainsFunc(c.voices, func(v voice) bool { return p.Ongoing(v.to) })
}

// onEveryDNSPod tells a resolver that is down from the odd query that is lost.
func (c *chorus) onEveryDNSPod(p *diagnose.Pass) bool {
	lines := map[index.Ref]int{}
	for _, v := range c.voices {
		lines[v.object] += v.count
	}
	pods := graph.PodsOf(p.Graph, graph.WorkloadOf(p.Graph, c.voices[0].object))
	alerted := slices.ContainsFunc(
		p.Alerts,
		func(a *index.Alert) bool { return a.Firing && a.Labels["namespace"] == c.voices[0].object.Namespace },
	)
	return alerted && len(pods) > 1 && !slices.ContainsFunc(pods, func(pod *index.Pod) bool { return lines[pod.Ref] < 5 })
}

func (c *chorus) isAboutTheOutside(p *diagnose.Pass) bool {
	reaches := c.kind != ofPhrase ||
		slices.ContainsFunc(c.voices, func(v voice) bool { return v.outside || v.call.Fault == errtext.Denied })
	fails := slices.ContainsFunc(c.voices, func(v voice) bool { return v.failing })
	onlyPulls := !slices.ContainsFunc(
		c.voices,
		func(v voice) bool { return p.Graph.Health(v.object).Problem != graph.PodNoImage },
	)
	return len(c.components) >= 2 && c.kind != ofResolver && reaches && fails && (!onlyPulls || c.kind == ofProxy)
}

// soleNode returns the one node on which the error keeps the pods of several workloads from starting, or "".
func (c *chorus) soleNode(p *diagnose.Pass, faults *diagnose.Faults) (node string) {
	var workloads []index.Ref
	for _, v := range c.voices {
		pod := p.Pod(v.object)
		if !v.failing || pod == nil {
			continue
		}
		if node != "" && pod.Node != node || p.Graph.Health(pod.Ref).Problem != graph.PodNotStarting ||
			len(faults.Breaking(pod.Ref)) > 0 {
			return ""
		}
		node, workloads = pod.Node, collect.AppendNew(workloads, graph.WorkloadOf(p.Graph, pod.Ref))
	}
	if len(workloads) < 3 || len(p.Nodes) < 2 {
		return ""
	}
	return node
}

// fromChorus starts a finding with the voices as its evidence: one of each component first.
func fromChorus(p *diagnose.Pass, c *chorus) *diagnose.Finding {
	f := &diagnose.Finding{Severity: diagnose.Warning, Text: c.voices[0].said.Text}
	heard := map[index.Ref]bool{}
	for _, v := range c.voices {
		if !f.IsAbout(v.object) && (v.failing || v.object.Kind != "Node") {
			f.About(v.object)
			f.Affects = append(f.Affects, v.object)
		}
		f.During(v.from, 0)
		if !heard[v.component] || len(c.components) == 1 && !heard[v.object] {
			f.Add(
				diagnose.Evidence{Note: v.object.Short() + " reports", Quote: v.said.Text, Entry: v.entry, Origin: v.said.Origin},
			)
		}
		heard[v.component], heard[v.object] = true, true
	}
	// A component that only logs the error is still held up by it.
	for _, v := range c.voices {
		if v.component.Kind == "ClusterOperator" && v.object.Kind == "Pod" && !v.failing &&
			p.Graph.Health(v.component).Since >= f.Time {
			f.Affects = collect.AppendNew(f.Affects, v.component)
		}
	}
	// So is what it manages, where that has failed without a word of its own.
	for _, r := range p.Graph.Failed() {
		h := p.Graph.Health(r)
		silent := h.Message == "" && r.Kind != "Pod" && !graph.IsWorkload(r)
		if silent && h.Since >= f.Time && heard[facts.OperatorRef(p.OperatorOf(r))] {
			f.Affects = append(f.Affects, r)
		}
	}
	return f
}

func describeResolver(p *diagnose.Pass, c *chorus) *diagnose.Finding {
	f := fromChorus(p, c)
	f.Affects = append(f.Affects, facts.OperatorRef("dns"))
	f.Title = "The upstream resolver " + c.text + " does not answer CoreDNS"
	f.Explain("The DNS pods' queries to it fail, so names outside the cluster do not resolve: %s.",
		errtext.Deciding(f.Text))
	f.Adopt(explain.Call(p.Graph, c.voices[0].object, f.Text))
	f.Advise("Check that it is up, and that port 53 is open to it from the nodes: dig @%s example.com", c.text)
	return f
}

// describeWayOut is for calls to several hosts outside that all time out. It returns nil where there are too few,
// or where they always did and nothing fails for it, as on a disconnected cluster.
func describeWayOut(p *diagnose.Pass, c *chorus, all []voice) *diagnose.Finding {
	var hosts []string
	for _, v := range c.voices {
		if len(hosts) < 20 {
			hosts = collect.AppendNew(hosts, v.call.Host)
		}
	}
	// A public load balancer is reached by way of the outside, even from within.
	viaBalancer := slices.ContainsFunc(all, func(v voice) bool {
		return v.failing && v.call.Fault == errtext.Timeout && graph.IsRouteHost(p.Graph, v.call.Host)
	}) && p.Graph.Value(index.RefTo("IngressController", "openshift-ingress-operator", "default")).
		Text("status", "endpointPublishingStrategy", "loadBalancer", "scope") == "External"
	fails := slices.ContainsFunc(c.voices, func(v voice) bool { return v.failing && !slices.Contains(facts.OptionalOperators, v.component.Name) })
	if len(hosts) < 2 || len(c.components) < 2 || !fails && !viaBalancer {
		return nil
	}
	f := fromChorus(p, c)
	f.Title = "The cluster has no way out: calls to " + prose.Count(len(hosts), "outside host") + " time out"
	f.Explain("%s cannot reach %s. So many hosts do not fail at once, so the fault is in the egress path: a NAT gateway, a route or a firewall.",
		prose.Count(len(c.components), "component"), prose.List(hosts))
	if viaBalancer {
		f.Affects = append(f.Affects, facts.OperatorRef("ingress"))
		f.Explain("The routers' load balancer has a public address, so the cluster cannot reach its own routes either.")
	}
	f.Advise("Try the way out from a node: oc debug node/NODE -- chroot /host curl -v https://%s", hosts[0])
	return f
}

var namedSecret = regexp.MustCompile(`(?i)secret[=: "]+([a-z0-9-]+)/([a-z0-9.-]+)`)

func describeOutside(p *diagnose.Pass, c *chorus) *diagnose.Finding {
	f := fromChorus(p, c)
	var who, hosts []string
	teller := c.voices[0]
	for _, component := range c.components {
		who = append(who, cmp.Or(component.Name, component.Kind))
	}
	for _, v := range c.voices {
		if v.outside && len(hosts) < 5 {
			hosts, teller = collect.AppendNew(hosts, v.call.Host), v
		}
	}
	f.Text = teller.said.Text
	count, cause := prose.Count(len(who), "component"), errtext.Deciding(f.Text)
	switch {
	case c.kind == ofProxy:
		f.Title = prose.WithCause(count+" cannot get through the proxy", cause)
	case c.kind == ofTrust:
		f.Title = count + " do not trust the certificate of " + prose.List(hosts) + ": it is signed by an unknown authority"
	case teller.call.Fault == errtext.Denied:
		f.Title = prose.WithCause("The credentials of "+count+" are refused", cause)
	case c.kind == ofHost:
		f.Title = prose.WithCause(count+" cannot reach "+c.text, cause)
	default:
		f.Title = prose.WithCause(count+" fail on one error", cause)
	}
	f.Explain("%s all report it, so look at what they share%s and not at each of them.", prose.List(who),
		prose.InBrackets(prose.List(hosts)))
	f.Explain("The whole error is: %s.", errtext.Whole(f.Text))
	f.Adopt(explain.Call(p.Graph, teller.object, f.Text))
	if c.kind == ofTrust {
		f.Mend(graph.Setting("Proxy"))
		f.Advise("Add the CA to a ConfigMap in openshift-config, and name that as spec.trustedCA: oc edit proxy cluster")
	}
	if teller.call.Fault == errtext.Denied {
		nameCredentials(p, f, c)
	}
	if len(f.Next) == 0 {
		f.Advise("Check the way there from a node: oc debug node/NODE -- chroot /host curl -v https://%s",
			cmp.Or(teller.call.Target(), "HOST"))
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

func nameCredentials(p *diagnose.Pass, f *diagnose.Finding, c *chorus) {
	var secret index.Ref
	if slices.Contains(c.components, facts.OperatorRef("machine-api")) ||
		slices.Contains(c.components, facts.OperatorRef("storage")) {
		secret = index.RefTo("Secret", "kube-system", cloudCredentials[p.Cluster.Platform])
	}
	for _, v := range c.voices {
		if found := namedSecret.FindStringSubmatch(v.said.Text); found != nil {
			secret = index.RefTo("Secret", found[1], found[2])
		}
	}
	if secret.Name == "" {
		f.Advise("Renew the credentials that they share.")
		return
	}
	f.Mend(secret)
	f.Explain("Their cloud credentials come from the Secret %s/%s.", secret.Namespace, secret.Name)
	f.Advise("Issue new credentials, and put them there: oc edit %s", secret)
}

func describeNode(p *diagnose.Pass, c *chorus, node string) *diagnose.Finding {
	f := fromChorus(p, c)
	f.Mend(facts.NodeRef(node))
	f.Title = prose.WithCause("No container starts on node "+node, c.voices[0].phrase())
	f.Explain("The pods of several workloads fail there with one error, and on no other node, so the fault is in "+
		"that node: %s.", errtext.Whole(f.Text))
	f.Advise("Read its runtime's log: oc adm node-logs %s -u crio -u kubelet", node)
	return f
}
