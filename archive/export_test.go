package archive

import "testing"

// LowerMaxFiles sets the limit on files until the test ends, and returns the real one. The test must not be parallel.
func LowerMaxFiles(t *testing.T, limit int64) int64 {
	before := maxFiles
	maxFiles = limit
	t.Cleanup(func() { maxFiles = before })
	return before
}
