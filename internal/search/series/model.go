package series

import (
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/feature"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
	"github.com/ockham-gp/ockham/internal/search/periodogram"
)

// value is a positive hyperparameter with a log-normal prior, held as its logarithm.
// With no width it is fixed.
type value struct{ log, centre, width float64 }

func about(median, width float64) value { return value{math.Log(median), math.Log(median), width} }

// absent is the size of a part that a model does not have.
var absent = about(0, 0)

func (v value) get() float64 { return math.Exp(v.log) }

func (v value) present() bool { return v.get() > 0 }

// model is a structure with its hyperparameters. Sizes are standard deviations, as multiples
// of the unit, which is itself in spreads of the target. Lengths are in steps.
type model struct {
	parameters
	blocks []block
	// siblings, if set, lend the weights their means.
	siblings *Siblings
}

type parameters struct {
	unit, noise    value
	walk           value  // for one step
	slope, damping value  // the slope is for one step, and fades over the damping
	brief, slow    fading // variation that returns to the trend
}

// fading is variation of some size, which is forgotten over its memory.
type fading struct{ size, memory value }

// role is what a block is for.
type role int

const (
	level role = iota
	line
	season
	recurring // days that the data showed
	occasion  // holidays and events
	shift
	driver
)

// block is a group of features whose weights share a prior.
type block struct {
	role role
	// name, if it has one, is the same for a block whose weights mean the same in another series.
	name string
	// leaf has these features, at a scale of one.
	leaf     cov.Tree
	features frame.Points
	size     value
	// scale is the leaf's when the size is one.
	scale float64

	// Of a season, whose harmonic j has an amplitude in proportion to j^−decay:
	cycle         periodogram.Cycle
	decay, period value
	// Its shape changes by the drift in one cycle, and returns over so many cycles of memory.
	drift, memory value
}

func (m model) clone() model {
	m.blocks = slices.Clone(m.blocks)
	return m
}

// values lists the sizes, the unit being the first, and the rest.
func (m *model) values() (sizes, rest []*value) {
	sizes, rest = []*value{&m.unit, &m.noise, &m.walk, &m.slope, &m.brief.size, &m.slow.size}, []*value{&m.damping, &m.brief.memory, &m.slow.memory}
	for i := range m.blocks {
		b := &m.blocks[i]
		sizes, rest = append(sizes, &b.size, &b.drift), append(rest, &b.decay, &b.period, &b.memory)
	}
	return sizes, rest
}

// free lists the values that are tuned: the unit, so many sizes, and the rest.
func (m *model) free() (free []*value, sizes int) {
	fixed := func(v *value) bool { return v.width == 0 }
	first, rest := m.values()
	first = slices.DeleteFunc(first, fixed)
	return append(first, slices.DeleteFunc(rest, fixed)...), len(first) - 1
}

func (m *model) find(r role) int {
	return slices.IndexFunc(m.blocks, func(b block) bool { return b.role == r })
}

// checkSize refuses at once what would take long.
func (m *model) checkSize() error {
	if weights := len(m.weights()); weights > mostWeights || slices.ContainsFunc(m.blocks, func(b block) bool { return len(b.features) == 0 }) {
		return fault.TooLarge("the drivers, their levels and the events need more than the %d weights that a forecast has room for; use fewer, or merge rare levels and events", mostWeights)
	}
	return nil
}

// size is that of a part, in spreads of the target.
func (m *model) size(v value) float64 { return math.Exp(m.unit.log + v.log) }

// fall is the decay, as far as a kernel can say it.
func (b block) fall() float64 { return min(b.decay.get(), 10) }

// amplitudes are the standard deviations of a block's first weights, when its size is one.
func (b block) amplitudes(count int) []float64 {
	sd := simd.Fill(make([]float64, count), b.scale)
	if b.role != season {
		return sd
	}
	for j := 0; j < count; j += 2 {
		sd[j] = math.Pow(float64(j/2+1), -b.fall())
		sd[j+1] = sd[j]
	}
	simd.Affine(sd, sd, 0, math.Sqrt(2/simd.Dot(sd, sd)))
	return sd
}

// weights returns the prior standard deviation of each weight.
func (m *model) weights() (sd []float64) {
	for _, b := range m.blocks {
		own := b.amplitudes(len(b.features))
		if b.role != level {
			simd.Affine(own, own, 0, m.size(b.size))
		}
		sd = append(sd, own...)
	}
	return sd
}

// drifting counts the block's features whose weights change.
func (b block) drifting() int {
	if b.drift.width == 0 {
		return 0
	}
	return min(len(b.features), 2*mostDrifting)
}

// driftSize is the standard deviation at which a season's drift settles.
func (m *model) driftSize(b block) float64 { return m.size(b.drift) * math.Sqrt(b.memory.get()/2) }

func (m *model) dynamics(step float64) dynamics {
	square := func(v float64) float64 { return v * v }
	d := dynamics{
		noise: square(m.size(m.noise)), walk: square(m.size(m.walk)),
		variances: []float64{0, square(m.size(m.slope) * m.damping.get()), square(m.size(m.brief.size)), square(m.size(m.slow.size))},
		lengths:   []float64{math.Inf(1), m.damping.get(), m.brief.memory.get(), m.slow.memory.get()},
	}
	for _, b := range m.blocks {
		size, length := m.driftSize(b), b.memory.get()*b.cycle.Period/step
		for _, sd := range b.amplitudes(b.drifting()) {
			d.variances, d.lengths = append(d.variances, square(sd*size)), append(d.lengths, length)
		}
	}
	return d
}

// design is a model's features by row, with a last column for the target.
type design struct {
	columns, loadings linalg.Matrix
	periods           []value // at which they were computed
}

func (m *model) periods() (periods []value) {
	for _, b := range m.blocks {
		periods = append(periods, b.period)
	}
	return periods
}

// design brings each season's features up to date with its period.
func (m *model) design(r *rows) design {
	ones := simd.Fill(make([]float64, len(r.y)), 1)
	all, loadings := frame.Points{}, slices.Repeat(frame.Points{ones}, firstDrift)
	for i := range m.blocks {
		b := &m.blocks[i]
		if b.period.width > 0 {
			_, b.features = r.waves(*b, len(b.features))
		}
		all, loadings = append(all, b.features...), append(loadings, b.features[:b.drifting()]...)
	}
	return design{byRow(append(all, ones)), byRow(loadings), m.periods()}
}

func byRow(columns frame.Points) linalg.Matrix {
	return linalg.View(slices.Concat(columns...), len(columns), columns.Len()).Transpose()
}

// harmonics is the leaf of a season's first features.
func (b block) harmonics(r *rows, count int, decay float64) cov.Tree {
	period := b.cycle.Period * b.period.get()
	return basis(feature.Term{Name: feature.Fourier, On: r.on(), NoConstant: true, Size: count / 2, Period: []float64{period}, Decay: decay})
}

func basis(t feature.Term) cov.Tree {
	return cov.BasisLeaf(cov.Basis{Spec: feature.Spec{Terms: []feature.Term{t}}}).Set("scale", param.FixedAt(1))
}
