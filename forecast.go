package ockham

import (
	"context"
	"slices"
	"time"

	"github.com/ockham-gp/ockham/internal/model"
)

// Forecast is a Prediction at the times that follow a series.
type Forecast struct {
	// Times are values of the model's first input.
	Times []float64
	*Prediction
	Warnings []string
	// Dates are the Times as dates, or nil if the input is a plain number.
	Dates []time.Time
}

// Forecast predicts the next horizon steps after the series' last period, even
// an excluded or partial one, continuing the calendar or the numeric step. A horizon of 0
// is the plan that [FitSeries] or the latest update was given. A model with drivers goes no
// further than that; for another plan, call [Posterior.PredictData].
func (p *Posterior) Forecast(ctx context.Context, horizon int, options PredictOptions) (*Forecast, error) {
	fitted := model.Of(p)
	rows, err := fitted.Future(horizon)
	if err != nil {
		return nil, failed(err)
	}
	times := slices.Clone(rows[0])
	f := &Forecast{Times: times}
	if f.Prediction, err = p.Predict(ctx, rows.Matrix(), options); err != nil {
		return nil, err
	}
	f.Prediction.Warnings = nil // a forecast is meant to leave the data, and has its own
	if calendar := fitted.Data.Columns[0].Calendar; calendar != nil {
		f.Dates = convert(times, calendar.Time)
	}
	f.Warnings, err = fitted.ForecastWarnings(ctx, times)
	return result(f, err)
}

// Steps returns the horizon that makes up a length of time after the series, such as "1y",
// "6w" or "30d"; see [dataset.Column.Steps].
func (p *Posterior) Steps(length string) (int, error) { return result(model.Of(p).Steps(length)) }

// Future returns the rows that [Posterior.Forecast] predicts, for [Posterior.Totals].
func (p *Posterior) Future(horizon int) (Data, error) {
	rows, err := model.Of(p).Future(horizon)
	if err != nil {
		return Data{}, failed(err)
	}
	return Data{X: rows.Matrix(), Inputs: p.Inputs()}, nil
}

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

// Totals predicts the sum of the rows in each period of a length such as "week", "month",
// "quarter" or "year", or with "all" the sum of them all. A row belongs to the period of its
// date. The options' quantiles and thresholds are of the sums.
//
// The rows' errors move together, so the interval is neither the sum of theirs nor that of
// independent rows. The Mean is the sum of theirs. The rest comes from a fixed set of joint
// draws, and an end of the interval is good to a few hundredths of a standard deviation. A
// period of n rows takes memory in proportion to n².
func (p *Posterior) Totals(ctx context.Context, rows Data, per string, options PredictOptions) (*Totals, error) {
	points, request, err := p.request(rows, options)
	if err != nil {
		return nil, err
	}
	periods, err := model.Of(p).Periods(points, per)
	if err != nil {
		return nil, failed(err)
	}
	t := &Totals{Warnings: []string{}}
	for _, period := range periods {
		if t.add(period); period.Shortfall != "" {
			t.Warnings = append(t.Warnings, period.Shortfall)
		}
	}
	t.Sums, err = newPrediction(model.Of(p).Totals(ctx, points, periods, request))
	return result(t, err)
}
