package index_test

import (
	"os"
	"testing"

	"inquest/index"
)

// BenchmarkOpen is for profiling: ARCHIVE=big.tar.gz go test ./index -run - -bench Open -cpuprofile cpu.prof
func BenchmarkOpen(b *testing.B) {
	path := os.Getenv("ARCHIVE")
	if path == "" {
		b.Skip("set ARCHIVE to the archive to open")
	}
	for b.Loop() {
		ix, err := index.Open(b.Context(), []string{path}, index.Options{})
		if err != nil {
			b.Fatal(err)
		}
		b.SetBytes(ix.Archives[0].Bytes)
		ix.Close()
	}
}
