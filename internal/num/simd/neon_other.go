//go:build !arm64 || purego

package simd

const useNEON = false

// The compiler removes every call to these, since the condition is a constant.
var (
	sqrtNEON, expNEON func(_, _ []float64) int

	mulNEON              func(_, _, _ []float64) int
	axpyNEON             func(_, _ []float64, _ float64) int
	affineNEON           func(_, _ []float64, _, _ float64) int
	dotNEON              func(_ *[lanes]float64, _, _ []float64) int
	weightedSquaresNEON  func(_ *[lanes]float64, _, _, _ []float64) int
	squaredDistancesNEON func(_ []float64, _, _ [][]float64, _ []float64, _ int) int
	subtractTileNEON     func(_ *float64, _ int, _ *float64, _, _, _ int, _ *float64)
)
