package ockham

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/mixture"
	"github.com/ockham-gp/ockham/internal/num/linalg"
)

// predictClasses averages the members' probabilities, and decides.
func (p *Posterior) predictClasses(ctx context.Context, x frame.Points, options PredictOptions) (*Prediction, error) {
	n, classes := x.Len(), p.data.classes
	if options.NoiseSD != nil {
		return nil, errors.New("a class has no measurement error; leave the known noise out")
	}
	if err := checkLoss(options.Loss, classes); err != nil {
		return nil, err
	}
	total, own := make([]float64, n*len(classes)), linalg.New(n, len(classes))
	for _, m := range p.weighted() {
		m.posterior.(engine.Classifier).Probabilities(ctx, x, own)
		floats.AddScaled(total, m.weight, own.Data)
	}
	out := &Prediction{Class: make([]string, n), Probabilities: mat.NewDense(n, len(classes), total)}
	out.LatentMean, out.LatentSD = p.latentMoments(ctx, x)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for i := range out.Class {
		row := out.Probabilities.RawRowView(i)
		if !finite(row...) || out.LatentSD != nil && !finite(out.LatentMean[i], out.LatentSD[i]) {
			return nil, fmt.Errorf("the prediction for row %d overflows; its inputs are too far from the training data", i+1)
		}
		out.Class[i] = classes[decide(row, options.Loss)]
	}
	return out, nil
}

// latentMoments returns nil unless every member has one latent function.
func (p *Posterior) latentMoments(ctx context.Context, x frame.Points) (mean, sd []float64) {
	members := p.weighted()
	for _, m := range members {
		if _, ok := m.posterior.(engine.Regressor); !ok {
			return nil, nil
		}
	}
	const block = 4096 // bounds the memory of a mixture with many members
	mean, sd = make([]float64, x.Len()), make([]float64, x.Len())
	means, variances, latent := make([][]float64, len(members)), make([][]float64, len(members)), make(mixture.Mixture, len(members))
	for i := range mean {
		for k, m := range members {
			if i%block == 0 {
				means[k], variances[k] = m.latent(ctx, x.Slice(i, min(i+block, x.Len())))
			}
			latent[k] = mixture.Component{Weight: m.weight, Mean: means[k][i%block], Variance: variances[k][i%block]}
		}
		mean[i], sd[i] = latent.Moments()
	}
	return mean, sd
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
			if v := loss.At(truth, decision); !(math.Abs(v) <= largestValue) {
				return fmt.Errorf("the loss of deciding %q for a true %q is %g; give a number within ±%g", classes[decision], classes[truth], v, largestValue)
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
