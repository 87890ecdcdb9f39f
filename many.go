package ockham

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/base/atomicfile"
	"github.com/ockham-gp/ockham/internal/fit"
	"github.com/ockham-gp/ockham/internal/fit/panel"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/model/checked"
)

// Many is a fitted model for each of many series, such as the sales of every store. It holds a
// few thousand bytes for each, and a call conditions them again, on all cores. It is
// immutable, and safe for concurrent use.
//
// A series that cannot answer a call is left out and named in its warnings, unless none can.
type Many struct {
	panel    *panel.Panel
	progress panel.Progress
}

// FitMany is [FitSeries] for each combination of the levels of the inputs named by, which are
// categories. The rows may come in any order. A series that cannot be fitted is named in the
// Summary, and stops nothing. The options' Progress also hears of the result's long calls.
func FitMany(ctx context.Context, m Model, data Data, by []string, options Options) (*Many, error) {
	p, err := panel.Fit(ctx, m.spec(), data, by, options.inner())
	if err != nil {
		return nil, failed(err)
	}
	p.Recipe, err = writeRecipe(m, options)
	return result(&Many{p, options.inner().Progress}, err)
}

// BacktestMany is [Backtest] for [FitMany]. The scores pool all the series, and Series has those
// of each. A horizon counts the times of the whole table, and one season serves all.
//
//	v, err := ockham.BacktestMany(ctx, ockham.Model{}, data, []string{"store"}, ockham.Origins{Horizon: 3}, ockham.Options{})
func BacktestMany(ctx context.Context, m Model, data Data, by []string, origins Origins, options Options) (*Validation, error) {
	p, found, err := panel.Backtest(ctx, m.spec(), data, by, fit.Origins(origins), options.inner())
	v, err := newValidation(MethodBacktest, found, err)
	if err == nil {
		v.Series = summariseSeries(p)
	}
	return v, err
}

// ManySummary is what [FitMany] found.
type ManySummary struct {
	Rows   int    `json:"rows"` // of all the series
	Target string `json:"target"`
	// By names the inputs that tell the series apart, and Inputs time and then the drivers.
	By          []string `json:"by"`
	Inputs      []string `json:"inputs"`
	NoiseColumn string   `json:"noise_column,omitempty"`
	// Series are in order of their keys, with store 2 before store 10.
	Series []SeriesSummary `json:"series"`
	// Holdout pools the series' own.
	Holdout *Scores `json:"holdout,omitempty"`
	// Update adds up what the latest update did.
	Update *Changes `json:"update,omitempty"`
	// Warnings has one for each kind, which counts its series and names the first few.
	Warnings []string `json:"warnings"`
}

// SeriesSummary is a line about one of many series.
type SeriesSummary struct {
	Key  []string `json:"key"`
	Rows int      `json:"rows"`
	// First and Last are the times of its first and last values.
	First string `json:"first,omitempty"`
	Last  string `json:"last,omitempty"`
	// Level is the mean of its last 12 values, or in a backtest of those that were forecast.
	Level float64 `json:"level"`
	// Surprise is how many standard deviations its last value lies above what the others predict.
	Surprise float64 `json:"surprise"`
	// Scores are those of a holdout or a backtest.
	Scores *Scores `json:"scores,omitempty"`
	// Failure says why it could not be fitted, if so.
	Failure  string   `json:"failure,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// Summary returns a copy of what the fit found.
func (m *Many) Summary() ManySummary {
	p, names := m.panel, frame.Names(m.panel.Inputs)
	s := ManySummary{Target: p.Target, By: slices.Clip(names[:p.Keys]), Inputs: names[p.Keys:], NoiseColumn: p.NoiseColumn, Series: summariseSeries(p), Holdout: keptScores(p.Holdout)}
	s.Warnings = append([]string{}, p.Warnings()...)
	for _, series := range p.Series {
		s.Rows += series.Rows
	}
	if s.Update = (*Changes)(copyOf(p.Changes)); s.Update != nil {
		s.Update.Notes = slices.Clone(s.Update.Notes)
	}
	return s
}

func summariseSeries(p *panel.Panel) []SeriesSummary {
	return convert(p.Series, func(s panel.Series) SeriesSummary {
		line := SeriesSummary{Key: slices.Clone(s.Key), Rows: s.Rows, Level: s.Level, Surprise: s.Surprise, Scores: keptScores(s.Scores), Failure: s.Failure, Warnings: slices.Clone(s.Warnings)}
		if s.Failure == "" || s.Scores != nil {
			line.First, line.Last = p.Time().Format(s.First), p.Time().Format(s.Last)
		}
		return line
	})
}

func keptScores(s *panel.Scores) *Scores {
	if s == nil {
		return nil
	}
	return Scores{Rows: s.Rows, RegressionScores: RegressionScores(s.NumberScores), R2: s.R2, Baseline: (*Baseline)(s.Baseline), MASE: s.MASE}.clone()
}

// Inputs describes the columns that tell the series apart, then time, and then any drivers.
func (m *Many) Inputs() []dataset.Column { return checked.CloneColumns(m.panel.Inputs) }

// Series returns the model of the series with a key, which has a label for each of the Summary's By.
// Each call conditions it anew, so keep the result to serve one series often:
//
//	p, err := many.Series(ctx, "Airport", "coffee")
func (m *Many) Series(ctx context.Context, key ...string) (*Posterior, error) {
	i := slices.IndexFunc(m.panel.Series, func(s panel.Series) bool { return slices.Equal(s.Key, key) })
	if i < 0 {
		return nil, failed(m.panel.NoSeries(key))
	}
	r, err := m.panel.Open(ctx, i)
	return result(newPosterior(ctx, r, err))
}

// Steps is as [Posterior.Steps].
func (m *Many) Steps(length string) (int, error) { return result(m.panel.Steps(length)) }

// Forecast is [Posterior.Forecast] for every series, in order of key and then of time. All start
// after the table's last period, even a series that ended earlier, unless most did: each then
// continues from its own end.
func (m *Many) Forecast(ctx context.Context, horizon int, options PredictOptions) (*Forecast, error) {
	rows, found, warnings, err := m.panel.Forecast(ctx, horizon, options.forMany(), m.progress)
	prediction, err := newPrediction(found, err)
	if err != nil {
		return nil, err
	}
	return newForecast(rows, m.panel.Keys, prediction, warnings), nil
}

// PredictData is [Posterior.PredictData] for the rows whose series has a model. It lists
// those in order, and the prediction has an entry for each:
//
//	answered, p, err := many.PredictData(ctx, data, ockham.PredictOptions{})
//	for i, row := range answered {
//		fmt.Println(row, p.Mean[i])
//	}
func (m *Many) PredictData(ctx context.Context, data Data, options PredictOptions) (answered []int, _ *Prediction, _ error) {
	request := options.forMany()
	if request.NoiseSD = options.NoiseSD; options.NoiseSD == nil {
		request.NoiseSD = data.NoiseSD
	}
	answered, found, warnings, err := m.panel.Predict(ctx, data, request)
	prediction, err := newPrediction(found, err)
	if err == nil {
		prediction.Warnings = warnings
	}
	return answered, prediction, err
}

func (o PredictOptions) forMany() model.Request {
	return model.Request{Level: o.Level, Loss: o.Loss, Tails: model.Tails{Quantiles: o.Quantiles, Above: o.Above, Below: o.Below}}
}

// Totals is [Posterior.Totals] for the forecast of every series, followed by the totals across
// them. Those allow for the series' moving together, as much as the errors of their forecasts
// from each past row did.
func (m *Many) Totals(ctx context.Context, horizon int, per string, options PredictOptions) (*Totals, error) {
	found, err := m.panel.Totals(ctx, horizon, per, options.forMany(), m.progress)
	if err != nil {
		return nil, failed(err)
	}
	t := &Totals{Keys: convert(found.Keys, slices.Clone), Warnings: append([]string{}, found.Warnings...)}
	for _, period := range found.Periods {
		t.add(period)
	}
	t.Sums, err = newPrediction(found.Sums, nil)
	return t, err
}

// Anomalies is [Posterior.Anomalies] for every series. The chance of a false alarm is of any among them all.
func (m *Many) Anomalies(ctx context.Context, options AnomalyOptions) (*Anomalies, error) {
	level, falseAlarms, err := options.settled()
	if err != nil {
		return nil, err
	}
	data, found, warnings, err := m.panel.Anomalies(ctx, level, falseAlarms, m.progress)
	if err != nil {
		return nil, failed(err)
	}
	return &Anomalies{Rows: found.Rows, Data: data, Mean: found.Mean, Lower: found.Lower, Upper: found.Upper, PValue: found.PValue, Warnings: warnings}, nil
}

// Update is [Posterior.UpdateWith] for every series. One that is new, or has a new label of a
// driver, is fitted as [FitMany] would. In a series of sums or counts, a new period with no rows is zero.
//
//	many, err = many.Update(ctx, yesterday, ockham.UpdateOptions{})
func (m *Many) Update(ctx context.Context, data Data, options UpdateOptions) (*Many, error) {
	spec, fitting, err := readRecipe(m.panel.Recipe)
	if err != nil {
		return nil, failed(err)
	}
	fitting.Progress = m.progress
	next, err := m.panel.Update(ctx, spec, data, options.window(m.panel.Window), fitting)
	return result(&Many{next, m.progress}, err)
}

// Write writes all the series as one model file, for [ReadMany].
func (m *Many) Write(w io.Writer) error { return m.panel.Write(w) }

// Save is as [Posterior.Save], for [LoadMany].
func (m *Many) Save(path string) error { return atomicfile.Write(path, m.Write) }

// LoadMany is [Load] for many series:
//
//	many, err := ockham.LoadMany(ctx, "stores.ockham", ockham.LoadOptions{})
func LoadMany(ctx context.Context, path string, options LoadOptions) (*Many, error) {
	return load(ctx, path, options, ReadMany)
}

// ReadMany is [Read] for many series. It is quick, since it conditions none of them.
func ReadMany(ctx context.Context, r io.Reader, options LoadOptions) (*Many, error) {
	in := &source{Reader: r}
	p, err := panel.Read(in)
	if err = cmp.Or(ctx.Err(), in.err, failed(err)); err != nil {
		return nil, err
	}
	return &Many{p, Options{Progress: options.Progress}.inner().Progress}, nil
}
