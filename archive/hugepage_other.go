//go:build unix && !linux

package archive

func preferHugePages([]byte) {}
