//go:build !amd64 || purego

package simd

const useAVX2, useAVX512 = false, false

// The compiler removes every call to these, since the conditions are constants.
var (
	mulAVX2, divAVX2, mulAddAVX2, sinCosPiAVX2 func(_, _, _ []float64)
	sqrtAVX2, expAVX2, logAVX2                 func(_, _ []float64)

	axpyAVX2                            func(_, _ []float64, _ float64)
	affineAVX2                          func(_, _ []float64, _, _ float64)
	quadraticAVX2                       func(_, _ []float64, _, _, _ float64)
	sumAVX2                             func(_ []float64) float64
	dotAVX2                             func(_, _ []float64) float64
	weightedSquaresAVX2, sumUnlikeAVX2  func(_, _, _ []float64) float64
	squaredDistancesAVX2, addUnlikeAVX2 func(_ []float64, _, _ [][]float64, _ []float64, _, _ int)

	maternAVX2, maternAVX512 func(_, _, _, _ []float64, _, _ float64)

	subtractProductAVX2, subtractProductAVX512 func(_ *float64, _, _, _ int, _ *float64, _, _, _, _ int, _ *float64, _ int)

	addRowsAVX2, addOuterAVX2 func(_ []float64, _ *float64, _ []float64)
	recurAVX2                 func(_ []float64, _ *float64, _ []float64, _, _, _, _ *float64)

	mirrorPairAVX2       func(_ []float64, _, _, _ *float64, _, _ float64) (float64, float64)
	subtractColumnsAVX2  func(_ []float64, _, _ *float64)
	subtractDotsAVX2     func(_, _ *float64, _ int, _ []float64)
	substituteAVX2       func(_ *float64, _, _, _ int, _ *float64, _, _, _ int)
	copy6AVX2, copy8AVX2 func(_ *float64, _ int, _ *float64, _, _ int)
	transposeAVX2        func(_ *float64, _ int, _ *float64, _, _, _ int)
)
