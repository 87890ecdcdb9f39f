package checked

import (
	"math"
	"slices"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// Numbered checks data with several targets, and returns its rows with their own
// numbers in place of a target, by which they can be dealt out.
func Numbered(data dataset.Data, gaps bool) (*Observations, error) {
	rows, _ := frame.Dims(data.X)
	if err := checkTargets(data, rows); err != nil {
		return nil, err
	}
	data.Targets, data.Y = nil, make([]float64, rows)
	for i := range data.Y {
		data.Y[i] = float64(i)
	}
	return New(data, false, gaps)
}

func checkTargets(data dataset.Data, rows int) error {
	switch {
	case data.Y != nil || data.Labels != nil || len(data.Targets) == 0:
		return fault.Data("Targets is empty, or set beside Y or Labels; give just one of the three")
	case data.NoiseSD != nil:
		return fault.Data("a known noise is in one target's units, and there are several; leave it out, or fit each target alone")
	}
	for t, target := range data.Targets {
		if target.Name == "" || slices.ContainsFunc(data.Targets[:t], func(other dataset.Target) bool { return other.Name == target.Name }) {
			return fault.Data("target %d is named %q; give each a name of its own", t+1, target.Name)
		}
		if len(target.Y) != rows {
			return fault.Data("the target %s has %d values for %d rows of X; give one for each, with NaN where it was not measured", target.Name, len(target.Y), rows)
		}
		if err := checkNumbers(target.Name, target.Y, true); err != nil {
			return err
		}
	}
	return sizeForEach(data.Size, rows)
}

// Measured returns those of the Numbered rows in which a target has a value, with
// those values, and their numbers. They are nil if there are none.
func (o *Observations) Measured(target dataset.Target) (measured *Observations, numbers []float64) {
	rows := slices.DeleteFunc(frame.All(len(o.Y)), func(i int) bool { return math.IsNaN(target.Y[int(o.Y[i])]) })
	if len(rows) == 0 {
		return nil, nil
	}
	measured = o.Pick(rows)
	numbers, measured.Y, measured.Target = measured.Y, make([]float64, len(rows)), target.Name
	for i, number := range numbers {
		measured.Y[i] = target.Y[int(number)]
	}
	return measured, numbers
}

// Only returns the rows in which the named one of several targets has a value, as data
// with that target alone, and their numbers.
func Only(data dataset.Data, name string) (only dataset.Data, numbers []float64, err error) {
	all, err := Numbered(data, true)
	if err != nil {
		return only, nil, err
	}
	var measured *Observations
	if t := slices.IndexFunc(data.Targets, func(target dataset.Target) bool { return target.Name == name }); t >= 0 {
		measured, numbers = all.Measured(data.Targets[t])
	}
	if measured == nil {
		return only, nil, fault.Cell(-1, name, "no row has a value of %s; give at least one", name)
	}
	only = measured.Copy()
	if only.Lines = measured.lines; data.Inputs == nil {
		only.Inputs = nil // so that they still go by position
	}
	return only, numbers, nil
}
