package tabular

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/text/notation"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// Data turns the selected columns into observations, and says what it skipped or
// guessed.
func (t *Table) Data(s Selection) (data dataset.Data, said []string, err error) {
	s.By = nil
	return t.data(s, false, nil)
}

// Series is Data, except that a year and its month, say, are one date and not two inputs.
// It keeps the lines that lack a numeric target and are planned, with NaN in each of their gaps.
func (t *Table) Series(s Selection, planned func(line int) bool) (data dataset.Data, said []string, err error) {
	return t.data(s, true, planned)
}

func (t *Table) data(s Selection, series bool, planned func(line int) bool) (data dataset.Data, said []string, err error) {
	n := slices.Clone(t.notes)
	b := builder{Table: t, series: series, said: &n, taken: map[int]string{}, gaps: gaps{counts: map[string]int{}}, incomplete: make([]bool, t.Rows())}
	if err = b.assign(s); err == nil {
		b.markPlanned(planned)
		err = b.readAll(s)
	}
	if err == nil {
		data, err = b.assemble()
	}
	return data, n, inFile(t.file, err)
}

// builder gives each column of a table at most one part, and gathers those that
// have one.
type builder struct {
	*Table
	series        bool
	target, noise *column
	group, size   *column
	keys, inputs  []*column      // in the end the inputs start with the keys
	targets       []*column      // if there are several, of which target is the first
	taken         map[int]string // the option that took each column

	said       *notes
	x          []float64 // a row for each of the table's
	incomplete []bool
	planned    []bool // or nil
	gaps       gaps
}

// gaps counts the missing values of each column.
type gaps struct {
	names  []string
	counts map[string]int
}

func (g *gaps) add(name string) {
	if g.counts[name]++; g.counts[name] == 1 {
		g.names = append(g.names, name)
	}
}

// String lists the worst columns first.
func (g gaps) String() string {
	list := slices.SortedStableFunc(slices.Values(g.names), func(a, b string) int { return g.counts[b] - g.counts[a] })
	return listSome(list, func(name string) string { return fmt.Sprintf("%d in %s", g.counts[name], quote(name)) })
}

func (b *builder) markPlanned(planned func(line int) bool) {
	if planned == nil || b.target.kind == text {
		return
	}
	for cell := range b.cells(b.target.index) {
		b.planned = append(b.planned, b.missing.noValue(cell) && planned(int(b.lines[len(b.planned)])))
	}
}

func (b *builder) readColumn(c *column, values []float64, cure string) error {
	if err := b.read(c, values, cure, b.said); err != nil {
		return err
	}
	b.countGaps(c)
	return nil
}

// readInputs is readColumn for several, side by side. Their values follow one another.
func (b *builder) readInputs(inputs []*column, values []float64) error {
	rows, said, failures := b.Rows(), make([]notes, len(inputs)), make([]error, len(inputs))
	par.Columns(rows, len(inputs), func(k int) {
		failures[k] = b.read(inputs[k], values[k*rows:(k+1)*rows], b.option.categorical, &said[k])
	})
	for k, c := range inputs {
		for _, note := range said[k] {
			b.said.once(note)
		}
		if failures[k] != nil {
			return failures[k]
		}
		b.countGaps(c)
	}
	return nil
}

func (b *builder) countGaps(c *column) {
	for row, v := range c.values {
		if math.IsNaN(v) && !c.keepsGaps && (b.planned == nil || !b.planned[row] || slices.Contains(b.keys, c)) {
			b.incomplete[row] = true
			b.gaps.add(b.names[c.index])
		}
	}
}

func (b *builder) readAll(s Selection) error {
	rows, width := b.Rows(), len(b.inputs)
	b.x = make([]float64, rows*width)
	// A few columns at a time fill whole cache lines of x, and it takes more short ones to be worth sharing.
	group := 8 * (1 + par.SharedCells/8/max(1, rows))
	scratch := make([]float64, rows*min(width, group))
	for first := 0; first < width; first += group {
		inputs := b.inputs[first:min(first+group, width)]
		for _, c := range inputs {
			c.keepsGaps = s.Gaps
		}
		if err := b.readInputs(inputs, scratch); err != nil {
			return err
		}
		for row := range rows {
			for k := range inputs {
				b.x[row*width+first+k] = scratch[k*rows+row]
			}
		}
	}
	if err := b.readTargets(); err != nil {
		return err
	}
	if count := len(b.target.levels); !s.Classify && count > 20 && 2*count > rows {
		return fault.Cell(-1, b.names[b.target.index], "the target %s is text with %d different values in %d rows, such as %s; name another with %s, make it plain numbers, or give %s if these are classes",
			quote(b.names[b.target.index]), count, rows, quote(b.target.levels[0]), b.option.target, b.option.classify)
	}
	if b.group != nil {
		b.group.kind = text
		if err := b.readColumn(b.group, make([]float64, rows), ""); err != nil {
			return err
		}
	}
	if b.size != nil { // the model names the line of a gap
		b.size.kind, b.size.keepsGaps = numbers, true
		if err := b.readColumn(b.size, make([]float64, rows), ""); err != nil {
			return err
		}
	}
	if b.noise == nil {
		return nil
	}
	b.noise.kind, b.noise.noise = numbers, true
	return b.readColumn(b.noise, make([]float64, rows), "")
}

// keepRows moves the given rows of a matrix to its top, and drops the rest.
func keepRows(values []float64, width int, rows []int32) []float64 {
	for i, row := range rows {
		if i != int(row) {
			copy(values[i*width:(i+1)*width], values[int(row)*width:])
		}
	}
	return values[:len(rows)*width]
}

// assemble leaves out the incomplete rows. Only then are levels and calendars
// fixed, so that they describe the rows that the model sees.
func (b *builder) assemble() (dataset.Data, error) {
	rows := make([]int32, 0, b.Rows())
	for row, incomplete := range b.incomplete {
		if !incomplete {
			rows = append(rows, int32(row))
		}
	}
	if len(rows) == 0 {
		return dataset.Data{}, fmt.Errorf("every row has a missing value (%s); choose fuller columns with %s and %s", b.gaps, b.option.inputs, b.option.target)
	}
	if len(rows) < b.Rows() {
		b.said.add("left out %d of %d rows for missing values (%s)", b.Rows()-len(rows), b.Rows(), b.gaps)
	}
	x := mat.NewDense(len(rows), len(b.inputs), keepRows(b.x, len(b.inputs), rows))
	data := dataset.Data{X: x, Target: b.names[b.target.index], Lines: make([]int, len(rows))}
	for i, row := range rows {
		data.Lines[i] = int(b.lines[row])
	}
	for j, c := range b.inputs {
		input := dataset.Column{Name: b.names[c.index]}
		switch c.kind {
		case dates:
			var dated []int32
			var places []int
			for i, row := range rows {
				if !math.IsNaN(x.At(i, j)) {
					dated, places = append(dated, row), append(places, i)
				}
			}
			if dated == nil {
				break // a column of gaps
			}
			var err error
			if input.Calendar, err = b.placeDates(c, dated, b.said, func(i int, v float64) { x.Set(places[i], j, v) }); err != nil {
				return dataset.Data{}, err
			}
		case text:
			input.Levels = sortLevels(c.levels, x, j)
			if j >= len(b.keys) {
				b.said.add("column %s is a category with %s: %s", quote(input.Name), words.Count(len(input.Levels), "level"), quoteSome(input.Levels))
			}
		}
		c.written.Missing, c.written.TargetUnit = b.missing.texts, b.target.written.Unit
		if b.targets != nil {
			c.written.TargetUnit, c.written.TargetUnits = "", b.targetUnits()
		}
		input.Notation = notation.Seal(c.written)
		data.Inputs = append(data.Inputs, input)
	}
	switch {
	case b.targets != nil:
		for _, c := range b.targets {
			data.Target, data.Targets = "", append(data.Targets, dataset.Target{Name: b.names[c.index], Y: keepRows(c.values, 1, rows)})
		}
	case b.target.kind == text:
		data.Labels = b.target.labels(rows)
	default:
		data.Y = keepRows(b.target.values, 1, rows)
	}
	if b.group != nil {
		data.Groups = b.group.labels(rows)
	}
	if b.size != nil {
		data.Size, data.SizeColumn = keepRows(b.size.values, 1, rows), b.names[b.size.index]
	}
	if b.noise != nil {
		data.NoiseSD, data.NoiseColumn = keepRows(b.noise.values, 1, rows), b.names[b.noise.index]
	}
	return data, nil
}

// labels returns the levels that a column of text has in the given rows.
func (c *column) labels(rows []int32) []string {
	labels := make([]string, len(rows))
	for i, row := range rows {
		labels[i] = c.levels[int(c.values[row])]
	}
	return labels
}

// sortLevels returns, in order, the levels that column j of x uses, and changes
// its codes to match.
func sortLevels(levels []string, x *mat.Dense, j int) []string {
	rows, _ := x.Dims()
	used := make([]bool, len(levels))
	var sorted []string
	for i := range rows {
		if code := int(x.At(i, j)); !math.IsNaN(x.At(i, j)) && !used[code] {
			used[code], sorted = true, append(sorted, levels[code])
		}
	}
	slices.Sort(sorted)
	recode := make([]int, len(levels))
	for code, level := range levels {
		recode[code], _ = slices.BinarySearch(sorted, level)
	}
	for i := range rows {
		if code := x.At(i, j); !math.IsNaN(code) {
			x.Set(i, j, float64(recode[int(code)]))
		}
	}
	return sorted
}
