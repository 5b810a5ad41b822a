//go:build !linux

package cluster

import "context"

// Isolate works only on Linux.
func Isolate(context.Context, string, string, ...string) error { return CheckHost() }
