package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
)

// A binary is an inquest that runs in the folder of one release.
type binary struct {
	path, folder string
	// scratch takes all that a run writes or caches. Arguments name it as $OUT.
	scratch string
	// err collects what went wrong in any run.
	err error
}

func (b *binary) command(args ...string) *exec.Cmd {
	cmd := exec.Command(b.path)
	for _, arg := range args {
		cmd.Args = append(cmd.Args, strings.ReplaceAll(arg, "$OUT", b.scratch))
	}
	cmd.Dir = b.folder
	cmd.Env = append(os.Environ(), "XDG_CACHE_HOME="+b.scratch, "XDG_STATE_HOME="+b.scratch)
	return cmd
}

// run returns the standard output and the exit code.
func (b *binary) run(args ...string) (stdout []byte, code int) {
	cmd := b.command(args...)
	stdout, err := cmd.Output()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		b.fail(args, err)
	}
	return stdout, cmd.ProcessState.ExitCode()
}

// output is for a run that must succeed.
func (b *binary) output(args ...string) string {
	stdout, code := b.run(args...)
	if code != 0 {
		b.fail(args, fmt.Errorf("exit code %d", code))
	}
	return string(stdout)
}

// decodeAll returns each JSON value that a run writes.
func decodeAll[T any](b *binary, args ...string) (values []T) {
	stdout, _ := b.run(args...)
	decoder := json.NewDecoder(bytes.NewReader(stdout))
	for {
		var v T
		err := decoder.Decode(&v)
		if err != nil {
			if !errors.Is(err, io.EOF) || len(values) == 0 {
				b.fail(args, err)
			}
			return values
		}
		values = append(values, v)
	}
}

func (b *binary) fail(args []string, err error) {
	b.err = errors.Join(b.err, fmt.Errorf("inquest %s: %w", strings.Join(args, " "), err))
}
