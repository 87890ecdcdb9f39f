package panel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/fit"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/model/checked"
	"github.com/ockham-gp/ockham/internal/model/modelfile"
	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/text/notation"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// Progress is told how many series a call has done. It may be nil.
type Progress func(stage string, done, total int)

// each opens the listed series on all cores and asks something of them. It hands over the answers
// in order, a batch at a time, so that they need not all be held. A series that cannot answer
// gets a warning, unless none can.
func each[T any](ctx context.Context, p *Panel, listed []int, progress Progress, stage string, ask func(i int, r *fit.Result) (T, error), take func(i int, answer T)) (warnings []string, err error) {
	const batchSize = 128
	var failures tally
	var first error
	var answered, done int
	for batch := range slices.Chunk(listed, batchSize) {
		answers, errs := make([]T, len(batch)), make([]error, len(batch))
		par.For(ctx, len(batch), func(k int) {
			var r *fit.Result
			if r, errs[k] = p.Open(ctx, batch[k]); errs[k] == nil {
				answers[k], errs[k] = ask(batch[k], r)
			}
		})
		for k, i := range batch {
			switch err := cmp.Or(ctx.Err(), errs[k]); {
			case ctx.Err() != nil || errors.Is(err, modelfile.ErrDamaged) || errors.Is(err, modelfile.ErrNewer):
				return nil, err
			case err != nil:
				failures.add(p.Series[i], "left out: "+err.Error())
				first = cmp.Or(first, err)
			default:
				take(i, answers[k])
				answered++
			}
		}
		if done += len(batch); progress != nil {
			progress(stage, done, len(listed))
		}
	}
	if answered == 0 && first != nil {
		return nil, first
	}
	return failures.lines(), nil
}

// fitted lists the series that have a model.
func (p *Panel) fitted() []int {
	return slices.DeleteFunc(frame.All(len(p.Series)), func(i int) bool { return p.Series[i].Failure != "" })
}

// places finds a series by its id.
func (p *Panel) places() map[string]int {
	places := map[string]int{}
	for i, s := range p.Series {
		places[s.id()] = i
	}
	return places
}

// rows gathers the points of several series under the panel's inputs.
type rows struct {
	*Panel
	x     frame.Points
	codes []func(string) (int, bool)
}

func (p *Panel) newRows() *rows {
	r := &rows{Panel: p, x: make(frame.Points, len(p.Inputs))}
	for _, key := range p.Inputs[:p.Keys] {
		r.codes = append(r.codes, notation.Finder(key.Levels))
	}
	return r
}

func (r *rows) add(series int, x frame.Points) {
	for d, label := range r.Series[series].Key {
		code, _ := r.codes[d](label)
		r.x[d] = append(r.x[d], slices.Repeat([]float64{float64(code)}, x.Len())...)
	}
	for d, values := range x {
		r.x[r.Keys+d] = append(r.x[r.Keys+d], values...)
	}
}

func (r *rows) data() dataset.Data {
	return dataset.Data{X: r.x.Matrix(), Inputs: checked.CloneColumns(r.Inputs), Target: r.Target}
}

// Steps returns how many steps after the panel make up a length of time.
func (p *Panel) Steps(length string) (int, error) { return p.Time().Steps(p.Timeline, length) }

// Forecast predicts each series' future. The rows are in order of key and then of time.
func (p *Panel) Forecast(ctx context.Context, horizon int, request model.Request, progress Progress) (dataset.Data, *model.Prediction, []string, error) {
	type answer struct {
		x frame.Points
		*model.Prediction
	}
	if err := p.checkHorizon(horizon); err != nil {
		return dataset.Data{}, nil, nil, err
	}
	all, predictions := p.newRows(), new(model.Prediction)
	warnings, err := each(ctx, p, p.fitted(), progress, "forecasting", func(_ int, r *fit.Result) (a answer, err error) {
		if a.x, err = future(r, horizon); err == nil {
			a.Prediction, err = r.Predict(ctx, a.x, request)
		}
		return a, err
	}, func(i int, a answer) {
		all.add(i, a.x)
		predictions.Append(a.Prediction)
	})
	if err != nil {
		return dataset.Data{}, nil, nil, err
	}
	return all.data(), predictions, warnings, nil
}

// checkHorizon keeps a mistyped one from exhausting the memory.
func (p *Panel) checkHorizon(horizon int) error {
	const mostRows = 50_000_000
	if most := mostRows / len(p.Series); horizon > most {
		return fmt.Errorf("the horizon is %d; for %d series give at most %d steps", horizon, len(p.Series), most)
	}
	return nil
}

func future(r *fit.Result, horizon int) (frame.Points, error) {
	if horizon == 0 && r.Plan == nil && !r.HasDrivers() {
		return nil, fmt.Errorf("there is no plan to forecast; give a horizon, or end the series with rows whose %s is blank", r.Data.Target)
	}
	return r.Future(horizon)
}

// Predict answers the rows whose series has a model, and lists those in order.
func (p *Panel) Predict(ctx context.Context, data dataset.Data, request model.Request) (answered []int, _ *model.Prediction, warnings []string, err error) {
	x, err := (&checked.Observations{Frame: frame.Frame{Columns: described(p.Inputs)}}).Aligned(data)
	if err == nil {
		err = checked.Noise(request.NoiseSD, x.Len())
	}
	if err != nil {
		return nil, nil, nil, err
	}
	groups, err := p.group(dataset.Data{X: x.Matrix()})
	if err != nil {
		return nil, nil, nil, err
	}
	var listed []int
	var unknown tally
	places, rowsOf := p.places(), map[int][]int{}
	for _, g := range groups {
		if i, known := places[g.id()]; known {
			listed, rowsOf[i] = append(listed, i), g.rows
		} else {
			unknown.add(g.Series, "left out: the model has no such series; add it by an update")
		}
	}
	if listed == nil {
		return nil, nil, nil, fault.Data("the model has none of the rows' series; give those of %s, such as %s", words.List(frame.Names(p.Inputs[:p.Keys])), p.Series[0].Name())
	}
	predictions := new(model.Prediction)
	warnings, err = each(ctx, p, listed, nil, "", func(i int, r *fit.Result) (*model.Prediction, error) {
		own := request
		own.NoiseSD = frame.Pick(request.NoiseSD, rowsOf[i])
		points, err := r.Data.Aligned(dataset.Data{X: x[p.Keys:].Pick(rowsOf[i]).Matrix(), Inputs: p.Inputs[p.Keys:]})
		if err != nil {
			return nil, err
		}
		return r.Predict(ctx, points, own)
	}, func(i int, found *model.Prediction) {
		answered = append(answered, rowsOf[i]...)
		predictions.Append(found)
	})
	order := frame.All(len(answered))
	slices.SortFunc(order, func(a, b int) int { return answered[a] - answered[b] })
	return frame.Pick(answered, order), predictions.Pick(order), append(unknown.lines(), warnings...), err
}

func described(inputs []dataset.Column) []frame.Column {
	columns := make([]frame.Column, len(inputs))
	for d, c := range inputs {
		columns[d].Column = c
	}
	return columns
}

// Anomalies screens every series. Each has a share of the false alarms by its rows.
func (p *Panel) Anomalies(ctx context.Context, level, falseAlarms float64, progress Progress) (dataset.Data, *model.Anomalies, []string, error) {
	var total int
	for _, s := range p.Series {
		total += s.Rows
	}
	var y []float64
	all, found := p.newRows(), &model.Anomalies{Rows: []int{}}
	warnings, err := each(ctx, p, frame.All(len(p.Series)), progress, "screening", func(_ int, r *fit.Result) (*model.Anomalies, error) {
		return r.Anomalies(ctx, level, falseAlarms*float64(r.Rows)/float64(total))
	}, func(i int, a *model.Anomalies) {
		for _, row := range a.Rows {
			found.Rows = append(found.Rows, len(y)+row)
		}
		all.add(i, a.Data.X)
		y, found.Mean, found.PValue = append(y, a.Data.Y...), append(found.Mean, a.Mean...), append(found.PValue, a.PValue...)
		found.Lower, found.Upper = append(found.Lower, a.Lower...), append(found.Upper, a.Upper...)
	})
	if err != nil {
		return dataset.Data{}, nil, nil, err
	}
	data := all.data()
	data.Y = y
	return data, found, warnings, nil
}
