package testkit

import (
	"bytes"
	"testing"

	"inquest/index"
	"inquest/internal/base/blocks"
	"inquest/internal/base/scanplan"
)

// Scanned scans the archive at path once. Opening it with the returned plan, alone or beside others, gives the same index
// without parsing it again. The archive must not change.
func Scanned(t testing.TB, path string) scanplan.Plan {
	t.Helper()
	var scan bytes.Buffer
	Open(t, index.Options{Plan: scanplan.Plan{SaveTo: &scan}}, path)
	return scanplan.Plan{Cache: func(asked string) scanplan.Kept {
		if asked != path {
			return nil
		}
		return savedScan{blocks.InMemory(scan.Bytes())}
	}}
}

type savedScan struct{ blocks.Saved }

func (savedScan) Answers(string) [][]byte { return nil }
