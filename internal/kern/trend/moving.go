// Package trend holds the simple summaries of a series: its moving average, and
// the seasonal-naive forecast.
package trend

import (
	"cmp"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// Moving is a centred moving average, interpolated between the training times
// and extended past them by its own least-squares line.
type Moving struct {
	// Times are distinct and increasing, and Levels are the averages there.
	Times, Levels []float64

	meanTime, meanLevel, slope, timeSquares, scatter float64
	redundancy                                       float64 // how many levels are worth one independent one
}

// Fit averages y over window rows centred on each, in order of time. The
// window shrinks at the edges, and an even one gives its two ends half weight.
func Fit(times, y []float64, window int) *Moving {
	order := frame.Ascending(times)
	var knots, levels []float64
	ties := 0.0
	for i, row := range order {
		var sum, count float64
		for j := max(0, i-window/2); j <= min(len(y)-1, i+window/2); j++ {
			weight := 1.0
			if window%2 == 0 && (j == i-window/2 || j == i+window/2) {
				weight = 0.5
			}
			sum, count = sum+weight*y[order[j]], count+weight
		}
		if i == 0 || times[row] != times[order[i-1]] {
			knots, levels, ties = append(knots, times[row]), append(levels, 0), 0
		}
		ties++
		levels[len(levels)-1] += (sum/count - levels[len(levels)-1]) / ties
	}
	return Through(knots, levels)
}

// Through rebuilds a Moving from its Times and Levels.
func Through(times, levels []float64) *Moving {
	m := &Moving{Times: times, Levels: levels}
	m.meanTime, _ = frame.Moments(times)
	m.meanLevel, _ = frame.Moments(levels)
	for i, t := range times {
		m.timeSquares += (t - m.meanTime) * (t - m.meanTime)
		m.slope += (t - m.meanTime) * (levels[i] - m.meanLevel)
	}
	if len(times) == 1 {
		m.timeSquares = 1
	}
	m.slope /= m.timeSquares
	var squares, lagged, previous float64
	for i, t := range times {
		residual := levels[i] - m.line(t)
		squares, lagged, previous = squares+residual*residual, lagged+residual*previous, residual
	}
	// Neighbouring averages share their rows and their swings. Taken as a
	// first-order autoregression, (1 + ρ)/(1 − ρ) of them count as one.
	n, rho := float64(len(times)), max(0, lagged/cmp.Or(squares, 1))
	m.redundancy = max(1, min((1+rho)/(1-rho), n/4))
	m.scatter = squares / max(1, n-1-m.redundancy)
	return m
}

func (m *Moving) line(t float64) float64 { return m.meanLevel + m.slope*(t-m.meanTime) }

// At returns the mean at a time.
func (m *Moving) At(t float64) float64 {
	i, found := slices.BinarySearch(m.Times, t)
	switch {
	case found:
		return m.Levels[i]
	case m.extends(t):
		return m.line(t)
	}
	share := (t - m.Times[i-1]) / (m.Times[i] - m.Times[i-1])
	return m.Levels[i-1] + share*(m.Levels[i]-m.Levels[i-1])
}

func (m *Moving) extends(t float64) bool { return t < m.Times[0] || t > m.Times[len(m.Times)-1] }

// Covariance is that of the mean's errors at two times. It is zero within the
// data. Past it, the line has its errors of level and slope, and the
// average will stray from the line as far as it did before; it strays slowly,
// so that error is common to all times.
func (m *Moving) Covariance(s, t float64) float64 {
	if !m.extends(s) || !m.extends(t) {
		return 0
	}
	return m.scatter * (1 + m.redundancy*(1/float64(len(m.Times))+(s-m.meanTime)*(t-m.meanTime)/m.timeSquares))
}
