// Package panel is many series from one table: their keys, their fits, what is asked of them
// all, and their file. The root package's Many documents it.
//
// A fitted series is held as its compressed model file, a few thousand bytes, and is
// conditioned for as long as one call needs it. So memory goes by the cores, not by the series.
package panel

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/fit"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/model/checked"
	"github.com/ockham-gp/ockham/internal/text/notation"
	"github.com/ockham-gp/ockham/internal/text/spelling"
)

// Panel is immutable once fitted. docs/model-file.md describes its JSON.
type Panel struct {
	// Inputs are so many Keys, then time, and then the drivers.
	Inputs      []dataset.Column `json:"-"`
	Keys        int              `json:"keys"`
	Target      string           `json:"target"`
	NoiseColumn string           `json:"noise_column,omitempty"`
	// Timeline has the latest times, which forecasts continue. If the panel is Staggered, each
	// series that can continues its own instead.
	Timeline  []float64 `json:"timeline"`
	Staggered bool      `json:"staggered,omitempty"`
	Window    string    `json:"window,omitempty"`
	// Recipe is the caller's record of how to fit a further series.
	Recipe  json.RawMessage `json:"recipe"`
	Holdout *Scores         `json:"holdout,omitempty"`
	Changes *model.Changes  `json:"update,omitempty"`
	Series  []Series        `json:"series"`
}

// Series is one of a panel. It has a Failure in place of a model if it could not be fitted.
type Series struct {
	Key      []string `json:"key"`
	Rows     int      `json:"rows"`
	First    float64  `json:"first"`
	Last     float64  `json:"last"`
	Level    float64  `json:"level"`
	Surprise float64  `json:"surprise"`
	Failure  string   `json:"failure,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	Scores   *Scores  `json:"scores,omitempty"`
	saved    []byte
}

// Scores are the part of a model.Scores that forecasts have.
type Scores struct {
	Rows int `json:"rows"`
	model.NumberScores
	R2       *float64        `json:"r2,omitempty"`
	MASE     *float64        `json:"mase,omitempty"`
	Baseline *model.Baseline `json:"baseline,omitempty"`
}

func scoresOf(p *model.Prediction) *Scores {
	s := p.Scores()
	return &Scores{s.Rows, s.Numbers, s.R2, s.MASE, s.Baseline}
}

// Name is the key as it is written in a message.
func (s Series) Name() string { return strings.Join(s.Key, " / ") }

func (s Series) id() string { return strings.Join(s.Key, "\x00") }

// NoSeries is the error for a key that no series has.
func (p *Panel) NoSeries(key []string) error {
	var known []string
	for _, s := range p.Series {
		known = append(known, strings.Join(s.Key, ","))
	}
	name := strings.Join(key, ",")
	return fmt.Errorf("there is no series %q; %s", name, spelling.Hint(name, known))
}

// Time is the input along which the series run.
func (p *Panel) Time() dataset.Column { return p.Inputs[p.Keys] }

// Fit fits a series for each combination of the categories named by.
func Fit(ctx context.Context, spec fit.Spec, data dataset.Data, by []string, options fit.Options) (*Panel, error) {
	p, siblings, err := arrange(spec, data, by, options)
	if err != nil {
		return nil, err
	}
	p.Staggered = p.Staggered || options.Holdout > 0 // each forecast then starts with its own holdout
	if err := p.fit(ctx, spec, siblings, frame.All(len(siblings)), options); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(p.Series, func(s Series) bool { return s.Failure == "" }) {
		return nil, fault.Data("no series could be fitted; for %s, %s", p.Series[0].Name(), p.Series[0].Failure)
	}
	return p, nil
}

func (p *Panel) fit(ctx context.Context, spec fit.Spec, siblings []dataset.Data, wanted []int, options fit.Options) error {
	options.Lazy = options.Holdout == 0
	heldOut := make([]*model.Prediction, len(siblings))
	err := fit.Many(ctx, spec, siblings, wanted, options, func(i int, r *fit.Result, err error) {
		s := &p.Series[i]
		if err == nil {
			err = s.keep(ctx, r)
		}
		if err == nil && r.HeldOut != nil {
			if heldOut[i], err = r.Test(ctx, r.HeldOut); err == nil {
				heldOut[i].AgainstNaive(r.Data, r.HeldOut, model.Season(r.Data))
				s.Scores = scoresOf(heldOut[i])
			}
		}
		if err != nil {
			*s, heldOut[i] = Series{Key: s.Key, Failure: err.Error()}, nil
		}
	})
	if heldOut = slices.DeleteFunc(heldOut, isNil); len(heldOut) > 0 {
		p.Holdout = scoresOf(model.Pool(heldOut))
	}
	return err
}

func isNil[T any](value *T) bool { return value == nil }

// arrange returns a panel whose series have only their keys, and the rows of each.
func arrange(spec fit.Spec, data dataset.Data, by []string, options fit.Options) (*Panel, []dataset.Data, error) {
	switch err := cmp.Or(spec.Validate(), options.Validate()); {
	case err != nil:
		return nil, nil, err
	case data.Targets != nil:
		return nil, nil, fault.Data("many series take one target at a time; choose it")
	case !checked.IsRectangular(data) || data.Inputs == nil:
		return nil, nil, fault.Data("the data has no rows, no Inputs, or fields that differ in size; give each a value for every row of X, and Inputs one for every column")
	case data.Labels != nil || data.Size != nil:
		return nil, nil, fault.Data("many series need a target of plain numbers, with no exposure or trials; choose such a column")
	case spec.HasOwn():
		return nil, nil, fault.Model("many series cannot share a kernel or basis of your own; fit each with FitSeries")
	}
	order, err := orderInputs(data.Inputs, by)
	if err != nil {
		return nil, nil, err
	}
	p := &Panel{Inputs: checked.CloneColumns(frame.Pick(data.Inputs, order)), Keys: len(by), Target: cmp.Or(data.Target, "y"), NoiseColumn: data.NoiseColumn}
	data = checked.Part(data, frame.All(len(data.Y)), order)
	series, siblings, err := p.split(data)
	if err != nil {
		return nil, nil, err
	}
	p.Series = series
	p.setTimeline(siblings)
	return p, siblings, nil
}

// orderInputs lists the keys, time and the drivers.
func orderInputs(inputs []dataset.Column, by []string) (order []int, err error) {
	names := frame.Names(inputs)
	for _, name := range by {
		switch d := slices.Index(names, name); {
		case d < 0:
			return nil, fault.Model("there is no input %q to tell series apart by; %s", name, spelling.Hint(name, names))
		case inputs[d].Levels == nil || slices.Contains(order, d):
			return nil, fault.Model("input %s cannot tell series apart; make it a category, and name it once", name)
		default:
			order = append(order, d)
		}
	}
	rest := frame.Others(len(inputs), slices.Sorted(slices.Values(order)))
	if len(order) == 0 || len(rest) == 0 {
		return nil, fault.Model("many series need an input that tells them apart, and another for time; give both")
	}
	time := checked.TimeInput(dataset.Data{Inputs: frame.Pick(inputs, rest)})
	if c := inputs[rest[time]]; c.Levels != nil {
		return nil, fault.Data("column %s is a category, and a series needs a time; choose a date or a number as the input", c.Name)
	}
	return slices.Concat(order, rest[time:time+1], rest[:time], rest[time+1:]), nil
}

// split parts data in the panel's terms into series, in order of their keys, each in order of time.
func (p *Panel) split(data dataset.Data) (series []Series, siblings []dataset.Data, err error) {
	groups, err := p.group(data)
	if err != nil {
		return nil, nil, err
	}
	data.Groups = nil
	for _, g := range groups {
		slices.SortStableFunc(g.rows, func(a, b int) int { return cmp.Compare(data.X.At(a, p.Keys), data.X.At(b, p.Keys)) })
		series, siblings = append(series, g.Series), append(siblings, checked.Part(data, g.rows, frame.All(len(p.Inputs))[p.Keys:]))
	}
	return series, siblings, nil
}

type group struct {
	Series
	rows []int
}

// group lists the rows of each key, in order of the keys.
func (p *Panel) group(data dataset.Data) (groups []group, err error) {
	places, codes := map[string]int{}, frame.Keys(data.X, frame.All(p.Keys))
	for i, code := range codes {
		if _, seen := places[code]; !seen {
			key := make([]string, p.Keys)
			for d := range key {
				if v := data.X.At(i, d); checked.Column(p.Inputs[d], []float64{v}, false) != nil {
					return nil, fault.Cell(i, p.Inputs[d].Name, "%s has %g for %s, which is none of its levels; give the index of one", checked.Place(i, len(codes), data.Lines), v, p.Inputs[d].Name)
				}
				key[d] = p.Inputs[d].Format(data.X.At(i, d))
			}
			places[code], groups = len(groups), append(groups, group{Series: Series{Key: key}})
		}
		groups[places[code]].rows = append(groups[places[code]].rows, i)
	}
	slices.SortFunc(groups, func(a, b group) int { return byKey(a.Series, b.Series) })
	return groups, nil
}

// byKey puts store 2 before store 10.
func byKey(a, b Series) int {
	return slices.CompareFunc(a.Key, b.Key, func(s, t string) int {
		const digits = "0123456789"
		stemS, stemT := strings.TrimRight(s, digits), strings.TrimRight(t, digits)
		numberS, _ := strconv.ParseFloat(s[len(stemS):], 64)
		numberT, _ := strconv.ParseFloat(t[len(stemT):], 64)
		return cmp.Or(cmp.Compare(stemS, stemT), cmp.Compare(numberS, numberT), cmp.Compare(s, t))
	})
}

// knownTimes are those at which a series, in order of time, has a value.
func knownTimes(data dataset.Data) (times []float64) {
	for i, y := range data.Y {
		if t := data.X.At(i, 0); !math.IsNaN(y) && frame.Finite(t) {
			times = append(times, t)
		}
	}
	return slices.Compact(times)
}

// setTimeline has all series go on from the end of the table, in the steps of those that
// reach it. If most do not, they are taken to have calendars of their own.
func (p *Panel) setTimeline(siblings []dataset.Data) {
	var all [][]float64
	end := math.Inf(-1)
	for _, data := range siblings {
		if times := knownTimes(data); times != nil {
			all, end = append(all, times), max(end, times[len(times)-1])
		}
	}
	current := slices.DeleteFunc(slices.Clone(all), func(times []float64) bool { return times[len(times)-1] < end })
	times := union(current)
	if p.Staggered = 2*len(current) < len(all); p.Staggered || len(times) < 2 {
		times = union(all)
	}
	times = union([][]float64{times, notation.Open(p.Time().Notation).Series.Skipped})
	p.Timeline = slices.Clone(model.Recent(times, p.Time().Calendar != nil))
}

func union(lists [][]float64) []float64 {
	seen := map[float64]bool{}
	for _, list := range lists {
		for _, v := range list {
			seen[v] = true
		}
	}
	return slices.Sorted(maps.Keys(seen))
}
