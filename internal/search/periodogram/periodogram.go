// Package periodogram finds the periods of cycles in a series whose points may
// be unevenly spaced.
//
// The power at a frequency is Lomb and Scargle's: the sum of squares that a
// sinusoid fitted by least squares removes. It is measured against the median
// power at nearby frequencies, so that a wandering level, which has most power
// at the longest periods, is not mistaken for a cycle.
package periodogram

import (
	"cmp"
	"math"
	"math/bits"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/stat"
)

const (
	// oversampling is the least number of frequencies across one peak.
	oversampling = 4
	// fewestCycles must fit in the span for a period to be told from a trend.
	fewestCycles = 1.8
	// harmonics is how many multiples of a frequency count towards its strength.
	harmonics = 6
	// charge, for each of them, is twice what noise would add.
	charge = 2
)

// Spectrum is the power of a series at evenly spaced frequencies.
type Spectrum struct {
	span    float64
	spacing float64   // between frequencies
	ratio   []float64 // power over background: exponential with mean 1 in noise
}

// New computes the spectrum of y, less its straight line, at the ascending
// points x. It costs two fast Fourier transforms. Fewer than six points, or a y
// with nothing but a line in it, give a spectrum without peaks.
func New(x, y []float64) Spectrum {
	sampling := SamplingOf(x)
	residuals := detrend(x, y, sampling.Span)
	if residuals == nil {
		return Spectrum{}
	}
	// Clusters far apart would otherwise need a grid without limit.
	step := max(sampling.Step, sampling.Span/float64(max(4*len(x), 1<<15)))
	cell := step
	if !sampling.Grid || step > sampling.Step {
		cell /= 4 // moving a point to its cell then costs at most 1/16 of a turn
	}
	size := 1 << bits.Len(uint(oversampling*math.Round(sampling.Span/cell)))
	size = max(size, 1024)
	signal, window := make([]float64, size), make([]float64, size)
	for i, v := range x {
		at := int(math.Round((v - x[0]) / cell))
		signal[at] += residuals[i]
		window[at]++
	}
	fft := fourier.NewFFT(size)
	power := leastSquaresPower(fft.Coefficients(nil, signal), fft.Coefficients(nil, window), int(float64(size/2)*(cell/step)))
	s := Spectrum{span: sampling.Span, spacing: 1 / (cell * float64(size))}
	s.ratio = overBackground(power, 1/(s.span*s.spacing))
	return s
}

// detrend returns nil where only rounding would be left.
func detrend(x, y []float64, span float64) []float64 {
	if len(x) < 6 || span == 0 {
		return nil
	}
	u, residuals := make([]float64, len(x)), make([]float64, len(x))
	for i, v := range x {
		u[i], residuals[i] = (v-x[0])/span, y[i]-y[0]
	}
	before := stat.StdDev(residuals, nil)
	intercept, slope := stat.LinearRegression(u, residuals, nil, false)
	for i := range residuals {
		residuals[i] = (residuals[i] - intercept - slope*u[i]) / before
	}
	if !(stat.StdDev(residuals, nil) > 1e-9) {
		return nil
	}
	return residuals
}

// leastSquaresPower takes Y(ω) = Σ y·e^(−iωx) and W(ω) = Σ e^(−iωx), and returns
// 2(n|Y|² − Re(W̄(2ω)·Y²)) / (n² − |W(2ω)|²) up to the frequency numbered last.
func leastSquaresPower(signal, window []complex128, last int) []float64 {
	power, n, half := make([]float64, last+1), real(window[0]), len(window)-1
	for k := 1; k <= last; k++ {
		var w complex128
		if 2*k <= half {
			w = cmplx.Conj(window[2*k])
		} else {
			w = window[2*(half-k)]
		}
		y := signal[k]
		energy, determinant := real(y*cmplx.Conj(y)), n*n-real(w*cmplx.Conj(w))
		if determinant < 1e-3*n*n { // sine and cosine are one column, as at two steps
			power[k] = energy / n
		} else {
			power[k] = max(0, 2*(n*energy-real(w*y*y))/determinant)
		}
	}
	return power
}

// overBackground divides power by its running median, which is taken at knots
// and interpolated in the logarithm. A peak is width frequencies wide.
func overBackground(power []float64, width float64) []float64 {
	last, floor := len(power)-1, 1e-12*slices.Max(power)
	background := func(k int) float64 {
		reach := max(int(4*width), k/3)
		near := slices.Sorted(slices.Values(power[max(1, k-reach) : min(last, k+reach)+1]))
		return math.Log(max(near[len(near)/2], floor) / math.Ln2)
	}
	ratio := make([]float64, len(power))
	for from, left := 1, background(1); from < last; {
		to := min(last, from+max(int(width), from/4, 1))
		right := background(to)
		for k := from; k <= to; k++ {
			ratio[k] = power[k] / math.Exp(left+(right-left)*float64(k-from)/float64(to-from))
		}
		from, left = to, right
	}
	return ratio
}

// Strength is the support for a cycle of the given period and of any shape,
// roughly in nats: the sum over as many of its harmonics as pay their way. It
// is 0 for a period that the points cannot show.
func (s Spectrum) Strength(period float64) float64 {
	// Great heights are compressed, or one tall peak would hide all others.
	const knee = 8
	if s.ratio == nil || period*fewestCycles > s.span {
		return 0
	}
	var sum, best float64
	credit := 1.0
	for h := 1.0; h <= harmonics; h++ {
		k := math.Round(h / (period * s.spacing))
		if k >= float64(len(s.ratio)) {
			break
		}
		height := s.ratio[int(k)]
		if h == 1 && height < 2*charge { // two unrelated cycles can pose as its harmonics
			credit = 0.4
		}
		if height > knee {
			height = knee * (1 + math.Log(height/knee))
		}
		sum += height - charge
		best = max(best, sum)
	}
	return credit * best
}

// Peak is a period with its support, in the units of Strength.
type Peak struct{ Period, Strength float64 }

// Peaks returns at most count distinct periods, the strongest first. A tall
// peak may be a harmonic, so multiples of its period compete with it. None is
// shorter than two steps, where the aliases of longer ones lie.
func (s Spectrum) Peaks(count int) []Peak {
	var peaks []Peak
	for _, frequency := range s.summits(4 * count) {
		var best float64
		for multiple := 1.0; multiple <= harmonics; multiple++ {
			period := multiple / frequency
			// Chance favours one of so many multiples, so each must do better.
			if strength := s.Strength(period) - charge*(multiple-1); strength > best {
				peaks, best = append(peaks, Peak{period, strength}), strength
			}
		}
	}
	slices.SortStableFunc(peaks, func(a, b Peak) int { return cmp.Compare(b.Strength, a.Strength) })
	var kept []Peak
	for _, peak := range peaks {
		// A multiple of a stronger period has only that one's support.
		repeats := func(k Peak) bool {
			multiple := math.Round(peak.Period / k.Period)
			return multiple >= 1 && multiple <= harmonics && Alike(k.Period, peak.Period/multiple, s.span)
		}
		if len(kept) < count && !slices.ContainsFunc(kept, repeats) {
			kept = append(kept, peak)
		}
	}
	return kept
}

// Alike reports whether two cycles slip by less than half a turn over a span.
func Alike(a, b, span float64) bool { return math.Abs(span/a-span/b) < 0.5 }

// summits returns the frequencies of the count highest local maxima, each
// placed by the parabola through its three points.
func (s Spectrum) summits(count int) []float64 {
	last := len(s.ratio) - 1
	var tops []int
	for k := 2; k <= last; k++ {
		if s.ratio[k] > s.ratio[k-1] && (k == last || s.ratio[k] >= s.ratio[k+1]) {
			tops = append(tops, k)
		}
	}
	slices.SortStableFunc(tops, func(a, b int) int { return cmp.Compare(s.ratio[b], s.ratio[a]) })
	frequencies := make([]float64, min(count, len(tops)))
	for i := range frequencies {
		k, shift := tops[i], 0.0
		if k < last {
			below, at, above := s.ratio[k-1], s.ratio[k], s.ratio[k+1]
			shift = (above - below) / (2 * (2*at - below - above))
		}
		frequencies[i] = (float64(k) + shift) * s.spacing
	}
	return frequencies
}
