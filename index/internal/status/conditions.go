package status

import (
	"cmp"
	"slices"
	"strings"

	"inquest/index/internal/yamlscan"
	"inquest/internal/base/match"
)

// The sense of a condition is read from the end of its type.
var (
	badWhenTrue = strings.Fields(
		`Degraded Failed Failure Failing Error Errors Unhealthy Missing Invalid Stalled Pressure Unavailable
		Denied Rejected Conflict Conflicted Unreachable Lost Broken Stuck NotReady Remaining Unschedulable`,
	)
	// summaries speak for the whole object. As the end of a longer type, they speak for a part of it.
	summaries = strings.Fields(`Ready Available Healthy Succeeded Success Successful Installed Established Admitted Accepted
		Reconciled Synced Valid Published Programmed Reachable`)
	goodWhenTrue = slices.Concat(
		summaries,
		strings.Fields(`Bound Provisioned Resolved ResolvedRefs Applied Active AbleToScale Exists
		Initialized Deployed Connected Created Creation Complete Completed Drained Succeeding`),
	)

	negated      = match.MustCompile(`^No[A-Z]`)
	failedReason = match.MustCompile(`Fail|Error|Exceeded|Invalid|NotFound|Missing|Denied|Forbidden`)
	failedText   = match.MustCompile(
		`(?i)\b(fail(ed|ing|ure|s)?|error|cannot|could not|unable|not found|invalid|timed out|denied|forbidden)\b`,
	)
	onPurpose = match.MustCompile(
		`(?i)disabled|unmanaged|removed|paused|suspended|stopped|hibernat|asexpected|cancel|not(required|applicable|configured|enabled|needed|wanted)`,
	)
)

func endsInOneOf(conditionType string, endings []string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(conditionType, ending) })
}

func readConditions(conditions []*yamlscan.Node) (troubles []Trouble) {
	whole := slices.ContainsFunc(conditions, func(c *yamlscan.Node) bool {
		return c.Text("type") == "Ready" && c.Text("status") == "True"
	})
	for i, c := range conditions {
		trouble := Trouble{
			Condition: c.Text("type"), Status: c.Text("status"), Reason: c.Text("reason"), Message: c.Text("message"),
			Since: cmp.Or(c.Text("lastTransitionTime"), c.Text("lastUpdateTime")), Line: c.Line(),
		}
		if isAmiss(&trouble, whole) && !isSuperseded(trouble, conditions[i+1:]) {
			troubles = append(troubles, trouble)
		}
	}
	return troubles
}

// isAmiss judges one condition, and sets its Waiting. whole is set where the object as a whole is Ready.
func isAmiss(c *Trouble, whole bool) bool {
	bad := endsInOneOf(c.Condition, badWhenTrue)
	if bad && !negated.MatchString(c.Condition) {
		// The machine config controller writes Failure=False, with the error.
		return (c.Status == "True" || c.Condition == "Failure" && strings.HasPrefix(c.Message, "Error")) && !onPurpose.MatchString(c.Reason)
	}
	if c.Condition == "Progressing" && c.Status == "True" && c.Reason == "Retrying" { // as OLM v1 says that it fails
		return true
	}
	if c.Status == "True" || c.Condition == "" || onPurpose.MatchString(c.Reason) {
		return false
	}
	if slices.Contains(summaries, c.Condition) {
		c.Waiting = c.Status != "False"
		return true
	}
	// A part that is False is often one that is not in use, so it must also tell of a failure.
	if c.Status != "False" || whole || c.Condition == "Upgradeable" {
		return false
	}
	return failedReason.MatchString(c.Reason) ||
		(bad || endsInOneOf(c.Condition, goodWhenTrue)) && failedText.MatchString(c.Message)
}

// isSuperseded is for the kinds that keep their conditions as a history, oldest first.
func isSuperseded(c Trouble, later []*yamlscan.Node) bool {
	return slices.ContainsFunc(later, func(next *yamlscan.Node) bool {
		succeeded := next.Text("type") == "Success" && next.Text("status") == "True" &&
			next.Text("lastTransitionTime") >= c.Since
		return succeeded || next.Text("type") == c.Condition
	})
}
