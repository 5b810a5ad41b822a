// Package runner breaks applications in a running lab, one in each namespace, and gathers them.
package runner

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"inquest/internal/tools/lab/answers"
	"inquest/internal/tools/lab/apps"
	"inquest/internal/tools/lab/cluster"
)

const (
	startPatience = 150 * time.Second // for a sound application to come up, or to recover
	editPatience  = 35 * time.Second  // for an edit to prove harmless; the early gather follows
	steadyFor     = 7 * time.Second   // an application must work this long
	probesFor     = 22 * time.Second  // or, after an edit of a liveness probe, this long
	checkEvery    = 2 * time.Second
	stagger       = 5 * time.Second // between the starts of two cases

	fewestCases = 6  // at once, however busy the machine is
	mostEdits   = 6  // an application that outlives so many is a healthy control
	mostDrops   = 12 // in a row, before the run gives up
	taintAfter  = 20 // a run of at least so many faults ends with a taint
)

// Options say what to run.
type Options struct {
	Seed uint64
	// Faults is the least number of broken cases. Healthy controls come on top.
	Faults int
	// Parallel is the most namespaces at once.
	Parallel int
	// Controls is the percentage of cases that stop after two edits at most, and so may end healthy.
	Controls int
	// Late is the time from the early gather to the late one. A healthy case waits half as long.
	Late time.Duration
}

type run struct {
	Options
	*cluster.Cluster
	folder string

	mu                     sync.Mutex
	set                    answers.Set
	faults, running, drops int
}

// Run writes gathers and answers to folder. The seed fixes what each case tries, and the cluster decides what comes of it.
func Run(ctx context.Context, c *cluster.Cluster, folder string, opts Options) error {
	r := &run{Options: opts, Cluster: c, folder: folder, set: answers.Set{}}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	taint := opts.Faults >= taintAfter
	if taint {
		opts.Faults--
	}
	for number := 1; ctx.Err() == nil; _ = cluster.Sleep(ctx, stagger) {
		r.mu.Lock()
		faults, running := r.faults, r.running
		// A few cases end healthy or are dropped, so a few more are started than are missing.
		start := faults < opts.Faults && running < opts.Parallel && faults+running*3/4 < opts.Faults && (running < fewestCases || !overloaded())
		if start {
			r.running++
		}
		r.mu.Unlock()
		switch {
		case start:
			go func(number int) {
				if err := r.runCase(ctx, number, (*trial).ordinary); err != nil {
					fail(err)
				}
			}(number)
			number++
		case running == 0 && taint: // the node is everyone's, so this case runs alone
			return r.runCase(ctx, number, (*trial).tainted)
		case running == 0:
			return nil
		}
	}
	return context.Cause(ctx)
}

// overloaded reports whether another case would make pods so slow that sound ones look broken.
func overloaded() bool {
	var load float64
	text, _ := os.ReadFile("/proc/loadavg")
	_, err := fmt.Sscan(string(text), &load)
	return err == nil && load > float64(9*runtime.NumCPU())
}

// runCase returns an error only if the run cannot go on. A case whose answer is in doubt is dropped.
func (r *run) runCase(ctx context.Context, number int, plan func(*trial, context.Context) error) error {
	random := rand.New(rand.NewPCG(r.Seed, uint64(number)))
	app, err := apps.New(random, apps.Shapes[number%len(apps.Shapes)], number)
	if err != nil {
		return err
	}
	t, began := newTrial(r, app, random), time.Now()
	doubt := plan(t, ctx)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err := t.remove(ctx); err != nil {
		return err
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	r.running--
	if doubt != nil {
		log.Printf("%s (%s) is dropped: %v", app.Namespace, app.Name, doubt)
		if r.drops++; r.drops == mostDrops {
			return fmt.Errorf("%d cases in a row were dropped", mostDrops)
		}
		for _, moment := range answers.Moments {
			err = errors.Join(err, os.RemoveAll(filepath.Join(r.folder, moment, app.Namespace)))
		}
		return err
	}
	answer, verdict := t.answer(), "healthy"
	if len(answer.Culprits) > 0 {
		r.faults++
		verdict = fmt.Sprintf("fault %d of %d", r.faults, r.Faults)
	}
	log.Printf("%s (%s): %s, after %d edits and %.0f s", app.Namespace, app.Name, verdict, len(answer.Edits), time.Since(began).Seconds())
	r.drops, r.set[app.Namespace] = 0, answer
	return r.set.Write(r.folder)
}
