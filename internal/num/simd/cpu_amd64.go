//go:build !purego

package simd

import "golang.org/x/sys/cpu"

// These are variables so that tests can run the twins too.
var (
	useAVX2   = cpu.X86.HasAVX2 && cpu.X86.HasFMA
	useAVX512 = useAVX2 && cpu.X86.HasAVX512F
)
