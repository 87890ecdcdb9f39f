package tabular

import (
	"regexp"

	"github.com/ockham-gp/ockham/internal/text/notation"
)

var weekName = regexp.MustCompile(`(?i)week($|[^l])|woche|semaine|semana|yyyyww|(^|[^a-z]|year|yr)(wk|kw)$`)

// scanWeek reads 202405. A week that its year lacks gives a day that does not exist.
func scanWeek(cell, format string) (stamp, bool) {
	if len(cell) != len("yyyyww") || !allDigits(cell) {
		return stamp{}, false
	}
	week := atoi(cell[4:])
	day, exists := notation.FirstDay(atoi(cell[:4]), week, format)
	s := stampOf(day)
	if !exists {
		s.parts[2] = 0
	}
	return s, week <= 53
}

// weekFormat returns the way of counting under which the most of a column's weeks exist.
func (t *Table) weekFormat(col int) string {
	lead := 0
	for cell := range t.cells(col) {
		if s, _ := scanWeek(cell, notation.Weeks); s.isModern() {
			lead++
		}
		if s, _ := scanWeek(cell, notation.SundayWeeks); s.isModern() {
			lead--
		}
	}
	if lead < 0 {
		return notation.SundayWeeks
	}
	return notation.Weeks
}

// holdsWeeks reports whether a column's six digits are a year and a week, rather than a
// year and a month with a slip or a thirteenth period.
func (t *Table) holdsWeeks(col int) bool {
	rows, late, zeros, years := 0, 0, 0, map[string]bool{}
	for cell := range t.cells(col) {
		if t.missing.noValue(cell) {
			continue
		}
		if s, ok := scanWeek(cell, notation.Weeks); !ok || s.parts[0] < 1800 || s.parts[0] >= 2200 {
			return false
		}
		if rows, years[cell[:4]] = rows+1, true; atoi(cell[4:]) > 12 {
			late++
		} else if cell[4:] == "00" {
			zeros++
		}
	}
	if 4*zeros > rows { // round amounts
		return false
	}
	name := t.names[col]
	return late > 1 && 4*late >= rows || weekName.MatchString(name) && (late > 0 || len(years) == 1 && !dateName.MatchString(name))
}
