// Package hugepage spares a page fault for every 4 KiB of fresh memory, where the system allows it.
package hugepage

// Prefer asks for memory, which must start at a page, to be backed by huge pages.
func Prefer(memory []byte) { prefer(memory) }
