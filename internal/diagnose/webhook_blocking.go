package diagnose

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"inquest/index"
)

var webhookBlocking = &Rule{
	ID:      "webhook-blocking",
	Summary: "An admission webhook blocks writes",
	LooksFor: "Calls to one webhook that have kept failing, or denying platform pods, for 5 minutes, a webhook that an operator blames for being degraded, " +
		"or one that the kube-apiserver operator reports as unreachable.",
	Ignores: "Webhooks with failurePolicy Ignore, and a webhook that denies a user's bad request.",
	run:     findBlockingWebhooks,
}

var (
	failedWebhook = regexp.MustCompile(`(?i)failed calling (?:admission )?webhook \\*"([^"\\]+)|failing closed (\S+):`)
	deniedWebhook = regexp.MustCompile(`admission webhook \\*"([^"\\]+)\\*" denied`)
)

func webhookIn(text string) string {
	return cmp.Or(capture(failedWebhook, text), capture(deniedWebhook, text))
}

func findBlockingWebhooks(p *pass) {
	findings := map[string]*Finding{}
	of := func(name string) *Finding {
		if findings[name] == nil {
			findings[name] = &Finding{Severity: Warning, key: name, Facts: Facts{"webhook": name}}
		}
		return findings[name]
	}
	for _, c := range p.complaints("webhook") {
		if name := webhookIn(c.Message); name != "" {
			f := of(name)
			f.during(c.Since, 0)
			f.citeComplaint(c, "webhook")
			f.text += lineSaying(c.Message, "webhook") + "\n"
		}
	}
	calls := slices.DeleteFunc(p.currentSaying("failed calling"), func(e *index.Entry) bool { return says(e.Message, "failing open") })
	deniedPods := p.entries(index.SourceEvent, func(e *index.Entry) bool {
		return e.Reason == "FailedCreate" && p.ongoing(e.End) && says(e.Message, "admission webhook") && p.OperatorOf(e.Object) != ""
	})
	for _, entries := range groupBy(appendNew(calls, deniedPods...), func(e *index.Entry) string { return webhookIn(e.Message) }) {
		name, t := webhookIn(entries[0].Message), tallyOf(entries)
		if name != "" && (findings[name] != nil || t.count >= 5 && t.length() >= 5*time.Minute) {
			f, worst := of(name), mostFrequentFirst(entries)[0]
			f.during(t.from, 0)
			f.cite(worst, "%s is refused", worst.Object.Short())
			f.text += worst.Message + "\n"
		}
	}
	apiserver := p.rolloutOf("kube-apiserver").Object
	for _, c := range index.ConditionsOf(apiserver, p.decode(apiserver)) {
		if strings.HasSuffix(c.Type, "AdmissionWebhookConfigurationError") && c.Is(index.True) && p.lasted(c.Since, 10*time.Minute) {
			for line := range strings.Lines(c.Message) {
				name, _, _ := strings.Cut(line, ": ")
				if config, _ := p.webhookNamed(name); config != nil {
					f := of(name)
					f.during(c.Since, 0)
					f.add(Evidence{Note: c.Type, Quote: line, Origin: c.Origin})
					f.text += line
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(findings)) {
		p.reportWebhook(findings[name], name)
	}
}

func (p *pass) webhookNamed(name string) (config *index.Object, webhook *index.Value) {
	for _, o := range slices.Concat(p.present("ValidatingWebhookConfiguration"), p.present("MutatingWebhookConfiguration")) {
		for _, v := range p.decode(o).Each("webhooks") {
			if v.Text("name") == name {
				return o, v
			}
		}
	}
	return nil, nil
}

func (p *pass) reportWebhook(f *Finding, name string) {
	config, webhook := p.webhookNamed(name)
	denies := deniedWebhook.MatchString(f.text)
	if p.installing || webhook.Text("failurePolicy") == "Ignore" && !denies {
		return
	}
	if config != nil {
		f.about(config.Ref)
		f.citeField(config, webhook.Get("failurePolicy"), "Its failure policy, in %s", config.Short())
	} else {
		f.about(index.Ref{Kind: "Webhook", Name: name})
	}
	f.Title = withCause("Webhook "+name+" blocks writes", gist(f.text))
	if denies {
		f.explain("It denies a write that the platform itself needs.")
	} else {
		f.explain("The API server cannot get an answer from it, and refuses every request that it covers.")
	}
	if service := webhook.Get("clientConfig", "service"); service != nil {
		f.advise("Check the service behind it: oc get endpoints,pods -n %s", service.Text("namespace"))
	}
	f.advise(
		"Ask its owner to mend it, or to leave the openshift-* namespaces out of its scope: oc get validatingwebhookconfigurations,mutatingwebhookconfigurations",
	)
	p.report(f)
}
