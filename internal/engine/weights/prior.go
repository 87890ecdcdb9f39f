package weights

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/common/design"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/feature"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// Prior is N(mean, scale²·covariance) on the weights of the kernel's first
// summand, a basis as written. The covariance may be singular. A level never
// seen gets the average mean and variance of its category's levels.
type Prior struct {
	mean []float64
	root mat.Dense // times its transpose, the covariance
}

// NewPrior factors the covariance. It works on the correlations, so that weights
// in very different units keep their digits.
func NewPrior(mean []float64, covariance mat.Symmetric) (*Prior, error) {
	const rounding = 1e-8
	sd, correlation, valid := make([]float64, len(mean)), mat.NewSymDense(len(mean), nil), true
	for i := range sd {
		sd[i] = math.Sqrt(covariance.At(i, i))
		for j := range i + 1 {
			if v := covariance.At(i, j); v != 0 {
				correlation.SetSym(i, j, v/sd[i]/sd[j])
				valid = valid && math.Abs(correlation.At(i, j)) < 1+rounding
			}
		}
	}
	var eigen mat.EigenSym
	if !valid || !eigen.Factorize(correlation, true) || eigen.Values(nil)[0] < -rounding {
		return nil, errors.New("the covariance gives some direction a negative variance; make it positive semi-definite")
	}
	prior, values := &Prior{mean: mean}, eigen.Values(nil)
	eigen.VectorsTo(&prior.root)
	prior.root.Apply(func(i, j int, v float64) float64 { return sd[i] * v * math.Sqrt(max(0, values[j])) }, &prior.root)
	return prior, nil
}

// affine is a prior as a change of variables, w = mean + root·(SD∘u), over all
// the features. Nil is no change.
type affine struct {
	mean []float64
	root linalg.Matrix
}

func (prior *Prior) over(features *cov.Features) (*affine, error) {
	if prior == nil {
		return nil, nil
	}
	described, first := features.Describe(), features.Within([]int{0})
	var covered []int
	var names []string
	for j, d := range described {
		if first[j] == 1 && d.Kind != feature.Unseen {
			covered, names = append(covered, j), append(names, d.Name)
		}
	}
	if len(prior.mean) != len(covered) {
		return nil, fmt.Errorf("the prior is for %d weights but the basis has %d (%v); give one dimension for each", len(prior.mean), len(covered), names)
	}
	a := &affine{make([]float64, len(described)), linalg.New(len(described), len(described))}
	for i, j := range covered {
		a.mean[j] = prior.mean[i]
		for k, column := range covered {
			a.root.Set(j, column, prior.root.At(i, k))
		}
	}
	for j, d := range described {
		if first[j] == 0 {
			a.root.Set(j, j, 1)
		} else if d.Kind == feature.Unseen {
			var variance float64
			levels := design.Levels(described, j)
			for _, level := range levels {
				a.mean[j] += a.mean[level] / float64(len(levels))
				variance += simd.Dot(a.root.Row(level), a.root.Row(level)) / float64(len(levels))
			}
			a.root.Set(j, j, math.Sqrt(variance))
		}
	}
	return a, nil
}

// whiten returns the problem [Φ·root, y − Φ·mean].
func (a *affine) whiten(ctx context.Context, t design.Triangle) design.Triangle {
	if a == nil {
		return t
	}
	p := t.Size()
	block, whitened := linalg.New(p+1, p+1), design.NewTriangle(p)
	linalg.Product(ctx, block.Slice(0, p, 0, p), 1, a.root, linalg.Transposed, t.Factor(), linalg.Plain, 0)
	copy(block.Row(p), t.Residual(a.mean))
	whitened.Absorb(design.Columns(block))
	return whitened
}

// apply returns the distribution of mean + root·v, given that of v.
func (a *affine) apply(ctx context.Context, v design.Linear) design.Linear {
	if a == nil {
		return v
	}
	w := design.Linear{Features: v.Features, Mean: make([]float64, len(v.Mean)), Root: linalg.New(len(v.Mean), len(v.Mean))}
	linalg.MulVec(w.Mean, a.root, linalg.Plain, v.Mean)
	simd.Axpy(w.Mean, 1, a.mean)
	linalg.Product(ctx, w.Root, 1, a.root, linalg.Plain, v.Root, linalg.Plain, 0)
	return w
}

func (a *affine) save(state engine.State) {
	if a != nil {
		state["prior"] = slices.Concat(a.mean, a.root.Data)
	}
}

func restoreAffine(state engine.State, p int) (*affine, error) {
	if state["prior"] == nil {
		return nil, nil
	}
	numbers, err := state.Take("prior", p+p*p)
	if err != nil {
		return nil, err
	}
	return &affine{numbers[:p], linalg.View(numbers[p:], p, p)}, nil
}
