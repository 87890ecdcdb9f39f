package cli

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/app/cmdline"
	"github.com/ockham-gp/ockham/internal/text/spelling"
	"github.com/ockham-gp/ockham/table"
)

// readLoss reads a labelled loss matrix into the order of the classes.
func (a *app) readLoss(path string, classes []string) (mat.Matrix, error) {
	if classes == nil {
		return nil, cmdline.Usagef("--loss decides between classes, and this model predicts numbers; leave it out")
	}
	t, err := a.readTable(path, table.Options{Header: "yes"})
	if err != nil {
		return nil, err
	}
	loss, err := lossMatrix(t, classes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return loss, nil
}

func lossMatrix(t *table.Table, classes []string) (*mat.Dense, error) {
	decisions, truths := t.Names()[1:], make([]string, t.Rows())
	for row := range truths {
		truths[row] = t.Cell(row, 0)
	}
	columns, err := classOrder("column", decisions, classes)
	if err != nil {
		return nil, fmt.Errorf("%w (the first column holds the true classes)", err)
	}
	rows, err := classOrder("row", truths, classes)
	if err != nil {
		return nil, err
	}
	// The table's own reading knows decimal commas and currency signs. It would
	// also drop a row with a gap, or take text for a category, so it is checked.
	data, _, dataErr := t.Data(table.Selection{Target: t.Names()[0], Inputs: decisions, Classify: true})
	read := dataErr == nil && len(data.Labels)+len(data.Y) == len(rows) &&
		!slices.ContainsFunc(data.Inputs, func(c dataset.Column) bool { return c.Levels != nil || c.Calendar != nil })
	loss := mat.NewDense(len(classes), len(classes), nil)
	for row, truth := range rows {
		for column, decision := range columns {
			cell := t.Cell(row, column+1)
			v, err := strconv.ParseFloat(cell, 64)
			if read {
				v, err = data.X.At(row, column), nil
			}
			if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
				return nil, fmt.Errorf("the loss of deciding %q for a true %q is %q; give a number such as 0 or 2.5", decisions[column], truths[row], cell)
			}
			loss.Set(truth, decision, v)
		}
	}
	return loss, nil
}

// classOrder returns each label's class, of which each must come once.
func classOrder(line string, labels, classes []string) ([]int, error) {
	var order []int
	for _, label := range labels {
		class := slices.Index(classes, label)
		if v, err := strconv.ParseFloat(label, 64); class < 0 && err == nil {
			class = slices.Index(classes, strconv.FormatFloat(v, 'f', -1, 64))
		}
		if class < 0 {
			class = slices.IndexFunc(classes, func(c string) bool { return strings.EqualFold(c, label) })
		}
		switch {
		case class < 0:
			return nil, fmt.Errorf("the %s %q is not a class of the model; %s", line, label, spelling.Hint(label, classes))
		case slices.Contains(order, class):
			return nil, fmt.Errorf("the class %q has more than one %s; keep one", label, line)
		}
		order = append(order, class)
	}
	for class, label := range classes {
		if !slices.Contains(order, class) {
			return nil, fmt.Errorf("the class %q has no %s; add one", label, line)
		}
	}
	return order, nil
}
