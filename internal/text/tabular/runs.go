package tabular

import (
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/base/fault"
)

// Runs is table.Table.Runs.
func (t *Table) Runs(s Selection, measured, varied []string) (runs dataset.Runs, said []string, err error) {
	n := slices.Clone(t.notes)
	b := builder{Table: t, said: &n, taken: map[int]string{}, gaps: gaps{counts: map[string]int{}}, incomplete: make([]bool, t.Rows())}
	results, err := b.assignRuns(s, measured, varied)
	if err == nil {
		runs, err = b.readRuns(results)
	}
	return runs, n, inFile(t.file, err)
}

var runNumber = regexp.MustCompile(`(?i)^(run|trial|exp(t|eriment)?|test)[ _.-]*(#|no\.?|nr\.?|num(ber)?|order)?$`)

// assignRuns settles the inputs, in the file's order, and returns the measured columns.
func (b *builder) assignRuns(s Selection, measured, varied []string) (results []int, err error) {
	find := func(names []string, part string) (columns []int) {
		for _, name := range names {
			j := -1
			if name != "" && err == nil {
				j, err = choose(b.names, name, "column")
			}
			if j >= 0 && err == nil && part != "" {
				if other := b.taken[j]; other != "" && other != part {
					err = fault.Model("column %s cannot be both %s and %s; keep one", quote(b.names[j]), other, part)
				}
				b.taken[j] = part
			}
			columns = append(columns, j)
		}
		return columns
	}
	results, named := find(measured, "measured"), find(slices.Concat(s.Inputs, varied), "an input")
	find(s.Drop, "left out")
	categorical := map[int]bool{}
	for _, j := range find(s.Categorical, "") {
		categorical[j] = true
	}
	if k := slices.Index(results, -1); k >= 0 && err == nil {
		if err = b.defaultTarget(false); err == nil {
			results[k] = b.target.index
		}
	}
	if err != nil {
		return nil, err
	}
	if len(s.Inputs) == 0 {
		b.defaultInputs(categorical)
	}
	b.inputs = slices.DeleteFunc(b.inputs, func(c *column) bool {
		switch name := b.names[c.index]; {
		case c.kind == dates || c.kind == clocks:
			b.said.add("left out column %s, which holds dates or times", quote(name))
		case c.kind == numbers && runNumber.MatchString(name) && b.numbersRows(c.index):
			b.said.add("left out column %s, which numbers the runs", quote(name))
		default:
			return named != nil && c.kind == numbers && b.isCounter(c.index)
		}
		return true
	})
	for j := range b.names {
		if slices.Contains(named, j) {
			b.inputs = append(b.inputs, b.survey(j))
		}
	}
	slices.SortFunc(b.inputs, func(c, other *column) int { return c.index - other.index })
	for _, c := range b.inputs {
		if categorical[c.index] {
			c.kind = text
		} else if c.kind == dates {
			return nil, fault.Model("column %s holds dates, which are no setting to choose; leave it out", quote(b.names[c.index]))
		}
	}
	return results, nil
}

func (b *builder) readRuns(results []int) (runs dataset.Runs, err error) {
	var x, y [][]float64
	for _, c := range b.inputs {
		values := make([]float64, b.Rows())
		if x = append(x, values); b.Rows() > 0 {
			if err := b.readColumn(c, values, b.option.categorical); err != nil {
				return runs, err
			}
		}
		runs.Inputs = append(runs.Inputs, dataset.Column{Name: b.names[c.index], Levels: c.levels})
	}
	for _, j := range results {
		if err := b.need(j); err != nil {
			return runs, err
		}
		values, err := b.readResults(j)
		if err != nil {
			return runs, err
		}
		runs.Measured, y = append(runs.Measured, b.names[j]), append(y, values)
	}
	across := func(columns [][]float64, row int) (values []float64) {
		for _, column := range columns {
			values = append(values, column[row])
		}
		return values
	}
	for row, incomplete := range b.incomplete {
		if !incomplete {
			runs.X, runs.Y, runs.Lines = append(runs.X, across(x, row)), append(runs.Y, across(y, row)), append(runs.Lines, int(b.lines[row]))
		}
	}
	if len(runs.X) < b.Rows() {
		b.said.add("left out %d of %d rows for missing inputs (%s)", b.Rows()-len(runs.X), b.Rows(), b.gaps)
	}
	return runs, nil
}

var failedRun = regexp.MustCompile(`(?i)^(fail(ed|ure)?|error|crash(ed)?|diverged|time ?out)$`)

// readResults reads a column of numbers in which a failed run is +Inf.
func (b *builder) readResults(j int) ([]float64, error) {
	failed := func(cell string) bool { return failedRun.MatchString(cell) || isInfinite(cell) }
	values, r := make([]float64, b.Rows()), numberReader{form: b.form, name: b.names[j], notes: b.said}
	if err := r.prepare(slices.Values(slices.DeleteFunc(slices.Collect(b.cells(j)), failed))); err != nil {
		return nil, err
	}
	return values, b.each(j, nil, func(row int, cell string) (err error) {
		if failed(cell) {
			values[row] = math.Inf(1)
		} else if values[row], err = r.read(cell); err != nil && !isNumber(cell) {
			return fmt.Errorf("%s is not a number; leave the cell blank if the run is under way, or write failed", quote(cell))
		}
		return err
	})
}
