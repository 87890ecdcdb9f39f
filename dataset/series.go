package dataset

import (
	"time"

	"gonum.org/v1/gonum/mat"
)

// Series returns a time series as Data with one input, a date column named
// "time", whose Calendar turns a forecast's times back into dates. Times
// that are all midnights, each in its own zone, are days. For drivers or
// for many series, add inputs with [Data.AddNumbers] or [Data.AddCategory].
func Series(times []time.Time, y []float64) Data {
	if len(times) == 0 {
		return Data{Y: y}
	}
	calendar, years := NewCalendar(times), make([]float64, len(times))
	for i, t := range times {
		years[i] = calendar.Years(t)
	}
	return Data{X: mat.NewDense(len(years), 1, years), Y: y, Inputs: []Column{{Name: "time", Calendar: calendar}}}
}
