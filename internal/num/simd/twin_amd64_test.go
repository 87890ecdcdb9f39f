//go:build !purego

package simd

// instructionSets switch the assembly on, each needing those before it.
var instructionSets = []instructionSet{{"AVX2", &useAVX2}, {"AVX-512", &useAVX512}}
