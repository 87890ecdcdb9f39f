package ockham

import (
	"context"
	"errors"

	"github.com/ockham-gp/ockham/internal/cov"
	"github.com/ockham-gp/ockham/kernel"
)

// Weight is the posterior of one weight of a linear model.
type Weight struct {
	Name string  `json:"name"`
	Mean float64 `json:"mean"`
	SD   float64 `json:"sd"`
}

func (m Model) isLinear() bool        { return m.Basis.String() != "" }
func (m Model) validateLinear() error { return nil }
func linearEngines() []engineKind     { return nil }

func (j job) fitLinear(context.Context) (*Posterior, error) {
	return nil, errors.New("linear models are not available")
}

func (p *Posterior) describeWeights(context.Context) error { return nil }

func (o LoadOptions) parse(text string) (cov.Tree, error) {
	k, err := kernel.Parse(text, o.Kernels...)
	return treeOf(k), err
}
