package index

import (
	"context"
	"io"
	"os"

	"inquest/archive"
	"inquest/index/internal/scan"
)

// Save reads all of the archive at path, and writes what Options.Cache must give for Open not to read it again.
// That holds the archive's content, credentials included. Of opts, only Read counts.
func Save(ctx context.Context, w io.Writer, path string, opts Options) error {
	return scan.Save(ctx, w, path, opts.Read)
}

func scanOrRestore(
	ctx context.Context, path string, cache func(string) archive.Saved, opts scan.Options,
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
