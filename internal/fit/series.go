package fit

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/search"
	"github.com/ockham-gp/ockham/internal/search/series"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// forecasts reports whether a search is for the model of a series, along the first input.
func (j job) forecasts() bool {
	return j.Data.HasOneAxis() || j.Series && !j.Data.Columns[0].IsCategory()
}

// checkOccasions refuses holidays and events that the model would have to ignore.
func (j job) checkOccasions() error {
	switch first := j.Data.Columns[0]; {
	case j.Holidays == "" && len(j.Events) == 0:
	case !j.searches() || !j.forecasts() || j.Data.Classes != nil:
		return fault.Model("holidays and events belong to a forecast that finds its own kernel; leave them out, or write them into yours, as in basis(days(of=[DE]))")
	case first.Calendar == nil:
		return fault.Data("holidays and events need dates, and %s holds none; choose a column of dates, or give their format", first.Name)
	}
	return nil
}

func (j job) seriesSettings() series.Settings {
	named := j.observation(nil)
	settings := series.Settings{Budget: cmp.Or(j.Budget, search.DefaultBudget), Noise: j.noise(), Limits: named.Limits, Screening: j.screening, Siblings: j.siblings, Progress: j.searching()}
	if settings.Holidays, settings.Events = j.occasions(); j.namesTarget() {
		settings.Transform = named.Transform
	} else if j.Bounds == "" && j.Likelihood == "" {
		settings.Limits = seriesLimits(frame.Pick(j.Data.Y, frame.Ascending(j.Data.X[0])))
	}
	return settings
}

// searchSeries returns the members of a series' model, and says what was chosen for them.
func (j job) searchSeries(ctx context.Context) (p plan, err error) {
	settings := j.seriesSettings()
	if _, err := cmp.Or(settings.Transform, obs.None).Apply(j.Data.Y, j.Data.Target); err != nil {
		return p, err
	}
	found, err := series.Fit(ctx, j.Data.Frame, j.Data.Y, j.knownVariances(), settings)
	if err != nil {
		return p, err
	}
	for _, c := range found.Candidates {
		m := j.searched(c.Weight, c.Kernel, c.Noise, c.Transform, c.Offset)
		m.Limits, m.StandIns, m.LogRatio, m.WeightMeans, m.Trimmed = settings.Limits, c.StandIns, c.LogRatio, c.WeightMeans, !j.namesTarget()
		p.searched, p.outlines = append(p.searched, m), append(p.outlines, c.Outline)
	}
	p.converged, p.choices = found.Candidates[0].Converged, j.observationChoices(p.searched[0].Model, false)
	if p.searched[0].WeightMeans != nil {
		p.choices = append(p.choices, "Its seasons and special days start from those that the other series share.")
	}
	p.warnings = append(j.episodeWarnings(found.Episodes), unseenWarnings(found.Unseen)...)
	return p, nil
}

// namesTarget reports whether the caller has settled the transform, or spoken in the target's own units.
func (j job) namesTarget() bool {
	return obs.FindTransform(j.Transform) != nil || j.noise().Given() || j.Data.NoiseSD != nil
}

// seriesLimits is findLimits for targets in order of time. To stay at a value is not to pile
// up on it, as a price does that has yet to rise again.
func seriesLimits(y []float64) *obs.Limits {
	limits := cmp.Or(findLimits(slices.Compact(slices.Clone(y))), &obs.Limits{Low: math.Inf(-1), High: math.Inf(1)})
	if slices.Min(y) >= 0 && slices.Max(y) > 0 {
		limits.Low = max(limits.Low, 0)
	}
	if !frame.Finite(limits.Low) && !frame.Finite(limits.High) {
		return nil
	}
	return limits
}

// episodeWarnings names the rows that a series' model does not learn from.
func (j job) episodeWarnings(episodes []series.Episode) (warnings []string) {
	const mostNamed = 5
	o := j.Data
	var unusual []string
	for _, e := range episodes {
		first, last := e.Rows[0], e.Rows[len(e.Rows)-1]
		when := o.When(first)
		if last != first {
			when += " to " + o.When(last)
		}
		found := func() string {
			return fmt.Sprintf("%s = %s, where about %s was expected", o.Target, words.Number(o.Y[first]), words.Number(obs.Mixture{e.Expected}.Quantile(0.5)))
		}
		switch e.Cause {
		case series.Unusual:
			unusual = append(unusual, when)
		case series.Incomplete:
			warnings = append(warnings, fmt.Sprintf("the last period, %s, looks incomplete (%s), so it is left out; if it is a real fall, forecast again when more rows confirm it", when, found()))
		case series.Believed:
			warnings = append(warnings, fmt.Sprintf("the last period, %s, is low (%s), and is taken for a new level, as such changes have lasted in this series; if it is incomplete, exclude it", when, found()))
		case series.Unconfirmed:
			warnings = append(warnings, fmt.Sprintf("the series ends unusually, from %s (%s); that is left out until more rows confirm a new level", o.When(first), found()))
		case series.Unlaunched:
			warnings = append(warnings, fmt.Sprintf("%s is 0 from %s, which is taken to be before the series began, and is left out", o.Target, when))
		case series.Stopped:
			warnings = append(warnings, fmt.Sprintf("%s has been 0 since %s, so the series is taken to have stopped; if those rows are only missing, exclude them", o.Target, o.When(first)))
		}
	}
	if more := len(unusual) - mostNamed; more > 1 {
		unusual = append([]string{words.Count(more, "earlier period")}, unusual[more:]...)
	}
	if unusual != nil {
		warnings = append(warnings, "the model does not learn from these unusual rows, and does not expect their like again: "+words.List(unusual))
	}
	return warnings
}

// unseenWarnings says why the interval will leap on some days.
func unseenWarnings(occasions []string) []string {
	const mostNamed = 4
	if more := len(occasions) - mostNamed; more > 1 {
		occasions = append(occasions[:mostNamed:mostNamed], words.Count(more, "later occasion"))
	}
	if occasions == nil {
		return nil
	}
	return []string{"no row shows the effect of " + words.List(occasions) + ", so the forecast there is a guess, with a wider interval; a longer history would settle it"}
}
