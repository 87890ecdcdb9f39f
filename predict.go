package ockham

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model"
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
	// Size is the exposure or the number of trials of each new count. A model that was
	// fitted with them needs it, and a size of 1 gives the rate or the chance as the Mean.
	Size []float64
	// Quantiles asks for those of a new observation at these probabilities.
	Quantiles []float64
	// Above and Below ask for the chance that a new observation is strictly above, or
	// strictly below, a threshold, as in PredictOptions{Above: new(0.9)}.
	Above, Below *float64
}

// Prediction has an entry in each field for every row asked about. Fields that
// do not apply to the model are nil.
type Prediction struct {
	// Mean, SD and the central interval from Lower to Upper are those of a new
	// observation, noise included.
	Mean, SD, Lower, Upper []float64
	// LatentMean and LatentSD are those of the function itself, without the noise.
	// For counts it is the log rate of one unit of exposure, or a trial's log odds. For
	// two classes it favours the last, and with more they are nil.
	LatentMean, LatentSD []float64
	// Class is the decision of least expected loss.
	Class []string
	// Probabilities has a column for each of the Posterior's Classes, averaged
	// over the posterior.
	Probabilities *mat.Dense

	// Median is that of a new observation. It differs from the Mean for a skewed target.
	Median []float64
	// Warnings name the first row at which an input lies far outside the training data.
	Warnings []string

	// Quantiles has a list for each of the options' Quantiles, with an entry for every row:
	// the least value that is not exceeded with that probability.
	Quantiles [][]float64
	// Above and Below are the chances that the options asked for. A count, a whole number
	// or a limit can equal the threshold, and that chance is in neither.
	Above, Below []float64

	_ struct{} // so that fields can be added
}

func newPrediction(p *model.Prediction, err error) (*Prediction, error) {
	if err != nil {
		return nil, failed(err)
	}
	return &Prediction{Mean: p.Mean, SD: p.SD, Lower: p.Lower, Upper: p.Upper, LatentMean: p.LatentMean, LatentSD: p.LatentSD, Class: p.Class, Probabilities: p.Probabilities, Median: p.Median,
		Quantiles: p.Quantiles, Above: p.Above, Below: p.Below}, nil
}

// Predict gives the predictive distribution at each row of x, whose columns are
// the training inputs in order. A row's answer does not depend on the other
// rows. With the exact engine a row costs O(n²) for n training rows.
//
// A bare matrix cannot say how its categories and dates were coded. For rows from
// another table, use [Posterior.PredictData].
func (p *Posterior) Predict(ctx context.Context, x mat.Matrix, options PredictOptions) (*Prediction, error) {
	return p.PredictData(ctx, Data{X: x}, options)
}

// PredictData is Predict for named columns, which it matches to the model as
// [Posterior.Align] does. It needs no target, and the data's NoiseSD and Size serve
// if the options have none.
func (p *Posterior) PredictData(ctx context.Context, data Data, options PredictOptions) (*Prediction, error) {
	points, request, err := p.request(data, options)
	if err != nil {
		return nil, err
	}
	out, err := newPrediction(model.Of(p).Predict(ctx, points, request))
	if err == nil {
		out.Warnings = model.Of(p).OutsideWarnings(points, data.Lines)
	}
	return out, err
}

// request puts rows to predict, and what is asked of them, in the model's terms.
func (p *Posterior) request(data Data, options PredictOptions) (frame.Points, model.Request, error) {
	points, err := model.Of(p).Data.Aligned(data)
	if err != nil {
		return nil, model.Request{}, err
	}
	if options.NoiseSD == nil {
		options.NoiseSD = data.NoiseSD
	}
	if options.Size != nil {
		data.Size = options.Size
	}
	tails := model.Tails{Quantiles: options.Quantiles, Above: options.Above, Below: options.Below}
	request := model.Request{Level: options.Level, NoiseSD: options.NoiseSD, Size: data.Size, Loss: options.Loss, Tails: tails}
	return points, request, model.Of(p).Data.Sizes(model.Of(p).Best().Likelihood, data, points.Len())
}

// Point is one row of a regression's [Prediction], with its 95% interval.
type Point struct {
	Mean     float64 `json:"mean"`
	SD       float64 `json:"sd"`
	Lower    float64 `json:"lower"`
	Upper    float64 `json:"upper"`
	LatentSD float64 `json:"latent_sd"`
	Median   float64 `json:"median"`
}

// PredictOne is Predict for one row of a regression, with the same digits. It
// is meant for inner loops: under the exact engine it runs on the caller's
// goroutine and, after the first call, allocates nothing. That call keeps a
// further copy of the factor, of 17 MB at most.
func (p *Posterior) PredictOne(x []float64) (Point, error) {
	point, err := model.Of(p).PredictOne(x)
	return result(Point(point), err)
}
