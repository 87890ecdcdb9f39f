package periodogram

import (
	"cmp"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/param"
)

// Axis is a numeric input along which cycles are sought.
type Axis struct {
	Sampling
	// Dated says that it counts the years of a calendar.
	Dated bool
}

// Cycle is a period worth trying.
type Cycle struct {
	Period float64
	// Customary periods are known, and so are not tuned.
	Customary bool
	// Surcharge, in nats, is for having picked the period out of many.
	Surcharge float64
	reading   int // of the steps, under which it is customary
}

// unexplained is the surcharge for a period that no calendar explains.
const unexplained = 2.5

// found returns a cycle that the periodogram chose. It is charged the logarithm
// of the number of frequencies that it was chosen from, under a prior that is
// uniform in log period.
func (a Axis) found(period float64) Cycle {
	return Cycle{Period: period, Surcharge: unexplained + math.Log(max(1, 2*a.Span/period*math.Log(a.Span/a.Step)))}
}

// Excludes reports whether a model with c has no room for the other cycle: it is
// the same one or a harmonic, or customary only if the steps were something else.
func (a Axis) Excludes(c, other Cycle) bool {
	if c.Customary && other.Customary {
		return c.reading != other.reading || c.Period == other.Period
	}
	return Alike(c.Period, other.Period, a.Span) || a.HasHarmonic(c, other)
}

// HasHarmonic reports whether the other cycle fits a whole number of times in c.
func (a Axis) HasHarmonic(c, other Cycle) bool {
	multiple := math.Round(c.Period / other.Period)
	return multiple >= 2 && multiple <= harmonics && Alike(c.Period/multiple, other.Period, a.Span)
}

// days in a year.
const days = 1 / param.Day

// readings are what the steps of a grid of plain numbers may be, whatever their
// units, each with its seasons in steps. The surcharge is for having guessed.
var readings = []struct {
	surcharge float64
	seasons   []float64
}{
	{1, []float64{12}},                    // months
	{1, []float64{4}},                     // quarters
	{2, []float64{7, days}},               // days
	{2, []float64{24, 24 * 7, 24 * days}}, // hours
	{2, []float64{2}},                     // half years
	{3, []float64{5}},                     // working days
	{3, []float64{days / 7}},              // weeks
	{3, []float64{48, 48 * 7, 48 * days}}, // half hours
}

// Customary lists the day, week and year of a date column, or the seasons of each
// reading of a grid, that the points resolve and that fit so many times in their span.
func (a Axis) Customary(times float64) (cycles []Cycle) {
	switch {
	case a.Dated:
		for _, period := range []float64{param.Day, 7 * param.Day, 1} {
			cycles = append(cycles, Cycle{Period: period, Customary: true})
		}
	case a.Grid:
		for i, reading := range readings {
			for _, steps := range reading.seasons {
				cycles = append(cycles, Cycle{steps * a.Step, true, reading.surcharge, i})
			}
		}
	}
	return slices.DeleteFunc(cycles, func(c Cycle) bool { return c.Period < 1.99*a.Step || times*c.Period > a.Span })
}

// Suggest returns at most count cycles, the most promising first. A customary
// period stands in for a weaker peak beside it. Any period stands in for its
// harmonics, which on a grid can be aliases: a sharp cycle of 12/5 months visits
// the same twelve phases as one of 12. The likeliest customary periods are worth
// trying however faint, for a short series has no spectrum to speak of.
func (a Axis) Suggest(spectrum Spectrum, count int) []Cycle {
	type suggestion struct {
		Cycle
		promise float64
	}
	const favour, bonus = 1.2, 3 // of a customary period's strength
	var suggestions []suggestion
	for _, c := range a.Customary(1.5) {
		if strength := spectrum.Strength(c.Period); c.Surcharge <= 1 || strength > c.Surcharge {
			suggestions = append(suggestions, suggestion{c, favour*strength + bonus - c.Surcharge})
		}
	}
	for _, peak := range spectrum.Peaks(count) {
		c := a.found(peak.Period)
		promise := peak.Strength - c.Surcharge + unexplained
		covered := slices.ContainsFunc(suggestions, func(s suggestion) bool {
			return (Alike(s.Period, c.Period, a.Span) || a.HasHarmonic(s.Cycle, c)) && s.promise >= promise
		})
		if promise > 0 && !covered {
			suggestions = append(suggestions, suggestion{c, promise})
		}
	}
	slices.SortStableFunc(suggestions, func(a, b suggestion) int { return cmp.Compare(b.promise, a.promise) })
	cycles := make([]Cycle, min(count, len(suggestions)))
	for i := range cycles {
		cycles[i] = suggestions[i].Cycle
	}
	return cycles
}
