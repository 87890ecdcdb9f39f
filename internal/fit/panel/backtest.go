package panel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/fit"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/model/checked"
)

// Backtest forecasts all the series from each origin, as Fit would from the rows before it. The
// panel has only their keys, rows and scores.
func Backtest(ctx context.Context, spec fit.Spec, data dataset.Data, by []string, origins fit.Origins, options fit.Options) (*Panel, *fit.Validation, error) {
	if options.Holdout != 0 {
		return nil, nil, errors.New("validation holds out every row in its turn; leave the holdout out")
	}
	p, siblings, err := arrange(spec, data, by, options)
	if err != nil {
		return nil, nil, err
	}
	times, longest := make([][]float64, len(siblings)), 0
	for i, own := range siblings {
		if times[i] = knownTimes(own); len(times[i]) > len(times[longest]) {
			longest = i
		}
	}
	if len(times[longest]) < 2 {
		return nil, nil, fault.Data("validation needs a series of at least two rows; add more")
	}
	n := len(times[longest])
	if origins, err = origins.Settled(n, cmp.Or(origins.Season, usualSeason(siblings, times, n/2))); err != nil {
		return nil, nil, err
	}
	season, shared := cmp.Or(origins.Season, usualSeason(siblings, times, origins.Count*origins.Horizon)), union(times)
	v, forecasts := &fit.Validation{Horizon: origins.Horizon}, make([][]*model.Prediction, len(siblings))
	for fold := range origins.Count {
		training, tests := make([]dataset.Data, len(siblings)), make([]dataset.Data, len(siblings))
		var wanted []int
		for i, own := range siblings {
			steps := shared
			if p.Staggered {
				steps = times[i]
			}
			if origin := len(steps) - (origins.Count-fold)*origins.Horizon; origin > 0 {
				training[i], tests[i] = between(own, math.Inf(-1), steps[origin-1]), between(own, steps[origin-1], steps[origin+origins.Horizon-1])
			}
			if training[i].X != nil && tests[i].X != nil {
				wanted = append(wanted, i)
			}
		}
		found := make([]*model.Prediction, len(siblings))
		err := fit.Many(ctx, spec, training, wanted, options, func(i int, r *fit.Result, err error) {
			if err == nil {
				found[i], err = test(ctx, r, tests[i], season)
			}
			if err != nil {
				p.Series[i].Failure = err.Error()
				return
			}
			forecasts[i] = append(forecasts[i], found[i])
		})
		if err != nil {
			return nil, nil, err
		}
		if found = slices.DeleteFunc(found, isNil); len(found) > 0 {
			v.Folds = append(v.Folds, model.Pool(found))
		}
	}
	return p, v, p.judge(v, forecasts, times)
}

// between returns the rows with a value after one time and up to another. X is nil if there are none.
func between(data dataset.Data, after, until float64) dataset.Data {
	rows := slices.DeleteFunc(frame.All(len(data.Y)), func(i int) bool {
		return math.IsNaN(data.Y[i]) || data.X.At(i, 0) <= after || data.X.At(i, 0) > until
	})
	if len(rows) == 0 {
		return dataset.Data{}
	}
	return checked.Part(data, rows, frame.All(len(data.Inputs)))
}

// usualSeason is the commonest among some of the series, less their last steps.
func usualSeason(siblings []dataset.Data, times [][]float64, less int) int {
	const sampled = 50
	votes, season := map[int]int{}, 1
	for _, i := range frame.Spaced(len(siblings), sampled) {
		if len(times[i]) < less+2 {
			continue
		}
		if early, err := checked.New(between(siblings[i], math.Inf(-1), times[i][len(times[i])-less-1]), false, false); err == nil {
			own := model.Season(early)
			if votes[own]++; votes[own] > votes[season] {
				season = own
			}
		}
	}
	return season
}

func test(ctx context.Context, r *fit.Result, data dataset.Data, season int) (*model.Prediction, error) {
	rows, err := r.Data.Like(data)
	if err != nil {
		return nil, err
	}
	found, err := r.Test(ctx, rows)
	if err == nil {
		found.AgainstNaive(r.Data, rows, season)
	}
	return found, err
}

// judge scores each series, and warns of those that have no score or lose to the naive forecast.
func (p *Panel) judge(v *fit.Validation, forecasts [][]*model.Prediction, times [][]float64) error {
	var failures tally
	var beaten []string
	for i := range p.Series {
		s := &p.Series[i]
		if s.Rows = len(times[i]); forecasts[i] == nil {
			s.Failure = cmp.Or(s.Failure, "no origin has rows both before and after it")
		} else {
			all := model.Pool(forecasts[i])
			s.First, s.Last, s.Level, s.Scores = times[i][0], times[i][s.Rows-1], stat.Mean(all.Truth, nil), scoresOf(all)
			if s.Warnings = all.NaiveWarnings(); s.Scores.Baseline.MAE < s.Scores.MAE {
				beaten = append(beaten, s.Name())
			}
		}
		if s.Failure != "" {
			failures.add(*s, "left out: "+s.Failure)
		}
	}
	if v.Folds == nil {
		return fault.Data("no series could be tested; for %s, %s", p.Series[0].Name(), p.Series[0].Failure)
	}
	v.Warnings = slices.Concat([]string{}, model.Pool(v.Folds).NaiveWarnings(), failures.lines())
	if beaten != nil {
		v.Warnings = append(v.Warnings, fmt.Sprintf("the naive forecast had the smaller MAE for %d of %d series: %s", len(beaten), len(p.Series), some(beaten)))
	}
	return nil
}
