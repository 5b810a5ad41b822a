package network

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/diagnose/message"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
)

// WebhookBlocking is the rule webhook-blocking.
var WebhookBlocking = &diagnose.Rule{
	ID:      "webhook-blocking",
	Summary: "An admission webhook blocks writes",
	LooksFor: "Calls to one webhook that have kept failing, or denying platform pods, for 5 minutes, a webhook that " +
		"an operator blames for being degraded, or one that the kube-apiserver operator reports as unreachable.",
	Ignores: []string{
		"Webhooks with failurePolicy Ignore.",
		"A webhook that denies a user's bad request.",
		"Fewer than 5 failed calls, or failures over less than 5 minutes.",
		"The first 10 minutes of the operator reporting one as unreachable.",
		"Anything during the install.",
	},
	Run: findBlockingWebhooks,
}

var (
	failedWebhook = match.MustCompile(`(?i)failed calling (?:admission )?webhook \\*"([^"\\]+)|failing closed (\S+):`)
	deniedWebhook = match.MustCompile(`admission webhook \\*"([^"\\]+)\\*" denied`)
)

func webhookIn(text string) string {
	return cmp.Or(message.Capture(failedWebhook, text), message.Capture(deniedWebhook, text))
}

func findBlockingWebhooks(p *diagnose.Pass) {
	findings := map[string]*diagnose.Finding{}
	of := func(name string) *diagnose.Finding {
		if findings[name] == nil {
			findings[name] = &diagnose.Finding{Severity: diagnose.Warning, Key: name, Facts: diagnose.Facts{"webhook": name}}
		}
		return findings[name]
	}
	for _, c := range facts.UnhealthyConditions(p, "webhook") {
		if name := webhookIn(c.Message); name != "" {
			f := of(name)
			f.During(c.Since, 0)
			facts.CiteUnhealthy(f, c, "webhook")
			f.Text += message.LineWith(c.Message, "webhook") + "\n"
		}
	}
	calls := slices.DeleteFunc(
		p.CurrentWith("failed calling"),
		func(e *index.Entry) bool { return message.HasAny(e.Message, "failing open") },
	)
	deniedPods := p.EntriesWhere(index.SourceEvent, func(e *index.Entry) bool {
		return e.Reason == "FailedCreate" && p.Ongoing(e.End) && message.HasAny(e.Message, "admission webhook") &&
			p.OperatorOf(e.Object) != ""
	})
	for _, entries := range collect.GroupBy(collect.AppendNew(calls, deniedPods...), func(e *index.Entry) string { return webhookIn(e.Message) }) {
		name, t := webhookIn(entries[0].Message), facts.TallyOf(entries)
		if name != "" && (findings[name] != nil || t.Count >= 5 && t.Length() >= 5*time.Minute) {
			f, worst := of(name), facts.MostFrequentFirst(entries)[0]
			f.During(t.From, 0)
			f.Cite(worst, "%s is refused", worst.Object.Short())
			f.Text += worst.Message + "\n"
		}
	}
	apiserver := facts.RolloutOf(p, "kube-apiserver").Object
	for _, c := range index.ConditionsOf(apiserver, p.Decode(apiserver)) {
		if strings.HasSuffix(c.Type, "AdmissionWebhookConfigurationError") && c.Is(index.True) &&
			p.Lasted(c.Since, 10*time.Minute) {
			for line := range strings.Lines(c.Message) {
				name, _, _ := strings.Cut(line, ": ")
				if config, _ := webhookNamed(p, name); config != nil {
					f := of(name)
					f.During(c.Since, 0)
					f.Add(graph.Evidence{Note: c.Type, Quote: line, Origin: c.Origin})
					f.Text += line
				}
			}
		}
	}
	// Webhooks that one Service serves fail together.
	backend := func(name string) string {
		_, webhook := webhookNamed(p, name)
		service := webhook.Get("clientConfig", "service")
		if service == nil || webhook.Text("failurePolicy") == "Ignore" {
			return name
		}
		return service.Text("namespace") + "/" + service.Text("name")
	}
	for _, names := range collect.GroupBy(slices.Sorted(maps.Keys(findings)), backend) {
		f := findings[names[0]]
		for _, name := range names[1:] {
			config, _ := webhookNamed(p, name)
			f.Affects = append(f.Affects, config.Ref)
			f.During(findings[name].Time, 0)
			f.Add(findings[name].Evidence[0])
		}
		reportWebhook(p, f, names[0])
	}
}

func webhookNamed(p *diagnose.Pass, name string) (config *index.Object, webhook *index.Value) {
	for _, o := range slices.Concat(p.Objects("ValidatingWebhookConfiguration"),
		p.Objects("MutatingWebhookConfiguration")) {
		for _, v := range p.Decode(o).Each("webhooks") {
			if v.Text("name") == name {
				return o, v
			}
		}
	}
	return nil, nil
}

func reportWebhook(p *diagnose.Pass, f *diagnose.Finding, name string) {
	config, webhook := webhookNamed(p, name)
	denies := deniedWebhook.MatchString(f.Text)
	if p.Installing() || webhook.Text("failurePolicy") == "Ignore" && !denies {
		return
	}
	if config != nil {
		f.About(config.Ref)
		f.CiteField(config, webhook.Get("failurePolicy"), "Its failure policy, in %s", config.Short())
	} else {
		f.About(index.Ref{Kind: "Webhook", Name: name})
	}
	f.Title = prose.WithCause("Webhook "+name+" blocks writes", errtext.Deciding(f.Text))
	if denies {
		f.Explain("It denies a write that the platform itself needs.")
	} else {
		f.Explain("The API server cannot get an answer from it, and refuses every request that it covers.")
	}
	if service := webhook.Get("clientConfig", "service"); service != nil {
		f.Advise("Check the service behind it: %s", shell.Command("oc get endpoints,pods -n %s", service.Text("namespace")))
	}
	f.Advise(
		"Ask its owner to fix it, or to leave the openshift-* namespaces out of its scope: oc get " +
			"validatingwebhookconfigurations,mutatingwebhookconfigurations",
	)
	p.Report(f)
}
