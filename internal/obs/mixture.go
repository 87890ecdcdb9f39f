package obs

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// Component is one model's prediction of one row.
type Component struct {
	Model
	Weight float64
	// Function is the latent value, and Known the variance of the row's own known
	// noise, both after the Transform.
	Function Normal
	Known    float64
}

// Mixture is the predictive distribution of one numeric observation. One model gives
// one component, and an average over models many, whose weights sum to one.
type Mixture []Component

func (c *Component) numeric() (Numeric, Normal) {
	return c.Likelihood.(Numeric), Normal{c.Function.Mean, c.Function.Variance + c.Known}
}

// AddKnown gives the row a known noise, in the target's units. Only additive noise
// has room for one.
func (m Mixture) AddKnown(sd float64) {
	for k := 0; k < len(m) && sd > 0; k++ {
		if c := &m[k]; Adds(c.Likelihood) {
			c.Known += c.Transform.Variance(sd, c.Transform.Inverse(c.Function.Mean))
		}
	}
}

// LargestValue is the most that a row may hold: products of several variances must stay
// inside double precision.
const LargestValue = 1e60

// ceiling is the value at which moments cut off the tail of a Trimmed logarithm, or +Inf.
// Where the logarithm is very uncertain, the mean would be owed to values that never occur.
// Nor does mere doubt about the function, as at a mistyped input, take it far above all that was seen.
func (m Mixture) ceiling() float64 {
	const upper, normalUpper, factor, reach = 0.975, 1.96, 100, 4.5 // the last in standard deviations
	const overMedian = 2
	if !m[0].Trimmed || !m[0].Transform.Multiplies {
		return math.Inf(1)
	}
	leastUpper, farthest := math.Inf(1), math.Inf(-1)
	for k := range m {
		l, f := m[k].numeric()
		mean, variance := l.Moments(f)
		sd := math.Sqrt(variance)
		leastUpper, farthest = min(leastUpper, mean+normalUpper*sd), max(farthest, mean+2*variance+reach*sd)
	}
	shift, highest := m[0].Transform.Shift, cmp.Or(m[0].Highest, LargestValue)
	if farthest < min(leastUpper+math.Log(factor), math.Log(min(highest, LargestValue))) {
		return math.Inf(1) // the variance would hardly notice
	}
	if highest < LargestValue {
		highest = max(highest, overMedian*(m.unlimitedQuantile(0.5)+shift))
	}
	return min(factor*(m.unlimitedQuantile(upper)+shift), highest, LargestValue)
}

// moments pools those of the components, each of which is normal before its transform is
// undone. Working from the first mean keeps the variance accurate far from zero.
func (m Mixture) moments(of func(*Component) Normal) (mean, sd float64) {
	var first, shift, variance float64
	ceiling := m.ceiling()
	for k := range m {
		model, trimmed := m[k].Model, Limits{Low: math.Inf(-1), High: ceiling}
		if l := model.Limits; l != nil {
			trimmed.Low, trimmed.High = l.Low, max(l.Low, min(l.High, ceiling))
		}
		if ceiling <= LargestValue {
			model.Limits = &trimmed
		}
		own, spread := model.moments(of(&m[k]))
		if len(m) == 1 {
			return own, math.Sqrt(spread)
		}
		if k == 0 {
			first = own
		}
		shift, variance = shift+m[k].Weight*(own-first), variance+m[k].Weight*(spread+(own-first)*(own-first))
	}
	return first + shift, math.Sqrt(max(0, variance-shift*shift))
}

// Moments returns the mean and the standard deviation.
func (m Mixture) Moments() (mean, sd float64) {
	return m.moments(func(c *Component) Normal {
		l, f := c.numeric()
		mean, variance := l.Moments(f)
		return Normal{mean, variance}
	})
}

// Latent is Moments for the function, with any transform undone but not a link. It
// serves labels too.
func (m Mixture) Latent() (mean, sd float64) {
	return m.moments(func(c *Component) Normal { return c.Function })
}

// Noiseless returns the distribution of the function in the target's units.
func (m Mixture) Noiseless() Mixture {
	m = slices.Clone(m)
	for k, c := range m {
		if m[k].Likelihood, m[k].Transform, m[k].Known = noNoise(c.Likelihood), c.Scale(), 0; c.Limits != nil {
			m[k].Limits = &Limits{Low: c.Limits.Low, High: c.Limits.High}
		}
	}
	return m
}

// CDF returns the probability of y or less.
func (m Mixture) CDF(y float64) float64 {
	limits := m[0].Limits
	switch {
	case limits == nil:
	case y < limits.Low:
		return 0
	case y >= limits.High:
		return 1
	case limits.Whole:
		y = math.Floor(y) + 0.5
	}
	return m.unlimitedCDF(y)
}

// Above returns the probability of more than y.
func (m Mixture) Above(y float64) float64 { return min(max(1-m.CDF(y), 0), 1) }

// Below returns the probability of less than y. It leaves out what a whole number or a
// limit holds at y itself.
func (m Mixture) Below(y float64) float64 {
	return min(max(m.CDF(math.Nextafter(y, math.Inf(-1))), 0), 1)
}

func (m Mixture) unlimitedCDF(y float64) (p float64) {
	for k := range m {
		l, f := m[k].numeric()
		p += m[k].Weight * l.CDF(m[k].Transform.bounded(y), f)
	}
	return p
}

func (m Mixture) unlimitedDensity(y float64) (density float64) {
	for k := range m {
		l, f := m[k].numeric()
		if own := math.Exp(l.LogDensity(m[k].Transform.Forward(y), f)) * m[k].Transform.Slope(y); own > 0 {
			density += m[k].Weight * own
		}
	}
	return density
}

// leastLogDensity stands in for log 0, which JSON and averages cannot carry.
const leastLogDensity = -1e12

// LogDensity returns log p(y).
func (m Mixture) LogDensity(y float64) float64 {
	top, sum := leastLogDensity, 0.0
	for k := range m {
		term := m[k].logDensity(y)
		if !(term > leastLogDensity) {
			term = leastLogDensity
		}
		if term > top {
			top, sum = term, sum*math.Exp(top-term)
		}
		sum += m[k].Weight * math.Exp(term-top)
	}
	return top + math.Log(sum)
}

// logDensity is the log of a probability, for a y that stands for a span of values.
func (c *Component) logDensity(y float64) float64 {
	l, f := c.numeric()
	low, high := c.Limits.span(y)
	if low == high {
		return l.LogDensity(c.Transform.Forward(y), f) + math.Log(c.Transform.Slope(y))
	}
	low, high = c.Transform.bounded(low), c.Transform.bounded(high)
	if low > f.Mean { // additive noise is symmetric, and the lower tail has the digits
		low, high = 2*f.Mean-high, 2*f.Mean-low
	}
	if mass := l.CDF(high, f) - l.CDF(low, f); mass > 0 {
		return math.Log(mass)
	}
	return l.LogDensity(high, f)
}

// Rank returns the probability of a value below y, and half that of y itself. It
// is near uniform over observations that the model describes.
func (m Mixture) Rank(y float64) float64 {
	if low, high := m[0].Limits.span(y); m.counts() || low < high {
		return m.CDF(y) - math.Exp(m.LogDensity(y))/2
	}
	return m.CDF(y)
}

// StandardScore is the normal quantile of y's Rank. Where that runs out of digits it
// is the score at which a normal density has fallen as far from its peak.
func (m Mixture) StandardScore(y float64) float64 {
	const tail = 1e-9
	rank := m.Rank(y)
	z := distuv.UnitNormal.Quantile(min(max(rank, tail), 1-tail))
	if rank > tail && rank < 1-tail {
		return z
	}
	return math.Copysign(math.Sqrt(max(z*z, 2*(m.LogDensity(m.Quantile(0.5))-m.LogDensity(y)))), z)
}

// Draw returns a random observation.
func (m Mixture) Draw(random *rand.Rand) float64 {
	k := 0
	for u := random.Float64() - m[0].Weight; u > 0 && k < len(m)-1; u -= m[k].Weight {
		k++
	}
	l, f := m[k].numeric()
	if e, ok := l.(estimated); ok { // one factor scales the function's error and the noise alike
		scale := math.Sqrt(e.t.Nu / distuv.ChiSquared{K: e.t.Nu, Src: random}.Rand())
		l, f.Variance = Gaussian{scale * e.Noise}, scale*scale*f.Variance
	}
	own := Model{Likelihood: l.(Likelihood), Transform: m[k].Transform, Limits: m[k].Limits}
	return own.Observe(f.Mean+math.Sqrt(f.Variance)*random.NormFloat64(), random)
}

// Observe returns a random observation at a known latent value.
func (m *Model) Observe(f float64, random *rand.Rand) float64 {
	if g, normal := m.Likelihood.(Gaussian); !normal || g.Noise > 0 {
		f = m.Likelihood.(Numeric).Draw(f, random)
	}
	return m.Limits.record(m.Transform.Inverse(f))
}

func (m Mixture) counts() bool { return m[0].Likelihood.Traits().Values == Counts }

// Quantile returns the least value whose CDF is at least p, for 0 < p < 1. Limits only
// move a quantile, and those of the first component serve for all.
func (m Mixture) Quantile(p float64) float64 {
	q := m.unlimitedQuantile(p)
	if m[0].Trimmed {
		q = min(q, LargestValue)
	}
	return m[0].Limits.record(q)
}

// isNormal reports whether every component is normal after one and the same transform.
func (m Mixture) isNormal() bool {
	for k := range m {
		_, normal := m[k].Likelihood.(Gaussian)
		if t, first := m[k].Transform, m[0].Transform; !normal || t != first && (t.Shift == 0 || t.Shift != first.Shift || t.Name != first.Name) {
			return false
		}
	}
	return true
}

// normalQuantile is that of a mixture that isNormal, before the transform is undone. It
// is Halley's method, which triples the digits at each step, or else bisection.
func (m Mixture) normalQuantile(p float64) (z float64) {
	const settled = 1e-5 // a step, in the least standard deviation
	edge, low, high, narrowest := distuv.UnitNormal.Quantile(p), math.Inf(1), math.Inf(-1), math.Inf(1)
	for k := range m {
		_, sd := m[k].standard(0)
		q := m[k].Function.Mean + edge*sd
		low, high, z, narrowest = min(low, q), max(high, q), z+m[k].Weight*q, min(narrowest, sd)
	}
	for step := 0; step < 200 && low < high; step++ {
		excess, density, slope := -p, 0.0, 0.0
		for k := range m {
			score, sd := m[k].standard(z)
			own := m[k].Weight * math.Exp(logNormalDensity(score)) / sd
			excess, density, slope = excess+m[k].Weight*normalCDF(score), density+own, slope-own*score/sd
		}
		if excess < 0 {
			low = z
		} else {
			high = z
		}
		move := excess / density
		if bend := move * slope / (2 * density); math.Abs(bend) < 0.5 { // further off, it would creep
			move /= 1 - bend
		}
		if z -= move; math.Abs(move) < settled*narrowest {
			break
		}
		if !(z > low && z < high) {
			z = low + (high-low)/2
		}
	}
	return z
}

// standard is Gaussian.standard, for a component of that likelihood.
func (c *Component) standard(z float64) (score, sd float64) {
	return c.Likelihood.(Gaussian).standard(z, Normal{c.Function.Mean, c.Function.Variance + c.Known})
}

func (m Mixture) unlimitedQuantile(p float64) float64 {
	if len(m) > 1 && m.isNormal() {
		return m[0].Transform.Inverse(m.normalQuantile(p))
	}
	// It lies between the components' own quantiles.
	low, high, y := math.Inf(1), math.Inf(-1), 0.0
	for k := range m {
		l, f := m[k].numeric()
		closed, ok := l.(Invertible)
		if !ok {
			return m.search(p)
		}
		q := m[k].Transform.Inverse(closed.Quantile(p, f))
		low, high, y = min(low, q), max(high, q), y+m[k].Weight*q
	}
	return m.solve(p, low, y, high)
}

// solve is Newton's method from y, falling back on bisection outside the bracket.
func (m Mixture) solve(p, low, y, high float64) float64 {
	for step := 0; step < 200 && low < high; step++ {
		below := m.unlimitedCDF(y)
		if math.Abs(below-p) < 1e-12*min(p, 1-p)+1e-15 {
			break
		}
		if below < p {
			low = y
		} else {
			high = y
		}
		if y -= (below - p) / m.unlimitedDensity(y); !(y > low && y < high) {
			y = low + (high-low)/2
		}
	}
	return y
}

// search brackets a quantile by doubling strides from the function's own.
func (m Mixture) search(p float64) float64 {
	guess := min(m.Noiseless().unlimitedQuantile(p), math.Exp(largestLog))
	if m.counts() {
		return m.searchCounts(p, math.Floor(guess))
	}
	l, f := m[0].numeric()
	_, variance := l.Moments(f)
	unit := math.Sqrt(variance)
	if Adds(m[0].Likelihood) {
		unit = m[0].Transform.Inverse(f.Mean+unit) - m[0].Transform.Inverse(f.Mean)
	}
	low, high := guess-unit, guess
	for stride := unit; stride > 0 && m.unlimitedCDF(low) >= p; stride *= 2 {
		low, high = low-stride, low
	}
	for stride := unit; stride > 0 && stride < math.MaxFloat64 && m.unlimitedCDF(high) < p; stride *= 2 {
		low, high = high, high+stride
	}
	return m.solve(p, low, (low+high)/2, high)
}

// searchCounts is Newton's method on the whole numbers from k. Where that leaves the
// bracket or is slow it bisects, and no step does much more than double the count.
func (m Mixture) searchCounts(p, k float64) float64 {
	const newtonSteps = 20
	hugeCount := 1e12 // past which a count's noise is lost in its rate's digits
	if _, dispersed := m[0].Likelihood.(Parametric); dispersed {
		hugeCount = 1e100
	}
	if !(k < hugeCount) {
		return k
	}
	low, high := -1.0, math.Inf(1)
	for step := 0; low < k && k < high; step++ {
		short := p - m.unlimitedCDF(k)
		if short > 0 {
			low = k
		} else {
			high = k
		}
		if high-low <= 1 {
			break
		}
		next := k + math.Ceil(short/m.unlimitedDensity(k))
		if next == high {
			next--
		}
		if step >= newtonSteps || !(low < next && next < high) {
			next = math.Floor(low + (high-low)/2)
		}
		k = min(next, 2*k+8)
	}
	return high
}
