package diagnose

import (
	"cmp"
	"slices"

	"inquest/index"
)

var ingressCertificate = &Rule{
	ID:      "ingress-certificate",
	Summary: "The certificate set for the default ingress is missing or wrong",
	LooksFor: "An IngressController whose defaultCertificate names a Secret that does not exist, or operators that reject " +
		"the router's certificate.",
	Ignores: "The generated certificate not being there yet, during the install or while ingress is down.",
	run:     findIngressCertificate,
}

// platformRoutes start the hosts that this cluster's own routers serve, unlike an identity provider's.
var platformRoutes = []string{"oauth-openshift.", "console-openshift-console.", "canary-openshift-ingress-canary."}

func findIngressCertificate(p *pass) {
	if p.installing {
		return
	}
	const routers = "openshift-ingress"
	controller := p.Object(index.RefTo("IngressController", "openshift-ingress-operator", "default"))
	setting := p.decode(controller).Get("spec", "defaultCertificate", "name")
	secret := index.RefTo("Secret", routers, setting.Text())
	collected := slices.ContainsFunc(p.Objects("Secret"), func(o *index.Object) bool { return o.Namespace == routers })
	unmounted := p.currentSaying(`secret "` + secret.Name + `" not found`)
	missing := secret.Name != "" && (collected || len(unmounted) > 0) && p.Object(secret) == nil
	untrusted := []string{"signed by unknown authority", "certificate is valid for"}
	complaints := slices.DeleteFunc(p.complaints(append(untrusted, "routercerts")...), func(c complaint) bool {
		if !says(c.Reason+c.Message, "routercerts") {
			return !says(lineSaying(c.Message, untrusted...), platformRoutes...)
		}
		// Without a custom certificate, a Secret that is not there yet means only that ingress has not come up.
		return controller != nil && setting == nil && !says(c.Message, "x509", "certificate")
	})
	if !missing && len(complaints) == 0 {
		return
	}
	f := &Finding{Severity: Warning, Facts: Facts{"secret": secret.Name}}
	f.about(index.RefTo("IngressController", "openshift-ingress-operator", "default"), secret)
	if missing {
		f.Title = "The default ingress certificate is set to Secret " + secret.Name + ", which does not exist"
		f.citeField(controller, setting, "No Secret in %s has the name set in spec.defaultCertificate", routers)
		for _, e := range unmounted[:min(len(unmounted), 1)] {
			f.cite(e, "%s cannot mount it", e.Object.Short())
		}
		f.advise("Create it in that namespace: oc create secret tls %s -n %s --cert=CHAIN --key=KEY", secret.Name, routers)
	} else {
		f.Confidence = Likely
		f.Title = withCause("The ingress certificate is not accepted", gist(lineSaying(complaints[0].Message, append(untrusted, "routercerts")...)))
		f.citeField(controller, setting, "The custom certificate in spec.defaultCertificate")
		f.advise("Check that %s covers *.apps of the cluster, holds its whole chain, and that its CA is in the proxy's trustedCA: oc get proxy cluster -o yaml",
			cmp.Or(secret.Name, "the certificate"))
	}
	for _, c := range complaints {
		f.during(c.Since, 0)
		f.citeComplaint(c, append(untrusted, "routercerts")...)
	}
	f.explain("The fault is in the ingress certificate setting, not in authentication or the console, which only depend on it.")
	p.report(f)
}
