//go:build unix

package cache

import "golang.org/x/sys/unix"

// leader is the same for a terminal's shell and for all its pipelines, subshells and scripts.
func leader() int {
	session, _ := unix.Getsid(0) // it cannot fail for the caller itself
	return session
}
