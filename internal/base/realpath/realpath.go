// Package realpath finds where a path really leads.
package realpath

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"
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

// OfNew is Of for a file that may be still to be written, also behind a link. Only its folder must exist.
func OfNew(path string) (string, error) {
	const mostLinks = 40
	for links := 0; ; links++ {
		folder, name := filepath.Split(path)
		folder, err := Of(cmp.Or(folder, "."))
		if err != nil {
			return "", err
		}
		place := filepath.Join(folder, name)
		if path, err = os.Readlink(place); err != nil || links == mostLinks {
			return place, nil
		}
		if !filepath.IsAbs(path) {
			path = folder + string(filepath.Separator) + path // Join would take ".." before the links in it
		}
	}
}

// Same reports whether two paths lead to one file, or will once it is written.
func Same(a, b string) bool {
	if sameFile(a, b) {
		return true
	}
	a, errA := OfNew(a)
	b, errB := OfNew(b)
	nameA, nameB := filepath.Base(a), filepath.Base(b)
	ignoresCase := runtime.GOOS == "darwin" || runtime.GOOS == "windows"
	sameName := nameA == nameB || ignoresCase && strings.EqualFold(nameA, nameB)
	return errA == nil && errB == nil && sameName && sameFile(filepath.Dir(a), filepath.Dir(b))
}

// Within reports whether place, a result of Of, is the file or folder at path, or lies below it.
func Within(place, path string) bool {
	for ; place != filepath.Dir(place); place = filepath.Dir(place) {
		if sameFile(place, path) {
			return true
		}
	}
	return false
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
