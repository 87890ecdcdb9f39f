package model

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/model/checked"
	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/search/tune"
	"github.com/ockham-gp/ockham/internal/text/spelling"
)

// Axis is the values of one hyperparameter.
type Axis struct {
	Name   string
	Values []float64
}

// Surface returns the best member's log evidence with a row for each value of a and
// a column for each of b. It gives values to an axis that has none.
func (p *Posterior) Surface(ctx context.Context, a, b *Axis) (*mat.Dense, error) {
	m := p.Best()
	if m.Posterior.Report().Kind == engine.NoEvidence {
		return nil, errors.New("a point estimate has no evidence to map; fit with a Bayesian prior, normal or ard")
	}
	if m.borrows() {
		return nil, errBorrows("evidence surface")
	}
	if !p.Complete() {
		return nil, fmt.Errorf("an evidence surface needs every row, and this model holds a sample; fit it to at most %d rows", checked.SampledRows)
	}
	problem := tune.Problem{Kernel: m.Hyper.Kernel.Kernel, Likelihood: m.Likelihood, Offset: m.Hyper.Offset}
	slotA, errA := m.axis(a)
	slotB, errB := m.axis(b)
	rows, err := m.Rows(p.Data)
	if err := errors.Join(errA, errB, err); err != nil {
		return nil, err
	}
	if slotA == slotB {
		return nil, fmt.Errorf("both axes are %s; name two different parameters", a.Name)
	}
	heights, jacobian := mat.NewDense(len(a.Values), len(b.Values), nil), m.Transform.LogJacobian(p.Data.Y)+m.LogRatio
	return heights, par.Try(ctx, len(a.Values), func(i int) error {
		objective := m.Method.Objective(rows)
		_, own := obs.Parameters(m.Likelihood)
		theta := slices.Concat(m.Hyper.Kernel.Theta, own)
		for k := range b.Values {
			theta[slotA], theta[slotB] = a.Values[i], b.Values[k]
			value, err := objective(ctx, problem.Hyper(theta), nil)
			if errors.Is(err, engine.ErrNumerical) || !frame.Finite(value) {
				value = math.Inf(-1)
			} else if err != nil {
				return err
			}
			heights.Set(i, k, value+jacobian)
		}
		return nil
	})
}

// axis returns the place in θ of the axis's parameter, and fills in its values.
func (m *Member) axis(axis *Axis) (int, error) {
	const points, reach = 41, 3.5
	slots, places, parameters := slices.Clone(m.Hyper.Kernel.Kernel.Slots), m.parameterSlots(), m.parameters()
	for _, own := range obs.Slots(m.Likelihood, 1) {
		own.Start = parameters[len(places)].Value
		places, slots = append(places, len(slots)), append(slots, own)
	}
	names := make([]string, len(parameters))
	for i, parameter := range parameters {
		names[i] = parameter.Name
	}
	i := slices.Index(names, axis.Name)
	if i < 0 {
		return 0, fmt.Errorf("there is no parameter %q; %s", axis.Name, spelling.Hint(axis.Name, names))
	}
	slot := slots[places[i]]
	if axis.Values = slices.Clone(axis.Values); len(axis.Values) == 0 {
		axis.Values = floats.Span(make([]float64, points), -reach, reach)
		for k, position := range axis.Values {
			axis.Values[k] = slot.At(position)
		}
	}
	if !frame.Finite(axis.Values...) || slot.Role != param.Location && slices.Min(axis.Values) <= 0 {
		return 0, fmt.Errorf("%s needs positive values to vary over; give its range", axis.Name)
	}
	return places[i], nil
}
