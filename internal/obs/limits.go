package obs

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"
)

// Limits are the least and the greatest value that can be recorded. Whatever lies
// beyond one is recorded as it. Either may be infinite.
type Limits struct {
	Low, High float64
	// Whole says that values are recorded to the nearest whole number.
	Whole bool
}

// record returns what is written down for y. Nil limits write y.
func (l *Limits) record(y float64) float64 {
	if l == nil {
		return y
	}
	if l.Whole {
		y = math.Round(y) + 0 // and not −0
	}
	return min(max(y, l.Low), l.High)
}

// span returns the values that are recorded as y.
func (l *Limits) span(y float64) (low, high float64) {
	if low, high = y, y; l == nil {
		return low, high
	}
	if l.Whole {
		low, high = math.Round(y)-0.5, math.Round(y)+0.5
	}
	if y <= l.Low {
		low = math.Inf(-1)
	}
	if y >= l.High {
		high = math.Inf(1)
	}
	return low, high
}

// Exceeded reports whether y lies beyond a limit.
func (l *Limits) Exceeded(y float64) bool { return l != nil && (y < l.Low || y > l.High) }

// Reached reports whether y lies on a limit.
func (l *Limits) Reached(y float64) bool { return l != nil && (y <= l.Low || y >= l.High) }

var legendreNodes, legendreWeights = func() (nodes, weights []float64) {
	const count = 48
	nodes, weights = make([]float64, count), make([]float64, count)
	quad.Legendre{}.FixedLocations(nodes, weights, 0, 1)
	return nodes, weights
}()

// moments are those of a normal z once the transform is undone and the limits applied.
// Rounding to whole numbers changes them too little to count.
func (m Model) moments(z Normal) (mean, variance float64) {
	const reach = 7.5 // standard deviations, past which a limit changes no digit that matters
	if m.Limits == nil {
		return m.Transform.Moments(z)
	}
	l, sd := m.Limits, math.Sqrt(z.Variance)
	centre := m.Function(z.Mean)
	from, to := (m.Transform.bounded(l.Low)-z.Mean)/sd, (m.Transform.bounded(l.High)-z.Mean)/sd
	switch {
	case from < -reach && to > reach+2*sd*m.Transform.growth():
		return m.Transform.Moments(z)
	case !(from < reach && to > -reach):
		return centre, 0
	}
	add := func(y, weight float64) {
		if weight > 0 {
			mean, variance = mean+weight*(y-centre), variance+weight*(y-centre)*(y-centre)
		}
	}
	add(l.Low, normalCDF(from))
	add(l.High, normalCDF(-to))
	from, to = max(from, -reach), min(to, reach+2*sd*m.Transform.growth())
	for k, node := range legendreNodes {
		u := from + node*(to-from)
		add(m.Transform.Inverse(z.Mean+sd*u), legendreWeights[k]*(to-from)*math.Exp(logNormalDensity(u)))
	}
	return centre + mean, max(0, variance-mean*mean)
}

// StandIn is a normal observation that teaches the function what a row does: its value
// after the transform, and its variance beyond the likelihood's noise and any known.
type StandIn struct{ Value, Variance float64 }

// StandIn returns that of a row recorded as y, given the component's prediction from
// the other rows. A row on a limit gets the site of expectation propagation.
func (c *Component) StandIn(y float64) StandIn {
	const weakest = 1e-4 // of the prediction's precision
	noise, value := Noise(c.Likelihood), c.Transform.Forward(y)
	if c.Limits.Reached(y) {
		side, sd := 1.0, math.Sqrt(c.Function.Variance+c.Known+noise*noise)
		edge, high := c.Limits.span(y)
		if y <= c.Limits.Low {
			side, edge = -1, high
		}
		e := logNormalCDF(side * (c.Transform.Forward(edge) - c.Function.Mean) / -sd)
		precision := max(e.Curvature, weakest)
		return StandIn{c.Function.Mean + side*sd*e.Slope/precision, sd * sd * max(0, 1/precision-1)}
	}
	if heavy, ok := c.Likelihood.(HeavyTailed); ok {
		return StandIn{value, max(0, heavy.RowVariance(value-c.Function.Mean, c.Function.Variance+c.Known)-noise*noise)}
	}
	return StandIn{value, 0}
}

// Function is the value of the function at a latent value, within any limits.
func (m Model) Function(latent float64) float64 {
	y := m.Transform.Inverse(latent)
	if m.Limits != nil {
		y = min(max(y, m.Limits.Low), m.Limits.High)
	}
	return y
}
