// Command release records what a release promises, so that this package's tests hold every later commit to it.
//
//	go run ./internal/tools/release NAME [CHECKOUT]
//
// It builds CHECKOUT, by default the working tree, and writes testdata/releases/NAME:
//
//	example.txt   the Example functions, which are the Go API that the docs show
//	demo.tar.gz   the demo as that release saves it, which stays the same when made-up clusters change
//	marks.json    marks as its UI saves them (marks.go)
//	promises.txt  commands, flags, exit codes, JSON names, rule ids and entry ids, one on each line (promises.go)
//
// A record is never edited. testdata/releases/inputs holds what all records were made from, and may only grow.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	if len(os.Args) < 2 || len(os.Args) > 3 {
		fmt.Fprintln(os.Stderr, "usage, from the project's root: go run ./internal/tools/release NAME [CHECKOUT]")
		os.Exit(2)
	}
	checkout := "."
	if len(os.Args) == 3 {
		checkout = os.Args[2]
	}
	if err := record(checkout, filepath.Join("testdata", "releases", os.Args[1])); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func record(checkout, folder string) (err error) {
	if err := os.Mkdir(folder, 0o755); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, os.RemoveAll(folder))
		}
	}()
	scratch, err := os.MkdirTemp("", "release")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	example, err := os.ReadFile(filepath.Join(checkout, "index", "example_test.go"))
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(folder, "example.txt"), example, 0o644); err != nil {
		return err
	}
	path, err := build(checkout, scratch)
	if err != nil {
		return err
	}
	b := &binary{path: path, folder: folder, scratch: scratch}
	b.output("demo", "--save", "demo.tar.gz")
	if err := saveMarks(b); err != nil {
		return err
	}
	promises, err := promisesOf(b)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, "promises.txt"), []byte(strings.Join(promises, "\n")+"\n"), 0o644)
}

// build compiles the inquest of a checkout into a folder, and returns its path.
func build(checkout, folder string) (string, error) {
	path := filepath.Join(folder, "released") // "inquest" is the name of its state folder
	cmd := exec.Command("go", "build", "-buildvcs=false", "-o", path, "./cmd/inquest")
	cmd.Dir = checkout
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", checkout, err, out)
	}
	return path, nil
}
