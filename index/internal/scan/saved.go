package scan

import (
	"cmp"
	"context"
	"io"
	"runtime"

	"inquest/archive"
	"inquest/index/internal/intern"
	"inquest/index/internal/layout"
	"inquest/internal/base/blocks"
	"inquest/internal/base/codec"
	"inquest/internal/base/parallel"
)

var fileCodec = codec.For[File]()

// Save scans all of the archive at path, and writes it with its scans for Restore.
func Save(ctx context.Context, w io.Writer, path string, read archive.Options) error {
	a, result, err := Archive(ctx, path, Options{Read: read})
	if err != nil {
		return err
	}
	defer a.Close()
	scans := make(map[*archive.File]*File, len(result.Files))
	for _, f := range result.Files {
		scans[a.Files[f.Position]] = f
	}
	return blocks.Save(a, w, func(source *archive.File) ([]byte, error) {
		if f := scans[source]; f != nil {
			return fileCodec.Encode(f)
		}
		return nil, nil
	})
}

// Restore gives what Archive gives, from what Save wrote. It loads only the scans that opts selects.
func Restore(ctx context.Context, saved blocks.Saved, path string, opts Options) (*archive.Archive, *Result, error) {
	p := &pass{Options: opts, files: map[*archive.File]*File{}}
	restoring := p.restoring(ctx, path)
	restoring.Attached = func(source *archive.File, data []byte) error {
		f, err := fileCodec.Decode(data)
		if err != nil {
			return err
		}
		if p.Only != nil && !p.Only.wantsContent(f.Place) {
			p.skipped.Store(true)
			return nil
		}
		if p.Only != nil && f.Log != nil {
			keepTimesOnly(f.Log)
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		p.files[source] = f
		return nil
	}
	a, err := blocks.Restore(ctx, saved, path, restoring)
	if err != nil {
		return nil, nil, err
	}
	result := p.result(a)
	if p.Only != nil && p.Only.Prefilter != nil {
		prefilter(ctx, a, result, p.Only.Prefilter, cmp.Or(opts.Read.Workers, runtime.GOMAXPROCS(0)))
	}
	return a, result, nil
}

// RestoreFiles is Restore without the scans.
func RestoreFiles(ctx context.Context, saved blocks.Saved, path string, opts Options) (*archive.Archive, error) {
	return blocks.Restore(ctx, saved, path, (&pass{Options: opts}).restoring(ctx, path))
}

func (p *pass) restoring(ctx context.Context, path string) blocks.Restoring {
	return blocks.Restoring{
		Want: p.wants, MaxSize: cmp.Or(p.Read.MaxSize, archive.DefaultMaxSize), Workers: p.Read.Workers,
		ReadOriginal: func() (*archive.Archive, error) {
			read := p.Read
			read.Closed, read.Unfold, read.Progress = isClosed, layout.Unfold, nil
			return archive.Read(context.WithoutCancel(ctx), path, read)
		},
	}
}

// keepTimesOnly leaves what logstore.Mode.TimesOnly would have given.
func keepTimesOnly(log *Log) {
	for _, b := range log.Blocks {
		b.Bursts, b.Milestones = nil, nil
	}
}

// prefilter drops the blocks that accepts refuses. One that cannot be read stays, for its reader to report.
func prefilter(ctx context.Context, a *archive.Archive, result *Result, accepts func(string) bool, workers int) {
	type part struct {
		file  *File
		block int
	}
	var parts []part
	for _, f := range result.Files {
		for i := 0; f.Log != nil && i < len(f.Log.Blocks); i++ {
			parts = append(parts, part{file: f, block: i})
		}
	}
	buffers := make([][]byte, workers)
	parallel.Each(workers, len(parts), func(worker, i int) {
		f, number := parts[i].file, parts[i].block
		summary := f.Log.Blocks[number]
		if summary.Joined || ctx.Err() != nil {
			return
		}
		if block, err := a.Files[f.Position].ReadBlock(number, buffers[worker]); err == nil {
			buffers[worker] = block.Data
			summary.Dropped = !accepts(intern.View(block.Data))
		}
	})
}
