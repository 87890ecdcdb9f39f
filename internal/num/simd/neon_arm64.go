//go:build !purego

package simd

import "math"

// Every arm64 processor has NEON. This is a variable so that tests can run the twins too.
var useNEON = true

// expConstants are in the order in which expNEON loads them.
var expConstants = [...]float64{rounder, math.Log2E, ln2High, ln2Low, expUnderflow, expOverflow, math.Inf(1)}

// Those with a result do whole groups of elements, return how many elements that
// was, and leave the rest to the twin.

//go:noescape
func mulNEON(dst, a, b []float64) int

//go:noescape
func axpyNEON(dst, x []float64, a float64) int

//go:noescape
func affineNEON(dst, x []float64, c0, c1 float64) int

//go:noescape
func sqrtNEON(dst, x []float64) int

//go:noescape
func expNEON(dst, x []float64) int

//go:noescape
func dotNEON(partial *[lanes]float64, a, b []float64) int

//go:noescape
func weightedSquaresNEON(partial *[lanes]float64, g, a, b []float64) int

//go:noescape
func squaredDistancesNEON(row []float64, a, b [][]float64, weights []float64, i int) int

//go:noescape
func subtractTileNEON(c *float64, cRow int, a *float64, aRow, aCol, depth int, b *float64)
