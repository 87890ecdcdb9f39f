package table

import (
	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/text/tabular"
)

// Runs reads the table as experiments, for package suggest:
//
//	runs, notes, err := t.Runs(table.Selection{}, []string{"yield", "cost"}, nil)
//
// The measured columns come in the order given, where "" is the last that is free. A blank
// in one is NaN, and inf, failed, error, crashed, diverged or timeout is +Inf. The inputs
// come in the file's order: the varied columns, and those of the Selection's Inputs, Drop
// and Categorical. Dates and run numbers are left out, and so is a row that lacks an input.
func (t *Table) Runs(s Selection, measured, varied []string) (runs dataset.Runs, notes []string, err error) {
	runs, notes, err = t.inner().Runs(tabular.Selection(s), measured, varied)
	return runs, notes, failed(err)
}
