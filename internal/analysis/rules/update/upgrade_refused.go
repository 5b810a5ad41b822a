package update

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/diagnose/collect"
	"inquest/internal/analysis/diagnose/message"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/analysis/shell"
	"inquest/internal/base/match"
	"inquest/internal/base/prose"
)

// Refused is the rule upgrade-refused.
var Refused = &diagnose.Rule{
	ID:      "upgrade-refused",
	Summary: "A requested update was not accepted",
	LooksFor: "ReleaseAccepted=False, its older forms under Failing, a request that makes the cluster version " +
		"Invalid, or Upgradeable=False while a minor update is requested and has not begun. It names each check that " +
		"failed, and blames only the operators that the refusal names.",
	Ignores: []string{
		"RetrievedUpdates=False.",
		"Upgradeable=False with no update, or only a patch update, requested.",
		"Upgradeable=False once the update is forced or has begun.",
		"The first 10 minutes of waiting for the etcd backup that precedes an update.",
	},
	Role:   diagnose.Role{Breaks: diagnose.Kinds("ClusterVersion"), Follows: diagnose.NoKind},
	Blames: diagnose.Blame("SecurityContextConstraints", "", 1, "it is a default SCC, and was edited"),
	Run:    findRefusedUpgrade,
}

func refusedByPrecondition(c *index.Condition) bool {
	return c.Reason == "ImageVerificationFailed" || c.Reason == "UpgradePreconditionCheckFailed"
}

var (
	minorVersion       = match.MustCompile(`^\d+\.\d+`)
	editedSCCs         = match.MustCompile(`SecurityContextConstraints[^\[]*\[([^\]]+)\]`)
	failedPrecondition = match.MustCompile(`Precondition "(\w+)" failed because of "([^"]*)": `)
)

// A check is one reason for a refusal.
type check struct {
	name, reason, text string // name is "" for what is not a precondition
}

// checksIn splits a refusal into the preconditions that it lists.
func checksIn(refusal *index.Condition) (checks []check) {
	texts := failedPrecondition.Split(refusal.Message, -1)[1:]
	for i, m := range failedPrecondition.FindAllStringSubmatch(refusal.Message, -1) {
		checks = append(checks, check{name: m[1], reason: m[2], text: strings.TrimRight(texts[i], "\n *")})
	}
	if len(checks) > 0 {
		return checks
	}
	if refusal.Type == "Upgradeable" {
		return []check{{name: "ClusterVersionUpgradeable", reason: refusal.Reason, text: refusal.Message}}
	}
	return []check{{reason: refusal.Reason, text: refusal.Message}}
}

// remedies gives the next step by a check's reason or, failing that, its name.
var remedies = map[string]string{
	"ClusterVersionRollback": "Going back to an earlier release is not supported. Choose a later one: oc " +
		"adm upgrade",
	"ClusterVersionGiantHop": "Update through each minor release in turn: oc adm upgrade",
	"ClusterVersionRecommendedUpdate": "Read the risks of that release, or choose a recommended one: oc adm " +
		"upgrade --include-not-recommended",
	"EtcdRecentBackup":                    "See why etcd has taken no backup: oc describe co etcd",
	"UpdateInProgress":                    waitForUpdate,
	"MinorVersionClusterUpdateInProgress": waitForUpdate,
	"AdminAckRequired": "Make the checks that the message asks for, then acknowledge them: oc edit " +
		"configmap admin-acks -n openshift-config",
	"ClusterVersionOverridesSet": "Remove spec.overrides: oc edit clusterversion version",
	"VerifyPayloadVersion": "The image is another release than the version that was given with it. " +
		"Correct either.",
	"InvalidClusterVersion": "Ask for a release that the cluster is offered, or give its image too: oc " +
		"adm upgrade",
}

const waitForUpdate = "Let the running update finish; the request is then tried again."

func (c check) remedy() string {
	switch {
	case remedies[c.reason]+remedies[c.name] != "":
		return cmp.Or(remedies[c.reason], remedies[c.name])
	case c.name == "" && message.HasAny(c.text, "verif", "signature"):
		return "Give the release by digest, and make its signature reachable; on a disconnected cluster, apply the " +
			"signature ConfigMap from the mirror."
	case c.reason == "RetrievePayload":
		return "See why the release image cannot be pulled: oc get pods,events -n openshift-cluster-version"
	}
	return ""
}

// refusalOf returns the condition by which the requested update is refused, or nil.
func refusalOf(p *diagnose.Pass, request *index.Value) *index.Condition {
	conditions := p.Cluster.Conditions
	if c := conditions.Get("Failing"); c.Is(index.True) && refusedByPrecondition(c) {
		return c
	}
	if c := conditions.Get("ReleaseAccepted"); c.Is(index.False) {
		return c
	}
	if c := conditions.Get("Invalid"); c.Is(index.True) && strings.Contains(c.Message, "desiredUpdate") {
		return c
	}
	from, to := minorVersion.FindString(p.Cluster.Version), minorVersion.FindString(request.Text("version"))
	if from == "" || to == "" || from == to || p.Update != nil || request.Bool("force") {
		return nil
	}
	if c := conditions.Get("Upgradeable"); c.Is(index.False) {
		return c
	}
	for _, op := range p.Operators { // the cluster version only repeats what they say
		if c := op.Conditions.Get("Upgradeable"); c.Is(index.False) {
			return c
		}
	}
	return nil
}

func findRefusedUpgrade(p *diagnose.Pass) {
	cluster := p.Cluster
	request := p.Decode(cluster.Object).Get("spec", "desiredUpdate")
	refusal := refusalOf(p, request)
	if refusal == nil {
		return
	}
	checks := checksIn(refusal)
	if len(checks) == 1 && checks[0].name == "EtcdRecentBackup" && !p.Lasted(refusal.Since, 10*time.Minute) {
		return
	}
	wanted := cmp.Or(request.Text("version"), request.Text("image"), cluster.Desired)
	f := &diagnose.Finding{Severity: diagnose.Warning, Time: refusal.Since, Text: refusal.Message}
	f.About(cluster.Object.Ref)
	if p.Update != nil && p.Update.Version != wanted && refusal.Type != "Failing" {
		f.Explain("It never began, and the update to %s, which was already under way, goes on.", p.Update.Version)
	} else {
		f.Explain("The update never began, and the running cluster is unaffected: it stays at %s.", cluster.Version)
	}
	var causes, names []string
	for _, c := range checks {
		causes = append(causes, explainCheck(p, f, c, refusal))
		names = collect.AppendNew(names, c.name)
	}
	if len(causes) > 1 {
		f.Explain("%d checks failed: %s.", len(causes), strings.Join(causes, "; "))
	}
	if slices.Contains(cluster.Conditions, refusal) {
		f.CiteCondition(refusal, "The cluster version is %s=%s", refusal.Type, refusal.Status)
	}
	field := request.Get("version")
	if field.Text() == "" {
		field = request.Get("image")
	}
	f.CiteField(cluster.Object, field, "The requested update")
	if operators := f.Names("ClusterOperator"); len(operators) > 0 {
		f.Lookup = facts.OperatorRef(operators[0])
	} else if !slices.Contains(names, "ClusterVersionUpgradeable") && !strings.Contains(refusal.Message, " is forbidden: ") {
		// That check, and the refusal of the pod that fetches a release, would be the same for any update.
		f.Suspect(cluster.Object.Ref, "desiredUpdate", 0.6, "that update is refused")
	}
	f.Title = prose.WithCause("The update to "+wanted+" was refused", causes[0])
	f.Facts = diagnose.Facts{"version": wanted, "reason": refusal.Reason, "preconditions": append([]string{}, names...)}
	f.Advise("Do not force the update past the check. The request stands until it can be met, or is withdrawn: oc adm " +
		"upgrade --clear")
	facts.BlameFirst(f, "SecurityContextConstraints", "ClusterOperator")
	p.Report(f)
}

// explainCheck adds the next step for one failed check, and returns its cause in words.
func explainCheck(p *diagnose.Pass, f *diagnose.Finding, c check, refusal *index.Condition) (cause string) {
	if remedy := c.remedy(); remedy != "" {
		f.Next = collect.AppendNew(f.Next, remedy)
	}
	switch c.name {
	case "ClusterVersionRollback":
		return "it is a rollback from " + cmp.Or(p.Cluster.Desired, p.Cluster.Version)
	case "ClusterVersionGiantHop":
		return "it skips a minor release"
	case "ClusterVersionUpgradeable":
		for _, op := range p.Operators {
			forbids := op.Conditions.Get("Upgradeable")
			if forbids.Is(index.False) && (forbids == refusal || errtext.Names(c.text, "operator "+op.Name)) {
				citeForbiddingOperator(f, op, forbids)
				cause = cmp.Or(cause, prose.WithCause(op.Name+" forbids it", errtext.Deciding(forbids.Message)))
			}
		}
	}
	return cmp.Or(cause, errtext.Deciding(c.text), c.reason)
}

func citeForbiddingOperator(f *diagnose.Finding, op *index.Operator, c *index.Condition) {
	f.About(op.Ref)
	f.CiteCondition(c, "%s is Upgradeable=False", op.Short())
	names := strings.Fields(strings.ReplaceAll(message.Capture(editedSCCs, c.Message), ",", " "))
	if len(names) == 0 {
		f.Advise("Do what the operator asks, and the update starts by itself: %s", shell.Command("oc describe co %s", op.Name))
		return
	}
	for _, name := range names {
		f.About(index.RefTo("SecurityContextConstraints", "", name))
	}
	f.Advise("Move the changes to %s into an SCC of your own, then restore the default: %s", prose.List(names),
		shell.Command("oc get scc %s -o yaml", names[0]))
}
