// Package rules lists the built-in rules, and runs them.
package rules

import (
	"context"

	"inquest/index"
	"inquest/internal/diagnose"
)

// All returns the built-in rules.
func All() []*diagnose.Rule { return diagnose.Rules() }

// Run applies the built-in rules and a user's own.
func Run(ctx context.Context, ix *index.Index, own ...*diagnose.Rule) *diagnose.Diagnosis {
	return diagnose.Run(ctx, ix, own...)
}

// LogsRead returns index.Options.KeepLogs for a Run with a user's own rules.
func LogsRead(own ...*diagnose.Rule) []string { return diagnose.LogsRead(own...) }
