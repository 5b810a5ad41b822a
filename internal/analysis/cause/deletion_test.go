package cause_test

import (
	"strings"
	"testing"

	. "inquest/internal/testing/testkit"
)

func TestAFinalizerIsBlamedOnlyWhereItsControllerIsSilent(t *testing.T) {
	const barn = `Barn.example.com shop/a: {metadata: {finalizers: [example.com/sweep]}, spec: {deletionProtection: true}}`
	const deleted = `Barn.example.com shop/a: {metadata: {deletionTimestamp: 1h ago}`
	tell(t, map[string]story{
		"it is gone": {given: barn, fault: deleted + "}", culprit: "Barn shop/a metadata.finalizers"},
		"it says why it fails": {
			given: barn, fault: deleted + ", warning: [FailedDelete, 'failed to delete: deletion protection is on']}",
			culprit: "Barn shop/a spec.deletionProtection", omits: words("Remove the finalizer"),
		},
	})
}

func TestAPodDoesNotGetTheErrorOfASiblingThatFailsOtherwise(t *testing.T) {
	const full = "Insufficient memory"
	roots := rootsIn(t, unscheduled("3 "+full),
		`Pod shop/web-7c9d-a: {owner: ReplicaSet web-7c9d, metadata: {deletionTimestamp: 1h ago}}`,
		`Pod shop/web-7c9d-b: {owner: ReplicaSet web-7c9d, waiting: [ContainerCreating], warning: [FailedMount, 'mount failed: stale handle']}`)
	var titles []string
	for _, f := range roots {
		titles = append(titles, f.Title)
		if strings.Contains(f.Title, "cannot be deleted") && strings.Contains(f.Title, ":") {
			t.Errorf("the pod that is not deleted has an error: %s", f.Title)
		}
	}
	for _, want := range []string{"cannot be deleted", "cannot start: mount failed: stale handle", full} {
		Equal(t, "a title says "+want, strings.Contains(strings.Join(titles, "\n"), want), true)
	}
}
