package network

import (
	"cmp"
	"slices"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/message"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/prose"
)

// IngressCertificate is the rule ingress-certificate.
var IngressCertificate = &diagnose.Rule{
	ID:      "ingress-certificate",
	Summary: "The certificate set for the default ingress is missing or wrong",
	LooksFor: "An IngressController whose defaultCertificate names a Secret that does not exist, or operators that " +
		"reject the router's certificate.",
	Ignores: []string{
		"The generated certificate not being there yet while ingress is down.",
		"Anything during the install.",
		"A Secret that may only not have been collected.",
		"Certificates of other hosts, such as an identity provider's.",
	},
	Role:   diagnose.Role{Layer: diagnose.Condition, Follows: diagnose.NoKind},
	Blames: diagnose.Blame("Secret", "+data.tls.crt", 0.8, "it has the certificate that is not accepted"),
	Run:    findIngressCertificate,
}

// platformRoutes start the hosts that this cluster's own routers serve, unlike an identity provider's.
var platformRoutes = []string{"oauth-openshift.", "console-openshift-console.", "canary-openshift-ingress-canary."}

func findIngressCertificate(p *diagnose.Pass) {
	if p.Installing() {
		return
	}
	const routers = "openshift-ingress"
	controller := p.Object(index.RefTo("IngressController", "openshift-ingress-operator", "default"))
	setting := p.Decode(controller).Get("spec", "defaultCertificate", "name")
	secret := index.RefTo("Secret", routers, setting.Text())
	collected := slices.ContainsFunc(p.Objects("Secret"), func(o *index.Object) bool { return o.Namespace == routers })
	unmounted := p.CurrentWith(`secret "` + secret.Name + `" not found`)
	missing := secret.Name != "" && (collected || len(unmounted) > 0) && p.Object(secret) == nil
	untrusted := []string{"signed by unknown authority", "certificate is valid for"}
	unhealthy := slices.DeleteFunc(facts.UnhealthyConditions(p, append(untrusted, "routercerts")...),
		func(c facts.UnhealthyCondition) bool {
			if !message.HasAny(c.Reason+c.Message, "routercerts") {
				return !message.HasAny(message.LineWith(c.Message, untrusted...), platformRoutes...)
			}
			// Without a custom certificate, a Secret that is not there yet means only that ingress has not come up.
			return controller != nil && setting == nil && !message.HasAny(c.Message, "x509", "certificate")
		})
	if !missing && len(unhealthy) == 0 {
		return
	}
	f := &diagnose.Finding{Severity: diagnose.Warning, Facts: diagnose.Facts{"secret": secret.Name}}
	f.About(index.RefTo("IngressController", "openshift-ingress-operator", "default"), secret)
	if missing {
		f.Title = "The default ingress certificate is set to Secret " + secret.Name + " in " + secret.Namespace + ", which does not exist"
		f.CiteField(controller, setting, "No Secret in %s has the name set in spec.defaultCertificate", routers)
		for _, e := range unmounted[:min(len(unmounted), 1)] {
			f.Cite(e, "%s cannot mount it", e.Object.Short())
		}
		f.Advise("Create it in that namespace: %s", shell.Command("oc create secret tls %s -n %s --cert=CHAIN --key=KEY", secret.Name, routers))
	} else {
		f.Confidence = graph.Likely
		f.Title = prose.WithCause("The ingress certificate"+prose.InBrackets(secret.Name)+" in openshift-ingress is not accepted",
			errtext.Deciding(message.LineWith(unhealthy[0].Message, append(untrusted, "routercerts")...)))
		f.CiteField(controller, setting, "The custom certificate in spec.defaultCertificate")
		f.Advise("Check that %s covers *.apps of the cluster, holds its whole chain, and that its CA is in the proxy's "+
			"trustedCA: oc get proxy cluster -o yaml",
			cmp.Or(secret.Name, "the certificate"))
	}
	for _, c := range unhealthy {
		f.During(c.Since, 0)
		f.Affects, f.Text = append(f.Affects, c.Operator.Ref), f.Text+c.Message+"\n"
		facts.CiteUnhealthy(f, c, append(untrusted, "routercerts")...)
	}
	f.Explain("The fault is in the ingress certificate setting, not in authentication or the console, which only " +
		"depend on it.")
	facts.BlameFirst(f, "Secret")
	p.Report(f)
}
