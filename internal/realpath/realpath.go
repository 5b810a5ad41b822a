// Package realpath finds where a path really leads.
package realpath

import (
	"os"
	"path/filepath"
)

// Of returns the absolute path, without links, of something that exists. filepath.Abs starts from
// $PWD, which may hold links, and then takes ".." for the wrong folder.
func Of(path string) (string, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil || filepath.IsAbs(path) {
		return path, err
	}
	if filepath.VolumeName(path) != "" || os.IsPathSeparator(path[0]) { // on Windows, C:x and \x
		return filepath.Abs(path)
	}
	here, err := os.Getwd()
	if err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	return filepath.Join(here, path), err
}
