// Package workload holds the rules about pods that do not run.
package workload

import (
	"inquest/internal/analysis/diagnose"
)

// Rules are the rules that report pods that do not run.
var Rules = []*diagnose.Rule{OOMKilled, Panic, SCCMismatch, CrashLoop, ImagePull, Unschedulable}
