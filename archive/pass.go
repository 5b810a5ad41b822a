package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"inquest/internal/base/parallel"
	"inquest/internal/base/realpath"
)

// A pass joins the goroutines that cut files into blocks to the workers that
// visit and store them. The first fatal error cancels ctx, and all wind down.
type pass struct {
	Options
	ctx   context.Context
	abort context.CancelCauseFunc
	store *store
	crew

	input, unpacked, count atomic.Int64

	mu       sync.Mutex
	files    []*File
	problems []Problem
	links    []hardLink
}

func startPass(ctx context.Context, opts Options) *pass {
	p := &pass{Options: opts, store: &store{budget: opts.Memory}}
	p.ctx, p.abort = context.WithCancelCause(ctx)
	p.startWorkers()
	return p
}

// finish waits for the workers and returns what made the pass useless, if anything.
func (p *pass) finish(err error) error {
	p.stopWorkers()
	if err == nil && len(p.links) > 0 { // their targets can be read only now
		p.startWorkers()
		p.readHardLinks()
		p.stopWorkers()
	}
	defer p.abort(nil)
	if p.ctx.Err() != nil {
		return context.Cause(p.ctx)
	}
	if err == nil && p.unpacked.Load() == 0 {
		for _, problem := range p.problems {
			if problem.Damage {
				return errors.New(problem.Message)
			}
		}
	}
	return err
}

func (p *pass) report(problem Problem) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.problems = append(p.problems, problem)
}

func (p *pass) damage(file, format string, args ...any) {
	p.report(Problem{File: file, Damage: true, Message: fmt.Sprintf(format, args...)})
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
		return withoutPath(err)
	}
	switch {
	case info.IsDir():
		return p.readFolder(path)
	case !info.Mode().IsRegular() && info.Mode()&fs.ModeNamedPipe == 0:
		return errors.New("is a device or socket, not a file or folder")
	}
	f, err := os.Open(path)
	if err != nil {
		return withoutPath(err)
	}
	defer f.Close()
	s := stream{path: filepath.Base(path), top: true, modTime: info.ModTime(), r: p.metered(f)}
	if info.Mode().IsRegular() {
		p.Progress.Total.Add(info.Size())
		s.size = info.Size()
		if whole, err := realpath.Of(path); err == nil { // a file that has lost its name is stored like a pipe
			s.place = &place{path: whole}
		}
		if isLastOfSplitZip(io.NewSectionReader(f, 0, s.size)) { // it starts in the middle of some file
			return errors.New(splitZip)
		}
	}
	p.readStream(s)
	return nil
}

// withoutPath drops the operation and path from err, for callers that name the file themselves.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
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
