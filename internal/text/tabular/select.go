package tabular

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
)

// Selection is table.Selection.
type Selection struct {
	Target      string
	Inputs      []string
	NoiseColumn string
	Classify    bool
	Categorical []string
}

// parts are the columns that a Selection comes to.
type parts struct {
	target, noise *column
	inputs        []*column
}

// chooser gives each column of a table at most one part.
type chooser struct {
	*Table
	parts
	taken map[int]string // the flag that took each column
	said  *notes
}

func (t *Table) assign(s Selection, n *notes) (parts, error) {
	c := &chooser{Table: t, taken: map[int]string{}, said: n}
	var err error
	if c.target, err = c.take(s.Target, "-y"); err != nil {
		return parts{}, err
	}
	if c.noise, err = c.take(s.NoiseColumn, "--noise-column"); err != nil {
		return parts{}, err
	}
	for _, name := range s.Inputs {
		input, err := c.take(name, "-x")
		if err != nil {
			return parts{}, err
		}
		if input != nil {
			c.inputs = append(c.inputs, input)
		}
	}
	categorical := map[int]bool{}
	for _, name := range s.Categorical {
		j, err := choose(t.names, name, "column")
		if err != nil {
			return parts{}, fmt.Errorf("--categorical: %w", err)
		}
		categorical[j] = true
	}
	if c.target == nil {
		if err := c.defaultTarget(); err != nil {
			return parts{}, err
		}
	}
	if len(c.inputs) == 0 {
		c.defaultInputs(categorical)
	}
	for _, input := range c.inputs {
		if categorical[input.index] && input.kind != empty {
			input.kind = text
		}
		delete(categorical, input.index)
	}
	for j, name := range t.names {
		if categorical[j] {
			return parts{}, fmt.Errorf("--categorical names %s, which is not an input; add it to -x, or give --classify for the target", quote(name))
		}
	}
	if s.Classify && c.target.kind != empty {
		c.target.kind = text
	}
	c.joinClock()
	return c.parts, c.check()
}

// take returns nil for an empty name.
func (c *chooser) take(name, flag string) (*column, error) {
	if name == "" {
		return nil, nil
	}
	j, err := choose(c.names, name, "column")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	if other, ok := c.taken[j]; other == flag {
		return nil, fmt.Errorf("column %s is given twice to %s; leave one out", quote(c.names[j]), flag)
	} else if ok {
		return nil, fmt.Errorf("column %s is given twice, to %s and to %s; leave one out", quote(c.names[j]), other, flag)
	}
	c.taken[j] = flag
	return c.survey(j), c.need(j)
}

func (c *chooser) isUnnamed(j int) bool { return c.named != nil && !c.named[j] }

var remarksName = regexp.MustCompile(`(?i)^(remarks?|notes|comments?)$`)

func (c *chooser) isRemarks(j int, name string) bool {
	return remarksName.MatchString(name) && c.survey(j).kind != numbers
}

func (c *chooser) defaultTarget() error {
	var free []int
	for j, name := range c.names {
		if c.taken[j] == "" && c.unreadable(j) == "" && !c.isRemarks(j, name) && (!c.isUnnamed(j) || j == 0 || len(c.names) == 2) {
			free = append(free, j)
		}
	}
	if len(free) == 0 {
		return errors.New("no column is left to predict; name one with -y, and leave it out of -x")
	}
	c.target = c.survey(free[len(free)-1])
	if c.target.kind == dates && len(free) == 2 && len(c.inputs) == 0 {
		if other := c.survey(free[0]); other.kind != dates {
			c.said.add("the last column is a date, so the target is %s; -y changes that", quote(c.names[other.index]))
			c.target = other
		}
	}
	c.taken[c.target.index] = "-y"
	return nil
}

func (c *chooser) defaultInputs(categorical map[int]bool) {
	var counters []*column
	for j, name := range c.names {
		if c.taken[j] != "" {
			continue
		}
		switch input := c.survey(j); {
		case c.unreadable(j) != "":
			c.said.add("left out column %s, which holds %s", quote(name), c.unreadable(j))
		case input.kind == empty:
			c.said.add("left out column %s, which is empty", quote(name))
		case categorical[j]:
			c.inputs = append(c.inputs, input)
		case input.kind == numbers && c.isCounter(j):
			counters = append(counters, input)
		case c.isRemarks(j, name):
			c.said.add("left out column %s, which holds remarks; -x includes it", quote(name))
		case c.isUnnamed(j) && j > 0:
			c.said.add("left out column %d, which has no name; -x includes it", j+1)
		case input.kind == text && c.textFault(j) != "":
			c.said.add("left out column %s, which %s; -x includes it", quote(name), c.textFault(j))
		default:
			c.inputs = append(c.inputs, input)
		}
	}
	if len(c.inputs) == 0 { // a series whose only clock is its index
		c.inputs, counters = counters, nil
	}
	for _, counter := range counters {
		c.said.add("left out column %s, which looks like a row number or an identifier; -x includes it", quote(c.names[counter.index]))
	}
}

var counterName = regexp.MustCompile(`^(?i:id|idx|index|#|no\.?|nr\.?|row|row[ _.]?(names?|number|no)|unnamed: 0|.*[ _.-]id)$|[a-z](ID|Id)$`)

// isCounter reports whether a column is named like an identifier, or is an
// unnamed first column, and holds whole numbers that all differ.
func (c *chooser) isCounter(j int) bool {
	if !counterName.MatchString(c.names[j]) && (j > 0 || !c.isUnnamed(j)) {
		return false
	}
	seen := map[string]bool{}
	for cell := range c.cells(j) {
		if cell != "" && (!allDigits(cell) || seen[cell]) {
			return false
		}
		seen[cell] = true
	}
	return true
}

// textFault says why a column of text is of no use as a category, if it is not.
func (t *Table) textFault(j int) string {
	const fewest, plenty = 5, 50_000 // rows to judge by; levels past which the answer is known
	seen, filled, example := map[string]bool{}, 0, ""
	for cell := range t.cells(j) {
		if !t.missing.noText(cell) {
			seen[cell], filled, example = true, filled+1, cell
		}
		if len(seen) > plenty {
			break
		}
	}
	switch {
	case filled >= fewest && 10*len(seen) > 9*filled:
		return fmt.Sprintf("looks like an identifier: nearly every row has its own text, such as %s", quote(example))
	case 2*filled < t.Rows() && len(seen) <= plenty:
		return "is text and mostly empty, as remarks are"
	}
	return ""
}

// joinClock makes one input of a column of days and a column of times.
func (c *chooser) joinClock() {
	day := slices.IndexFunc(c.inputs, func(in *column) bool { return in.kind == dates })
	if day < 0 {
		return
	}
	days := c.inputs[day]
	clock := slices.IndexFunc(c.inputs, func(in *column) bool {
		return in.kind == clocks && (in.index == days.index+1 || in.index == days.index-1)
	})
	if clock < 0 {
		return
	}
	for cell := range c.cells(days.index) {
		if s, _ := scanDate(cell); s.micros != 0 {
			return
		}
	}
	for cell := range c.cells(c.inputs[clock].index) {
		if micros, _ := parseClock(cell); micros > 24*3600e6 {
			return // a duration
		}
	}
	days.clock = c.inputs[clock]
	c.inputs = slices.Delete(c.inputs, clock, clock+1)
	c.said.add("joined the times in column %s to the dates in column %s", quote(c.names[days.clock.index]), quote(c.names[days.index]))
}

func (c *chooser) check() error {
	for _, used := range append([]*column{c.target, c.noise}, c.inputs...) {
		if used != nil && used.kind == empty {
			return fmt.Errorf("column %s has no values; choose the columns with -x and -y", quote(c.names[used.index]))
		}
	}
	target := quote(c.names[c.target.index])
	switch {
	case len(c.names) == 1:
		return fmt.Errorf("there is only one column, %s, and a model needs an input beside its target; add one, or set --separator", target)
	case c.target.kind == dates:
		return fmt.Errorf("the target %s holds dates, which can only be an input; name the column to predict with -y", target)
	case len(c.inputs) == 0:
		return fmt.Errorf("no column is left to predict %s from, once identifiers and empty columns are left out; name the inputs with -x", target)
	}
	return nil
}
