package casefile

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"inquest/archive"
	"inquest/index"
	"inquest/internal/base/match"
	"inquest/internal/base/realpath"
)

// CheckOutputs refuses files that must not be written: an input or a file within one, any other archive, and one
// path for two outputs. A folder that does not exist is refused too, so that no work is done in vain.
func CheckOutputs(ctx context.Context, outputs, inputs []string) error {
	for i, out := range outputs {
		place, err := realpath.OfNew(out)
		if err != nil {
			return fmt.Errorf("cannot write %s: its folder does not exist", out)
		}
		for _, other := range outputs[:i] {
			if realpath.Same(out, other) {
				return Invalidf("%s and %s are one file; each output needs its own", other, out)
			}
		}
		if info, err := os.Stat(out); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
			continue
		}
		if slices.ContainsFunc(inputs, func(input string) bool { return realpath.Within(place, input) }) {
			return Invalidf("%s is part of the input, and would be overwritten", out)
		}
		if isArchive(ctx, out) {
			return Invalidf("%s is an archive, and would be overwritten", out)
		}
	}
	return nil
}

// ownOutput matches the start of what inquest writes, which quotes archives and may be named after one.
var ownOutput = match.MustCompile(`^(# Case (notes|timeline)|<!doctype html>|\{\s*"schema": ?"inquest|` +
	`(\{"items": )?\[\s*(\]|\{\s*"(version|note|archive|level)":))`)

// isArchive reports whether the file is packed, or starts with objects or a log.
func isArchive(ctx context.Context, path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return archive.IsPacked(path, nil)
	}
	defer f.Close()
	const sample = 1 << 20
	head, _ := io.ReadAll(io.LimitReader(f, sample)) // as much as can be read decides
	if ownOutput.Match(head) {
		return false
	}
	if archive.IsPacked(path, head) {
		return true
	}
	if len(head) == sample { // too long to read for this, and perhaps a single object
		if bytes.Contains(head, []byte("apiVersion")) {
			return true
		}
		path = "-"
	}
	ix, err := index.Open(ctx, []string{path}, index.Options{Read: archive.Options{Stdin: bytes.NewReader(head)}})
	if err != nil {
		return false
	}
	ix.Close()
	return true
}
