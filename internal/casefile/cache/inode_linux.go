package cache

import (
	"fmt"
	"io/fs"
	"syscall"
)

func inodeOf(info fs.FileInfo) string {
	stat := info.Sys().(*syscall.Stat_t)
	return fmt.Sprint(stat.Ino, stat.Ctim.Nano())
}
