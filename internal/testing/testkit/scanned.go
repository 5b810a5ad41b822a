package testkit

import (
	"bytes"
	"errors"
	"testing"

	"inquest/index"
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
		return savedScan{bytes.NewReader(scan.Bytes())}
	}}
}

type savedScan struct{ *bytes.Reader }

func (savedScan) Close() error   { return nil }
func (savedScan) Damaged() error { return errors.New("the scan is damaged") }

func (savedScan) Answers(string) [][]byte { return nil }
