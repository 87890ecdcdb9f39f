package ockham

import (
	"context"
	"time"

	"gonum.org/v1/gonum/mat"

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
	points, err := model.Of(p).Data.Aligned(data)
	if err != nil {
		return nil, err
	}
	if options.NoiseSD == nil {
		options.NoiseSD = data.NoiseSD
	}
	if options.Size != nil {
		data.Size = options.Size
	}
	if err := model.Of(p).Data.Sizes(model.Of(p).Best().Likelihood, data, points.Len()); err != nil {
		return nil, err
	}
	tails := model.Tails{Quantiles: options.Quantiles, Above: options.Above, Below: options.Below}
	out, err := newPrediction(model.Of(p).Predict(ctx, points, model.Request{Level: options.Level, NoiseSD: options.NoiseSD, Size: data.Size, Loss: options.Loss, Tails: tails}))
	if err == nil {
		out.Warnings = model.Of(p).OutsideWarnings(points, data.Lines)
	}
	return out, err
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

// Forecast is a Prediction at the times that follow a series.
type Forecast struct {
	// Times are values of the model's input.
	Times []float64
	*Prediction
	Warnings []string
	// Dates are the Times as dates, or nil if the input is a plain number.
	Dates []time.Time
}

// Forecast predicts the next horizon steps after the last training time,
// continuing the calendar or the numeric step. Time must be the only input.
func (p *Posterior) Forecast(ctx context.Context, horizon int, options PredictOptions) (*Forecast, error) {
	fitted := model.Of(p)
	times, err := fitted.Future(horizon)
	if err != nil {
		return nil, failed(err)
	}
	f := &Forecast{Times: times}
	if f.Prediction, err = p.Predict(ctx, mat.NewVecDense(horizon, times), options); err != nil {
		return nil, err
	}
	f.Prediction.Warnings = nil // a forecast is meant to leave the data, and has its own
	if calendar := fitted.Data.Columns[0].Calendar; calendar != nil {
		f.Dates = convert(times, calendar.Time)
	}
	f.Warnings, err = fitted.ForecastWarnings(ctx, times)
	return result(f, err)
}
