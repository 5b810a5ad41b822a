package tui

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"inquest/internal/testing/testkit"
)

// environmentAtStart is what a package sees that is initialised after the UI's imports.
var environmentAtStart = os.Environ()

// That starting asks the terminal nothing is tested on the real binary, in cmd/inquest.
func TestImportingLeavesTheEnvironmentAlone(t *testing.T) {
	given := []string{"INQUEST_TEST_CHILD=1", "GOCOVERDIR=" + os.Getenv("GOCOVERDIR")}
	if os.Getenv("INQUEST_TEST_CHILD") != "" {
		if !slices.Equal(environmentAtStart, given) {
			t.Errorf("initialisers saw %s", strings.Join(environmentAtStart, " "))
		}
		return
	}
	self, err := os.Executable()
	testkit.Must(t, err)
	child := exec.CommandContext(t.Context(), self, "-test.run=^"+t.Name()+"$")
	child.Env = given
	if out, err := child.CombinedOutput(); err != nil {
		t.Errorf("%v:\n%s", err, out)
	}
}
