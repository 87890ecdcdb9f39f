//go:build !purego

package simd

var instructionSets = []instructionSet{{"NEON", &useNEON}}
