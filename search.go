package ockham

import (
	"context"
	"errors"

	"github.com/ockham-gp/ockham/internal/cov"
	"github.com/ockham-gp/ockham/internal/search"
)

func (m Model) searches() bool { return m.tree().Name == "auto" }

func (m Model) validateSearch() error {
	if !m.searches() && m.tree().Any(func(leaf cov.Tree) bool { return leaf.Name == "auto" }) {
		return errors.New("kernel auto cannot be combined with other kernels; use it alone")
	}
	return nil
}

func (j job) fitSearch(context.Context) (*Posterior, error) {
	return nil, errors.New("kernel search is not available")
}

// periodStarts guesses the periods that the user left out.
func (j job) periodStarts(d *draft) [][]float64 {
	starts := search.PeriodStarts(d.Kernel, j.data.Frame, d.Rows.Y)
	for i := range starts {
		starts[i] = append(starts[i], d.Noise.Start)
	}
	return starts
}

func (p *Posterior) explain(context.Context) error { return nil }
