package score_test

import (
	"strings"
	"testing"

	"inquest/index"
	"inquest/internal/analysis/cause"
	"inquest/internal/analysis/diagnose"
	"inquest/internal/testing/score"
	"inquest/internal/testing/testkit"
)

// blame gives a warning whose culprit is a field of a Deployment in the namespace shop.
func blame(name, path string) *diagnose.Finding {
	object := index.Ref{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: name}
	return &diagnose.Finding{Severity: diagnose.Warning, Culprit: &cause.Suspect{Field: cause.Field{Object: object, Path: path}}}
}

func judge(truth score.Truth, findings ...*diagnose.Finding) score.Result {
	return score.Judge(&diagnose.Diagnosis{Findings: findings}, truth)
}

func TestTheFirstFindingAboveInfoDecides(t *testing.T) {
	broken := score.Truth{Culprits: []score.Answer{{Kind: "Secret", Name: "db"}, {Kind: "Deployment", Name: "api", Field: "replicas"}}}
	right, note := blame("api", "spec.replicas"), blame("web", "")
	note.Severity = diagnose.Info
	wordy := &diagnose.Finding{Severity: diagnose.Critical, Title: "Deployment api has the wrong spec.replicas"}
	for name, c := range map[string]struct {
		got    score.Result
		want   score.Outcome
		passes bool
	}{
		"any one culprit":      {judge(broken, right), score.Right, true},
		"after a note":         {judge(broken, note, right), score.Right, true},
		"in second place":      {judge(broken, blame("web", "spec.replicas"), right), score.WrongObject, false},
		"another field":        {judge(broken, blame("api", "spec.paused")), score.WrongField, false},
		"no field":             {judge(broken, blame("api", "")), score.WrongField, false},
		"words alone":          {judge(broken, wordy), score.NoCulprit, false},
		"only a note":          {judge(broken, note), score.Silent, false},
		"healthy, with a note": {judge(score.Truth{}, note), score.Calm, true},
		"healthy, with alarm":  {judge(score.Truth{}, wordy), score.FalseAlarm, false},
	} {
		testkit.Equal(t, name, c.got.Outcome, c.want)
		testkit.Equal(t, name+" passes", c.got.Passes(), c.passes)
	}
}

func TestWhatAnAnswerMatches(t *testing.T) {
	finding := blame("api-v2", "spec.template.spec.containers[name=api].image")
	for answer, want := range map[score.Answer]score.Outcome{
		{Kind: "Deployment", Name: "api-v2"}:                                   score.Right,
		{Kind: "Deployment", Name: "web|api-.*", Field: `\[name=api\]\.image`}: score.Right,
		{Kind: "Deployment", Group: "apps", Namespace: "shop", Name: "api-v2"}: score.Right,
		{Kind: "Deployment", Name: "api-v2", Field: "^image"}:                  score.WrongField,
		{Kind: "Deployment", Name: "api|v2"}:                                   score.WrongObject,
		{Kind: "StatefulSet", Name: "api-v2"}:                                  score.WrongObject,
		{Kind: "Deployment", Group: "example.com", Name: "api-v2"}:             score.WrongObject,
		{Kind: "Deployment", Namespace: "bank", Name: "api-v2"}:                score.WrongObject,
	} {
		if got := judge(score.Truth{Culprits: []score.Answer{answer}}, finding).Outcome; got != want {
			t.Errorf("%+v: %s, want %s", answer, got, want)
		}
	}
}

func TestBlamingAHarmlessEditFailsARightAnswer(t *testing.T) {
	truth := score.Truth{
		Culprits: []score.Answer{{Kind: "Deployment", Name: "api", Field: "replicas"}},
		Harmless: []score.Answer{{Kind: "Deployment", Name: "api"}},
	}
	right := blame("api", "spec.replicas")
	testkit.Equal(t, "a culprit is not harmless", judge(truth, right).Passes(), true)
	r := judge(truth, right, blame("api", "spec.revisionHistoryLimit"))
	testkit.Equal(t, "outcome", r.Outcome, score.Right)
	testkit.Equal(t, "passes", r.Passes(), false)
	testkit.Equal(t, "says why", strings.HasSuffix(r.String(), "blames a harmless edit"), true)
}

func TestTally(t *testing.T) {
	tally := score.Tally{}
	tally.Add("zero", score.Result{Outcome: score.Silent})
	for _, outcome := range []score.Outcome{score.Right, score.WrongObject, score.Right} {
		tally.Add("typo", score.Result{Outcome: outcome})
	}
	var out strings.Builder
	testkit.Must(t, tally.Write(&out, "change"))
	testkit.Equal(t, "table", out.String(), `change  cases  right  wrong field  wrong object  no culprit  silent  calm  false alarm
typo    3      2      0            1             0           0       0     0
zero    1      0      0            0             0           1       0     0
`)
}
