package install

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/analysis/errtext"
	"inquest/internal/analysis/graph"
	"inquest/internal/analysis/rules/facts"
	"inquest/internal/base/prose"
)

// installer is what the entries of the installer's own log are about.
var installer = index.Ref{Kind: "Install", Name: "openshift-install"}

// An installerStage is what its failure is called, and what to collect about it.
type installerStage struct{ failure, next string }

const (
	gatherBootstrap = "Collect the logs of the bootstrap machine and the masters: openshift-install gather bootstrap"
	gatherCluster   = "Collect the cluster's state: oc adm must-gather"
)

var installerStages = map[string]installerStage{
	"": {
		"The install failed",
		"Run the installer again, and read what comes before the error: openshift-install create cluster --log-level debug",
	},
	"CreatingInfrastructure": {
		"The install could not create its infrastructure",
		"Check the quota, permissions and names that the error tells of, in the cloud account.",
	},
	"WaitingForAPI":       {"The bootstrap failed before the API came up", gatherBootstrap},
	"WaitingForBootstrap": {"The bootstrap failed", gatherBootstrap},
	"BootstrapComplete":   {"The install failed after the bootstrap", gatherCluster},
	"WaitingForCluster":   {"The install failed after the bootstrap", gatherCluster},
	"WaitingForOperators": {"The install's operators did not settle", gatherCluster},
}

// foundations are the operators that others wait for, the deepest first.
var foundations = []string{
	"network",
	"etcd",
	"kube-apiserver",
	"kube-controller-manager",
	"machine-config",
	"cloud-credential",
	"machine-api",
	"dns",
	"ingress",
}

// reportInstaller reports the failure that the installer's log ends in, if it does.
func reportInstaller(p *diagnose.Pass) {
	steps := slices.Clone(p.EntriesOf(installer))
	slices.SortStableFunc(steps, func(a, b *index.Entry) int { return a.Origin.Line - b.Origin.Line })
	if len(steps) == 0 || steps[len(steps)-1].Severity == index.Info {
		return
	}
	failure, reached := steps[len(steps)-1], &index.Entry{}
	for _, e := range steps {
		if e.Severity == index.Info {
			reached = e
		}
	}
	stage, known := installerStages[reached.Reason]
	if !known { // the install was complete, and this is another command's
		return
	}
	f := &diagnose.Finding{Severity: diagnose.Critical, Confidence: graph.Likely, Time: failure.Time, Text: failure.Message, Undated: true}
	f.Role, f.Facts = &diagnose.Role{
		Layer:   diagnose.Origin,
		Breaks:  diagnose.Kinds("ClusterOperator"),
		Follows: diagnose.NoKind,
	}, diagnose.Facts{
		"stage": reached.Reason,
	}
	f.Title = prose.WithCause(stage.failure, errtext.Deciding(failure.Message))
	unhealthy := facts.UnhealthyConditions(p, "")
	slices.SortStableFunc(unhealthy, func(a, b facts.UnhealthyCondition) int { return cmp.Compare(lateness(a), lateness(b)) })
	for i, c := range unhealthy {
		if i == 0 {
			f.Text, f.Title = c.Message, prose.WithCause(stage.failure+", and "+c.Operator.Name+" is "+c.State(), errtext.Deciding(c.Message))
		}
		f.About(c.Operator.Ref)
		facts.CiteUnhealthy(f, c)
	}
	f.About(installer)
	f.Cite(failure, "The installer gave up")
	if reached.Origin.File != "" {
		f.Cite(reached, "The last stage that it reached")
	}
	f.Explain("The installer's log tells what it was waiting for. Why that did not come is in the cluster's own logs.")
	f.Advise("%s", stage.next)
	p.Report(f)
}

// lateness puts first the conditions that give an error, and among those the operators that others wait for.
func lateness(c facts.UnhealthyCondition) int {
	rank := slices.Index(foundations, c.Operator.Name)
	if rank < 0 {
		rank = len(foundations)
	}
	if !errtext.TellsOfFailure(c.Message) && !strings.Contains(c.Reason, "Error") {
		rank += 2 * len(foundations)
	}
	return rank
}
