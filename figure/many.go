package figure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/app/chart"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// Many draws the forecasts of the four largest of many series, and of the four others whose last
// values were least expected. The Horizon is by
// default that of the plan or else the usual one. To draw any one series, pass [ockham.Many.Series] to [New].
func Many(ctx context.Context, m *ockham.Many, options Options) (*Figure, error) {
	if m == nil {
		return nil, errors.New("there is no model to draw; fit or load one")
	}
	c, err := drawMany(ctx, m, m.Summary(), options)
	if err != nil {
		return nil, err
	}
	return finish(c, options, use{of: "a picture of many series", level: true, horizon: true}), ctx.Err()
}

func drawMany(ctx context.Context, m *ockham.Many, summary ockham.ManySummary, o Options) (chart.Figure, error) {
	const each = 4
	largest, surprising := notable(summary, each)
	var panels []*chart.Panel
	for k, series := range slices.Concat(largest, surprising) {
		p, err := m.Series(ctx, series.Key...)
		if err != nil {
			return chart.Figure{}, err
		}
		panel, err := seriesPanel(ctx, p, o)
		if err != nil {
			return chart.Figure{}, fmt.Errorf("%s: %w", nameOf(series), err)
		}
		if panel.Title, panel.X.Label = nameOf(series), ""; k >= len(largest) {
			panel.Title += fmt.Sprintf(": last value %+.1f sd", series.Surprise)
		}
		panels = append(panels, panel)
	}
	c := chart.Figure{Title: summary.Target + " by " + words.List(summary.By), Rows: chart.Grid(min(2, len(panels)), panels...)}
	if len(surprising) > 0 {
		c.Note = fmt.Sprintf("The %d largest of %s series, and then those whose last values were least expected.", len(largest), words.Grouped(len(summary.Series)))
	}
	return c, nil
}

// notable returns up to count of the largest series, and as many of the rest by their surprise.
func notable(summary ockham.ManySummary, count int) (largest, surprising []ockham.SeriesSummary) {
	fitted := slices.DeleteFunc(slices.Clone(summary.Series), func(s ockham.SeriesSummary) bool { return s.Failure != "" })
	fitted = frame.Largest(fitted, len(fitted), func(s ockham.SeriesSummary) float64 { return s.Level })
	count = min(count, len(fitted))
	return fitted[:count], frame.Largest(fitted[count:], count, func(s ockham.SeriesSummary) float64 { return s.Surprise })
}

func nameOf(s ockham.SeriesSummary) string { return strings.Join(s.Key, " / ") }

// seriesScene has the horizon that was asked for, or else the plan's or the usual one.
func seriesScene(ctx context.Context, p *ockham.Posterior, o Options) (*scene, error) {
	s, err := newScene(ctx, p, Options{Level: o.Level})
	if err == nil && (o.Horizon > 0 || s.Horizon == 0) {
		if s.hasDrivers() { // one series' short plan should not cost the others their picture
			o.Horizon = min(o.Horizon, len(slices.Compact(slices.Clone(model.Of(p).Foreseen()[0]))))
		}
		err = s.continueBy(cmp.Or(o.Horizon, s.usualHorizon()))
	}
	return s, cmp.Or(o.Validate(), err)
}

// seriesPanel is a forecast with enough of its past to judge it by.
func seriesPanel(ctx context.Context, p *ockham.Posterior, o Options) (*chart.Panel, error) {
	const horizonsShown, leastRows = 4, 24
	s, err := seriesScene(ctx, p, o)
	if err != nil {
		return nil, err
	}
	if first := len(s.sorted[0]) - max(leastRows, horizonsShown*s.Horizon); first > 0 {
		s.From = s.sorted[0][first : first+1]
	}
	panel, _, err := s.dataPanel(0)
	return panel, err
}

// ReportMany is [Report] for many series: their warnings, the picture of [Many], and tables of
// the largest and the least expected, each with its forecast in total.
func ReportMany(ctx context.Context, w io.Writer, m *ockham.Many, options Options) error {
	const mostListed = 20
	f, err := Many(ctx, m, Options{Level: options.Level, Horizon: options.Horizon})
	if err != nil {
		return err
	}
	summary := m.Summary()
	found := section{Heading: "What was found", Paragraphs: []string{fmt.Sprintf("Each of %s series has a model of %s from %s. They have %s in all.",
		words.Grouped(len(summary.Series)), summary.Target, words.List(summary.Inputs), words.GroupedCount(summary.Rows, "row"))}}
	if err := found.embed(f.chart); err != nil {
		return err
	}
	lists := section{Heading: "The series", Paragraphs: []string{"The level is the mean of the last 12 values. The last value is set beside what the other rows predict, " +
		"in standard deviations. The total is that of the steps ahead, and Lower and Upper are the ends of its " + words.ShortPercent(cmp.Or(options.Level, model.DefaultLevel)) + " interval."}}
	largest, surprising := notable(summary, mostListed)
	for k, series := range [][]ockham.SeriesSummary{largest, surprising} {
		t := table{Caption: []string{"The largest", "The least expected of the rest"}[k], numbers: 7,
			Head: []string{strings.Join(summary.By, " / "), "Rows", "Level", "Last value, in sd", "Steps", "Total", "Lower", "Upper"}}
		for _, s := range series {
			t.add(append([]string{nameOf(s), words.Grouped(s.Rows), words.Number(s.Level), fmt.Sprintf("%+.1f", s.Surprise)}, totalCells(ctx, m, s, options)...)...)
		}
		if t.Rows != nil {
			lists.Tables = append(lists.Tables, t)
		}
	}
	page := report{Title: cmp.Or(options.Title, f.chart.Title), Sections: []section{found, lists}}
	if len(summary.Warnings) > 0 {
		page.Sections = slices.Insert(page.Sections, 0, section{Heading: "Warnings", Alert: true, Items: summary.Warnings})
	}
	return cmp.Or(ctx.Err(), reportTemplate().Execute(w, page))
}

// totalCells are blank for a series that has no forecast.
func totalCells(ctx context.Context, m *ockham.Many, series ockham.SeriesSummary, o Options) []string {
	blank := make([]string, 4)
	p, err := m.Series(ctx, series.Key...)
	if err != nil {
		return blank
	}
	s, err := seriesScene(ctx, p, o)
	if err != nil || s.Horizon == 0 {
		return blank
	}
	if o.Horizon > 0 || model.Of(p).Plan == nil { // else it is the whole plan
		o.Horizon = s.Horizon
	}
	t, err := p.Totals(ctx, o.Horizon, "all", ockham.PredictOptions{Level: o.Level})
	if err != nil {
		return blank
	}
	return append([]string{words.Grouped(s.Horizon)}, apply([]float64{t.Sums.Mean[0], t.Sums.Lower[0], t.Sums.Upper[0]}, words.Number)...)
}
