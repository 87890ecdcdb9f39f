// Package simd holds the innermost loops, each in generated AVX2/FMA assembly
// and as a Go twin; the hottest are also written by hand for NEON. The assembly is
// chosen at run time; the twins serve other processors and the purego build tag.
//
// A twin performs the same operations in the same order as the assembly, so
// the digits never depend on which one ran. Nor do an element's digits depend
// on its position or on the length of its slice.
//
// Elementwise routines process len(dst) elements, and panic if a source is
// shorter. The destination may be a source, but must not partly overlap one.
// Nothing here allocates.
package simd

import "math"

//go:generate go run -C ../../../tools/asm . -out ../../internal/num/simd/avx_amd64.s -stubs ../../internal/num/simd/avx_amd64.go -pkg simd

// lanes is the number of partial sums that a reduction keeps.
const lanes = 16

// head returns x[:n] without reaching into spare capacity.
func head(x []float64, n int) []float64 { return x[:len(x):len(x)][:n] }

// Fill sets every element of dst to v, and returns it.
func Fill(dst []float64, v float64) []float64 {
	done := min(len(dst), lanes)
	for i := range dst[:done] {
		dst[i] = v
	}
	for done < len(dst) {
		done += copy(dst[done:], dst[:done])
	}
	return dst
}

// Mul sets dst = a·b.
func Mul(dst, a, b []float64) {
	a, b = head(a, len(dst)), head(b, len(dst))
	if useAVX2 {
		mulAVX2(dst, a, b)
		return
	}
	if useNEON {
		done := mulNEON(dst, a, b)
		dst, a, b = dst[done:], a[done:], b[done:]
	}
	for i := range dst {
		dst[i] = a[i] * b[i]
	}
}

// Div sets dst = a/b.
func Div(dst, a, b []float64) {
	a, b = head(a, len(dst)), head(b, len(dst))
	if useAVX2 {
		divAVX2(dst, a, b)
		return
	}
	for i := range dst {
		dst[i] = a[i] / b[i]
	}
}

// MulAdd adds a·b to dst.
func MulAdd(dst, a, b []float64) {
	a, b = head(a, len(dst)), head(b, len(dst))
	if useAVX2 {
		mulAddAVX2(dst, a, b)
		return
	}
	for i := range dst {
		dst[i] = math.FMA(a[i], b[i], dst[i])
	}
}

// Axpy adds a·x to dst.
func Axpy(dst []float64, a float64, x []float64) {
	x = head(x, len(dst))
	if useAVX2 {
		axpyAVX2(dst, x, a)
		return
	}
	if useNEON {
		done := axpyNEON(dst, x, a)
		dst, x = dst[done:], x[done:]
	}
	for i, v := range x {
		dst[i] = math.FMA(a, v, dst[i])
	}
}

// Affine sets dst = c0 + c1·x.
func Affine(dst, x []float64, c0, c1 float64) {
	x = head(x, len(dst))
	if useAVX2 {
		affineAVX2(dst, x, c0, c1)
		return
	}
	if useNEON {
		done := affineNEON(dst, x, c0, c1)
		dst, x = dst[done:], x[done:]
	}
	for i, v := range x {
		dst[i] = math.FMA(c1, v, c0)
	}
}

// Quadratic sets dst = c0 + c1·x + c2·x².
func Quadratic(dst, x []float64, c0, c1, c2 float64) {
	x = head(x, len(dst))
	if useAVX2 {
		quadraticAVX2(dst, x, c0, c1, c2)
		return
	}
	for i, v := range x {
		dst[i] = math.FMA(math.FMA(c2, v, c1), v, c0)
	}
}

// Sqrt sets dst = √x.
func Sqrt(dst, x []float64) {
	x = head(x, len(dst))
	if useAVX2 {
		sqrtAVX2(dst, x)
		return
	}
	if useNEON {
		done := sqrtNEON(dst, x)
		dst, x = dst[done:], x[done:]
	}
	for i, v := range x {
		dst[i] = math.Sqrt(v)
	}
}

// Dot returns Σ a[i]·b[i] over the length of a.
func Dot(a, b []float64) float64 {
	b = head(b, len(a))
	if useAVX2 {
		return dotAVX2(a, b)
	}
	var partial [lanes]float64
	if useNEON {
		done := dotNEON(&partial, a, b)
		a, b = a[done:], b[done:]
	}
	for i, v := range a {
		partial[i%lanes] = math.FMA(v, b[i], partial[i%lanes])
	}
	return fold(&partial)
}

// Sum returns Σ x[i].
func Sum(x []float64) float64 {
	if useAVX2 {
		return sumAVX2(x)
	}
	var partial [lanes]float64
	for i, v := range x {
		partial[i%lanes] += v
	}
	return fold(&partial)
}

// fold totals partial sums by adding the upper half to the lower, repeatedly.
func fold(partial *[lanes]float64) float64 {
	for half := lanes / 2; half > 0; half /= 2 {
		for i := range half {
			partial[i] += partial[i+half]
		}
	}
	return partial[0]
}
