package figure

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/ockham-gp/ockham/internal/app/chart"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// Lengths of time, in the years that a calendar counts.
const (
	year  = 1.0
	month = year / 12
	day   = param.Day
	week  = 7 * day
	hour  = param.Hour
)

type timeUnit struct {
	name   string
	length float64
}

var timeUnits = []timeUnit{{"year", year}, {"month", month}, {"week", week}, {"day", day}, {"hour", hour}, {"minute", hour / 60}, {"second", hour / 3600}}

// unitOfTime is the length of 1 on the first input: a year for dates, the unit that
// a column such as "week" is named for, or else 0.
func (s *scene) unitOfTime() float64 {
	if s.inputs[0].Calendar != nil {
		return year
	}
	for _, unit := range timeUnits {
		if strings.EqualFold(s.inputs[0].Name, unit.name) && s.inputs[0].Levels == nil {
			return unit.length
		}
	}
	return 0
}

// present is the last time of a series.
func (s *scene) present() float64 { return s.sorted[0][len(s.sorted[0])-1] }

// forecast draws the forecast beside the recent past, and a longer past below if there is one.
func (s *scene) forecast() (chart.Figure, error) {
	// The forecast then has a third of the axis, and with the margins over a quarter of the picture.
	const horizonsShown, worthAStrip, rounding = 2, 2.5, 1e-6
	whole, x, err := s.dataPanel(0)
	if err != nil {
		return chart.Figure{}, err
	}
	panels, ahead := []*chart.Panel{whole}, x[len(x)-1]-s.present()
	first, _ := slices.BinarySearch(s.sorted[0], s.present()-(horizonsShown+rounding)*ahead)
	if len(s.From) == 0 && ahead > 0 && first > 0 {
		recent := *s
		recent.From = s.sorted[0][first : first+1]
		near, _, err := recent.dataPanel(0)
		if err != nil {
			return chart.Figure{}, err
		}
		if panels[0] = near; s.present()-x[0] > worthAStrip*ahead {
			whole.Title, whole.Shape, whole.Optional, whole.X.Label = "With more of the past", chart.Strip, true, ""
			panels = append(panels, whole)
		}
	}
	return chart.Figure{Title: s.summary.Target + ", forecast " + s.horizonWords() + " ahead", Rows: chart.Grid(1, panels...)}, nil
}

// horizonWords gives the horizon in the largest unit of which it is a whole number.
func (s *scene) horizonWords() string {
	length := (s.future[len(s.future)-1] - s.present()) * s.unitOfTime()
	step := length / float64(len(s.future))
	for _, unit := range timeUnits {
		if unit.length >= month && step < 0.9*month {
			continue // days and weeks add up to months only by chance
		}
		// The slack is for leap years, and for the hour by which clocks change.
		if count := math.Round(length / unit.length); count > 0 && math.Abs(length-count*unit.length) < step/20 {
			return words.GroupedCount(int(count), unit.name)
		}
	}
	return words.GroupedCount(len(s.future), "step")
}

// continueBy sets the horizon, which by default is that of any plan.
func (s *scene) continueBy(steps int) (err error) {
	fitted := model.Of(s.posterior)
	if s.Horizon = steps; steps == 0 && fitted.Plan == nil {
		return nil
	}
	if s.ahead, err = fitted.Future(steps); err == nil {
		s.future, s.Horizon = s.ahead[0], s.ahead.Len()
	}
	return err
}

func (s *scene) hasDrivers() bool { return model.Of(s.posterior).HasDrivers() }

// followsRows reports whether a curve along input d is that of a series with drivers, which has
// a value only at the rows where they are known.
func (s *scene) followsRows(d int) bool { return d == 0 && s.hasDrivers() }

// rowsBetween returns those rows within a range of time, in order.
func (s *scene) rowsBetween(low, high float64) frame.Points {
	fitted := model.Of(s.posterior)
	x := fitted.Data.X.Join(fitted.Foreseen())
	return x.Pick(slices.DeleteFunc(frame.Ascending(x[0]), func(i int) bool { return x[0][i] < low || x[0][i] > high }))
}

// usualHorizon is how far people plan at the series' step, within a third of its
// length. It is 0 unless the model is of numbers at regular times.
func (s *scene) usualHorizon() int {
	if len(s.inputs) > 1 || s.unitOfTime() == 0 || !s.isNumeric() {
		return 0
	}
	times := slices.Compact(slices.Clone(s.sorted[0]))
	step, isSeries := regularStep(times, true)
	if !isSeries {
		return 0
	}
	steps := 48
	for _, usual := range []struct {
		step  float64
		steps int
	}{{day, 28}, {week, 13}, {month, 12}, {3 * month, 8}, {year, 5}} {
		if step*s.unitOfTime() > 0.9*usual.step {
			steps = usual.steps
		}
	}
	return min(steps, len(times)/3)
}

// forecastSection tabulates the forecast.
func (s *scene) forecastSection() (section, error) {
	const mostRows = 400
	fitted, times := model.Of(s.posterior), s.future[:min(mostRows, len(s.future))]
	p, err := s.predict(fitted, s.ahead.Slice(0, len(times)))
	if err != nil {
		return section{}, err
	}
	t := table{Caption: s.drawnTarget() + ", " + s.horizonWords() + " ahead", Head: []string{s.inputs[0].Name}}
	said := someOf(len(times), len(s.future), "first steps")
	if s.summary.Holdout != nil {
		said = paragraph("It starts after the training rows, and has not seen those held out.", said)
	}
	var cells func(i int) []string
	if s.isNumeric() {
		t.Head = append(t.Head, "Mean", "Median", "Lower", "Upper")
		said = paragraph("Lower and Upper are the ends of the "+s.newRowLabel()+".", said)
		number := forecastFormat(p)
		cells = func(i int) []string { return apply([]float64{p.Mean[i], p.Median[i], p.Lower[i], p.Upper[i]}, number) }
	} else {
		t.Head = append(t.Head, s.summary.Classes...)
		said = paragraph("Each class has its probability.", said)
		cells = func(i int) []string { return apply(p.Probabilities.RawRowView(i), words.Percent) }
	}
	t.numbers = len(t.Head) - 1
	for i, time := range times {
		t.add(append([]string{s.inputs[0].Format(time)}, cells(i)...)...)
	}
	warnings, err := fitted.ForecastWarnings(s.ctx, s.future)
	return section{Heading: "The forecast", Paragraphs: []string{said}, Items: apply(warnings, sentence), Tables: []table{t}}, err
}

// forecastFormat ends all numbers at one digit, so that they align: the fourth of a
// typical mean, or as far as the eighth if an interval would not show otherwise.
func forecastFormat(p *model.Prediction) func(float64) string {
	size := cmp.Or(slices.Sorted(slices.Values(apply(p.Mean, math.Abs)))[len(p.Mean)/2], 1)
	step := size / 1e3
	for i := range p.Mean {
		if width := p.Upper[i] - p.Lower[i]; width > 0 {
			step = max(min(step, width/10), size/1e7)
		}
	}
	step = math.Pow(10, math.Floor(math.Log10(step)))
	return func(v float64) string { return chart.Digits(math.Round(v/step)*step, step, size) }
}
