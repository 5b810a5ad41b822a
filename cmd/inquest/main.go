// Command inquest diagnoses OpenShift must-gather archives without unpacking them.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"

	"inquest/internal/base/collector"
	"inquest/internal/casefile"
	"inquest/internal/casefile/cache"
	"inquest/internal/casefile/mask"
	"inquest/internal/view/report"
)

// Exit codes. Where several apply, exitFindings wins over exitDamaged, which wins over exitNotFound.
const (
	exitFailed   = 1
	exitUsage    = 2
	exitDamaged  = 3
	exitFindings = 4
	exitNotFound = 5
)

func main() {
	signal.Ignore(syscall.SIGPIPE) // a closed pipe comes back as an error, and ends the run quietly
	collector.Tune()
	os.Exit(run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// An app is one run: its streams, its shared flags, and what decides its exit code.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	out            *bufio.Writer
	input          inputFlags
	// anonymized lies between out and stdout, so that no command can forget --anonymize.
	anonymized *mask.Writer
	privacy    privacyFlags
	warnings   []string // not yet written; see warn
	// allLogs is set by a command that reads log lines after the rules have run.
	allLogs bool
	// fewEntries is set by one that seldom reads more entries than findings cite.
	fewEntries bool
	status     int
	cache      *cache.Cache
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr, anonymized: &mask.Writer{Out: stdout}, cache: cache.New()}
	a.out = bufio.NewWriterSize(a.anonymized, 64<<10)
	defer a.finishWarnings(args)
	root := a.rootCommand()
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if flushErr := a.flush(); err == nil {
		err = flushErr
	}
	if err == nil || errors.Is(err, syscall.EPIPE) {
		err = a.privacy.writeKey()
	}
	if err == nil {
		return a.status
	}
	a.warn("%v", err)
	code := exitCode(err)
	if code == exitNotFound && a.status != 0 {
		return a.status
	}
	return code
}

func (a *app) flush() error {
	if err := a.out.Flush(); err != nil {
		return err
	}
	return a.anonymized.Flush()
}

// An exitError is an error with an exit code other than exitFailed.
type exitError struct {
	error
	code int
}

func exitCode(err error) int {
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code
	}
	switch {
	case errors.Is(err, casefile.ErrInvalid):
		return exitUsage
	case errors.Is(err, casefile.ErrNotFound):
		return exitNotFound
	}
	return exitFailed
}

func usageErrorf(format string, args ...any) error {
	return exitError{fmt.Errorf(format, args...), exitUsage}
}

// terminalWidth returns 0 where w is no terminal.
func terminalWidth(w io.Writer) int {
	f, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

func (a *app) page() *report.Page {
	width := terminalWidth(a.stdout)
	return &report.Page{
		Out: a.out, Width: width, Colour: width > 0 && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb",
		Rename: func(text string) string { return a.anonymized.Anonymizer.Anonymize(text) },
	}
}
