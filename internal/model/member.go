package model

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/encode"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model/catalog"
	"github.com/ockham-gp/ockham/internal/model/checked"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Member is one fully specified model. All above the gap is in a model file.
type Member struct {
	Weight float64
	Kernel cov.Tree // with every value written; the mean's terms are apart
	obs.Model
	Centring
	Engine catalog.Engine
	// Encoding makes the inputs that the kernel, Effects and LogNoise take.
	Encoding encode.Encoding
	// LogNoise, if there is one, is the log of a variance beyond the likelihood's.
	LogNoise encode.Curves
	// StandIns, if there are any, replace the training rows' targets. LogRatio then
	// turns their evidence into the rows'.
	StandIns []obs.StandIn
	LogRatio float64
	// Widening is the share by which a row's predictive variance is enlarged. It counts as
	// noise, and the engine does not know of it.
	Widening float64
	// WeightMeans, if there are any, are the prior means of the weights of the kernel's finite
	// features, which a series has borrowed from its siblings. The engine sees the rest.
	WeightMeans []float64
	// Odds, if there are any, correct the probability of each class.
	Odds []Odds

	Method    engine.Engine // what Engine names
	Hyper     engine.Hyper
	Posterior engine.Posterior
	columns   []frame.Column // before the encoding
}

// Noise is the standard deviation of additive noise, or else 0.
func (m *Member) Noise() float64 { return obs.Noise(m.Likelihood) }

// Interpolates reports whether the function must pass through every row.
func (m *Member) Interpolates() bool {
	return obs.Adds(m.Likelihood) && m.Noise() == 0 && m.LogNoise == nil && !m.Kernel.Has("white")
}

// Rows are the training observations as the member's engine sees them.
func (m *Member) Rows(o *checked.Observations) (engine.Rows, error) {
	rows := engine.Rows{X: m.Encoding.Points(nil, o.X, o.Columns), Y: o.Y, Classes: len(o.Classes), Size: o.Size}
	if !obs.Adds(m.Likelihood) {
		return rows, o.Suit(m.Likelihood)
	}
	y, err := m.Targets(o)
	rows.Y = make([]float64, len(y))
	noise := make([]float64, len(y))
	for i := range y {
		rows.Y[i], noise[i] = y[i]-m.at(rows.X, i), m.ownNoise(o, rows.X, i)+m.Encoding.Hidden(o.X, i)
		if m.StandIns != nil {
			noise[i] += m.StandIns[i].Variance
		}
	}
	m.addBorrowed(rows.Y, -1, rows.X, nil)
	if o.NoiseSD != nil || slices.ContainsFunc(noise, func(v float64) bool { return v > 0 }) {
		rows.Noise = noise
	}
	return rows, err
}

// Targets are the transformed targets, or what stands in for them.
func (m *Member) Targets(o *checked.Observations) ([]float64, error) {
	if m.StandIns == nil {
		return m.Transform.Apply(o.Y, o.Target)
	}
	y := make([]float64, len(m.StandIns))
	for i, s := range m.StandIns {
		y[i] = s.Value
	}
	return y, nil
}

func (m *Member) encode(x frame.Points) frame.Points { return m.Encoding.Points(nil, x, m.columns) }

// varying is the variance, beyond the likelihood's, at row i of encoded points.
func (m *Member) varying(x frame.Points, i int) float64 {
	if m.LogNoise == nil {
		return 0
	}
	return math.Exp(m.LogNoise.At(x, i))
}

// ownNoise is varying, with any known noise of training row i.
func (m *Member) ownNoise(o *checked.Observations, encoded frame.Points, i int) float64 {
	if o.NoiseSD == nil {
		return m.varying(encoded, i)
	}
	return m.varying(encoded, i) + m.Transform.Variance(o.NoiseSD[i], o.Y[i])
}

// Report is the posterior's, with the evidence of the rows for that of their stand-ins.
func (m *Member) Report() engine.Report {
	report := m.Posterior.Report()
	if report.LogEvidence += m.LogRatio; report.Kind == engine.Exact && (m.StandIns != nil || m.Effects != nil) {
		report.Kind = engine.Approximate
	}
	return report
}

// LatentOffset is the part of the mean that the engine must add for itself.
func (m *Member) LatentOffset() float64 {
	if obs.Adds(m.Likelihood) {
		return 0
	}
	return m.Offset
}

// bind compiles the member. Fitting and loading both go through the written
// kernel, which is why they agree to the last digit.
func (m *Member) bind(o *checked.Observations) (engine.Rows, error) {
	k, err := cov.Compile(cov.Sum(m.Kernel, m.Terms), frame.Frame{Columns: m.Encoding.Columns(o.Columns), X: m.Encoding.Points(nil, o.X, o.Columns)}, 1)
	if err != nil {
		return engine.Rows{}, err
	}
	m.Hyper, m.columns = engine.NewHyper(k.Start(), m.Likelihood, m.LatentOffset()), o.Columns
	m.Trimmed = m.Trimmed || m.Encoding != nil && obs.Adds(m.Likelihood)
	if m.WeightMeans != nil {
		if features, _ := m.Hyper.Kernel.FiniteFeatures(); len(features.SD) != len(m.WeightMeans) {
			return engine.Rows{}, errors.New("the weights' means do not suit the kernel")
		}
	}
	return m.Rows(o)
}

// Condition gives the member its Posterior.
func (m *Member) Condition(ctx context.Context, o *checked.Observations) error {
	rows, err := m.bind(o)
	if err == nil {
		err = m.Engine.CheckMemory(m.Method, m.Hyper.Kernel, rows)
	}
	if err != nil {
		return err
	}
	m.raiseHighest(o, rows.X)
	return m.adopt(m.Method.Condition(ctx, m.Hyper, rows))
}

// raiseHighest takes account of some training rows, if the model is a table's and chose a logarithm.
func (m *Member) raiseHighest(o *checked.Observations, encoded frame.Points) {
	const reach = 3 // standard deviations of the noise
	if !m.Trimmed || !m.Transform.Multiplies || m.Encoding == nil {
		return
	}
	y, _ := m.Targets(o) // conditioning has checked them
	var noise, top float64
	for i := range y {
		noise += math.Sqrt(m.Noise()*m.Noise()+m.varying(encoded, i)) / float64(len(y))
		// A slip may be in the target, or in an input and so in what stands in for the target.
		top = max(top, min(math.Exp(y[i]), o.Y[i]+m.Transform.Shift))
	}
	m.Highest = min(max(m.Highest, top*math.Exp(reach*noise)), obs.LargestValue)
}

// adopt takes what an engine returned.
func (m *Member) adopt(posterior engine.Posterior, err error) error {
	if m.Posterior = posterior; err != nil {
		return Advise(err)
	}
	if !frame.Finite(posterior.Report().LogEvidence) {
		return Advise(engine.ErrNumerical)
	}
	m.adoptNoise()
	return nil
}

// adoptNoise takes the noise of a point estimate.
func (m *Member) adoptNoise() {
	if estimate, ok := m.Posterior.(engine.Estimate); ok && obs.Adds(m.Likelihood) {
		m.Likelihood = obs.WithFreedom(obs.WithNoise(m.Likelihood, estimate.Noise()), estimate.Freedom())
	}
}

// Advise adds the cure to an engine's numerical failure.
func Advise(err error) error {
	if errors.Is(err, engine.ErrNumerical) {
		return fmt.Errorf("%w, even with jitter; allow more noise, give the kernel values nearer the data's size, and check that a kernel of your own is a valid one", err)
	}
	return err
}

// summarises reports whether the member can do without its rows.
func (m *Member) summarises() bool {
	_, ok := m.Posterior.(engine.Summariser)
	return ok
}

// latent fills in the member's moments at the points x.
func (m *Member) latent(ctx context.Context, x frame.Points, dst moments) {
	encoded := m.encode(x)
	m.Posterior.(engine.Regressor).Latent(ctx, m.seen(x, encoded), dst.mean, dst.variance)
	m.complete(x, encoded, dst)
}

// complete adds to an engine's moments what the engine does not know of.
func (m *Member) complete(x, encoded frame.Points, dst moments) {
	m.addBorrowed(dst.mean, 1, encoded, nil)
	for i := range dst.mean {
		f := m.withGaps(x, i, obs.Normal{Mean: dst.mean[i], Variance: dst.variance[i]})
		if dst.mean[i], dst.variance[i] = f.Mean, f.Variance; obs.Adds(m.Likelihood) {
			dst.mean[i] += m.at(encoded, i)
			dst.variance[i] += m.covariance(encoded, i, i)
			dst.noise[i] += m.varying(encoded, i)
			dst.noise[i] += m.Widening * (dst.variance[i] + dst.noise[i] + m.Hyper.Noise*m.Hyper.Noise)
		}
	}
}

// averaged is the part of what row i's gaps hide that the function has been fitted across:
// at a flagged gap, a count's function gives the average rate of the rows with that gap.
func (m *Member) averaged(x frame.Points, i int) (variance float64) {
	for d, in := range m.Encoding {
		if in.Flagged && math.IsNaN(x[d][i]) && !obs.Adds(m.Likelihood) {
			variance += in.Hidden
		}
	}
	return variance
}

// withGaps widens the function at row i by what its gaps hide. Under a link that would
// move the expected value, so the mean moves back as far as that was already averaged.
func (m *Member) withGaps(x frame.Points, i int, f obs.Normal) obs.Normal {
	const steps = 30
	wide := obs.Normal{Mean: f.Mean, Variance: f.Variance + m.Encoding.Hidden(x, i)}
	if averaged := m.averaged(x, i); averaged > 0 {
		link := m.Scale()
		want := link.Forward(link.Mean(obs.Normal{Mean: f.Mean, Variance: max(0, wide.Variance-averaged)}))
		for range steps {
			if miss := want - link.Forward(link.Mean(wide)); frame.Finite(miss) {
				wide.Mean += miss
			}
		}
	}
	return wide
}

// Response is the latent mean or, where one function does not tell all, the class probabilities.
func (m *Member) Response(ctx context.Context, x frame.Points, classes int) []float64 {
	if _, oneFunction := m.Posterior.(engine.Regressor); classes > 0 && (!oneFunction || m.Odds != nil) {
		probabilities := linalg.New(x.Len(), classes)
		m.probabilities(ctx, x, probabilities)
		return probabilities.Data
	}
	mean, encoded := make([]float64, x.Len()), m.encode(x)
	switch posterior := m.Posterior.(type) {
	case engine.Meaner:
		posterior.Mean(ctx, m.seen(x, encoded), mean)
	case engine.Regressor:
		posterior.Latent(ctx, encoded, mean, make([]float64, x.Len()))
	}
	m.addBorrowed(mean, 1, x, nil)
	for i := 0; i < len(mean) && m.Effects != nil; i++ {
		mean[i] += m.Effects.At(encoded, i)
	}
	return mean
}
