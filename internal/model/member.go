package model

import (
	"context"
	"errors"
	"fmt"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/cov"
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

	Method    engine.Engine // what Engine names
	Hyper     engine.Hyper
	Posterior engine.Posterior
}

// Noise is the standard deviation of additive noise, or else 0.
func (m *Member) Noise() float64 { return obs.Noise(m.Likelihood) }

// Interpolates reports whether the function must pass through every row.
func (m *Member) Interpolates() bool {
	return obs.Adds(m.Likelihood) && m.Noise() == 0 && !m.Kernel.Has("white")
}

// Rows are the observations as the member's engine sees them.
func (m *Member) Rows(o *checked.Observations) (engine.Rows, error) {
	rows := engine.Rows{X: o.X, Y: o.Y, Classes: len(o.Classes)}
	if !obs.Adds(m.Likelihood) {
		return rows, m.Check(o.Y, o.Target)
	}
	y, err := m.Transform.Apply(o.Y, o.Target)
	rows.Y = make([]float64, len(y))
	for i := range y {
		rows.Y[i] = y[i] - m.at(o.X, i)
	}
	for i, sd := range o.NoiseSD {
		rows.Noise = append(rows.Noise, m.Transform.Variance(sd, o.Y[i]))
	}
	return rows, err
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
	k, err := cov.Compile(cov.Sum(m.Kernel, m.Terms), o.Frame, 1)
	if err != nil {
		return engine.Rows{}, err
	}
	m.Hyper = engine.NewHyper(k.Start(), m.Likelihood, m.LatentOffset())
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
	return m.adopt(m.Method.Condition(ctx, m.Hyper, rows))
}

// adopt takes what an engine returned.
func (m *Member) adopt(posterior engine.Posterior, err error) error {
	if m.Posterior = posterior; err != nil {
		return Advise(err)
	}
	if !frame.Finite(posterior.Report().LogEvidence) {
		return Advise(engine.ErrNumerical)
	}
	if estimate, ok := posterior.(engine.Estimate); ok {
		m.Likelihood = obs.WithNoise(m.Likelihood, estimate.Noise())
	}
	return nil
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

// latent fills in the function's mean and variance, with the mean put back.
func (m *Member) latent(ctx context.Context, x frame.Points, mean, variance []float64) {
	m.Posterior.(engine.Regressor).Latent(ctx, x, mean, variance)
	m.uncentre(x, mean, variance)
}

func (m *Member) uncentre(x frame.Points, mean, variance []float64) {
	if obs.Adds(m.Likelihood) {
		for i := range mean {
			mean[i], variance[i] = mean[i]+m.at(x, i), variance[i]+m.covariance(x, i, i)
		}
	}
}

// Response is the latent mean, or failing that the class probabilities.
func (m *Member) Response(ctx context.Context, x frame.Points, classes int) []float64 {
	mean := make([]float64, x.Len())
	switch posterior := m.Posterior.(type) {
	case engine.Meaner:
		posterior.Mean(ctx, x, mean)
	case engine.Regressor:
		posterior.Latent(ctx, x, mean, make([]float64, x.Len()))
	case engine.Classifier:
		probabilities := linalg.New(x.Len(), classes)
		posterior.Probabilities(ctx, x, probabilities)
		return probabilities.Data
	}
	return mean
}
