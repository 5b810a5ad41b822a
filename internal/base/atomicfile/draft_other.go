//go:build !linux

package atomicfile

var createDraft = createNamed
