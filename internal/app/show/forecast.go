package show

import (
	"context"
	"slices"

	"github.com/ockham-gp/ockham"
)

// Forecast is one as it is printed.
type Forecast struct {
	Rows            int
	Inputs, Results []Column
	Warnings        []string
	// Across counts the last rows, which are totals across many series.
	Across int
}

// Steps has a row for each of the forecast's, whose inputs are so many keys, time and the drivers.
// They are a plan if there are drivers or the horizon is 0.
func Steps(f *ockham.Forecast, keys, horizon int, classes []string, options ockham.PredictOptions) Forecast {
	columns := f.Data.Inputs
	inputs := slices.Replace(Inputs(columns, f.Data.X), keys, keys+1, Times(columns[keys], f.Times, horizon == 0 || len(columns) > keys+1)...)
	return Forecast{len(f.Times), inputs, append(Prediction(classes, f.Prediction), Tails(options, f.Prediction)...), f.Warnings, 0}
}

// Totals has a row for each period, after the keys of any series.
func Totals(totals *ockham.Totals, by []string, time string, options ockham.PredictOptions) Forecast {
	var inputs []Column
	for d, name := range by {
		inputs = append(inputs, Column{name, func(w RowWriter, row int) {
			if key := totals.Keys[row]; key != nil {
				w.Text(key[d])
			} else {
				w.Text("(all)")
			}
		}})
	}
	counts := Computed("steps", func(row int) float64 { return float64(totals.Steps[row]) })
	results := slices.Concat(Prediction(nil, totals.Sums), Tails(options, totals.Sums), []Column{counts})
	across := slices.DeleteFunc(slices.Clone(totals.Keys), func(key []string) bool { return key != nil })
	return Forecast{len(totals.Periods), append(inputs, Texts(time, totals.Periods)), results, totals.Warnings, len(across)}
}

// ForecastMany has the steps of many series, or their totals if there is a period.
func ForecastMany(ctx context.Context, m *ockham.Many, steps int, per string, options ockham.PredictOptions) (Forecast, error) {
	s := m.Summary()
	if per != "" {
		totals, err := m.Totals(ctx, steps, per, options)
		if err != nil {
			return Forecast{}, err
		}
		return Totals(totals, s.By, s.Inputs[0], options), nil
	}
	f, err := m.Forecast(ctx, steps, options)
	if err != nil {
		return Forecast{}, err
	}
	return Steps(f, len(s.By), steps, nil, options), nil
}
