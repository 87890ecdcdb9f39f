package checked

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// IsRectangular reports whether the data has rows and inputs, and all its fields agree on how many.
func IsRectangular(data dataset.Data) bool {
	rows, columns := frame.Dims(data.X)
	misfits := func(count int) bool { return count != 0 && count != rows }
	return rows > 0 && columns > 0 && len(data.Y)+len(data.Labels) == rows && (data.Inputs == nil || len(data.Inputs) == columns) &&
		!slices.ContainsFunc([]int{len(data.Y), len(data.NoiseSD), len(data.Size), len(data.Lines), len(data.Groups)}, misfits)
}

// Part copies some rows and inputs, at least one of each, of data that IsRectangular.
func Part(data dataset.Data, rows, inputs []int) dataset.Data {
	x := mat.NewDense(len(rows), len(inputs), nil)
	for i, row := range rows {
		for j, d := range inputs {
			x.Set(i, j, data.X.At(row, d))
		}
	}
	data.X, data.Inputs = x, some(data.Inputs, inputs)
	data.Y, data.Labels, data.Groups = some(data.Y, rows), some(data.Labels, rows), some(data.Groups, rows)
	data.NoiseSD, data.Size, data.Lines = some(data.NoiseSD, rows), some(data.Size, rows), some(data.Lines, rows)
	return data
}

func some[T any](values []T, places []int) []T {
	if len(values) == 0 {
		return nil
	}
	return frame.Pick(values, places)
}

// TimeInput is the first input that is a date, or else the first of all.
func TimeInput(data dataset.Data) int {
	return max(0, slices.IndexFunc(data.Inputs, func(c dataset.Column) bool { return c.Calendar != nil }))
}

// SplitPlan puts a series' date first among its inputs, and parts its past from its plan: the
// last rows, whose target is NaN. The plan is in order of time, and its X is nil if there is none.
func SplitPlan(data dataset.Data) (past, plan dataset.Data, err error) {
	if !IsRectangular(data) {
		return data, plan, nil // for New to name the fault
	}
	rows, columns := data.X.Dims()
	time := TimeInput(data)
	inputs := append([]int{time}, frame.Others(columns, []int{time})...)
	times, end := mat.Col(nil, time, data.X), math.Inf(-1)
	var planned []int
	for _, i := range frame.Ascending(times) {
		if data.Y != nil && math.IsNaN(data.Y[i]) {
			planned = append(planned, i)
		} else {
			end = times[i]
		}
	}
	switch {
	case planned == nil && time == 0:
		return data, plan, nil
	case planned == nil:
		return Part(data, frame.All(rows), inputs), plan, nil
	case len(planned) == rows:
		return past, plan, fault.Data("the target has no values; give it at least one")
	case !(times[planned[0]] > end):
		return past, plan, fault.Cell(planned[0], cmp.Or(data.Target, "y"), "the target is NaN in %s, and only the last rows, which are to be forecast, may lack it; correct it or leave the row out", Place(planned[0], rows, data.Lines))
	}
	plan = Part(data, planned, inputs)
	for k, i := range planned {
		if d := slices.IndexFunc(mat.Row(nil, k, plan.X), math.IsNaN); d >= 0 {
			name := frame.New(frame.FromMatrix(plan.X), plan.Inputs).Columns[d].Name
			return past, plan, fault.Cell(i, name, "%s is to be forecast, and has no %s; fill it in, or leave that column out", Place(i, rows, data.Lines), name)
		}
	}
	return Part(data, frame.Others(rows, slices.Sorted(slices.Values(planned))), inputs), plan, nil
}
