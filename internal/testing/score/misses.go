package score

import (
	"os"
	"slices"
	"strings"
	"testing"

	"inquest/internal/testing/testkit"
)

// missesFile lists the known misses, as SET/CASE on each line.
const missesFile = "testdata/misses.txt"

// Hold fails a test on a miss that is not listed, and on a listed one that is no longer a miss.
func Hold(t *testing.T, name string, r Result) {
	t.Helper()
	text, err := os.ReadFile(testkit.InProject(missesFile))
	testkit.Must(t, err)
	t.Logf("score: %s: %s", name, r)
	switch listed := slices.Contains(strings.Split(string(text), "\n"), name); {
	case listed && r.Passes():
		t.Errorf("%s is right now; take it out of %s", name, missesFile)
	case !listed && !r.Passes():
		t.Errorf("%s is a new miss: %s", name, r)
	}
}
