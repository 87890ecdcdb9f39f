package explain

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
)

// rounded writes a number to some significant digits, and without an exponent
// unless it is huge or tiny.
func rounded(v float64, digits int) string {
	text := strconv.FormatFloat(v, 'g', digits, 64)
	if v, err := strconv.ParseFloat(text, 64); err == nil && math.Abs(v) >= 1 && math.Abs(v) < 1e15 {
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return text
}

// inTimeUnits writes years in the unit that people would use.
func inTimeUnits(years float64, digits int) (number, unit string) {
	switch {
	case years >= 2:
		return rounded(years, digits), "year"
	case years >= 60*param.Day:
		return rounded(12*years, digits), "month"
	case years >= 2*param.Day:
		return rounded(years/param.Day, digits), "day"
	case years >= 2*param.Hour:
		return rounded(years/param.Hour, digits), "hour"
	case years >= 2*param.Hour/60:
		return rounded(60*years/param.Hour, digits), "minute"
	}
	return rounded(3600*years/param.Hour, digits), "second"
}

// duration writes a distance along a column.
func duration(c frame.Column, v float64) string {
	if c.Calendar == nil {
		return rounded(v, 2) + " in " + c.Name
	}
	number, unit := inTimeUnits(v, 2)
	return number + " " + unit + "s"
}

// position writes a place on a column.
func position(c frame.Column, v float64) string {
	if c.Calendar != nil {
		return c.Format(v)
	}
	// Enough digits to tell places a thousandth of the span apart.
	digits := 4 + max(0, math.Ceil(math.Log10(math.Abs(v)/max(span(c), c.Spread))))
	return c.Name + " = " + rounded(v, int(digits))
}

func cycleName(c frame.Column, period float64) string {
	if c.Calendar == nil {
		return fmt.Sprintf("a cycle, every %s in %s,", rounded(period, 3), c.Name)
	}
	number, unit := inTimeUnits(period, 3)
	return indefinite(number + "-" + unit + " cycle")
}

// rateUnit is the distance along a column that a slope is quoted for.
func rateUnit(c frame.Column) (size float64, name string) {
	switch {
	case c.Calendar == nil:
		return 1, "per unit of " + c.Name
	case span(c) >= 1:
		return 1, "a year"
	case span(c) >= 28*param.Day:
		return 7 * param.Day, "a week"
	case span(c) >= param.Day:
		return param.Day, "a day"
	}
	return param.Hour, "an hour"
}

// phase says when in a year, a week or a day a time falls. It is empty for any
// other period.
func phase(c frame.Column, period, at float64) string {
	if c.Calendar == nil {
		return ""
	}
	is := func(length float64) bool { return math.Abs(period/length-1) < 0.005 }
	switch t := c.Calendar.Time(at); {
	case is(1) && c.Calendar.Precision == "quarter":
		return fmt.Sprint("in Q", (int(t.Month())+2)/3)
	case is(1):
		return "in " + t.Month().String()
	case is(7 * param.Day):
		return "on " + t.Weekday().String() + "s"
	case is(param.Day):
		return "at " + t.Format("15:04")
	}
	return ""
}

// indefinite puts "a" or "an" before a phrase that starts with a letter or a number.
func indefinite(phrase string) string {
	number := phrase[:len(phrase)-len(strings.TrimLeft(phrase, "0123456789"))]
	if strings.ContainsAny(phrase[:1], "aeiou8") || number == "11" || number == "18" {
		return "an " + phrase
	}
	return "a " + phrase
}

func bySign(v float64, positive, negative string) string {
	if v < 0 {
		return negative
	}
	return positive
}
