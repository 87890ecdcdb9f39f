package tabular

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/text/notation"
	"github.com/ockham-gp/ockham/internal/text/spelling"
)

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func allDigits(s string) bool { return s != "" && leadingDigits(s) == len(s) }

func leadingDigits(s string) int {
	n := 0
	for n < len(s) && isDigit(s[n]) {
		n++
	}
	return n
}

func trim(s string) string {
	if s == "" || s[0]-'!' <= '~'-'!' && s[len(s)-1]-'!' <= '~'-'!' {
		return s
	}
	return strings.TrimFunc(s, notation.IsInvisible)
}

// isBlank also covers the stray separators that a round trip through a
// spreadsheet in another locale leaves at the end of rows.
func isBlank(cell string) bool {
	return cell == "" || !isDigit(cell[0]) && strings.Trim(trim(cell), ",;") == ""
}

func countFunc(cells []string, f func(string) bool) (n int) {
	for _, cell := range cells {
		if f(cell) {
			n++
		}
	}
	return n
}

// filledTo returns the length of a row without the blank cells at its end.
func filledTo(cells []string) int {
	n := len(cells)
	for n > 0 && isBlank(cells[n-1]) {
		n--
	}
	return n
}

// isValue reports whether a trimmed cell is a number, a date or a time.
func isValue(cell string) bool {
	if isNumber(cell) {
		return true
	}
	_, isDate := scanDate(cell)
	return isDate || isClock(cell)
}

// markers are the user's own spellings of a missing value.
type markers struct {
	texts   []string
	numbers []float64
}

func newMarkers(list []string) markers {
	var m markers
	for _, text := range list {
		m.texts = append(m.texts, trim(text))
		if v, ok := parsePlain(strings.Replace(trim(text), ",", ".", 1)); ok {
			m.numbers = append(m.numbers, v)
		}
	}
	return m
}

// noText reports whether a trimmed cell is missing even in a column of text.
func (m markers) noText(cell string) bool {
	switch cell {
	case "", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", `\N`,
		"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!":
		return true
	}
	return slices.Contains(m.texts, cell)
}

// noLabel is noText for a category. Where a gap is a level of its own, NA loses nothing
// by being a label, and may be North America.
func (m markers) noLabel(cell string, takesNA bool) bool {
	return m.noText(cell) && (!takesNA || cell != "NA" || slices.Contains(m.texts, cell))
}

// noValue reports whether a trimmed cell is missing in a column of numbers or
// dates. "None" and "-" are, though in a column of text they are fair levels.
func (m markers) noValue(cell string) bool {
	if m.noText(cell) {
		return true
	}
	if isDigit(cell[len(cell)-1]) || len(cell) > len("missing") {
		return false
	}
	switch strings.ToLower(cell) {
	case "na", "n/a", "n.a.", "nan", "-nan", "nat", "null", "none", "nil", "missing", ".", "..", "...", "-", "--", "---", "–", "—":
		return true
	}
	return false
}

// find returns the index of a name, exactly or else in any case, or -1. Failing
// both it overlooks quotes around a name, which a list of names takes off.
func find(names []string, name string) int {
	name = notation.Tidy(name)
	if i := slices.Index(names, name); i >= 0 {
		return i
	}
	if i := slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(notation.Tidy(n), name) }); i >= 0 {
		return i
	}
	return slices.IndexFunc(names, func(n string) bool { return strings.HasPrefix(n, `"`) && strings.Trim(n, `"`) == name })
}

// choose finds a column or a sheet by its name or its 1-based number.
func choose(names []string, name, noun string) (int, error) {
	if i := find(names, name); i >= 0 {
		return i, nil
	}
	number, err := strconv.Atoi(trim(name))
	if err != nil {
		if i := spelling.Find(notation.Tidy(name), names); i >= 0 {
			return i, nil
		}
		return 0, fault.Model("there is no %s %s; %s", noun, quote(name), spelling.Hint(notation.Tidy(name), names))
	}
	if number < 1 || number > len(names) {
		return 0, fault.Model("there is no %s %d; give a name, or a number from 1 to %d", noun, number, len(names))
	}
	return number - 1, nil
}
