package dataset

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/mat"
)

// Series returns a time series as Data with one input, a date column named
// "time", whose Calendar turns a forecast's times back into dates. Times
// that are all midnights, each in its own zone, are days. A zero time among
// real ones was never set, so it is NaN, which FitSeries refuses. For drivers or
// for many series, add inputs with [Data.AddNumbers] or [Data.AddCategory].
func Series(times []time.Time, y []float64) Data {
	if len(times) == 0 {
		return Data{Y: y}
	}
	const firstRealYear = 1000 // made-up times may count from the zero time
	known := slices.DeleteFunc(slices.Clone(times), time.Time.IsZero)
	unset := len(known) > 0 && slices.MinFunc(known, time.Time.Compare).Year() >= firstRealYear
	if !unset {
		known = times
	}
	calendar, years := NewCalendar(known), make([]float64, len(times))
	for i, t := range times {
		if years[i] = math.NaN(); !unset || !t.IsZero() {
			years[i] = calendar.Years(t)
		}
	}
	return Data{X: mat.NewDense(len(years), 1, years), Y: y, Inputs: []Column{{Name: "time", Calendar: calendar}}}
}
