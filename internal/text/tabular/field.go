package tabular

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/text/notation"
	"github.com/ockham-gp/ockham/internal/text/spelling"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// field reads one column of a stream as the model's training did.
type field struct {
	name  string
	index int
	// read gives the value of a trimmed cell in the given row, or NaN if missing.
	read func(cell string, row []string) (float64, error)

	unseen     []string // the first few levels that training never saw
	unseenRows int
	// levels has the new ones after the model's, if it is to have them.
	levels []string
}

// cureForLost does not say that a similar name was meant, since it may be of another unit.
func cureForLost(name string, names []string) string {
	if near, ok := spelling.Nearest(name, names); ok {
		return "add it, or rename " + quote(near) + " if that is the same thing"
	}
	return "add it, or rename the one that holds it (the file has " + spelling.List(names) + ")"
}

// match returns the position in the file of each wanted column.
func (in *rows) match(wanted []string, withTarget bool) ([]int, error) {
	width := len(in.names)
	positions := make([]int, len(wanted))
	for i, name := range wanted {
		positions[i] = find(in.names, name)
	}
	lost := slices.Index(positions, -1)
	if lost < 0 {
		return positions, nil
	}
	// A model trained with no header knows its columns by their positions.
	var trained []int
	for _, name := range wanted {
		if number, err := strconv.Atoi(strings.TrimPrefix(name, "column")); err == nil && number > 0 && name == positionName(number-1) {
			trained = append(trained, number-1)
		}
	}
	positional := len(trained) == len(wanted)
	switch {
	case in.named != nil && !positional:
		return nil, fault.Cell(-1, wanted[lost], "there is no column %s, which the model needs; %s", quote(wanted[lost]), cureForLost(wanted[lost], in.names))
	case positional && slices.Max(trained) < width:
		positions = trained
	case positional && width == len(wanted):
		sorted := slices.Sorted(slices.Values(trained))
		for i, j := range trained {
			positions[i] = slices.Index(sorted, j)
		}
	case width == len(wanted) || width == len(wanted)+1 && !withTarget && !positional:
		for i := range positions {
			positions[i] = i
		}
	default:
		return nil, fmt.Errorf("the file has %s, and the model needs %d (%s); give it those, with a header that names them",
			words.Count(width, "column"), len(wanted), quoteSome(wanted))
	}
	in.notes.add("matched the columns to the model's by position: %s", quoteSome(wanted))
	return positions, nil
}

// bind makes a field for each column of the layout, given their names.
func (s *Stream) bind(wanted []string) error {
	positions, err := s.in.match(wanted, s.layout.Target != "")
	if err != nil {
		return err
	}
	for i, input := range s.layout.Inputs {
		f, err := s.newField(input, positions[i], false)
		if err != nil {
			return err
		}
		s.inputs = append(s.inputs, f)
	}
	if name := s.layout.SizeColumn; name != "" {
		if s.size, err = s.newField(dataset.Column{Name: name}, positions[len(s.inputs)], false); err != nil {
			return err
		}
	}
	if l := s.layout; l.Target != "" {
		target := l.target(l.Target)
		if l.Labels {
			target.Levels = []string{} // only whether a label is missing is wanted
		}
		if s.target, err = s.newField(target, positions[len(positions)-1], false); err != nil {
			return err
		}
	}
	if err := s.bindTargets(); err != nil {
		return err
	}
	if name := s.layout.NoiseColumn; name != "" {
		if j := find(s.in.names, name); j >= 0 && !slices.Contains(positions, j) {
			s.noise, err = s.newField(dataset.Column{Name: name}, j, true)
		}
	}
	return err
}

func (s *Stream) newField(c dataset.Column, index int, noise bool) (*field, error) {
	f := &field{name: s.in.names[index], index: index}
	if err := s.in.need(index); err != nil {
		return nil, err
	}
	first := make([]string, len(s.ahead))
	for i, row := range s.ahead {
		first[i] = trim(row.cells[index])
	}
	switch {
	case c.Calendar != nil:
		return f, s.bindDates(f, c, first)
	case c.Levels != nil:
		f.bindLevels(c.Levels, s.in.missing, s.layout.NewLevels && len(c.Levels) > 0)
		return f, nil
	}
	r := &numberReader{form: s.in.form, name: f.name, notes: &s.in.notes, noise: noise, trainedUnit: notation.Open(c.Notation).Unit}
	r.result = c.Name == s.layout.Target && !s.layout.Plan || slices.Contains(s.layout.Targets, c.Name)
	f.read = func(cell string, _ []string) (float64, error) { return r.read(cell) }
	r.clock = 2*countFunc(first, isClock) > len(first)
	return f, r.prepare(slices.Values(first))
}

func (f *field) bindLevels(levels []string, missing markers, grows bool) {
	const remembered = 6
	added := map[string]int{}
	f.levels = slices.Clip(levels)
	find, anyCase := notation.Finder(levels), map[string]int{}
	for code, level := range levels {
		key := strings.ToLower(notation.Key(level))
		if _, twice := anyCase[key]; twice {
			code = len(levels) // case matters to this model
		}
		anyCase[key] = code
	}
	f.read = func(cell string, _ []string) (float64, error) {
		if missing.noText(cell) && !slices.Contains(levels, cell) {
			return math.NaN(), nil
		}
		code, known := find(cell)
		if !known {
			code, known = anyCase[strings.ToLower(notation.Key(cell))]
		}
		if known && code < len(levels) {
			return float64(code), nil
		}
		if key := notation.Key(cell); grows {
			if _, seen := added[key]; !seen {
				added[strings.Clone(key)], f.levels = len(f.levels), append(f.levels, strings.Clone(notation.Tidy(cell)))
			}
			return float64(added[key]), nil
		}
		if f.unseenRows++; len(f.unseen) < remembered && !slices.Contains(f.unseen, cell) {
			f.unseen = append(f.unseen, strings.Clone(cell))
		}
		return float64(len(levels)), nil
	}
}

func (s *Stream) bindDates(f *field, c dataset.Column, first []string) error {
	r := s.in.newDateReader(f.name, &s.in.notes, c)
	stamps := make([]stamp, len(first))
	for i, cell := range first {
		stamps[i], _ = r.scan(cell) // reading the row will report it
	}
	if i, err := r.settleOrder(stamps); err != nil {
		return cellFault(s.ahead[i].line, f.name, fmt.Errorf("%s %w", quote(first[i]), err))
	}
	clock := -1
	if name := notation.Open(c.Notation).TimeColumn; name != "" {
		clock = find(s.in.names, name)
		if clock < 0 && len(stamps) > 0 && !slices.ContainsFunc(stamps, func(s stamp) bool { return s.flags&timed != 0 }) {
			return fault.Cell(-1, name, "there is no column %s, which the model needs; add it, or put the time of day in column %s", quote(name), quote(f.name))
		}
	}
	parts, err := s.findParts(notation.Open(c.Notation).DateParts, f.name, first)
	if err != nil {
		return err
	}
	f.read = func(cell string, row []string) (float64, error) {
		when, err := r.scan(cell)
		if parts != nil {
			when, err = r.scanJoined(cell, parts, func(k int) string { return trim(row[parts[k].index]) })
		}
		if err == nil && clock >= 0 {
			err = r.addClock(&when, trim(row[clock]))
		}
		if err != nil {
			return 0, err
		}
		years, err := r.years(when)
		if err != nil {
			return 0, fmt.Errorf("%s %w", quote(cell), err)
		}
		return years, nil
	}
	return nil
}
