package cause_test

import "testing"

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
