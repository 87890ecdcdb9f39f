package simd

import "math"

const (
	// Adding rounder to a small number rounds it to an integer, which then sits
	// in the low bits of the sum.
	rounder = 3 << 51

	// ln2High has 32 bits, so its product with any exponent is exact.
	ln2High = 0x1.62e42fee00000p-1
	ln2Low  = math.Ln2 - ln2High
	piHigh  = 0x1.921fb54442d18p+1
	piLow   = math.Pi - piHigh

	smallestNormal = 0x1p-1022
	expUnderflow   = -1022 * math.Ln2
	expOverflow    = 1024 * math.Ln2

	pi2 = math.Pi * math.Pi
	pi4 = pi2 * pi2
	pi8 = pi4 * pi4
)

// Taylor coefficients, lowest power first, cut where the next term is below
// 10⁻¹⁷ of the result. The assembly reads these same tables.
var (
	// eʳ in powers of r, for |r| ≤ ½ log 2.
	expSeries = [...]float64{
		1, 1, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040, 1. / 40320,
		1. / 362880, 1. / 3628800, 1. / 39916800, 1. / 479001600, 1. / 6227020800,
	}
	// (2 artanh s − 2s)/s³ in powers of s², for |s| ≤ 0.172.
	logSeries = [...]float64{2. / 3, 2. / 5, 2. / 7, 2. / 9, 2. / 11, 2. / 13, 2. / 15, 2. / 17, 2. / 19, 2. / 21}
	// sin(πr)/r − piHigh in powers of r², for |r| ≤ ¼.
	sinSeries = [...]float64{
		piLow, -math.Pi * pi2 / 6, math.Pi * pi4 / 120, -math.Pi * pi4 * pi2 / 5040, math.Pi * pi8 / 362880,
		-math.Pi * pi8 * pi2 / 39916800, math.Pi * pi8 * pi4 / 6227020800,
		-math.Pi * pi8 * pi4 * pi2 / 1307674368000, math.Pi * pi8 * pi8 / 355687428096000,
	}
	// cos(πr) in powers of r², for |r| ≤ ¼.
	cosSeries = [...]float64{
		1, -pi2 / 2, pi4 / 24, -pi4 * pi2 / 720, pi8 / 40320, -pi8 * pi2 / 3628800,
		pi8 * pi4 / 479001600, -pi8 * pi4 * pi2 / 87178291200, pi8 * pi8 / 20922789888000,
	}
)

// Exp sets dst = eˣ, to about one unit in the last place. Results below the
// normal range are 0, because subnormal numbers slow later arithmetic.
func Exp(dst, x []float64) {
	x = head(x, len(dst))
	if useAVX2 {
		expAVX2(dst, x)
		return
	}
	if useNEON {
		done := expNEON(dst, x)
		dst, x = dst[done:], x[done:]
	}
	for i, v := range x {
		dst[i] = exp(v)
	}
}

// Matern sets root = √q, decay = exp(−root) and value = (1 + c1·root + c2·root²)·decay.
// No two of the slices may overlap.
func Matern(value, root, decay, q []float64, c1, c2 float64) {
	root, decay, q = head(root, len(value)), head(decay, len(value)), head(q, len(value))
	if useAVX512 {
		done := len(value) &^ 31
		maternAVX512(value[:done], root, decay, q, c1, c2)
		value, root, decay, q = value[done:], root[done:], decay[done:], q[done:]
	}
	if useAVX2 {
		maternAVX2(value, root, decay, q, c1, c2)
		return
	}
	Sqrt(root, q)
	Affine(decay, root, 0, -1)
	Exp(decay, decay)
	Quadratic(value, root, 1, c1, c2)
	Mul(value, value, decay)
}

// Log sets dst to the natural logarithm of x, to about one unit in the last
// place. Special cases are those of math.Log.
func Log(dst, x []float64) {
	x = head(x, len(dst))
	if useAVX2 {
		logAVX2(dst, x)
		return
	}
	for i, v := range x {
		dst[i] = log(v)
	}
}

// SinCosPi sets sin = sin(πx) and cos = cos(πx), to about one unit in the last
// place however large x is. An infinite x gives NaN.
func SinCosPi(sin, cos, x []float64) {
	cos, x = head(cos, len(sin)), head(x, len(sin))
	if useAVX2 {
		sinCosPiAVX2(sin, cos, x)
		return
	}
	for i, v := range x {
		sin[i], cos[i] = sinCosPi(v)
	}
}

func horner(series []float64, x float64) float64 {
	p := series[len(series)-1]
	for i := len(series) - 2; i >= 0; i-- {
		p = math.FMA(p, x, series[i])
	}
	return p
}

// exp writes x = k log 2 + r, and adds k to the exponent of eʳ.
func exp(x float64) float64 {
	if x < expUnderflow {
		return 0
	}
	if !(x <= expOverflow) {
		return x + math.Inf(1)
	}
	shifted := math.FMA(x, math.Log2E, rounder)
	k := shifted - rounder
	r := math.FMA(k, -ln2Low, math.FMA(k, -ln2High, x))
	return math.Float64frombits(math.Float64bits(horner(expSeries[:], r)) + math.Float64bits(shifted)<<52)
}

// log writes x = 2ᵏ(1+f) with √½ ≤ 1+f < √2. With s = f/(2+f), log(1+f) is
// 2 artanh s, and 2s = f − sf leaves the exact f as the leading term.
func log(x float64) float64 {
	switch {
	case x == 0:
		return math.Inf(-1)
	case x < 0:
		return math.NaN()
	case !(x <= math.MaxFloat64):
		return x
	}
	k := 0.0
	if x < smallestNormal {
		x, k = x*0x1p52, -52
	}
	exponent := int64(math.Float64bits(x)-math.Float64bits(math.Sqrt2/2)) >> 52
	k += float64(exponent)
	f := math.Float64frombits(math.Float64bits(x)-uint64(exponent)<<52) - 1
	s := f / (2 + f)
	z := s * s
	tail := math.FMA(s, math.FMA(horner(logSeries[:], z), z, -f), k*ln2Low)
	return math.FMA(k, ln2High, f+tail)
}

// sinCosPi writes x = q/2 + r exactly, and turns the answer for r by q right angles.
func sinCosPi(x float64) (sin, cos float64) {
	x = math.FMA(math.RoundToEven(x*0.5), -2, x)
	shifted := math.FMA(x, 2, rounder)
	r := math.FMA(shifted-rounder, -0.5, x)
	z := r * r
	sin = math.FMA(r, piHigh, r*horner(sinSeries[:], z))
	cos = horner(cosSeries[:], z)
	q := math.Float64bits(shifted)
	if q&1 != 0 {
		sin, cos = cos, -sin
	}
	if q&2 != 0 {
		sin, cos = -sin, -cos
	}
	return sin, cos
}
