package index

import (
	"context"
	"os"

	"inquest/archive"
	"inquest/index/internal/scan"
	"inquest/internal/base/scanplan"
)

func scanOrRestore(
	ctx context.Context, path string, cache func(string) scanplan.Kept, opts scan.Options,
) (*archive.Archive, *scan.Result, error) {
	// Reading a part of a folder takes less time than making sure that none of it has changed.
	if cache == nil || opts.Only != nil && isFolder(path) {
		return scan.Archive(ctx, path, opts)
	}
	if saved := cache(path); saved != nil {
		if a, result, err := scan.Restore(ctx, saved, path, opts); err == nil {
			return a, result, nil
		}
	}
	return scan.Archive(ctx, path, opts)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
