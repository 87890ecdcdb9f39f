package ockham

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/text/spelling"
)

// Axis is the values of one hyperparameter, named as in Summary.Parameters.
type Axis struct {
	Name   string    `json:"name"`
	Values []float64 `json:"values"`
}

// Surface is the log evidence on a grid of two hyperparameters.
type Surface struct {
	A, B Axis
	// LogEvidence has a row for each value of A and a column for each of B. It is
	// −Inf where it cannot be computed in double precision, which is null in JSON.
	LogEvidence *mat.Dense
}

// Surface computes the best model's evidence over two hyperparameters, holding
// the others at their fitted values. An axis without Values gets 41 around the
// fitted one. Each point costs about a third of a tuning step.
func (p *Posterior) Surface(ctx context.Context, a, b Axis) (*Surface, error) {
	m := p.best()
	if p.summary.EvidenceKind == EvidenceNone {
		return nil, errors.New("a point estimate has no evidence to map; fit with a Bayesian prior, normal or ard")
	}
	if !p.complete() {
		return nil, fmt.Errorf("an evidence surface needs every row, and this model holds a sample; fit it to at most %d rows", sampledRows)
	}
	slotA, errA := m.axis(&a)
	slotB, errB := m.axis(&b)
	rows, err := m.rows(p.data)
	if err := errors.Join(errA, errB, err); err != nil {
		return nil, err
	}
	if slotA == slotB {
		return nil, fmt.Errorf("both axes are %s; name two different parameters", a.Name)
	}
	s, failures := &Surface{a, b, mat.NewDense(len(a.Values), len(b.Values), nil)}, make([]error, len(a.Values))
	jacobian := m.logJacobian(p.data)
	par.For(ctx, len(a.Values), func(i int) {
		objective, h, theta := m.method.Objective(rows), m.hyper, append(slices.Clone(m.hyper.Kernel.Theta), m.noise)
		for k := 0; k < len(b.Values) && failures[i] == nil; k++ {
			theta[slotA], theta[slotB] = a.Values[i], b.Values[k]
			h.Kernel, h.Noise = h.Kernel.Kernel.At(theta), theta[len(theta)-1]
			value, err := objective(ctx, h, nil)
			if errors.Is(err, engine.ErrNumerical) || !finite(value) {
				value, err = math.Inf(-1), nil
			}
			s.LogEvidence.Set(i, k, value+jacobian)
			failures[i] = err
		}
	})
	if err := errors.Join(ctx.Err(), errors.Join(failures...)); err != nil {
		return nil, err
	}
	return s, nil
}

// axis returns the place in θ of the axis's parameter, and fills in its values.
func (m *member) axis(axis *Axis) (int, error) {
	const points, reach = 41, 3.5
	slots, parameters := m.hyper.Kernel.Kernel.Slots, m.parameters()
	places, names := append(m.parameterSlots(), len(slots)), make([]string, len(parameters))
	for i, parameter := range parameters {
		names[i] = parameter.Name
	}
	i := slices.Index(names, axis.Name)
	if i < 0 {
		return 0, fmt.Errorf("there is no parameter %q; %s", axis.Name, spelling.Hint(axis.Name, names))
	}
	slot := param.Slot{Start: m.noise}
	if places[i] < len(slots) {
		slot = slots[places[i]]
	}
	if axis.Values = slices.Clone(axis.Values); len(axis.Values) == 0 {
		axis.Values = floats.Span(make([]float64, points), -reach, reach)
		for k, position := range axis.Values {
			axis.Values[k] = slot.At(position)
		}
	}
	if !finite(axis.Values...) || slot.Role != param.Location && slices.Min(axis.Values) <= 0 {
		return 0, fmt.Errorf("%s needs positive values to vary over; give its range", axis.Name)
	}
	return places[i], nil
}
