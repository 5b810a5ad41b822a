// Write applies a fault to an unpacked sample and writes the result, lightened, to a folder, to be checked by eye.
//
//	go run ./internal/testing/trial/write FAULT.txtar SAMPLE_FOLDER OUT_FOLDER
package main

import (
	"fmt"
	"io/fs"
	"os"

	"inquest/internal/demo"
	"inquest/internal/testing/trial"
)

func main() {
	if len(os.Args) != 4 {
		fmt.Fprintln(os.Stderr, "usage: write FAULT.txtar SAMPLE_FOLDER OUT_FOLDER")
		os.Exit(2)
	}
	if err := write(os.Args[1], os.DirFS(os.Args[2]), os.Args[3]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func write(file string, folder fs.FS, out string) error {
	fault, err := trial.Load(file)
	if err != nil {
		return err
	}
	sample := demo.Files{}
	err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			sample[name], err = fs.ReadFile(folder, name)
		}
		return err
	})
	if err != nil {
		return err
	}
	files, err := fault.Apply(trial.Lighten(sample))
	if err != nil {
		return err
	}
	return files.WriteFolder(out)
}
