package ockham

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/mixture"
)

// Point is one row of a regression's [Prediction], with its 95% interval.
type Point struct {
	Mean     float64 `json:"mean"`
	SD       float64 `json:"sd"`
	Lower    float64 `json:"lower"`
	Upper    float64 `json:"upper"`
	LatentSD float64 `json:"latent_sd"`
}

// pointWork is the scratch space of one PredictOne.
type pointWork struct {
	x                frame.Points
	latent, observed mixture.Mixture
}

var pointWorks = sync.Pool{New: func() any { return new(pointWork) }}

// PredictOne is Predict for one row of a regression, with the same digits. It
// is meant for inner loops: under the exact engine it runs on the caller's
// goroutine and, after the first call, allocates nothing. That call keeps a
// further copy of the factor, of 17 MB at most.
func (p *Posterior) PredictOne(x []float64) (Point, error) {
	if p.best().likelihood != Gaussian {
		return Point{}, errors.New("PredictOne is for regression; use Predict for classes and counts")
	}
	if len(x) != len(p.data.Columns) {
		return Point{}, fmt.Errorf("x has %d values where %d belong; give one for each input", len(x), len(p.data.Columns))
	}
	w := pointWorks.Get().(*pointWork)
	defer pointWorks.Put(w)
	if len(w.x) != len(x) {
		w.x = frame.NewPoints(1, len(x))
	}
	for d := range x {
		w.x[d][0] = x[d]
		if err := checkColumn(p.data.Columns[d].Column, w.x[d]); err != nil {
			return Point{}, err
		}
	}
	w.latent, w.observed = w.latent[:0], w.observed[:0]
	knownNoise := p.data.typicalNoise()
	for _, m := range p.members {
		if m.weight > 0 {
			latent := m.latentAt(w.x)
			w.latent, w.observed = append(w.latent, latent), append(w.observed, m.observed(latent, knownNoise))
		}
	}
	point := describePoint(w.latent, &w.observed, defaultLevel)
	return point, point.check(0)
}

func (m *member) latentAt(x frame.Points) mixture.Component {
	c := mixture.Component{Weight: m.weight, Log: m.log}
	if dense, ok := m.posterior.(interface{ AsDual() *engine.Dual }); ok {
		c.Mean, c.Variance = dense.AsDual().LatentAt(x)
		c.Mean, c.Variance = c.Mean+m.at(x, 0), c.Variance+m.covariance(x, 0, 0)
		return c
	}
	mean, variance := m.latent(context.Background(), x)
	c.Mean, c.Variance = mean[0], variance[0]
	return c
}

const defaultLevel = 0.95

func describePoint(latent mixture.Mixture, y distribution, level float64) Point {
	point := Point{Lower: y.Quantile((1 - level) / 2), Upper: y.Quantile((1 + level) / 2)}
	point.Mean, point.SD = y.Moments()
	_, point.LatentSD = latent.Moments()
	return point
}

func (point Point) check(row int) error {
	if !finite(point.Mean, point.SD, point.Lower, point.Upper, point.LatentSD) {
		return fmt.Errorf("the prediction for row %d overflows; its inputs are too far from the training data", row+1)
	}
	return nil
}
