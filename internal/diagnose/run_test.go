package diagnose

import (
	"testing"

	"inquest/internal/testkit"
)

func TestAPanickingRuleIsAProblemAndTheOthersGoOn(t *testing.T) {
	ix := testkit.Index(t, testkit.Scenario(t, "B", 0).Files())
	d := Run(t.Context(), ix, &Rule{ID: "broken", run: func(*pass) { panic("boom") }},
		&Rule{ID: "later", run: func(p *pass) { p.report(&Finding{Severity: Critical}) }})
	testkit.Equal(t, "problem", d.Problems[0].Message, "rule broken failed, so its findings may be missing: boom")
	testkit.Equal(t, "findings", []string{d.Findings[0].Rule, d.Findings[1].Rule}, []string{"later", "false-alarm"})
}

func TestGistLeadsWithTheInnermostError(t *testing.T) {
	for message, want := range map[string]string{
		`pool is degraded because nodes fail with "1 nodes are degraded": "Node a is reporting: \"failed to write the unit file\""`: "failed to write the unit file",
		"NodeControllerDegraded: All master nodes are ready\nStaticPodsDegraded: pod/a is waiting":                                  "pod/a is waiting",
		`secrets "a-b" not found`: `secrets "a-b" not found`,
		`Node a is reporting: "content mismatch for file \"/etc/x\": secret content"`: `content mismatch for file "/etc/x"`,
	} {
		testkit.Equal(t, message, gist(message), want)
	}
}
