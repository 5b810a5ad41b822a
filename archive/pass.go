package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"inquest/internal/base/blocks"
	"inquest/internal/base/parallel"
	"inquest/internal/base/realpath"
)

// A pass takes the packaging off files, and hands them on. The first fatal error cancels ctx, and all wind down.
type pass struct {
	Options
	*blocks.Pass
	ctx   context.Context
	abort context.CancelCauseFunc

	input, unpacked, count atomic.Int64

	mu    sync.Mutex
	links []hardLink
}

func startPass(ctx context.Context, opts Options) *pass {
	p := &pass{Options: opts}
	p.ctx, p.abort = context.WithCancelCause(ctx)
	p.Pass = blocks.NewPass(p.ctx, p.abort, blocks.Config{
		Hooks: opts.Hooks, Workers: opts.Workers, Memory: opts.Memory, Count: p.countUnpacked, Describe: describe,
	})
	p.Start()
	return p
}

// finish waits for the workers and returns what made the pass useless, if anything.
func (p *pass) finish(err error) error {
	p.Wait()
	if err == nil && len(p.links) > 0 { // their targets can be read only now
		p.Start()
		p.readHardLinks()
		p.Wait()
	}
	defer p.abort(nil)
	if p.ctx.Err() != nil {
		return context.Cause(p.ctx)
	}
	if err == nil && p.unpacked.Load() == 0 {
		for _, problem := range p.Problems() {
			if problem.Damage && !strings.HasPrefix(problem.Message, skippedLink) {
				return errors.New(problem.Message)
			}
		}
	}
	return err
}

func (p *pass) readFile(s stream) {
	if p.Want == nil || p.Want(s.path) {
		p.Read(s.path, s.modTime, s.place, s.r)
		p.Progress.Files.Add(1)
	}
}

func (p *pass) damage(file, format string, args ...any) {
	p.Report(Problem{File: file, Damage: true, Message: fmt.Sprintf(format, args...)})
}

func (p *pass) readInput(path string) error {
	if path == "-" {
		if p.Stdin == nil {
			p.Stdin = os.Stdin
		}
		p.readStream(stream{path: "stdin", top: true, r: p.metered(p.Stdin)})
		return nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return blocks.WithoutPath(err)
	}
	switch {
	case info.IsDir():
		return p.readFolder(path)
	case !info.Mode().IsRegular() && info.Mode()&fs.ModeNamedPipe == 0:
		return errors.New("is a device or socket, not a file or folder")
	}
	f, err := os.Open(path)
	if err != nil {
		return blocks.WithoutPath(err)
	}
	defer f.Close()
	s := stream{path: filepath.Base(path), top: true, modTime: info.ModTime(), r: p.metered(f)}
	if info.Mode().IsRegular() {
		p.Progress.Total.Add(info.Size())
		s.size = info.Size()
		if whole, err := realpath.Of(path); err == nil { // a file that has lost its name is stored like a pipe
			s.place = &blocks.Place{Path: whole}
		}
		if isLastOfSplitZip(io.NewSectionReader(f, 0, s.size)) { // it starts in the middle of some file
			return errors.New(splitZip)
		}
	}
	p.readStream(s)
	return nil
}

// metered counts what is read from r as input, and ends it when the pass is cancelled.
func (p *pass) metered(r io.Reader) io.Reader { return &meter{r, p} }

type meter struct {
	r io.Reader
	p *pass
}

func (m *meter) Read(b []byte) (int, error) {
	if err := m.p.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.r.Read(b)
	m.p.countInput(int64(n))
	return n, err
}

// inParallel calls do for 0 to n-1 on as many goroutines as there are workers.
func (p *pass) inParallel(n int, do func(i int)) {
	parallel.Each(p.Workers, n, func(_, i int) {
		if p.ctx.Err() == nil {
			do(i)
		}
	})
}
