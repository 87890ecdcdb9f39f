package site

import (
	"context"
	"errors"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Outcome is how an iteration ended.
type Outcome struct {
	LogEvidence float64
	Converged   bool
	// OwnSlope and OwnInformation are from the function OwnSlope, if a gradient took them.
	OwnSlope, OwnInformation float64
	// Stretch is the share of a change in the kernel's variance that the sites follow,
	// and that the evidence therefore does not feel.
	Stretch float64
	// Cavities are the rows' under the final sites, or very nearly, if the iteration found them.
	Cavities []obs.Normal
}

// Check rules out hyperparameters at which the evidence is not a number.
func (o Outcome) Check() error {
	if !frame.Finite(o.LogEvidence) {
		return engine.ErrNumerical
	}
	return nil
}

// Save adds the outcome to a state.
func (o Outcome) Save(state engine.State) engine.State {
	state["outcome"] = []float64{o.LogEvidence, 0}
	if o.Converged {
		state["outcome"][1] = 1
	}
	return state
}

// Read reads a saved outcome, whose evidence is of the given kind. The report
// has the warning unless it converged.
func Read(state engine.State, kind, warning string) (engine.Record, error) {
	outcome, err := state.Take("outcome", 2)
	if err != nil {
		return engine.Record{}, err
	}
	report := engine.Report{LogEvidence: outcome[0], Kind: kind}
	if outcome[1] == 0 {
		report.Unsettled, report.Warnings = true, []string{warning}
	}
	return engine.Record{Reported: report, Saved: state}, nil
}

// State saves the sites with the outcome that gave them.
func (s Sites) State(o Outcome) engine.State {
	return o.Save(engine.State{"precision": s.Precision, "shift": s.Shift})
}

// Posterior is a Gaussian process given sites. Under a likelihood of labels it
// is a Classifier too.
type Posterior struct {
	engine.Dual
	engine.Record
	likelihood obs.Site
	cavities   []obs.Normal // or nil
}

// Condition builds the posterior from the sites that settle finds, starting from
// none. Settle must leave the system as Solve would at those sites.
func Condition(ctx context.Context, l obs.Site, h engine.Hyper, rows engine.Rows, warning string, settle Evaluation) (engine.Posterior, error) {
	n := len(rows.Y)
	s, sites := NewSystem(gram(ctx, h, rows), linalg.New(n, n)), New(n)
	outcome, err := settle(ctx, s, h, rows, sites, false)
	if err != nil {
		return nil, err
	}
	record, err := Read(sites.State(outcome), engine.Approximate, warning)
	return s.posterior(l, h, rows, record, outcome.Cavities), err
}

func gram(ctx context.Context, h engine.Hyper, rows engine.Rows) linalg.Matrix {
	k, _ := engine.Share(h, func() (linalg.Matrix, error) {
		k := linalg.New(len(rows.Y), len(rows.Y))
		h.Kernel.Gram(ctx, k, rows.X)
		return k, nil
	})
	return k
}

// Restore builds the posterior from Sites.State with one factorisation. The
// warning is for sites that had not converged.
func Restore(ctx context.Context, l obs.Site, h engine.Hyper, rows engine.Rows, state engine.State, warning string) (engine.Posterior, error) {
	n := len(rows.Y)
	precision, errPrecision := state.Take("precision", n)
	shift, errShift := state.Take("shift", n)
	record, errRecord := Read(state, engine.Approximate, warning)
	if err := errors.Join(errPrecision, errShift, errRecord); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(precision, func(tau float64) bool { return !(tau >= 0) }) {
		return nil, errors.New("a site's precision is negative")
	}
	k := gram(ctx, h, rows)
	s := NewSystem(k, k)
	if h.IsSharing() {
		s.L = linalg.New(n, n)
	}
	if err := s.Solve(ctx, Sites{precision, shift}); err != nil {
		return nil, err
	}
	return s.posterior(l, h, rows, record, nil), nil
}

func (s *System) posterior(l obs.Site, h engine.Hyper, rows engine.Rows, record engine.Record, cavities []obs.Normal) *Posterior {
	return &Posterior{engine.Dual{Kernel: h.Kernel, X: rows.X, Offset: h.Offset, Alpha: s.Alpha, Scale: s.Root, Factor: s.L}, record, h.Site(l), cavities}
}

// Probabilities implements engine.Classifier.
func (p *Posterior) Probabilities(ctx context.Context, x frame.Points, dst linalg.Matrix) {
	Probabilities(ctx, p, p.likelihood, x, dst)
}

// Probabilities averages a likelihood of two labels over a latent function.
func Probabilities(ctx context.Context, latent engine.Regressor, l obs.Site, x frame.Points, dst linalg.Matrix) {
	engine.Blocks(ctx, x.Len(), func(from, to int) {
		mean, variance := make([]float64, to-from), make([]float64, to-from)
		latent.Latent(ctx, x.Slice(from, to), mean, variance)
		for i := range mean {
			p := dst.Row(from + i)
			p[0], p[1] = obs.Probabilities(l, mean[i], variance[i])
		}
	})
}

// Cavities fills in each training row's latent distribution given the other
// rows' sites, which is very nearly its leave-one-out prediction.
func (p *Posterior) Cavities(ctx context.Context, rows engine.Rows, mean, variance []float64) {
	for i, c := range p.cavities {
		mean[i], variance[i] = c.Mean, c.Variance
	}
	if p.cavities == nil {
		s := System{K: gram(ctx, engine.Hyper{Kernel: p.Kernel}, rows), L: p.Factor.Clone(), Root: p.Scale, Alpha: p.Alpha}
		s.Cavities(ctx, mean, variance)
	}
	simd.Affine(mean, mean, p.Offset, 1)
}
