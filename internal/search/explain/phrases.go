package explain

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// rounded writes a number to some significant digits, as people do: 6.2 million, 12,000.
func rounded(v float64, digits int) string {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64) // an overflow stays infinite
	size, sign := math.Abs(v), bySign(v, "", "-")
	switch {
	case size >= 1e6 && size < 1e15 && plain(v, 4) == plain(v, digits+4):
		thousands := int(math.Log10(size)+1e-9) / 3
		return sign + plain(size/math.Pow10(3*thousands), 4) + " " + []string{"million", "billion", "trillion"}[thousands-2]
	case size >= 1e4 && size < 1e15:
		return sign + words.Thousands(plain(size, digits))
	}
	return plain(v, digits)
}

// plain writes a number to some significant digits, and without an exponent unless it is
// huge or tiny.
func plain(v float64, digits int) string {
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
	return c.Name + " = " + plain(v, int(digits))
}

// setting writes a value of a driver, to about a hundredth of its range.
func setting(c frame.Column, v float64) string {
	if c.Calendar != nil {
		return c.Format(v)
	}
	unit := math.Pow10(int(math.Floor(math.Log10(span(c) / 20))))
	return rounded(math.Round(v/unit)*unit+0, 12)
}

// quotedUnit is the change in a driver that its effect is quoted for: one unit, unless that
// is more than the range or far less.
func quotedUnit(c frame.Column, reach float64) (size float64, name string) {
	switch {
	case c.Calendar != nil:
		return param.Day, "day"
	case reach >= 1 && reach < 1000:
		return 1, "unit"
	}
	size = math.Pow10(int(math.Floor(math.Log10(reach / 3))))
	return size, rounded(size, 1)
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

// isDated reports whether a period is, near enough, so many years on a column of dates.
func isDated(c frame.Column, period, years float64) bool {
	return c.Calendar != nil && math.Abs(period/years-1) < 0.005
}

// capitalised is for a sentence that starts with a word of ours.
func capitalised(text string) string {
	first := min(len(text), 1)
	return strings.ToUpper(text[:first]) + text[first:]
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
