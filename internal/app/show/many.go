package show

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// mostSeries is how many a table for people lists. The rest are left to --json.
const mostSeries = 15

// ManySummary prints what a fit of many series found, with its warnings on standard error.
func (o *Printer) ManySummary(s ockham.ManySummary) error {
	defer o.Warn(s.Warnings...)
	return o.print(s, func(p *page) { p.many(s) })
}

// ManyFindings is Findings for many series.
func (o *Printer) ManyFindings(s ockham.ManySummary, warnings []string) error {
	defer o.Warn(warnings...)
	var p page
	p.many(s)
	o.Bar.Clear()
	return p.writeTo(o.Stderr)
}

func (p *page) many(s ockham.ManySummary) {
	const mostSurprises, leastSurprise = 5, 3
	fitted := slices.DeleteFunc(slices.Clone(s.Series), func(one ockham.SeriesSummary) bool { return one.Failure != "" })
	list := func(series []ockham.SeriesSummary) {
		p.row(strings.Join(s.By, " / "), "rows", "first", "last", "recent level", "last value")
		for _, one := range series {
			p.row(strings.Join(one.Key, " / "), words.Grouped(one.Rows), one.First, one.Last, words.Number(one.Level), fmt.Sprintf("%+.1f sd", one.Surprise))
		}
	}
	p.heading("%s series of %s from %s, on %s%s", words.Grouped(len(fitted)), s.Target, strings.Join(s.Inputs, ", "), words.GroupedCount(s.Rows, "row"), largestOf(fitted))
	list(largest(fitted))
	surprising := frame.Largest(fitted, mostSurprises, func(one ockham.SeriesSummary) float64 { return one.Surprise })
	surprising = slices.DeleteFunc(surprising, func(one ockham.SeriesSummary) bool { return math.Abs(one.Surprise) < leastSurprise })
	if len(fitted) > mostSeries && len(surprising) > 0 {
		p.heading("The least expected last values")
		list(surprising)
	}
	p.scored("On the last %s, which the models have not seen and the forecasts start with", "row", s.Holdout)
	p.seriesScores(s.Series)
}

func largest(series []ockham.SeriesSummary) []ockham.SeriesSummary {
	if len(series) <= mostSeries {
		return series
	}
	return frame.Largest(series, mostSeries, func(one ockham.SeriesSummary) float64 { return one.Level })
}

// largestOf ends the heading of a table that is cut short.
func largestOf(series []ockham.SeriesSummary) string {
	if len(series) <= mostSeries {
		return ""
	}
	return fmt.Sprintf(": the %d largest, and --json has all", mostSeries)
}

func (p *page) seriesScores(series []ockham.SeriesSummary) {
	if series = slices.DeleteFunc(slices.Clone(series), func(one ockham.SeriesSummary) bool { return one.Scores == nil }); len(series) == 0 {
		return
	}
	p.heading("By series%s", largestOf(series))
	p.row("series", "rmse", "mae", "naive mae", "mase", "inside")
	for _, one := range largest(series) {
		s, mase := one.Scores, "-"
		if s.MASE != nil {
			mase = words.Number(*s.MASE)
		}
		p.row(strings.Join(one.Key, " / "), words.Number(s.RMSE), words.Number(s.MAE), words.Number(s.Baseline.MAE), mase, words.Percent(s.Coverage95))
	}
}
