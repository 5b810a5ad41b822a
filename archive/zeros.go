package archive

import (
	"slices"
)

// A download tool may give a file its full size first, so what never arrived reads as zeros. This file tells those from padding.

// isTarPadding reports whether the zeros that end a tar of this size are its end marker and the rest of its last record.
// A record may have any power of two of blocks, or one of the other numbers in common use.
func isTarPadding(zeros, size int64) bool {
	const marker, mostBlocks = 2 * tarBlock, 8192
	powerOfTwo := min(size&-size/tarBlock, mostBlocks)
	return slices.ContainsFunc([]int64{max(powerOfTwo, 1), 10, 20, 40, 100, 126, 200}, func(blocks int64) bool {
		return size%(blocks*tarBlock) == 0 && zeros-marker < blocks*tarBlock
	})
}
