package tabular

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/text/notation"
)

// latestShortYear is the last year that two digits are taken to mean when
// nothing else says. It is fixed so that a file reads the same in any year.
const latestShortYear = 2045

var orderWords = map[string]string{"dmy": "day first", "mdy": "month first", "ymd": "year first"}

// dateFormat is what Options.DateFormat says.
type dateFormat struct {
	order  string // a key of orderWords
	digits string // how a plain number stands for a date
}

var patternLetters = strings.NewReplacer(
	"%Y", "yyyy", "%y", "yy", "%m", "mm", "%d", "dd", "%e", "dd", "%-m", "m", "%-d", "d", "%b", "mmm", "%B", "mmm",
	"%F", "yyyy-mm-dd", "2006", "yyyy", "Jan", "mmm", "01", "mm", "02", "dd", "06", "yy", "day", "d", "month", "m", "year", "y",
)

func parseDateFormat(text, option string) (dateFormat, error) {
	switch lower := strings.ToLower(text); lower {
	case "":
		return dateFormat{}, nil
	case "excel", "unix", "unix-ms", notation.Weeks, notation.SundayWeeks:
		return dateFormat{digits: lower}, nil
	}
	pattern := strings.ToLower(patternLetters.Replace(text))
	order := ""
	for _, c := range pattern {
		if strings.ContainsRune("ymd", c) && !strings.ContainsRune(order, c) {
			order += string(c)
		}
	}
	switch pattern {
	case "yyyy", "yyyymm", "yyyymmdd", "yymmdd", "ddmmyyyy", "ddmmyy", "mmddyyyy", "mmddyy":
		return dateFormat{digits: pattern}, nil
	}
	switch order {
	case "dmy", "mdy", "ymd":
		return dateFormat{order: order}, nil
	case "ym", "my": // these need no help
		return dateFormat{}, nil
	}
	return dateFormat{}, fault.Model("%s %s is not known; give dmy, mdy, ymd, a pattern such as DD/MM/YYYY, YYYYMMDD or YYYYWW, excel, unix or unix-ms", option, quote(text))
}

// scanDigits reads a plain number as a date in the given format.
func scanDigits(cell, format string) (stamp, bool) {
	if format == "" {
		return stamp{}, false
	}
	v, ok := parsePlain(cell)
	var t time.Time
	switch {
	case !ok || math.Abs(v) > 1e15:
		return stamp{}, false
	case notation.IsWeeks(format):
		return scanWeek(cell, format)
	case format == "excel":
		t = serialTime(min(v, 1e7))
	case format == "unix":
		t = time.UnixMicro(int64(math.Round(max(-1e12, min(v, 1e12)) * 1e6))).UTC()
	case format == "unix-ms":
		t = time.UnixMilli(int64(v)).UTC()
	default:
		return scanPattern(cell, format)
	}
	return stampOf(t), t.Year() >= 1 && t.Year() <= 9999
}

func scanPattern(cell, pattern string) (stamp, bool) {
	if len(cell) == len(pattern)-1 && len(pattern) > 4 && !strings.HasPrefix(pattern, "yyyy") {
		cell = "0" + cell // a spreadsheet drops it
	}
	if len(cell) != len(pattern) || !allDigits(cell) {
		return stamp{}, false
	}
	s := stamp{parts: [3]int16{0, 1, 1}}
	for i, letter := range []string{"y", "m", "d"} {
		if at := strings.Index(pattern, letter); at >= 0 {
			s.parts[i], s.grain = int16(atoi(cell[at:at+strings.Count(pattern, letter)])), []grain{byYear, byMonth, byDay}[i]
		}
	}
	if !strings.Contains(pattern, "yyyy") {
		s.flags = shortYear
	}
	return s, true
}

// dateReader reads the cells of one column of dates.
type dateReader struct {
	*form
	dateFormat
	name    string
	notes   *notes
	century int
	// trained is the calendar of the model that the file is for, if any.
	trained      *dataset.Calendar
	trainedOrder string
}

func (f *form) newDateReader(name string, n *notes, trained dataset.Column) *dateReader {
	r := &dateReader{form: f, dateFormat: f.dates, name: name, notes: n, trained: trained.Calendar, century: latestShortYear - 99}
	if written := notation.Open(trained.Notation); r.trained != nil {
		if r.digits == notation.Weeks && written.Digits == notation.SundayWeeks {
			r.digits = written.Digits
		}
		r.digits, r.century, r.trainedOrder = cmp.Or(r.digits, written.Digits, "yyyy"), cmp.Or(written.Century, r.century), written.Order
	}
	return r
}

// scan reads a trimmed cell. The stamp of a missing one is absent.
func (r *dateReader) scan(cell string) (stamp, error) {
	if r.missing.noValue(cell) {
		return stamp{}, nil
	}
	if s, ok := scanDigits(cell, r.digits); ok {
		return s, nil
	}
	if s, ok := scanDate(cell); ok {
		return s, nil
	}
	return stamp{}, fmt.Errorf("%s is not a date; write it as 2024-01-31 or 2024-01-31 18:00, or give %s", quote(cell), r.option.dateFormat)
}

// addClock sets the time of day of s from a column of its own.
func (r *dateReader) addClock(s *stamp, cell string) error {
	if r.missing.noValue(cell) {
		*s = stamp{}
		return nil
	}
	micros, ok := parseClock(cell)
	if !ok || micros > 24*3600e6 {
		return fmt.Errorf("%s is not a time of day such as 18:30; correct it", quote(cell))
	}
	s.micros, s.flags = micros, s.flags|timed
	return nil
}

// needsOrder reports whether the order of its parts changes the date.
func (s stamp) needsOrder() bool {
	return s.between != 0 && (s.parts[0] != s.parts[1] || s.flags&shortYear != 0)
}

// settleOrder decides between day first and month first: by the days that
// exist, else by even spacing, else as training did. On failure it returns the
// index of a stamp to quote.
func (r *dateReader) settleOrder(stamps []stamp) (int, error) {
	example := slices.IndexFunc(stamps, stamp.needsOrder)
	if r.order != "" || example < 0 {
		return 0, nil
	}
	s, orders := stamps[example], r.possibleOrders(stamps, stamps[example])
	reason := ""
	if len(orders) > 1 {
		even, trained := r.evenOrder(stamps, orders), ""
		if slices.Contains(orders, r.trainedOrder) {
			trained = r.trainedOrder
		}
		switch {
		case trained != "" && (even == "" || even == trained):
			orders, reason = []string{trained}, "as in training"
		case even != "" && trained == "":
			orders, reason = []string{even}, "which spaces them evenly"
		case s.between == '.' && even == "" && orders[0] == "dmy":
			orders, reason = orders[:1], "as is usual with points"
		case !slices.ContainsFunc(stamps, func(s stamp) bool { return s.parts[0] != s.parts[1] }) && !slices.Contains(orders, "ymd"):
			return 0, nil
		default:
			return example, fmt.Errorf("could be %s or %s; settle it with %s or %s",
				orderWords[orders[0]], orderWords[orders[1]], r.option.set(r.option.dateFormat, orders[0]), r.option.set(r.option.dateFormat, orders[1]))
		}
	}
	if r.order = orders[0]; reason != "" {
		r.notes.add("column %s: read the dates %s, %s; %s changes that", quote(r.name), orderWords[r.order], reason, r.option.dateFormat)
	}
	return 0, nil
}

// possibleOrders returns the orders under which the most dates exist.
func (r *dateReader) possibleOrders(stamps []stamp, example stamp) (best []string) {
	most := -1
	for _, order := range []string{"dmy", "mdy", "ymd"} {
		if order == "ymd" && example.flags&shortYear == 0 {
			break
		}
		exist := 0
		for _, s := range stamps {
			if _, ok := s.wall(order, r.century); ok {
				exist++
			}
		}
		// Hardly anyone writes 24/01/31, but 24-01-31 is common.
		if exist > most {
			best, most = []string{order}, exist
		} else if exist == most && (order != "ymd" || example.between == '-') {
			best = append(best, order)
		}
	}
	if most <= 0 {
		return best[:1] // reading the dates will report the first that does not exist
	}
	return best
}

// evenOrder returns the one order, if any, that spaces the days far more evenly
// than the rest.
func (r *dateReader) evenOrder(stamps []stamp, orders []string) string {
	fills := make([]float64, len(orders))
	for i, order := range orders {
		var days []int64
		for _, s := range stamps {
			s.micros = 0
			if t, ok := s.wall(order, r.century); ok {
				days = append(days, t.Unix())
			}
		}
		slices.Sort(days)
		if days = slices.Compact(days); len(days) < 3 {
			return ""
		}
		step := int64(math.MaxInt64)
		for k, day := range days[1:] {
			step = min(step, day-days[k])
		}
		// The share of the span's steps that have a date.
		fills[i] = float64(step) * float64(len(days)-1) / float64(days[len(days)-1]-days[0])
	}
	sorted := slices.Sorted(slices.Values(fills))
	if best, next := sorted[len(sorted)-1], sorted[len(sorted)-2]; best >= 0.6 && next < best/2 {
		return orders[slices.Index(fills, best)]
	}
	return ""
}

// settleCentury keeps two-digit years together, by starting the hundred years
// after the longest run that none of them uses.
func (r *dateReader) settleCentury(stamps []stamp) {
	var used [100]bool
	for _, s := range stamps {
		if year, _, _ := s.ordered(r.order); s.flags&shortYear != 0 {
			used[year%100] = true
		}
	}
	longest, last := 0, 0
	for year := latestShortYear; year > latestShortYear-100; year-- {
		gap := 1
		for gap < 100 && !used[(year+gap)%100] {
			gap++
		}
		if used[year%100] && gap > longest {
			longest, last = gap, year
		}
	}
	if longest > 0 {
		r.century = last - 99
		r.notes.add("column %s: read the two-digit years as %d to %d", quote(r.name), last+longest-100, last)
	}
}

// time returns the date of a stamp. With a zone, one that names none is taken
// to be in it; without, the result is the clock reading.
func (r *dateReader) time(s stamp, zone *time.Location) (time.Time, error) {
	t, ok := s.wall(r.order, r.century)
	switch {
	case !ok && s.between != 0 && r.order != "":
		return t, fmt.Errorf("is not a day that exists when read %s; correct it, or give %s", orderWords[r.order], r.option.dateFormat)
	case !ok && notation.IsWeeks(r.digits):
		return t, errors.New("is not a week that exists, where week 1 is the one with 4 January; correct it, or give the first day of each week")
	case !ok:
		return t, errors.New("is not a day that exists; correct it")
	case zone == nil:
		return t, nil
	}
	offset := int(s.offset)
	if s.flags&zoned == 0 {
		_, offset = t.In(zone).Zone()
	}
	return t.Add(-time.Duration(offset) * time.Second).In(time.FixedZone("", offset)), nil
}

// years places a stamp on the calendar of the trained model.
func (r *dateReader) years(s stamp) (float64, error) {
	if s.grain == absent {
		return math.NaN(), nil
	}
	if _, err := r.settleOrder([]stamp{s}); err != nil {
		return 0, err
	}
	c := r.trained
	var zone *time.Location
	if c.Zoned {
		zone = c.Origin.Location()
	}
	if c.Zoned != (s.flags&zoned != 0) && s.flags&timed != 0 {
		r.notes.once("only one of this file and the training data gives time zones; took both to be on the same clock")
	}
	t, err := r.time(s, zone)
	if err != nil || !c.Monthly || s.grain == byDay {
		return c.Years(t), err
	}
	// A month, quarter or year stands for its date in the series, which may be its last.
	span := map[grain]int{byMonth: 1, byQuarter: 3, byYear: 12}[s.grain]
	months := 12*(t.Year()-c.Origin.Year()) + int(t.Month()-c.Origin.Month())
	if c.MonthEnd || c.Origin.Day() != 1 {
		months += int(c.Origin.Month()-1) % span
	}
	return float64(months) / 12, nil
}
