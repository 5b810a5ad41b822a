package message

import (
	"testing"

	"inquest/internal/testkit"
)

func TestGistLeadsWithTheInnermostError(t *testing.T) {
	for message, want := range map[string]string{
		`pool is degraded because nodes fail with "1 nodes are degraded": "Node a is reporting: \"failed to write the unit file\""`: "failed to write the unit file",
		"NodeControllerDegraded: All master nodes are ready\nStaticPodsDegraded: pod/a is waiting":                                  "pod/a is waiting",
		`secrets "a-b" not found`: `secrets "a-b" not found`,
		`Node a is reporting: "content mismatch for file \"/etc/x\": secret content"`: `content mismatch for file "/etc/x"`,
	} {
		testkit.Equal(t, message, Gist(message), want)
	}
}
