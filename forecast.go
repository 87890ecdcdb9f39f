package ockham

import (
	"context"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model"
)

// Forecast is a Prediction at the times that follow a series.
type Forecast struct {
	// Times are values of the model's time input.
	Times []float64
	*Prediction
	Warnings []string
	// Dates are the Times as dates, or nil if the input is a plain number. Read a whole day by
	// its Date or Format, in the zone that it has: a saved model keeps no rules of daylight saving.
	Dates []time.Time
	// Keys is set by [Many.Forecast], and has the series of each entry.
	Keys [][]string
	// Data has the inputs of each entry, with the drivers of any plan. JSON leaves it out.
	Data Data
}

// newForecast takes the rows that were predicted, whose inputs are so many keys, time and the drivers.
func newForecast(rows Data, keys int, prediction *Prediction, warnings []string) *Forecast {
	f := &Forecast{Times: mat.Col(nil, keys, rows.X), Prediction: prediction, Warnings: append([]string{}, warnings...), Data: rows}
	if calendar := rows.Inputs[keys].Calendar; calendar != nil {
		f.Dates = convert(f.Times, calendar.Time)
	}
	for i := 0; keys > 0 && i < len(f.Times); i++ {
		key := make([]string, keys)
		for d := range key {
			key[d] = rows.Inputs[d].Format(rows.X.At(i, d))
		}
		f.Keys = append(f.Keys, key)
	}
	return f
}

// Forecast predicts the next horizon steps after the series' last period, even
// an excluded or partial one, continuing the calendar or the numeric step. A horizon of 0
// is the plan that [FitSeries] or the latest update was given. A model with drivers goes no
// further than that; for another plan, call [Posterior.PredictData].
func (p *Posterior) Forecast(ctx context.Context, horizon int, options PredictOptions) (*Forecast, error) {
	points, request, err := p.future(horizon, options)
	if err != nil {
		return nil, err
	}
	prediction, err := newPrediction(model.Of(p).Predict(ctx, points, request))
	if err != nil {
		return nil, err
	}
	warnings, err := model.Of(p).ForecastWarnings(ctx, points[0])
	return result(newForecast(Data{X: points.Matrix(), Inputs: p.Inputs()}, 0, prediction, warnings), err)
}

// future is request for the rows of a forecast.
func (p *Posterior) future(horizon int, options PredictOptions) (frame.Points, model.Request, error) {
	rows, err := model.Of(p).Future(horizon)
	if err != nil {
		return nil, model.Request{}, failed(err)
	}
	return p.request(Data{X: rows.Matrix()}, options)
}

// Steps returns the horizon that makes up a length of time after the series, such as "1y",
// "6w" or "30d"; see [dataset.Column.Steps].
func (p *Posterior) Steps(length string) (int, error) { return result(model.Of(p).Steps(length)) }

// Totals are sums of new observations over periods. Each field has an entry for every period.
type Totals struct {
	// Keys is set by [Many.Totals]. It has each entry's series, or nil for a total across them all.
	Keys [][]string `json:"keys,omitempty"`
	// Periods are in order, and named as in "2024-01", "2024-Q1" or "2024". The total of all
	// the rows is named by its first and last time, as in "2024-01..2024-06".
	Periods []string `json:"periods"`
	// Steps counts the rows that were added up.
	Steps []int `json:"steps"`
	// Partial marks a period that the rows cover only in part. A warning names it too.
	Partial []bool `json:"partial"`
	// Sums describes each sum, noise included. Its LatentMean and LatentSD are those of the
	// sum without the noise, in the target's units even for counts.
	Sums     *Prediction `json:"sums"`
	Warnings []string    `json:"warnings"`
}

func (t *Totals) add(period model.Period) {
	t.Periods, t.Steps, t.Partial = append(t.Periods, period.Name), append(t.Steps, len(period.Rows)), append(t.Partial, period.Shortfall != "")
}

// Totals adds up the rows of [Posterior.Forecast] in each period of a length such as "week",
// "month", "quarter" or "year", or with "all" over the whole horizon. A row belongs to the period
// of its date. The options' quantiles and thresholds are of the sums.
//
// The rows' errors move together, so the interval is neither the sum of theirs nor that of
// independent rows. The Mean is the sum of theirs. The rest comes from a fixed set of joint
// draws, and an end of the interval is good to a few hundredths of a standard deviation. A
// period of n rows takes memory in proportion to n².
func (p *Posterior) Totals(ctx context.Context, horizon int, per string, options PredictOptions) (*Totals, error) {
	points, request, err := p.future(horizon, options)
	if err != nil {
		return nil, err
	}
	periods, err := model.Of(p).Periods(points, per)
	if err != nil {
		return nil, failed(err)
	}
	warnings, err := model.Of(p).ForecastWarnings(ctx, points[0])
	if err != nil {
		return nil, failed(err)
	}
	t := &Totals{Warnings: append([]string{}, warnings...)}
	for _, period := range periods {
		if t.add(period); period.Shortfall != "" {
			t.Warnings = append(t.Warnings, period.Shortfall)
		}
	}
	t.Sums, err = newPrediction(model.Of(p).Totals(ctx, points, periods, request))
	return result(t, err)
}
