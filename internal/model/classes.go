package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model/checked"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/obs"
)

// predictClasses averages the members' probabilities, and decides.
func (p *Posterior) predictClasses(ctx context.Context, x frame.Points, r Request) (*Prediction, error) {
	n, classes := x.Len(), p.Data.Classes
	if r.NoiseSD != nil {
		return nil, errors.New("a class has no measurement error; leave the known noise out")
	}
	if err := checkLoss(r.Loss, classes); err != nil {
		return nil, fault.Mark(fault.ErrData, err)
	}
	total, own, oneFunction := make([]float64, n*len(classes)), linalg.New(n, len(classes)), true
	for _, m := range p.weighted() {
		m.probabilities(ctx, x, own)
		floats.AddScaled(total, m.Weight, own.Data)
		_, has := m.Posterior.(engine.Regressor)
		oneFunction = oneFunction && has
	}
	out := &Prediction{Class: make([]string, n), Probabilities: mat.NewDense(n, len(classes), total), Truth: r.Truth}
	for i := range out.Class {
		row := out.Probabilities.RawRowView(i)
		if err := checkOverflow("prediction", i, row...); err != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
		out.Class[i] = classes[decide(row, r.Loss)]
	}
	if !oneFunction {
		return out, ctx.Err()
	}
	out.makeLatent(n, r)
	return out, p.mixInParallel(ctx, n, latentAt(ctx, x), func(i int, y obs.Mixture) error {
		out.setLatent(i, y, r)
		return checkOverflow("prediction", i, out.LatentMean[i], out.LatentSD[i])
	})
}

// probabilities averages a row over guesses at any gap whose meaning training could not
// teach, so that the answer is less sure by what the gap hides.
func (m *Member) probabilities(ctx context.Context, x frame.Points, dst linalg.Matrix) {
	classifier := m.Posterior.(engine.Classifier)
	classifier.Probabilities(ctx, m.encode(x), dst)
	rows, guesses := m.Encoding.Guesses(x, m.columns)
	own := linalg.New(len(rows), dst.Cols)
	for k, guess := range guesses {
		classifier.Probabilities(ctx, m.encode(guess), own)
		for r, i := range rows {
			share := 1 / float64(k+1)
			floats.Scale(1-share, dst.Row(i))
			floats.AddScaled(dst.Row(i), share, own.Row(r))
		}
	}
	m.correctOdds(x, dst)
}

func checkLoss(loss mat.Matrix, classes []string) error {
	if loss == nil {
		return nil
	}
	rows, columns := frame.Dims(loss)
	if rows != len(classes) || columns != len(classes) {
		return fmt.Errorf("the loss matrix is %d × %d for %d classes; give it a row and a column for each", rows, columns, len(classes))
	}
	for truth := range classes {
		for decision := range classes {
			if v := loss.At(truth, decision); !(math.Abs(v) <= checked.LargestValue) {
				return fmt.Errorf("the loss of deciding %q for a true %q is %g; give a number within ±%g", classes[decision], classes[truth], v, checked.LargestValue)
			}
		}
	}
	return nil
}

// decide returns the class of least expected loss, and of equals the first.
func decide(probabilities []float64, loss mat.Matrix) int {
	if loss == nil {
		return floats.MaxIdx(probabilities)
	}
	risks := make([]float64, len(probabilities))
	for truth, p := range probabilities {
		for decision := range risks {
			risks[decision] += p * loss.At(truth, decision)
		}
	}
	return floats.MinIdx(risks)
}
