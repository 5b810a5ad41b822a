package casefile_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"inquest/internal/casefile"
	. "inquest/internal/testing/testkit"
)

func openScenario(t *testing.T, name string) *casefile.Case {
	c, err := casefile.Open(t.Context(), []string{File(t, "a.tar", Tar(t, Scenario(t, name, 0).Files()))}, casefile.Options{})
	Must(t, err)
	t.Cleanup(c.Close)
	return c
}

func TestOnlyAWholeDiagnosisIsKept(t *testing.T) {
	c := openScenario(t, "C")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	c.Diagnose(cancelled)
	d := c.Diagnose(t.Context())
	Equal(t, "the root cause", d.Findings[0].Rule, "stale-machineconfig")
	Equal(t, "the rules ran once", c.Diagnose(t.Context()) == d, true)
}

func TestEntryByTheStartOfItsID(t *testing.T) {
	c := openScenario(t, "C")
	want := c.Entries()[len(c.Entries())/2]
	got, err := c.Entry(strings.ToUpper(want.ID.String()[:10]))
	Must(t, err)
	Equal(t, "entry", got.ID, want.ID)
	_, err = c.Entry("")
	Equal(t, "a start that several ids share is invalid", errors.Is(err, casefile.ErrInvalid), true)
}
