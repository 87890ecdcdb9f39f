package checked

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// Warnings are about the data alone.
func (o *Observations) Warnings() []string {
	if len(o.Y) == 1 {
		return []string{"one row cannot show how the function varies, so the error bars reflect only the kernel's starting values"}
	}
	var warnings, constant []string
	if o.ConstantTarget() && (o.Size == nil || o.Y[0] == 0) { // equal counts may be unequal rates
		warnings = append(warnings, fmt.Sprintf("%s is the same in every row, so the model expects that value everywhere", o.Target))
	}
	for _, c := range o.Columns {
		if c.Min == c.Max {
			constant = append(constant, c.Name)
		}
	}
	if len(constant) == 1 {
		warnings = append(warnings, fmt.Sprintf("column %s is the same in every row, so its effect cannot be learnt", constant[0]))
	} else if constant != nil {
		warnings = append(warnings, fmt.Sprintf("%d columns are the same in every row, so their effects cannot be learnt; the first is %s", len(constant), constant[0]))
	}
	return slices.Concat(warnings, o.strayWarnings(), o.inputWarnings())
}

// strayWarnings names values that lie far from the rest of their column, as a
// slip or a marker such as -999 does. One is enough to ruin a Gaussian fit.
func (o *Observations) strayWarnings() []string {
	const mostNamed = 3
	var warnings []string
	check := func(name string, values []float64, low, high float64) {
		for _, ends := range [][2]float64{{low, high}, {high, low}} {
			if rows, next := stray(values, ends[0], ends[1]); rows > 0 && len(warnings) < mostNamed {
				warnings = append(warnings, fmt.Sprintf("%s is %g in %d of %d rows, far from its other values (%g to %g); if that is a slip or marks a missing value, correct it or leave it out",
					name, ends[0], rows, len(values), min(next, ends[1]), max(next, ends[1])))
			}
		}
	}
	if o.Classes == nil {
		check(o.Target, o.Y, slices.Min(o.Y), slices.Max(o.Y))
	}
	for d, c := range o.Columns {
		if !c.IsCategory() && c.Calendar == nil {
			check(c.Name, frame.Known(o.X[d]), c.Min, c.Max)
		}
	}
	return warnings
}

// stray counts the values at one end of a column, if they are few and the gap to
// the next value is over three times the range of all the others.
func stray(values []float64, end, otherEnd float64) (rows int, next float64) {
	const leastOthers, mostShare = 12, 0.2
	reach, next := math.Abs(end-otherEnd)/4, otherEnd
	for _, v := range values {
		switch distance := math.Abs(v - otherEnd); {
		case v == end:
			rows++
		case distance >= reach:
			return 0, 0
		case distance > math.Abs(next-otherEnd):
			next = v
		}
	}
	if next == otherEnd || len(values)-rows < leastOthers || float64(rows) > mostShare*float64(len(values)) {
		return 0, 0 // with two values it is an indicator
	}
	return rows, next
}

// ConstantTarget reports whether every row has the same target.
func (o *Observations) ConstantTarget() bool { return slices.Min(o.Y) == slices.Max(o.Y) }

// AbsentClassWarnings names a class that a holdout has left with no rows.
func (o *Observations) AbsentClassWarnings() (warnings []string) {
	seen := make([]bool, len(o.Classes))
	for i := 0; i < len(o.Y) && o.Classes != nil; i++ {
		seen[int(o.Y[i])] = true
	}
	for class, label := range o.Classes {
		if !seen[class] {
			warnings = append(warnings, fmt.Sprintf("every row of the class %q is held out, so the model cannot learn it; hold out less, or cross-validate", label))
		}
	}
	return warnings
}

// CheckRepeats refuses to call contradictory rows exact, which jitter would
// otherwise paper over with absurd numbers.
func (o *Observations) CheckRepeats() error {
	var rows []int
	for i := range o.Y {
		if o.NoiseSD == nil || o.NoiseSD[i] == 0 {
			rows = append(rows, i)
		}
	}
	o.sortByInputs(rows)
	for k := 1; k < len(rows); k++ {
		if a, b := rows[k-1], rows[k]; o.compareInputs(a, b) == 0 && o.Y[a] != o.Y[b] {
			return fault.Cell(b, o.Target, "rows %d and %d have the same inputs but %s is %g and %g, so the noise cannot be zero; let the noise be fitted, or fix it above 0",
				a+1, b+1, o.Target, o.Y[a], o.Y[b])
		}
	}
	return nil
}

// Copies lists the rows that repeat an earlier one, if chance cannot explain them: a
// true replicate seldom has the very same target, unless that is coarsely rounded.
func (o *Observations) Copies() (copies []int) {
	const leastOdds = 50 // of a tie among replicates, over one among any rows
	order := o.sortByInputs(frame.Ascending(o.Y))
	values, step := slices.Compact(slices.Sorted(slices.Values(o.Y))), math.Inf(1)
	for k := 1; k < len(values); k++ {
		step = min(step, values[k]-values[k-1])
	}
	var replicates, near, ties float64
	for k := 1; k < len(order); k++ {
		if a, b := order[k-1], order[k]; o.compareInputs(a, b) == 0 {
			if replicates++; o.Y[a] == o.Y[b] {
				copies = append(copies, b)
			} else if o.Y[b]-o.Y[a] < 2.5*step {
				near++
			}
		}
	}
	// Rounding that makes ties makes near ties too, and pasting does not.
	if copies == nil || near > 1+(replicates-float64(len(copies)))/5 {
		return nil
	}
	slices.Sort(copies)
	counts := map[float64]float64{}
	for _, i := range frame.Others(len(o.Y), copies) {
		ties += counts[o.Y[i]]
		counts[o.Y[i]]++
	}
	n, share := float64(len(o.Y)-len(copies)), float64(len(copies))/replicates
	if share < 0.2 || share < leastOdds*ties/(n*n/2) {
		return nil
	}
	return copies
}

func (o *Observations) compareInputs(a, b int) int {
	for _, column := range o.X {
		if order := cmp.Compare(column[a], column[b]); order != 0 {
			return order
		}
	}
	return 0
}

func (o *Observations) sortByInputs(rows []int) []int {
	slices.SortStableFunc(rows, o.compareInputs)
	return rows
}

// When names row i of a series by its time.
func (o *Observations) When(i int) string {
	c := o.Columns[0]
	if c.Calendar == nil {
		return c.Name + " = " + c.Format(o.X[0][i])
	}
	return c.Format(o.X[0][i])
}
