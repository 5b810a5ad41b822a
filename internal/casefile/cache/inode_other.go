//go:build !linux && !darwin

package cache

import "io/fs"

func inodeOf(fs.FileInfo) string { return "" }
