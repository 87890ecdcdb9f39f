package ockham

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
)

// member is one fully specified model in a Posterior's mixture. The fields
// above the gap are what a model file holds.
type member struct {
	weight     float64
	kernel     cov.Tree // with every value written; the mean's terms are apart
	noise      float64
	likelihood Likelihood
	log        bool
	engine     Engine
	centring

	preset    engine.Engine // if set, stands in for the named engine: it has settings or sums that only the fit knows
	method    engine.Engine
	hyper     engine.Hyper
	posterior engine.Posterior
}

// transformed returns the target, or its logarithm.
func (m *member) transformed(o *observations) ([]float64, error) {
	if !m.log {
		return o.y, nil
	}
	logs := make([]float64, len(o.y))
	for i, y := range o.y {
		if y <= 0 {
			return nil, fmt.Errorf("row %d of %s is %g, which has no logarithm; fit without the log transform", i+1, o.target, y)
		}
		logs[i] = math.Log(y)
	}
	return logs, nil
}

// logJacobian turns the evidence of the transformed target into that of y.
func (m *member) logJacobian(o *observations) float64 {
	var sum float64
	if m.log {
		for _, y := range o.y {
			sum -= math.Log(y)
		}
	}
	return sum
}

// knownVariance is a known noise on the scale that the member models: to first
// order, an error in y is a relative error in log y.
func (m *member) knownVariance(sd, y float64) float64 {
	if m.log {
		sd /= y
	}
	return sd * sd
}

// rows are the observations as the member's engine sees them.
func (m *member) rows(o *observations) (engine.Rows, error) {
	rows := engine.Rows{X: o.X, Y: o.y, Classes: len(o.classes)}
	if m.likelihood != Gaussian {
		return rows, nil
	}
	y, err := m.transformed(o)
	rows.Y = make([]float64, len(y))
	for i := range y {
		rows.Y[i] = y[i] - m.at(o.X, i)
	}
	for i, sd := range o.noiseSD {
		rows.Noise = append(rows.Noise, m.knownVariance(sd, o.y[i]))
	}
	return rows, err
}

func (m *member) latentOffset() float64 {
	if m.likelihood == Gaussian {
		return 0
	}
	return m.offset
}

// bind compiles the member. Fitting and loading both go through the written
// kernel, which is why they agree to the last digit.
func (m *member) bind(o *observations) (engine.Rows, error) {
	k, err := cov.Compile(cov.Sum(m.kernel, m.terms), o.Frame, 1)
	if err != nil {
		return engine.Rows{}, err
	}
	m.hyper = engine.Hyper{Kernel: k.At(param.Starts(k.Slots)), Noise: m.noise, Offset: m.latentOffset()}
	if m.method, err = m.engine.build(engineSetting{m.likelihood, k, len(o.classes)}); err != nil {
		return engine.Rows{}, err
	}
	if m.preset != nil {
		m.method = m.preset
	}
	rows, err := m.rows(o)
	if err != nil {
		return rows, err
	}
	return rows, checkMemory(m.engine, m.method.Memory(m.hyper.Kernel, rows), len(rows.Y))
}

func (m *member) condition(ctx context.Context, o *observations) error {
	rows, err := m.bind(o)
	if err != nil {
		return err
	}
	if m.posterior, err = m.method.Condition(ctx, m.hyper, rows); err == nil && !finite(m.posterior.Report().LogEvidence) {
		err = engine.ErrNumerical
	}
	return explainNumerical(cmp.Or(ctx.Err(), err))
}

// summarises reports whether the member can do without its rows.
func (m *member) summarises() bool {
	_, ok := m.posterior.(engine.Summariser)
	return ok
}

// latent returns the function's mean and variance, with the mean put back.
func (m *member) latent(ctx context.Context, x frame.Points) (mean, variance []float64) {
	mean, variance = make([]float64, x.Len()), make([]float64, x.Len())
	m.posterior.(engine.Regressor).Latent(ctx, x, mean, variance)
	if m.likelihood == Gaussian {
		for i := range mean {
			mean[i] += m.at(x, i)
			variance[i] += m.covariance(x, i, i)
		}
	}
	return mean, variance
}

func finite(values ...float64) bool {
	for _, v := range values {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return false
		}
	}
	return true
}
