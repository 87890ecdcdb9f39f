package tabular

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/num/par"
)

// Selection is table.Selection.
type Selection struct {
	Target      string
	Inputs      []string
	NoiseColumn string
	Classify    bool
	Categorical []string
	Gaps        bool
	Drop        []string
	Group       string
	SizeColumn  string
	Resampling  dataset.Resampling
	Plan        bool
	By          []string
}

func (b *builder) assign(s Selection) (err error) {
	if err := b.takeTargets(s); err != nil {
		return err
	}
	if b.noise, err = b.take(s.NoiseColumn, b.option.noiseColumn); err != nil {
		return err
	}
	if b.group, err = b.take(s.Group, b.option.group); err != nil {
		return err
	}
	if b.size, err = b.take(s.SizeColumn, b.option.sizeColumn); err != nil {
		return err
	}
	for _, name := range s.By {
		key, err := b.take(name, b.option.by)
		if err != nil {
			return err
		}
		if key != nil {
			key.kind, b.keys = text, append(b.keys, key)
		}
	}
	for _, name := range s.Inputs {
		input, err := b.take(name, b.option.inputs)
		if err != nil {
			return err
		}
		if input != nil {
			b.inputs = append(b.inputs, input)
		}
	}
	for _, name := range slices.DeleteFunc(slices.Clone(s.Drop), func(name string) bool { return name == "" }) {
		if _, err := b.reserve(name, b.option.drop); err != nil {
			return err
		}
	}
	categorical := map[int]bool{}
	for _, name := range s.Categorical {
		j, err := choose(b.names, name, "column")
		if err != nil {
			return fmt.Errorf("%s: %w", b.option.categorical, err)
		}
		categorical[j] = true
	}
	var joined *column
	if b.series {
		joined = b.joinParts(categorical)
	}
	if b.target == nil {
		if err := b.defaultTarget(len(s.By) > 0 || s.Resampling.Every != "" || s.Resampling.Aggregate != ""); err != nil {
			return err
		}
	}
	named := slices.ContainsFunc(s.Inputs, func(name string) bool { return name != "" })
	if joined != nil {
		b.inputs = slices.Insert(b.inputs, 0, joined)
	}
	if !named {
		b.defaultInputs(categorical)
	}
	for _, input := range slices.Concat(b.inputs, b.keys) {
		if categorical[input.index] && input.kind != empty {
			input.kind = text
		}
		delete(categorical, input.index)
	}
	for j, name := range b.names {
		if categorical[j] {
			return fault.Model("%s names %s, which is not an input; add it to %s, or give %s for the target", b.option.categorical, quote(name), b.option.inputs, b.option.classify)
		}
	}
	if s.Classify && b.target.kind != empty {
		b.target.kind = text
	}
	b.joinClock()
	err = b.check()
	b.inputs = slices.Concat(b.keys, b.inputs)
	return err
}

// take returns nil for an empty name.
func (b *builder) take(name, option string) (*column, error) {
	if name == "" {
		return nil, nil
	}
	j, err := b.reserve(name, option)
	if err != nil {
		return nil, err
	}
	return b.survey(j), b.need(j)
}

// reserve keeps a column from any other option, without reading it.
func (b *builder) reserve(name, option string) (int, error) {
	j, err := choose(b.names, name, "column")
	if err != nil {
		return 0, fmt.Errorf("%s: %w", option, err)
	}
	if other, ok := b.taken[j]; other == option {
		return 0, fault.Model("column %s is given twice to %s; leave one out", quote(b.names[j]), option)
	} else if ok {
		return 0, fault.Model("column %s is given twice, to %s and to %s; leave one out", quote(b.names[j]), other, option)
	}
	b.taken[j] = option
	return j, nil
}

func (b *builder) isUnnamed(j int) bool { return b.named != nil && !b.named[j] }

var remarksName = regexp.MustCompile(`(?i)^(remarks?|notes|comments?)$`)

func (b *builder) isRemarks(j int, name string) bool {
	return remarksName.MatchString(name) && b.survey(j).kind != numbers
}

// defaultTarget takes the last free column, or the last of numbers if nothing else will do.
func (b *builder) defaultTarget(numeric bool) error {
	var free []int
	for j, name := range b.names {
		if b.taken[j] == "" && b.unreadable(j) == "" && !b.isRemarks(j, name) && (!b.isUnnamed(j) || j == 0 || len(b.names) == 2) {
			free = append(free, j)
		}
	}
	if len(free) == 0 {
		return fault.Model("no column is left to predict; name one with %s, and leave it out of %s", b.option.target, b.option.inputs)
	}
	b.target = b.survey(free[len(free)-1])
	for k := len(free) - 2; k >= 0 && numeric && (b.target.kind == text || b.target.kind == dates); k-- {
		if other := b.survey(free[k]); other.kind == numbers && !b.isCounter(other.index) {
			b.said.add("the target is %s, the last column of numbers; %s changes that", quote(b.names[other.index]), b.option.target)
			b.target = other
		}
	}
	if b.target.kind == dates && len(free) == 2 && len(b.inputs) == 0 {
		if other := b.survey(free[0]); other.kind != dates {
			b.said.add("the last column is a date, so the target is %s; %s changes that", quote(b.names[other.index]), b.option.target)
			b.target = other
		}
	}
	b.taken[b.target.index] = b.option.target
	return nil
}

func (b *builder) defaultInputs(categorical map[int]bool) {
	var counters []*column
	leaveOut := func(name, reason string) {
		b.said.add("left out column %s, which %s; %s includes it", name, reason, b.option.inputs)
	}
	surveyed := make([]*column, len(b.names))
	par.Columns(min(b.Rows(), surveyedCells), len(surveyed), func(j int) { surveyed[j] = b.survey(j) })
	for j, name := range b.names {
		switch input := surveyed[j]; {
		case b.taken[j] != "":
		case b.unreadable(j) != "":
			b.said.add("left out column %s, which holds %s", quote(name), b.unreadable(j))
		case input.kind == empty:
			b.said.add("left out column %s, which is empty", quote(name))
		case categorical[j]:
			b.inputs = append(b.inputs, input)
		case input.kind == numbers && b.isCounter(j):
			counters = append(counters, input)
		case b.isRemarks(j, name):
			leaveOut(quote(name), "holds remarks")
		case b.isUnnamed(j) && j > 0:
			leaveOut(strconv.Itoa(j+1), "has no name")
		case input.kind == text && b.textFault(j) != "":
			leaveOut(quote(name), b.textFault(j))
		default:
			b.inputs = append(b.inputs, input)
		}
	}
	if len(b.inputs) == 0 { // a series whose only clock is its index
		b.inputs, counters = counters, nil
	}
	for _, counter := range counters {
		leaveOut(quote(b.names[counter.index]), "looks like a row number or an identifier")
	}
}

var counterName = regexp.MustCompile(`^(?i:id|idx|index|#|no\.?|nr\.?|row|row[ _.]?(names?|number|no)|unnamed: 0|.*[ _.-]id)$|[a-z](ID|Id)$`)

// numberedRun leaves out names such as test and exp, which may as well be a score or an experience.
var numberedRun = regexp.MustCompile(`(?i)^(run|experiment|(run|trial|exp(t|eriment)?|test)[ _.-]*(#|no\.?|nr\.?|num(ber)?|order)|std[ _.]?order)$`)

// isCounter reports whether a column is named like an identifier or a run's number, or is an
// unnamed first column, and holds whole numbers that all differ.
func (b *builder) isCounter(j int) bool {
	return (counterName.MatchString(b.names[j]) || numberedRun.MatchString(b.names[j]) || j == 0 && b.isUnnamed(j)) && b.numbersRows(j)
}

func (b *builder) numbersRows(j int) bool {
	seen := map[string]bool{}
	for cell := range b.cells(j) {
		if cell = strings.TrimSuffix(cell, ".0"); cell != "" && (!allDigits(cell) || seen[cell]) { // as pandas writes a column with a gap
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
func (b *builder) joinClock() {
	day := slices.IndexFunc(b.inputs, func(in *column) bool { return in.kind == dates })
	if day < 0 {
		return
	}
	days := b.inputs[day]
	clock := slices.IndexFunc(b.inputs, func(in *column) bool {
		return in.kind == clocks && (in.index == days.index+1 || in.index == days.index-1)
	})
	if clock < 0 {
		return
	}
	for cell := range b.cells(days.index) {
		if s, _ := scanDate(cell); s.micros != 0 {
			return
		}
	}
	for cell := range b.cells(b.inputs[clock].index) {
		if micros, _ := parseClock(cell); micros > 24*3600e6 {
			return // a duration
		}
	}
	days.clock = b.inputs[clock]
	b.inputs = slices.Delete(b.inputs, clock, clock+1)
	b.said.add("joined the times in column %s to the dates in column %s", quote(b.names[days.clock.index]), quote(b.names[days.index]))
}

func (b *builder) check() error {
	for _, used := range append([]*column{b.target, b.group, b.noise, b.size}, b.inputs...) {
		if used != nil && used.kind == empty {
			return fault.Cell(-1, b.names[used.index], "column %s has no values; choose the columns with %s and %s", quote(b.names[used.index]), b.option.inputs, b.option.target)
		}
	}
	target := quote(b.names[b.target.index])
	switch {
	case len(b.names) == 1:
		return fmt.Errorf("there is only one column, %s, and a model needs an input beside its target; add one, or set %s", target, b.option.separator)
	case b.target.kind == dates:
		return fmt.Errorf("the target %s holds dates, which can only be an input; name the column to predict with %s", target, b.option.target)
	case len(b.inputs) == 0:
		return fmt.Errorf("no column is left to predict %s from, once identifiers, empty columns and those of other options are left out; name the inputs with %s", target, b.option.inputs)
	}
	return nil
}
