package blocks

import (
	"sync"
	"sync/atomic"
)

// A workerPool is the workers of a pass. Decompression cannot be split, so the reader
// must never wait for a core: it is itself worker 0, and works only when the
// queue is full. Blocks come before the Done calls, which wait in a backlog for
// the stretches in which the reader is the slower side.
type workerPool struct {
	jobs    chan job
	running sync.WaitGroup

	firstWorker sync.Mutex // held by the reader that acts as worker 0
	scratch     [][]byte   // by worker

	backlogMu sync.Mutex
	backlog   []func(worker int)
}

type job struct {
	block  Block
	buf    *[]byte
	extent *extent // nil where the block need not be stored
	*visit
}

// A visit is a file's Visitor, and how many of its blocks are unfinished, plus one while it is being read.
type visit struct {
	Visitor
	unfinished atomic.Int64
}

// queueLength is for a pass that has workers beside its reader.
const queueLength = 96

// Start starts the workers.
func (p *Pass) Start() {
	p.jobs, p.scratch = make(chan job, queueLength*min(p.config.Workers-1, 1)), make([][]byte, p.config.Workers)
	for worker := 1; worker < p.config.Workers; worker++ {
		p.running.Go(func() { p.work(worker) })
	}
}

// Wait joins in the work that is left, and returns when all is done.
func (p *Pass) Wait() {
	close(p.jobs)
	p.work(0)
	p.running.Wait()
}

func (p *Pass) work(worker int) {
	for {
		if len(p.jobs) == 0 && p.workOffBacklog(worker) {
			continue
		}
		if j, open := <-p.jobs; open {
			p.do(worker, j)
		} else if !p.workOffBacklog(worker) {
			return
		}
	}
}

func (p *Pass) send(j job) {
	select {
	case p.jobs <- j:
	default:
		p.firstWorker.Lock()
		defer p.firstWorker.Unlock()
		p.do(0, j)
	}
}

func (p *Pass) do(worker int, j job) {
	if p.ctx.Err() == nil && (j.Block == nil || j.Block(worker, j.block)) && j.extent != nil {
		var err error
		if j.extent.stored, err = p.store.put(j.block.Data, &p.scratch[worker]); err != nil {
			p.abort(err)
		}
	}
	releaseBuffer(j.buf)
	p.release(j.visit)
}

func (p *Pass) release(v *visit) {
	if v.unfinished.Add(-1) == 0 {
		p.backlogMu.Lock()
		defer p.backlogMu.Unlock()
		p.backlog = append(p.backlog, v.Done)
	}
}

// workOffBacklog makes the oldest Done call, and reports whether there was one.
func (p *Pass) workOffBacklog(worker int) bool {
	p.backlogMu.Lock()
	if len(p.backlog) == 0 || p.ctx.Err() != nil {
		p.backlogMu.Unlock()
		return false
	}
	done := p.backlog[0]
	p.backlog = p.backlog[1:]
	p.backlogMu.Unlock()
	done(worker)
	return true
}
