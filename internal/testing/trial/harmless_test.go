package trial_test

import (
	"strings"
	"testing"

	"inquest/internal/demo"
	"inquest/internal/testing/score"
	"inquest/internal/testing/testkit"
	"inquest/internal/testing/trial"
)

const schedulerPath = "g/cluster-scoped-resources/config.openshift.io/schedulers/cluster.yaml"

const scheduler = `---
apiVersion: config.openshift.io/v1
kind: Scheduler
metadata:
  creationTimestamp: "2024-10-24T13:00:00Z"
  generation: 1
  managedFields:
  - fieldsV1:
      f:spec:
        f:policy: {}
        f:profile: {}
    manager: installer
    time: "2024-10-24T13:00:00Z"
  name: cluster
spec:
  profile: NoScoring
status:
  observedGeneration: 1
`

const edit = `harmless:
- {object: Scheduler.config.openshift.io cluster, patch: {spec: {profile: Other}}, by: kubectl-edit, at: 2024-10-24T14:00:00Z}
`

func TestAHarmlessEditLeavesTheMarksOfARealOne(t *testing.T) {
	fault := load(t, edit)
	files, err := fault.Apply(demo.Files{schedulerPath: []byte(scheduler)})
	testkit.Must(t, err)
	want := strings.NewReplacer("eneration: 1", "eneration: 2", "NoScoring", "Other", "        f:profile: {}\n", "", "  name: cluster\n",
		`  - apiVersion: config.openshift.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:profile: {}
    manager: kubectl-edit
    operation: Update
    time: "2024-10-24T14:00:00Z"
  name: cluster
`).Replace(scheduler)
	testkit.Equal(t, "the object", string(files[schedulerPath]), want)
	testkit.Equal(t, "the answer", fault.Truth().Harmless,
		[]score.Answer{{Kind: "Scheduler", Group: "config.openshift.io", Name: "cluster", Field: `^spec\.profile`}})
}

func TestImpossibleEditsAreRefused(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"io cluster", "io other", "no such object"},
		{"Other", "NoScoring", "changes nothing"},
		{"Other", "Other, policy: a", "one value"},
		{"T14", "T12", "did not exist"},
		{"T14", "T16", "before the gather's end"},
		{"kubectl-edit", "installer", "written the object before"},
	} {
		_, err := load(t, strings.Replace(edit, c.old, c.new, 1)).Apply(demo.Files{schedulerPath: []byte(scheduler)})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %s: %v, want %q", c.new, err, c.want)
		}
	}
}

func TestBackdate(t *testing.T) {
	c := trial.PlatformCase{Culprits: []score.Answer{{Kind: "Scheduler", Group: "config.openshift.io", Name: "cluster"}}}
	files, err := c.Backdate(demo.Files{schedulerPath: []byte(scheduler)})
	testkit.Must(t, err)
	testkit.Equal(t, "the object", string(files[schedulerPath]), strings.ReplaceAll(scheduler, "T13", "T04"))
}
