package tabular

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/text/notation"
)

func partName(words string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(.*[ _.-])?(` + words + `)([ _.-]?(name|number|num|no|nr))?$`)
}

var partNames = map[string]*regexp.Regexp{
	"year":    partName("year|yr|yyyy|jahr|année|annee|año|ano"),
	"quarter": partName("quarter|qtr|quartal|trimestre"),
	"month":   partName("month|mon|mo|mth|mm|monat|mois|mes"),
	"week":    partName("week|wk|woche|kw|semaine|semana"),
	"day":     partName("day|dd|tag|jour|día|dia"),
}

// partSets lists the columns that can complete a year, the finest first.
var partSets = [][]string{{"month", "day"}, {"week"}, {"month"}, {"quarter"}}

// datePart is a notation.DatePart with its place in a file.
type datePart struct {
	notation.DatePart
	index int
}

// scanParts reads a year and the cells of its parts as one date.
func scanParts(year string, parts []datePart, cell func(k int) string) (stamp, bool) {
	text := strings.TrimSuffix(year, ".0") // as pandas writes a column with a gap
	if len(text) != len("yyyy") || !allDigits(text) {
		return stamp{}, false
	}
	for k, part := range parts {
		written := strings.TrimSuffix(cell(k), ".0")
		if text += "-"; allDigits(written) && (part.Unit == "quarter" || part.Unit == "week") {
			text += part.Unit[:1]
		}
		text += written
	}
	s, ok := scanDate(text)
	return s, ok && s.flags == 0 && s.grain == map[string]grain{"quarter": byQuarter, "month": byMonth, "week": byDay, "day": byDay}[parts[len(parts)-1].Unit]
}

// scanJoined is scan for a date in several columns.
func (r *dateReader) scanJoined(year string, parts []datePart, cell func(k int) string) (stamp, error) {
	missing := r.missing.noValue(year)
	for k := range parts {
		missing = missing || r.missing.noValue(cell(k))
	}
	if missing {
		return stamp{}, nil
	}
	s, ok := scanParts(year, parts, cell)
	if _, exists := s.wall("", 0); ok && exists {
		return s, nil
	}
	written := quote(year)
	for k, part := range parts {
		written += fmt.Sprintf(", with %s in column %s,", quote(cell(k)), quote(part.Name))
	}
	return stamp{}, fmt.Errorf("%s is not a %s that exists; correct it", strings.ReplaceAll(written, ",,", ","), parts[len(parts)-1].Unit)
}

// partCells returns the cells of some parts, by row.
func (t *Table) partCells(parts []datePart) func(row int) func(k int) string {
	columns := make([][]string, len(parts))
	for k, part := range parts {
		columns[k] = slices.Collect(t.cells(part.index))
	}
	return func(row int) func(k int) string { return func(k int) string { return columns[k][row] } }
}

// joinParts makes one input of a column of years and the columns that complete it,
// unless there is a column of dates. They are sought among the inputs, if any were named.
func (b *builder) joinParts(categorical map[int]bool) *column {
	var free []int
	for j := range b.names {
		if b.unreadable(j) == "" && !categorical[j] && (b.taken[j] == b.option.inputs || b.taken[j] == "" && len(b.inputs) == 0) {
			free = append(free, j)
		}
	}
	named := func(unit string) []int {
		return slices.DeleteFunc(slices.Clone(free), func(j int) bool { return !partNames[unit].MatchString(b.names[j]) })
	}
	years := named("year")
	if len(years) == 0 || slices.ContainsFunc(free, func(j int) bool { return b.survey(j).kind == dates }) {
		return nil
	}
	for _, units := range partSets {
		var parts []datePart
		for _, unit := range units {
			if found := named(unit); len(found) > 0 {
				parts = append(parts, datePart{notation.DatePart{Name: b.names[found[0]], Unit: unit}, found[0]})
			}
		}
		leavesTarget := b.target != nil || len(b.inputs) > 0 || len(free) > 1+len(parts)
		if len(parts) == len(units) && leavesTarget && b.mostlyDates(years[0], parts) {
			return b.takeParts(years[0], parts)
		}
	}
	return nil
}

func (t *Table) mostlyDates(year int, parts []datePart) bool {
	cells, row, found := t.partCells(parts), 0, 0
	for cell := range t.cells(year) {
		if s, ok := scanParts(cell, parts, cells(row)); ok {
			if _, exists := s.wall("", 0); exists {
				found++
			}
		}
		row++
	}
	return 2*found > row
}

func (b *builder) takeParts(year int, parts []datePart) *column {
	names, joined := []string{b.names[year]}, []int{year}
	for _, part := range parts {
		names, joined = append(names, part.Name), append(joined, part.index)
	}
	for _, j := range joined {
		b.taken[j] = b.option.inputs
	}
	b.inputs = slices.DeleteFunc(b.inputs, func(c *column) bool { return slices.Contains(joined, c.index) })
	b.said.add("read the columns %s as one date", quoteSome(names))
	return &column{index: year, kind: dates, parts: parts}
}

// readParts fills in the stamps of a date in several columns, and notes its spellings.
func (t *Table) readParts(c *column, drop func(row int)) error {
	cells := t.partCells(c.parts)
	for _, part := range c.parts {
		part.Spellings = map[int]string{}
		c.written.DateParts = append(c.written.DateParts, part.DatePart)
	}
	return t.each(c.index, drop, func(row int, cell string) (err error) {
		c.stamps[row], err = c.reader.scanJoined(cell, c.parts, cells(row))
		if date, exists := c.stamps[row].wall("", 0); exists {
			for k, part := range c.written.DateParts {
				if n, written := part.Number(date), cells(row)(k); written != strconv.Itoa(n) {
					part.Spellings[n] = strings.Clone(written)
				}
			}
		}
		return err
	})
}

// findParts places a model's parts in a file. There are none if its years are whole dates.
func (s *Stream) findParts(trained []notation.DatePart, name string, first []string) (parts []datePart, err error) {
	if slices.ContainsFunc(first, func(cell string) bool { return kindOf(cell) == dates }) {
		return nil, nil
	}
	for _, part := range trained {
		j := find(s.in.names, part.Name)
		if j < 0 {
			return nil, fault.Cell(-1, part.Name, "there is no column %s, which the model needs; add it, or put whole dates in column %s", quote(part.Name), quote(name))
		}
		parts = append(parts, datePart{part, j})
	}
	return parts, nil
}
