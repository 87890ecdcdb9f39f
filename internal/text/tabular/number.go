package tabular

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/text/notation"
)

var currencyCodes = []string{"USD", "EUR", "GBP", "CHF", "JPY", "US$", "R$", "A$", "C$", "kr.", "kr", "zł", "Kč"}

// measures are the units that may follow a number. They are listed so that
// labels such as 2nd and 3B stay text.
var measures = strings.Fields(`mm cm m km in ft mi m² m³ µm nm mg g kg t lb lbs oz ml mL l L ms s sec min h hr
	days weeks months years °C °F m/s km/h mph Hz kHz W kW MW Wh kWh MWh V mV mA Pa hPa kPa MPa bar psi N kN J kJ kcal
	ppm ppb dB KB MB GB mg/L mg/dL`)

func isUnitSign(r rune) bool { return r == '%' || r == '°' || unicode.Is(unicode.Sc, r) }

// parsePlain reads a finite number as programs write it: -12.5 or 1e-3, but not
// the rest of Go's syntax, such as Inf, 0x10 or 1_000.
func parsePlain(s string) (float64, bool) {
	for _, c := range []byte(s) {
		if c > '9' && c != 'e' && c != 'E' {
			return 0, false
		}
	}
	v, err := strconv.ParseFloat(s, 64)
	return v, err == nil
}

// cutSignAndUnit leaves the digits of a number as people write it, such as
// -$1,200, (35), 12 % or 5 kg.
func cutSignAndUnit(s string) (digits, unit string, negative bool) {
	if strings.ContainsFunc(s, func(r rune) bool { return r > unicode.MaxASCII }) {
		s = strings.Map(func(r rune) rune {
			switch {
			case r == '−' || r == '–':
				return '-'
			case r == '’':
				return '\''
			case unicode.IsSpace(r):
				return ' '
			case r >= '！' && r <= '～':
				return width.LookupRune(r).Narrow()
			}
			return r
		}, s)
	}
	signed := false
	takeSign := func() {
		switch {
		case signed || len(s) < 2:
		case s[0] == '(' && s[len(s)-1] == ')':
			s, negative, signed = s[1:len(s)-1], true, true
		case s[0] == '-' || s[0] == '+':
			s, negative, signed = s[1:], s[0] == '-', true
		case s[len(s)-1] == '-':
			s, negative, signed = s[:len(s)-1], true, true
		}
	}
	takeSign()
	if s != "" && (!isDigit(s[0]) || !isDigit(s[len(s)-1])) {
		s, unit = cutUnit(s)
		s = strings.TrimSpace(s)
		takeSign()
	}
	return s, unit, negative
}

func cutUnit(s string) (rest, unit string) {
	for _, code := range currencyCodes {
		if rest, ok := strings.CutPrefix(s, code); ok {
			return rest, code
		}
		if rest, ok := strings.CutSuffix(s, code); ok {
			return rest, code
		}
	}
	if end := strings.LastIndexAny(s, " 0123456789") + 1; slices.Contains(measures, s[end:]) {
		return s[:end], s[end:]
	}
	if rest = strings.TrimLeftFunc(s, isUnitSign); rest != s {
		return rest, s[:len(s)-len(rest)]
	}
	rest = strings.TrimRightFunc(s, isUnitSign)
	return rest, s[len(rest):]
}

// parseNumber reads a number with the given decimal mark, and any of the other
// mark, spaces or apostrophes between its thousands.
func parseNumber(s string, mark byte) (v float64, unit string, ok bool) {
	s, unit, negative := cutSignAndUnit(s)
	if s == "" || !isDigit(s[0]) && s[0] != mark {
		return 0, "", false
	}
	n := leadingDigits(s)
	plain := append(make([]byte, 0, 32), s[:n]...)
	rest := s[n:]
	if rest != "" && rest[0] != mark && strings.IndexByte(".,' ", rest[0]) >= 0 {
		if n > 3 || s[0] == '0' {
			return 0, "", false
		}
		for between, size := rest[0], 0; size != 3 || rest != "" && rest[0] == between; rest = rest[1+size:] {
			if rest == "" || rest[0] != between {
				return 0, "", false
			}
			// Groups of two come before the last in Indian usage: 12,34,567.
			if size = leadingDigits(rest[1:]); size != 3 && (size != 2 || between != ',') {
				return 0, "", false
			}
			plain = append(plain, rest[1:1+size]...)
		}
	}
	if rest != "" && rest[0] == mark {
		plain, rest = append(plain, '.'), rest[1:]
	}
	if strings.Contains(rest, ".") {
		return 0, "", false
	}
	if v, ok = parsePlain(string(append(plain, rest...))); negative {
		v = -v
	}
	return v, unit, ok
}

// marksOf reports the decimal marks with which a cell is a number, and whether
// the choice changes its value, as it does for 1,234.
func marksOf(cell string) (point, comma, matters bool) {
	byComma, _, comma := parseNumber(cell, ',')
	if !comma && isDecimal(cell) {
		return true, false, false
	}
	byPoint, _, point := parseNumber(cell, '.')
	return point, comma, point && comma && byPoint != byComma
}

// isDecimal recognises the commonest numbers, such as -12.5, without the cost of finding their value.
func isDecimal(cell string) bool {
	const mostDigits = 300 // more may be infinite
	cell = strings.TrimPrefix(cell, "-")
	n := leadingDigits(cell)
	return n > 0 && n < mostDigits && (n == len(cell) || cell[n] == '.' && allDigits(cell[n+1:]))
}

func isNumber(cell string) bool {
	if isDecimal(cell) {
		return true
	}
	if _, ok := parsePlain(cell); ok {
		return true
	}
	point, comma, _ := marksOf(cell)
	return point || comma
}

// voteOnMark returns the mark that most cells demand, or 0 if none does, and a
// cell whose value depends on it.
func voteOnMark(cells iter.Seq[string]) (mark byte, doubtful string) {
	const landslide = 50
	lead := 0
	for cell := range cells {
		if allDigits(cell) {
			continue
		}
		switch point, comma, matters := marksOf(cell); {
		case matters && doubtful == "":
			doubtful = cell
		case point && !comma:
			lead++
		case comma && !point:
			lead--
		default:
			continue
		}
		if lead > 0 {
			mark = '.'
		} else if lead < 0 {
			mark = ','
		}
		if lead >= landslide || lead <= -landslide {
			break
		}
	}
	return mark, doubtful
}

// numberReader reads the cells of one column of numbers.
type numberReader struct {
	*form
	name  string
	notes *notes
	mark  byte // 0 while no cell has depended on it
	clock bool // the cells are times, read as hours
	noise bool // the cells are standard deviations
	// result says that the cells are a target's, in which a failed run is a gap.
	result bool
	unit   string
	bare   bool // some value other than zero had no unit
	// trainedUnit is the column's in the model that the file is for, if any.
	trainedUnit string
}

// settle chooses the decimal mark from the user's word, else from the given
// cells, else from the rest of the file, else from the separator's custom.
func (r *numberReader) settle(cells iter.Seq[string]) error {
	if r.mark = r.decimal; r.stored != nil && !r.stored[slices.Index(r.names, r.name)].text {
		r.mark = '.' // the file itself says that these are numbers
	}
	if r.mark != 0 {
		return nil
	}
	mark, doubtful := voteOnMark(func(yield func(string) bool) {
		for cell := range cells {
			if !r.missing.noValue(cell) && !yield(cell) {
				return
			}
		}
	})
	if r.mark = mark; mark == ',' {
		r.notes.once("read the comma in numbers as a decimal mark")
	}
	if mark != 0 || doubtful == "" {
		return nil
	}
	hasPoint := strings.Contains(doubtful, ".")
	switch {
	case r.usualMark != 0:
		r.mark = r.usualMark
	case r.separator == ',' || hasPoint && r.separator != ';':
		r.mark = '.'
	default:
		return fmt.Errorf("%s could have a decimal mark or a thousands separator; settle it with %s or %s",
			quote(doubtful), r.option.set(r.option.decimal, "point"), r.option.set(r.option.decimal, "comma"))
	}
	if r.mark != '.' || !hasPoint {
		v, _, _ := parseNumber(doubtful, r.mark)
		r.notes.add("column %s: read %s as %v; %s changes that", quote(r.name), quote(doubtful), v, r.option.decimal)
	}
	return nil
}

// prepare settles how the column is written, from its cells or the first of them.
func (r *numberReader) prepare(cells iter.Seq[string]) error {
	if r.clock {
		r.notes.add("column %s: read the times as hours, so 18:30 is 18.5", quote(r.name))
	} else if err := r.settle(cells); err != nil {
		return fault.Cell(-1, r.name, "column %s: %w", quote(r.name), err)
	}
	return nil
}

// read returns the number in a trimmed cell, or NaN if it is missing.
func (r *numberReader) read(cell string) (float64, error) {
	v, plain := parsePlain(cell)
	unit := ""
	if !plain || r.clock || r.mark != '.' && strings.IndexByte(cell, '.') >= 0 {
		if r.missing.noValue(cell) {
			return math.NaN(), nil
		}
		if r.result && failedRun.MatchString(cell) {
			r.notes.once(fmt.Sprintf("column %s: took %s for a run with no result", quote(r.name), quote(cell)))
			return math.NaN(), nil
		}
		var err error
		if v, unit, err = r.readWritten(cell); err != nil {
			return 0, err
		}
	}
	if slices.Contains(r.missing.numbers, v) {
		return math.NaN(), nil
	}
	if r.noise && v < 0 {
		return 0, fmt.Errorf("%s is negative, which a standard deviation cannot be; correct it, or name it with %s", quote(cell), r.option.missing)
	}
	if unit != r.unit && unit != "" {
		if notation.Clash(unit, r.unit) {
			return 0, fmt.Errorf("%s is in %s but earlier values are in %s; convert them to one unit", quote(cell), unit, r.unit)
		}
		if notation.Clash(unit, r.trainedUnit) {
			return 0, fmt.Errorf("%s is in %s but the model was trained in %s; convert the column to %[3]s", quote(cell), unit, r.trainedUnit)
		}
		if r.unit == "" && r.trainedUnit == "" {
			r.notes.add("column %s: dropped the unit %s, so %s is %v", quote(r.name), unit, quote(cell), v)
		}
		r.unit = unit
	}
	if r.trainedUnit == "%" && unit == "" && v != 0 && !r.bare {
		r.notes.add("column %s: the model was trained in %%, so read %s as %v%%; if it is a fraction, multiply the column by 100", quote(r.name), quote(cell), v)
	}
	if r.bare = r.bare || unit == "" && v != 0; r.bare && r.unit == "%" {
		return 0, fmt.Errorf("%s is among values both with and without a %% sign; write them all one way", quote(cell))
	}
	return v, nil
}

var errNotNumber = errors.New("is not a number")

func (r *numberReader) readWritten(cell string) (v float64, unit string, err error) {
	if r.clock {
		micros, ok := parseClock(cell)
		if !ok {
			return 0, "", fmt.Errorf("%s is not a time such as 18:30, as the others are; correct it", quote(cell))
		}
		return float64(micros) / 3600e6, "", nil
	}
	if r.mark == 0 {
		if err := r.settle(slices.Values([]string{cell})); err != nil {
			return 0, "", err
		}
	}
	v, unit, ok := parseNumber(cell, cmp.Or(r.mark, '.'))
	switch {
	case ok:
		return v, unit, nil
	case isNumber(cell):
		return 0, "", fmt.Errorf("%s does not fit the column's decimal mark %q; correct it, or set %s", quote(cell), string(r.mark), r.option.decimal)
	case isInfinite(cell):
		return 0, "", fmt.Errorf("%s is infinite or too large; correct it, or name it with %s to leave its row out", quote(cell), r.option.missing)
	}
	return 0, "", fmt.Errorf("%s %w; correct it, or name it with %s if it marks a gap", quote(cell), errNotNumber, r.option.missing)
}

func isInfinite(cell string) bool {
	v, _ := strconv.ParseFloat(cell, 64) // ±Inf also when out of range
	return math.IsInf(v, 0) || strings.Trim(cell, "+-") == "∞"
}
