package index

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"

	"inquest/archive"
	"inquest/index/internal/scan"
	"inquest/internal/base/scanplan"
)

// Options adjusts Open. The zero value indexes everything.
type Options struct {
	// Read holds the limits, the number of workers and the progress counters.
	Read archive.Options
	// Now, if set, replaces the end of the gather.
	Now Time
	// Root picks one cluster's folder in an archive that holds several.
	Root string
	// Plan is for inquest's own commands.
	scanplan.Plan
}

// ErrNoCluster is wrapped by the error for input that holds neither objects nor logs.
var ErrNoCluster = errors.New("holds nothing of a cluster: no Kubernetes objects and no logs")

// Open reads the archives at paths, which must be of one cluster, into an Index.
// Damage that leaves something readable is listed in Index.Problems.
func Open(ctx context.Context, paths []string, opts Options) (*Index, error) {
	if len(paths) == 0 {
		return nil, ErrNoCluster
	}
	opts.Read.Workers = cmp.Or(opts.Read.Workers, runtime.GOMAXPROCS(0))
	if opts.SaveTo != nil {
		return new(Index), scan.Save(ctx, opts.SaveTo, paths[0], opts.Read)
	}
	opts.Root = RootWithin(paths[0], opts.Root)
	if !canReadTwice(paths) {
		opts.KeepLogs = nil
	}
	ix, err := scanAndAssemble(ctx, paths, opts)
	if errors.Is(err, errTextNeeded) {
		opts.KeepLogs = nil
		return scanAndAssemble(ctx, paths, opts)
	}
	return ix, err
}

// errTextNeeded is rare: the index itself needs the text of a log that KeepLogs let go.
var errTextNeeded = errors.New("the text of a log is needed again")

// A scannedArchive is an archive, and the values that scanning took from its files.
type scannedArchive struct {
	archive *archive.Archive
	*scan.Result
	gathers []*gather // of each of Files
}

func (s scannedArchive) pathOf(f *scan.File) string { return s.archive.Files[f.Position].Path }

// file returns the source of Files[i], where s has a position among the archives.
func (s scannedArchive) file(i, position int) sourceFile {
	return sourceFile{File: s.archive.Files[s.Files[i].Position], archive: position, gather: s.gathers[i]}
}

func scanAndAssemble(ctx context.Context, paths []string, opts Options) (ix *Index, err error) {
	var inputs []scannedArchive
	defer func() {
		if err != nil {
			for _, input := range inputs {
				input.archive.Close()
			}
		}
	}()
	for position, path := range paths {
		a, result, err := scanOrRestore(ctx, path, opts.Cache, scanOptions(opts, position, len(paths)))
		if err != nil {
			return nil, err
		}
		input := scannedArchive{archive: a, Result: result}
		input.gathers = findGathers(input)
		inputs = append(inputs, input)
	}
	return assemble(ctx, inputs, opts)
}

// scanOptions gives one of several archives its share of the memory. Root is for the first.
func scanOptions(opts Options, position, archives int) scan.Options {
	out := scan.Options{Read: opts.Read, Only: (*scan.Selection)(opts.Only), KeepLogs: opts.KeepLogs}
	out.Read.Memory = max(cmp.Or(opts.Read.Memory, archive.DefaultMemory)/int64(archives), 1)
	if position == 0 {
		out.Root = opts.Root
	}
	return out
}

// RootWithin accepts a root as the shell completes it, with the archive's folder in front.
func RootWithin(folder, root string) string {
	below, err := filepath.Rel(folder, root)
	if err != nil || root == "" || folder == "." || !filepath.IsLocal(below) {
		return root
	}
	return filepath.ToSlash(below)
}

func canReadTwice(paths []string) bool {
	for _, path := range paths {
		info, err := os.Stat(path)
		if path == "-" || err != nil || !info.IsDir() && !info.Mode().IsRegular() {
			return false
		}
	}
	return true
}
