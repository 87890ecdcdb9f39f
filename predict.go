package ockham

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/mixture"
)

// PredictOptions adjust a prediction. The zero value works.
type PredictOptions struct {
	// Level is the probability inside the interval; 0.95 if zero.
	Level float64
	// NoiseSD is the known noise of each new observation. If the model was
	// trained with known noise and this is nil, it is the root mean square of
	// the training rows'.
	NoiseSD []float64
	// Loss, for a classifier, has the cost of each decision (by column) for each
	// true class (by row), in the order of Classes. If nil, every error costs 1.
	Loss mat.Matrix
}

// Prediction has an entry in each field for every row asked about. Fields that
// do not apply to the model are nil.
type Prediction struct {
	// Mean, SD and the central interval from Lower to Upper are those of a new
	// observation, noise included.
	Mean, SD, Lower, Upper []float64
	// LatentMean and LatentSD are those of the function itself, without the noise.
	// For counts it is the log rate, and for two classes it favours the last. With
	// more classes they are nil.
	LatentMean, LatentSD []float64
	// Class is the decision of least expected loss.
	Class []string
	// Probabilities has a column for each of the Posterior's Classes, averaged
	// over the posterior.
	Probabilities *mat.Dense

	logDensity []float64 // of the true values, when scoring
}

// Predict gives the predictive distribution at each row of x, whose columns are
// the training inputs in order. A row's answer does not depend on the other
// rows. With the exact engine a row costs O(n²) for n training rows.
func (p *Posterior) Predict(ctx context.Context, x mat.Matrix, options PredictOptions) (*Prediction, error) {
	points, err := p.data.points(x)
	if err != nil {
		return nil, err
	}
	return p.predict(ctx, points, options, nil)
}

// predict also records the density of the true values, if given.
func (p *Posterior) predict(ctx context.Context, x frame.Points, options PredictOptions, truth []float64) (*Prediction, error) {
	options.Level = cmp.Or(options.Level, defaultLevel)
	if !(options.Level > 0 && options.Level < 1) {
		return nil, fmt.Errorf("the level is %g; give a probability between 0 and 1, such as 0.95", options.Level)
	}
	if err := checkNoise(options.NoiseSD, x.Len()); err != nil {
		return nil, err
	}
	if p.data.classes != nil {
		return p.predictClasses(ctx, x, options)
	}
	if options.Loss != nil {
		return nil, errors.New("a loss matrix decides between classes, and this model predicts numbers; leave it out")
	}
	n, members := x.Len(), p.weighted()
	out := newPrediction(n, truth != nil)
	knownNoise := p.knownNoise(options)
	// Blocks bound the memory of a mixture with many members.
	block := max(256, (1<<20)/len(members))
	means, variances := make([][]float64, len(members)), make([][]float64, len(members))
	latent, observed := make(mixture.Mixture, len(members)), make(mixture.Mixture, len(members))
	for from := 0; from < n; from += block {
		to := min(n, from+block)
		for k, m := range members {
			means[k], variances[k] = m.latent(ctx, x.Slice(from, to))
		}
		for i := from; i < to; i++ {
			if (i-from)%256 == 0 && ctx.Err() != nil {
				return nil, ctx.Err()
			}
			for k, m := range members {
				latent[k] = mixture.Component{Weight: m.weight, Mean: means[k][i-from], Variance: variances[k][i-from], Log: m.log}
				observed[k] = m.observed(latent[k], knownNoise(i))
			}
			var y distribution = &observed
			if p.best().likelihood == Poisson {
				y = countDistribution(latent)
			}
			if err := out.set(i, latent, y, options.Level, truth).check(i); err != nil {
				return nil, err
			}
		}
	}
	return out, nil
}

// distribution is the predictive distribution of one number.
type distribution interface {
	Moments() (mean, sd float64)
	Quantile(p float64) float64
	LogDensity(y float64) float64
}

func newPrediction(rows int, scored bool) *Prediction {
	fields := frame.NewPoints(rows, 6)
	out := &Prediction{Mean: fields[0], SD: fields[1], Lower: fields[2], Upper: fields[3], LatentMean: fields[4], LatentSD: fields[5]}
	if scored {
		out.logDensity = make([]float64, rows)
	}
	return out
}

func (out *Prediction) set(i int, latent mixture.Mixture, y distribution, level float64, truth []float64) Point {
	point := describePoint(latent, y, level)
	out.Mean[i], out.SD[i], out.Lower[i], out.Upper[i], out.LatentSD[i] = point.Mean, point.SD, point.Lower, point.Upper, point.LatentSD
	out.LatentMean[i], _ = latent.Moments()
	if truth != nil {
		out.logDensity[i] = y.LogDensity(truth[i])
	}
	return point
}

// observed adds the noise to the function.
func (m *member) observed(latent mixture.Component, knownSD float64) mixture.Component {
	latent.Variance += m.noise * m.noise
	if knownSD > 0 {
		median, _ := mixture.Component{Mean: latent.Mean, Log: m.log}.Moments()
		latent.Variance += m.knownVariance(knownSD, median)
	}
	return latent
}

func (p *Posterior) knownNoise(options PredictOptions) func(row int) float64 {
	if options.NoiseSD != nil {
		return func(row int) float64 { return options.NoiseSD[row] }
	}
	typical := p.data.typicalNoise()
	return func(int) float64 { return typical }
}

func (o *observations) typicalNoise() float64 {
	return floats.Norm(o.noiseSD, 2) / math.Sqrt(float64(len(o.y)))
}
