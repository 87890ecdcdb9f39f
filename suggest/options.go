package suggest

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// Options say what may be chosen, and what is wanted.
type Options struct {
	// Vary lists the inputs to choose. Any other input of the Runs is held where the best
	// run has it. If it is empty, or only holds inputs, the others vary as the Runs show.
	Vary []Range
	// Goals are what is wanted of the measured columns. There are one to four besides
	// the limits. The default is to minimise a column named y.
	Goals []Goal
	// Runs are the experiments so far, if any.
	Runs dataset.Runs
	// Level is the probability within an interval; 0.95 if zero.
	Level float64
	// Seed settles every random choice.
	Seed uint64
}

// Range is what an input may be:
//
//	{Name: "heat", Low: 20, High: 200}
//	{Name: "rate", Low: 1e-5, High: 1, Log: true}
//	{Name: "layers", Low: 1, High: 6, Whole: true}
//	{Name: "solvent", Levels: []string{"water", "ethanol"}}
//
// With only a Name it is what the runs show. One level holds the input there.
type Range struct {
	Name      string
	Low, High float64
	// Log makes equal ratios count as equal steps, and Whole allows only whole numbers.
	Log, Whole bool
	// Levels are the choices of a category. In a point, the value i stands for Levels[i].
	Levels []string
}

var rangeForm = regexp.MustCompile(`^(?i:(log|int)\s*\((.*)\))$`)

// ParseRange reads the command's form of a range: heat=20:200, rate=log(1e-5:1),
// layers=int(1:6), units=int(log(8:512)), solvent=water|ethanol, heat=80 or heat.
func ParseRange(text string) (Range, error) {
	name, values, given := strings.Cut(text, "=")
	if at := strings.LastIndex(text, "="); given && !strings.Contains(values, "|") { // the name may hold that sign
		name, values = text[:at], text[at+1:]
	}
	r, values := Range{Name: strings.TrimSpace(name)}, strings.TrimSpace(values)
	for match := rangeForm.FindStringSubmatch(values); match != nil && !strings.Contains(values, "|"); match = rangeForm.FindStringSubmatch(values) {
		isLog := strings.EqualFold(match[1], "log")
		r.Log, r.Whole, values = r.Log || isLog, r.Whole || !isLog, strings.TrimSpace(match[2])
	}
	switch low, high, _ := strings.Cut(values, ":"); {
	case !given:
	case !r.Log && !r.Whole && (strings.Contains(values, "|") || !strings.Contains(values, ":")):
		for level := range strings.SplitSeq(values, "|") {
			r.Levels = append(r.Levels, strings.TrimSpace(level))
		}
	default:
		if r.Low, r.High = number(low), number(high); !(r.Low < r.High) {
			return r, fault.Model("%q is no range; write NAME=LOW:HIGH with LOW below HIGH, NAME=log(LOW:HIGH), NAME=int(LOW:HIGH) or NAME=a|b|c", text)
		}
	}
	return r, r.check()
}

// number is NaN for any other text.
func number(text string) float64 {
	v, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || !frame.Finite(v) {
		return math.NaN()
	}
	return v
}

func (r Range) isBlank() bool { return r.Levels == nil && r.Low == 0 && r.High == 0 }

func (r Range) check() error {
	const widest, mostWhole = 1e100, 1e15
	switch {
	case r.Name == "":
		return fault.Model("a range has no name; give that of its input")
	case r.isBlank():
	case r.Levels != nil:
		if sorted := slices.Sorted(slices.Values(r.Levels)); len(sorted) == 0 || sorted[0] == "" || len(slices.Compact(sorted)) < len(r.Levels) {
			return fault.Model("%s has a blank level, or the same one twice; list each once", r.Name)
		}
	case !(-widest < r.Low && r.Low < r.High && r.High < widest):
		return fault.Model("%s runs from %g to %g; give the lower end first, and both within ±%g", r.Name, r.Low, r.High, widest)
	case r.Log && r.Low < 1/widest:
		return fault.Model("%s is logarithmic and starts at %g; start it above zero", r.Name, r.Low)
	case r.Whole && (r.Low != math.Trunc(r.Low) || r.High != math.Trunc(r.High) || max(-r.Low, r.High) > mostWhole):
		return fault.Model("%s takes whole numbers, and runs from %g to %g; give whole ends within ±%g", r.Name, r.Low, r.High, mostWhole)
	}
	return nil
}

// String writes the range as [ParseRange] reads it.
func (r Range) String() string {
	values := dataset.Column{}.Format(r.Low)
	switch {
	case r.Levels != nil:
		return r.Name + "=" + strings.Join(r.Levels, "|")
	case r.isBlank():
		return r.Name
	case r.Low == r.High:
		return r.Name + "=" + values
	}
	if values += ":" + (dataset.Column{}).Format(r.High); r.Log {
		values = "log(" + values + ")"
	}
	if r.Whole {
		values = "int(" + values + ")"
	}
	return r.Name + "=" + values
}

// Goal is what is wanted of a measured column. If Low equals High it is to come as near as
// can be to that value, which may be infinite. Otherwise it is a limit: to lie between them.
//
//	[]suggest.Goal{suggest.Highest("yield"), suggest.AtMost("cost", 5)}
type Goal struct {
	Name      string
	Low, High float64
}

// Lowest minimises a column.
func Lowest(name string) Goal { return Near(name, math.Inf(-1)) }

// Highest maximises a column.
func Highest(name string) Goal { return Near(name, math.Inf(1)) }

// Near aims a column at a value.
func Near(name string, value float64) Goal { return Goal{name, value, value} }

// AtMost limits a column from above.
func AtMost(name string, value float64) Goal { return Goal{name, math.Inf(-1), value} }

// AtLeast limits a column from below.
func AtLeast(name string, value float64) Goal { return Goal{name, value, math.Inf(1)} }

// IsLimit reports whether any value from Low to High will do.
func (g Goal) IsLimit() bool { return g.Low != g.High }
