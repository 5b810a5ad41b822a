package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/adrg/xdg"
	"github.com/gofrs/flock"

	"inquest/internal/tools/lab/answers"
	"inquest/internal/tools/lab/cluster"
	"inquest/internal/tools/lab/images"
	"inquest/internal/tools/lab/runner"
)

type settings struct {
	runner.Options
	dir, out string
}

func (s settings) root() string    { return filepath.Join(s.dir, "root") }
func (s settings) state() string   { return filepath.Join(s.dir, "state") }
func (s settings) images() string  { return filepath.Join(s.state(), "images.tar") }
func (s settings) gathers() string { return filepath.Join(s.state(), "gathers") }

func parseSettings(args []string) (s settings, err error) {
	flags := flag.NewFlagSet("run", flag.ExitOnError)
	flags.Uint64Var(&s.Seed, "seed", 1, "what to choose the applications' names and changes from")
	flags.IntVar(&s.Faults, "faults", 100, "the least number of broken cases")
	flags.IntVar(&s.Parallel, "parallel", 28, "the most namespaces at once")
	flags.IntVar(&s.Controls, "controls", 15, "percentage of cases that get few edits, and so may end healthy")
	flags.DurationVar(&s.Late, "late", 90*time.Second, "time from the early gather to the late one")
	flags.StringVar(&s.dir, "dir", filepath.Join(xdg.CacheHome, "inquest-lab"), "folder for programs and the cluster's state")
	flags.StringVar(&s.out, "out", "", "new folder for gathers and answers (default DIR/seed-N)")
	if err := flags.Parse(args); err != nil || flags.NArg() > 0 {
		return s, errUsage
	}
	if s.Faults < 1 || s.Parallel < 1 {
		return s, errors.New("-faults and -parallel must be at least 1")
	}
	if s.dir, err = filepath.Abs(s.dir); s.out == "" {
		s.out = filepath.Join(s.dir, fmt.Sprint("seed-", s.Seed))
	}
	return s, err
}

// runLab is the part of a run that is on the host.
func runLab(ctx context.Context, args []string) error {
	s, err := parseSettings(args)
	if err != nil {
		return err
	}
	if err := cluster.CheckHost(); err != nil {
		return err
	}
	if entries, _ := os.ReadDir(s.out); len(entries) > 0 {
		return fmt.Errorf("%s is not empty; score it, or choose another folder", s.out)
	}
	lock, err := claim(s.dir)
	if err != nil {
		return err
	}
	defer lock.Close()
	self, err := os.Executable()
	if err := errors.Join(err, os.RemoveAll(s.state()), os.MkdirAll(s.gathers(), 0o755), os.MkdirAll(s.out, 0o755)); err != nil {
		return err
	}

	began := time.Now()
	log.Print("building the images")
	if err := images.Build(ctx, s.root(), s.images()); err != nil {
		return err
	}
	err = cluster.Isolate(ctx, s.dir, s.root(), append(append([]string{self, "inside"}, args...), "-dir", s.dir)...)
	if err := errors.Join(err, keep(s)); err != nil {
		return fmt.Errorf("%w\nthe cluster's logs are in %s, and any finished cases in %s", err, s.state(), s.out)
	}
	log.Printf("took %s; the gathers are in %s", time.Since(began).Round(time.Second), s.out)
	return errors.Join(os.RemoveAll(s.state()), scoreFolder(ctx, os.Stdout, s.out, false))
}

// claim locks dir. The lab deletes what it finds there, so it takes only a folder that is empty or has had its lock.
func claim(dir string) (*flock.Flock, error) {
	lock := flock.New(filepath.Join(dir, "lab.lock"))
	entries, _ := os.ReadDir(dir)
	if _, err := os.Stat(lock.Path()); err != nil && len(entries) > 0 {
		return nil, fmt.Errorf("%s is neither empty nor a lab's folder", dir)
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	if locked, err := lock.TryLock(); !locked {
		return nil, errors.Join(fmt.Errorf("another lab is using %s", dir), err)
	}
	return lock, nil
}

// keep copies the finished cases out of the lab's state.
func keep(s settings) error {
	set, err := answers.Read(s.gathers())
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	for name := range set {
		for _, moment := range answers.Moments {
			err = errors.Join(err, os.CopyFS(filepath.Join(s.out, moment, name), os.DirFS(filepath.Join(s.gathers(), moment, name))))
		}
	}
	return errors.Join(err, set.Write(s.out))
}

func runInside(ctx context.Context, args []string) error {
	s, err := parseSettings(args)
	if err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	c, err := cluster.Start(ctx, fail, s.dir, s.root(), s.images())
	if err != nil {
		return err
	}
	log.Print("the cluster is up")
	return runner.Run(ctx, c, s.gathers(), s.Options)
}
