package tabular

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/text/notation"
)

// kind is what a column holds.
type kind int

const (
	empty kind = iota
	numbers
	dates
	clocks
	text
)

// column is a column of a Table on its way to becoming numbers.
type column struct {
	index int
	kind  kind
	// noise and result say that it holds standard deviations, or a target.
	noise, result bool
	// keepsGaps says that a missing cell costs no row.
	keepsGaps bool
	// digits is the date format, if the dates are written as plain numbers.
	digits string
	// clock is the column that gives these dates their time of day, if any.
	clock *column
	// parts are the columns that make dates of these years, if any.
	parts []datePart

	// values has NaN for a missing cell. Until the incomplete rows are known,
	// a level is its index in levels, and a date is 0 beside its stamp.
	values []float64
	levels []string
	stamps []stamp
	reader *dateReader
	// written is what reading has shown of the column's notation.
	written notation.Column
}

var dateName = regexp.MustCompile(`(?i)date|datum|fecha|time|^(ds|day|month|year|period)$`)

const surveyedCells = 500

// survey tells what a column holds from the first cells that are not missing.
// Numbers win against as many words, so that a typo is reported as one.
func (t *Table) survey(index int) *column {
	c := &column{index: index, digits: t.dates.digits}
	// A format such as "excel" fits any number, so it is for the first column
	// named like a date, or failing that the first column.
	guessed := c.digits == ""
	isNamed := func(name string) bool {
		return dateName.MatchString(name) || notation.IsWeeks(t.dates.digits) && weekName.MatchString(name)
	}
	switch name := t.names[index]; {
	case guessed && (isNamed(name) || weekName.MatchString(name)) && t.holdsWeeks(index):
		c.digits, guessed = notation.Weeks, false
	case guessed && isNamed(name):
		c.digits = t.likelyDigits(index)
	case guessed || index != max(0, slices.IndexFunc(t.names, isNamed)):
		c.digits = ""
	}
	if c.digits == notation.Weeks {
		c.digits = t.weekFormat(index)
	}
	var counts [text + 1]int
	seen, digitDates := 0, 0
	for cell := range t.cells(index) {
		if t.missing.noValue(cell) {
			continue
		}
		if s, ok := scanDigits(cell, c.digits); ok && (!guessed || s.isModern()) {
			digitDates++
		}
		counts[kindOf(cell)]++
		if seen++; seen == surveyedCells {
			break
		}
	}
	switch {
	case seen == 0:
	case digitDates == seen || !guessed && 2*digitDates > seen:
		c.kind = dates
		return c
	case counts[clocks] > 0 && counts[clocks]+counts[dates] > seen/2 && 20*counts[clocks] >= counts[dates]:
		c.kind = clocks // 10.03.04 alone could be either
	case 2*counts[numbers] >= seen:
		c.kind = numbers
	case 2*counts[dates] >= seen:
		c.kind = dates
	default:
		c.kind = text
	}
	c.digits = ""
	return c
}

func (s stamp) isModern() bool {
	t, ok := s.wall("", 0)
	return ok && t.Year() >= 1800 && t.Year() < 2200
}

func kindOf(cell string) kind {
	if isNumber(cell) || isInfinite(cell) {
		return numbers
	}
	s, isDate := scanDate(cell)
	if isClock(cell) {
		if _, exists := s.wall("dmy", 2000); !isDate || !exists {
			return clocks
		}
	}
	if isDate {
		return dates
	}
	return text
}

// read fills in the column's values. cure is the option that would make it text.
func (t *Table) read(c *column, values []float64, cure string, n *notes) error {
	c.values = values
	switch c.kind {
	case dates:
		return t.readDates(c, n)
	case text:
		t.readLevels(c, n)
		return nil
	}
	name := t.names[c.index]
	r := numberReader{form: t.form, name: name, notes: n, clock: c.kind == clocks, noise: c.noise, result: c.result}
	if err := r.prepare(t.cells(c.index)); err != nil {
		return err
	}
	drop := func(row int) { values[row] = math.NaN() }
	err := t.each(c.index, drop, func(row int, cell string) (err error) {
		values[row], err = r.read(cell)
		return err
	})
	c.written.Unit = r.unit
	if errors.Is(err, errNotNumber) && cure != "" {
		return fmt.Errorf("%w; if the column holds labels, give %s", err, cure)
	}
	if v := values[0]; err == nil && dateName.MatchString(name) && v > 30000 && v < 60000 {
		n.add("column %s: kept as numbers, though %v looks like a spreadsheet's date; %s reads it as one", quote(name), v, t.option.set(t.option.dateFormat, "excel"))
	}
	switch digits := t.likelyDigits(c.index); {
	case err != nil:
	case digits == "yyyymm" && weekName.MatchString(name) && t.allDates(c.index, digits):
		n.add("column %s: kept as numbers, which could be weeks or months, as none is past 12; settle it with %s or %s",
			quote(name), t.option.set(t.option.dateFormat, "YYYYWW"), t.option.set(t.option.dateFormat, "YYYYMM"))
	case t.holdsWeeks(c.index):
		n.add("column %s: kept as numbers, though they look like weeks; %s reads them as such, in the first column or one named week",
			quote(name), t.option.set(t.option.dateFormat, "YYYYWW"))
	case t.allDates(c.index, digits):
		n.add("column %s: kept as numbers, though they look like dates; %s reads them as such, in the first column or one named date",
			quote(name), t.option.set(t.option.dateFormat, strings.ToUpper(digits)))
	}
	return err
}

// likelyDigits is the format that a column has if its plain numbers are dates.
func (t *Table) likelyDigits(col int) string {
	for cell := range t.cells(col) {
		if t.missing.noValue(cell) {
			continue
		}
		if len(cell) == len("yyyymm") {
			return "yyyymm"
		}
		break
	}
	return "yyyymmdd"
}

// allDates reports whether every value in a column is a date in the format.
func (t *Table) allDates(col int, digits string) bool {
	for cell := range t.cells(col) {
		if s, ok := scanDigits(cell, digits); !t.missing.noValue(cell) && (!ok || !s.isModern()) {
			return false
		}
	}
	return true
}

func (t *Table) readLevels(c *column, n *notes) {
	codes, byKey, byCase := map[string]float64{}, map[string]float64{}, map[string]string{}
	warned, row := false, 0
	for cell := range t.cells(c.index) {
		code, known := codes[cell]
		if !known {
			key, level := notation.Key(cell), notation.Tidy(cell)
			if code, known = byKey[key]; t.missing.noLabel(cell, c.keepsGaps) {
				code = math.NaN()
			} else if !known {
				code, c.levels = float64(len(c.levels)), append(c.levels, strings.Clone(level))
				loose := strings.ToLower(strings.TrimRight(level, "."))
				if other, ok := byCase[loose]; ok && !warned {
					n.add("column %s: %s and %s differ only in case or a full stop, yet count as different", quote(t.names[c.index]), quote(other), quote(level))
					warned = true
				}
				byKey[key], byCase[loose] = code, level
			}
			codes[cell] = code
		}
		c.values[row] = code
		row++
	}
}

func (t *Table) readDates(c *column, n *notes) error {
	r := t.newDateReader(t.names[c.index], n, dataset.Column{})
	r.digits, c.reader, c.stamps = c.digits, r, make([]stamp, t.Rows())
	if c.digits != "" && t.dates.digits == "" {
		n.add("column %s: read the numbers as dates, in the form %s", quote(r.name), strings.ToUpper(c.digits))
	}
	drop := func(row int) { c.stamps[row] = stamp{} }
	var err error
	if c.parts != nil {
		err = t.readParts(c, drop)
	} else {
		err = t.each(c.index, drop, func(row int, cell string) (err error) {
			c.stamps[row], err = r.scan(cell)
			return err
		})
	}
	if err == nil && c.clock != nil {
		err = t.each(c.clock.index, drop, func(row int, cell string) error { return r.addClock(&c.stamps[row], cell) })
	}
	if err != nil {
		return err
	}
	if row, err := r.settleOrder(c.stamps); err != nil {
		return t.badCell(row, c.index, err)
	}
	r.settleCentury(c.stamps)
	for row, s := range c.stamps {
		if t.lenient {
			if _, exists := s.wall(r.order, r.century); !exists {
				s.grain = absent
			}
		}
		if c.values[row] = 0; s.grain == absent {
			c.values[row] = math.NaN()
		}
	}
	return nil
}

// zoneOf returns the zone in which to count the dates, or nil to go by the
// clock as written. Midnights stay days, whatever daylight saving does.
func (t *Table) zoneOf(c *column, rows []int32) (*time.Location, error) {
	var with, without *stamp
	bare, midnights, shifted := 0, true, false
	for _, row := range rows {
		s := &c.stamps[row]
		if s.flags&zoned != 0 {
			with = s
		} else if without == nil {
			without, bare = s, int(row)
		}
		midnights, shifted = midnights && s.micros == 0, shifted || s.offset != 0
	}
	switch {
	case with == nil || midnights:
		return nil, nil
	case without != nil && shifted:
		return nil, t.badCell(bare, c.index, errors.New("has no time zone, though other dates have; give all or none one"))
	}
	return time.FixedZone("", int(with.offset)), nil
}

// pattern finds how a column spells its dates, from a sample and the last, which may be a plan.
func (t *Table) pattern(c *column, rows []int32, calendar *dataset.Calendar, years []float64) string {
	const sampled = 100
	if c.clock != nil {
		return ""
	}
	var cells []string
	var times []time.Time
	for k := range sampled { // by the golden ratio, which keeps step with no cycle
		i := len(rows) - 1 - int(math.Mod(float64(k)*math.Phi, 1)*float64(len(rows)))
		cells, times = append(cells, strings.TrimSpace(t.Cell(int(rows[i]), c.index))), append(times, calendar.Time(years[i]))
	}
	return notation.FindPattern(cells, times)
}

// placeDates returns the calendar of the kept rows, and sets their years.
func (t *Table) placeDates(c *column, rows []int32, n *notes, set func(i int, v float64)) (*dataset.Calendar, error) {
	zone, err := t.zoneOf(c, rows)
	if err != nil {
		return nil, err
	}
	times, finest := make([]time.Time, len(rows)), absent
	for i, row := range rows {
		if times[i], err = c.reader.time(c.stamps[row], zone); err != nil {
			return nil, t.badCell(int(row), c.index, err)
		}
		finest = max(finest, c.stamps[row].grain)
	}
	calendar := dataset.NewCalendar(times)
	if zone != nil && calendar.Clock == nil {
		for i := range times {
			times[i] = times[i].In(zone)
		}
		calendar = dataset.NewCalendar(times)
	}
	calendar.Zoned, c.written.Order, c.written.Digits = calendar.Zoned && zone != nil, c.reader.order, c.digits
	if finest < byDay {
		calendar.Monthly = true
		calendar.Precision = map[grain]string{byYear: "year", byQuarter: "quarter", byMonth: "month"}[finest]
	}
	if c.clock != nil {
		c.written.TimeColumn = t.names[c.clock.index]
	}
	// Two-digit years in later files may reach a quarter of a century ahead.
	first, last := calendar.Origin.Year(), slices.MaxFunc(times, time.Time.Compare).Year()
	c.written.Century = max(1, min(last-74, max(first, last-99)))
	years := make([]float64, len(times))
	for i, when := range times {
		years[i] = calendar.Years(when)
		set(i, years[i])
	}
	c.written.Pattern = t.pattern(c, rows, calendar, years)
	const wrongCentury, wrongYear = 75, 0.5 // the gaps that they leave, in years
	if i, gap := isolated(years); gap > wrongYear {
		err := t.badCell(int(rows[i]), c.index, fmt.Errorf("is %.1f years from the other dates; correct or remove it", gap))
		if gap > wrongCentury && !t.lenient {
			return nil, fmt.Errorf("%w, or if it is right, write the dates as decimal years", err)
		}
		n.add("%v if it is a mistake", err)
	}
	return calendar, nil
}

// isolated finds the widest gap that parts up to three values from the rest, and
// the value just beyond it. The gap is 0 unless it is twice the span of the rest
// or a thousand of their steps.
func isolated(values []float64) (index int, gap float64) {
	sorted := slices.Sorted(slices.Values(values))
	last := len(sorted) - 1
	few := min(3, last/4)
	rest := slices.Compact(slices.Clone(sorted[few : last-few+1]))
	least := (rest[len(rest)-1] - rest[0]) * min(2, 1000/float64(len(rest)))
	for k := range few {
		for _, pair := range [][2]float64{{sorted[k], sorted[k+1]}, {sorted[last-k], sorted[last-k-1]}} {
			if width := math.Abs(pair[0] - pair[1]); width > max(least, gap) {
				index, gap = slices.Index(values, pair[0]), width
			}
		}
	}
	return index, gap
}
