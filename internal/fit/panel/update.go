package panel

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/fit"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/model/checked"
	"github.com/ockham-gp/ockham/internal/text/notation"
)

// Update returns the panel given a fresh export. The forecaster fits dated series again. Others keep
// their hyperparameters, unless they are new, had failed, or have a driver's label that they have not seen.
func (p *Panel) Update(ctx context.Context, spec fit.Spec, data dataset.Data, window string, options fit.Options) (*Panel, error) {
	next := &Panel{Keys: p.Keys, Target: p.Target, NoiseColumn: p.NoiseColumn, Recipe: p.Recipe, Window: window, Changes: new(model.Changes)}
	data, err := next.adopt(p.Inputs, data)
	if err = cmp.Or(err, model.CheckWindow(window)); err != nil {
		return nil, err
	}
	given, exports, err := next.split(data)
	if err != nil {
		return nil, err
	}
	next.Series = slices.Clone(p.Series)
	for known, k := p.places(), 0; k < len(given); k++ {
		if _, old := known[given[k].id()]; !old {
			next.Series = append(next.Series, Series{Key: given[k].Key, Failure: "it is new"})
		}
	}
	slices.SortFunc(next.Series, byKey)
	siblings, places := make([]dataset.Data, len(next.Series)), next.places()
	var times [][]float64
	for k, s := range given {
		siblings[places[s.id()]], times = exports[k], append(times, knownTimes(exports[k]))
	}
	refitted, err := next.refresh(ctx, siblings, union(times), spec.Forecaster() && p.Time().Calendar != nil, options.Progress)
	if err != nil {
		return nil, err
	}
	wanted := slices.Clone(refitted)
	for i, s := range next.Series {
		if s.Failure != "" && siblings[i].X != nil {
			wanted, next.Changes.Added = append(wanted, i), next.Changes.Added+len(knownTimes(siblings[i]))
		}
	}
	if count := len(wanted) - len(refitted); count > 0 {
		next.Changes.Notes = append(next.Changes.Notes, fmt.Sprintf("found %d new series", count))
	}
	next.setTimeline(siblings)
	if err := next.fit(ctx, spec, siblings, wanted, options); err != nil {
		return nil, err
	}
	for _, i := range refitted {
		if s := next.Series[i]; s.Failure != "" { // to go on would lose its rows
			return nil, fault.Data("%s: %s", s.Name(), s.Failure)
		}
	}
	return next, nil
}

// adopt takes the old inputs with any new labels, and returns the data resampled and in those terms.
func (p *Panel) adopt(inputs []dataset.Column, data dataset.Data) (_ dataset.Data, err error) {
	if data.Inputs == nil {
		data.Inputs = inputs
	}
	written := notation.Open(inputs[p.Keys].Notation)
	if written.Series.Aggregate == string(dataset.Count) && data.Y == nil {
		data.Y, data.Labels = make([]float64, len(data.Labels)), nil
	}
	if !checked.IsRectangular(data) || data.Labels != nil {
		return data, fault.Data("the data has no rows, labels for a target, or fields that differ in size; give X and Y a row for each observation")
	}
	if err := model.CheckWholeDays(inputs[p.Keys], data); err != nil {
		return data, err
	}
	p.Inputs = model.WithLabels(inputs, data.Inputs)
	from := data.Inputs[checked.TimeInput(data)]
	if resampled := data.Groups != nil && notation.Open(from.Notation).Series.Aggregate != ""; !resampled {
		if data, err = p.aligned(data); err != nil {
			return data, err
		}
		data.Groups = frame.Keys(data.X, frame.All(p.Keys))
		if data, p.Changes.Notes, err = dataset.Resample(data, model.Resampling(p.Time())); err != nil {
			return data, err
		}
		from = data.Inputs[p.Keys]
	}
	skipped := slices.Clone(notation.Open(from.Notation).Series.Skipped)
	for i := 0; i < len(skipped) && from.Calendar != nil && p.Time().Calendar != nil; i++ {
		skipped[i] = p.Time().Calendar.Years(from.Calendar.Time(skipped[i]))
	}
	written.Series = written.Series.Skipping(skipped)
	p.Inputs[p.Keys].Notation = notation.Seal(written)
	return p.aligned(data)
}

func (p *Panel) aligned(data dataset.Data) (dataset.Data, error) {
	x, err := (&checked.Observations{Frame: frame.Frame{Columns: described(p.Inputs)}}).Aligned(data)
	if err == nil {
		data.X, data.Inputs, data.Target = x.Matrix(), p.Inputs, p.Target
	}
	return data, err
}

// refresh updates each fitted series from its export, which it replaces with all the series'
// rows. It lists the series that must be fitted again, which all must if it refits. The times are those of the whole export.
func (p *Panel) refresh(ctx context.Context, siblings []dataset.Data, times []float64, refits bool, progress Progress) (refit []int, err error) {
	type answer struct {
		Series
		model.Changes
		rows  dataset.Data
		refit bool
		err   error
	}
	var failed error
	_, err = each(ctx, p, p.fitted(), progress, "updating", func(i int, r *fit.Result) (a answer, _ error) {
		a.Series = p.Series[i]
		export := p.withZeros(siblings[i], r.Data, times)
		if export.X == nil {
			a.rows = r.SeriesRows()
			return a, nil
		}
		a.refit = r.Complete() && (refits || hasNewLabel(export, r.Data))
		var merged *model.Merged
		if merged, a.err = r.Merge(export, p.Window, dataset.Resampling{}, a.refit); a.err == nil {
			a.Changes, a.rows = merged.Changes, merged.Rows()
		}
		if a.err == nil && !a.refit {
			if r.Posterior, r.Warnings, a.err = merged.Update(ctx); a.err == nil {
				a.err = a.keep(ctx, r)
			}
		}
		return a, nil
	}, func(i int, a answer) {
		if a.err != nil && failed == nil { // to go on would lose its rows in silence
			failed = fmt.Errorf("%s: %w", a.Name(), a.err)
		}
		c := p.Changes
		c.Added, c.Revised, c.Unchanged, c.Dropped = c.Added+a.Added, c.Revised+a.Revised, c.Unchanged+a.Unchanged, c.Dropped+a.Dropped
		a.rows.Inputs = p.Inputs[p.Keys:]
		if p.Series[i], siblings[i] = a.Series, a.rows; a.refit {
			refit = append(refit, i)
		}
	})
	return refit, cmp.Or(err, failed)
}

// withZeros gives a series of sums or counts a zero for each new period before its first row in
// an export, where it may have none. The drivers keep their last values.
func (p *Panel) withZeros(export dataset.Data, old *checked.Observations, times []float64) dataset.Data {
	if how := dataset.Aggregate(notation.Open(p.Time().Notation).Series.Aggregate); how != dataset.Sum && how != dataset.Count {
		return export
	}
	last := frame.Ascending(old.X[0])[len(old.Y)-1]
	times = slices.DeleteFunc(slices.Clone(times), func(t float64) bool { return t <= old.X[0][last] || export.X != nil && t >= export.X.At(0, 0) })
	if len(times) == 0 {
		return export
	}
	x := old.X.Pick(slices.Repeat([]int{last}, len(times)))
	x[0] = times
	zeros := dataset.Data{Y: make([]float64, len(times)), Inputs: p.Inputs[p.Keys:], Target: p.Target}
	if export.X != nil {
		x = x.Join(frame.FromMatrix(export.X))
	}
	if old.NoiseSD != nil {
		zeros.NoiseSD = slices.Concat(zeros.Y, export.NoiseSD)
	}
	zeros.X, zeros.Y = x.Matrix(), append(zeros.Y, export.Y...)
	return zeros
}

// hasNewLabel relies on new labels going after the old ones.
func hasNewLabel(export dataset.Data, old *checked.Observations) bool {
	for d, c := range old.Columns {
		if c.IsCategory() && slices.Max(mat.Col(nil, d, export.X)) >= float64(len(c.Levels)) {
			return true
		}
	}
	return false
}
