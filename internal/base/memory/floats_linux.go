package memory

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// preferHugePages is only advice, so a refusal does not matter.
func preferHugePages(x []float64) {
	const page = 2 << 20
	start := unsafe.Pointer(&x[0])
	skipped := int(-uintptr(start) % page)
	whole := (8*len(x) - skipped) / page * page
	_ = unix.Madvise(unsafe.Slice((*byte)(start), 8*len(x))[skipped:][:whole], unix.MADV_HUGEPAGE)
}
