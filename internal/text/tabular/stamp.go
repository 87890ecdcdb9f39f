package tabular

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/ockham-gp/ockham/internal/text/notation"
)

// stamp is a date as it was written, before its column has settled the order
// of day and month and the century.
type stamp struct {
	micros  int64    // since midnight
	offset  int32    // of the zone, in seconds
	parts   [3]int16 // year, month, day; if unordered, as written
	between byte     // if not 0 the parts are unordered, with this between them
	grain   grain
	flags   flags
}

// grain is the finest part of a date that was written.
type grain uint8

const (
	absent grain = iota
	byYear
	byQuarter
	byMonth
	byDay
)

type flags uint8

const (
	shortYear flags = 1 << iota
	timed
	zoned
)

var monthNames = func() map[string]int16 {
	names := map[string]int16{}
	for i, spellings := range []string{ // English, German, French and Spanish
		"january jan januar janvier janv enero ene", "february feb februar février févr febrero",
		"march mar märz mär mrz mars marzo", "april apr avril avr abril abr", "may mai mayo",
		"june jun juni juin junio", "july jul juli juillet juil julio", "august aug août agosto ago",
		"september sep sept septembre septiembre", "october oct oktober okt octobre octubre",
		"november nov novembre noviembre", "december dec dezember dez décembre déc diciembre dic",
	} {
		for name := range strings.FieldsSeq(spellings) {
			names[name] = int16(i + 1)
		}
	}
	return names
}()

// zoneHours leaves out names with several meanings, such as IST and CST.
var zoneHours = map[string]int32{
	"Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11,
	"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}

// isFiller reports whether a lower-case word adds nothing to a date.
func isFiller(word string) bool {
	switch word {
	case "t", "at", "st", "nd", "rd", "th", "of", "de", "年", "月", "日", "mon", "tue", "tues", "wed", "thu", "thur", "thurs",
		"fri", "sat", "sun", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday":
		return true
	}
	return false
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= 0x80 }

// dateWords are the pieces of a date, in the order written.
type dateWords struct {
	numbers, sizes [3]int16
	count          int
	month          int16 // if named
	letter         byte  // q, m or w, as in 2024-Q1, 2024M01 or 2024-W05
	lettered       int   // how many numbers came before the letter or the month
	between        byte  // what followed the first number
}

// scanDate reads any usual spelling of a date, with or without a time. It does
// not check that the day exists.
func scanDate(text string) (s stamp, ok bool) {
	if len(text) < 5 || len(text) > 60 {
		return s, false
	}
	if len(text) >= 15 && text[8]|0x20 == 't' && allDigits(text[:8]) && allDigits(text[9:15]) { // 20240131T180000
		text = text[:4] + "-" + text[4:6] + "-" + text[6:11] + ":" + text[11:13] + ":" + text[13:]
	} else if len(text) >= 8 && text[4]|0x20 == 'w' && allDigits(text[5:8]) { // 2020W537
		text = text[:7] + "-" + text[7:]
	}
	var w dateWords
	for text != "" {
		n := leadingDigits(text)
		switch {
		case n > 0 && (w.count == 3 || w.count == 2 && w.month > 0 || strings.HasPrefix(text[n:], ":")):
			if s.flags&timed != 0 {
				return s, false
			}
			if s.micros, text, ok = cutClock(text); !ok || s.micros > 24*3600e6 {
				return s, false
			}
			s.flags |= timed
			text = s.cutZone(text)
			continue
		case n > 4:
			return s, false
		case n > 0:
			w.numbers[w.count], w.sizes[w.count] = int16(atoi(text[:n])), int16(n)
			if w.count++; w.count == 1 && n < len(text) {
				w.between = text[n]
			}
		case isLetter(text[0]):
			for n < len(text) && isLetter(text[n]) {
				n++
			}
			if text[:n] != "T" && !w.addWord(strings.ToLower(trim(text[:n]))) {
				return s, false
			}
		case strings.IndexByte(" -/.,'", text[0]) >= 0:
			n = 1
		default:
			return s, false
		}
		text = text[n:]
	}
	ok = w.arrange(&s)
	return s, ok && (s.flags&timed == 0 || s.grain == byDay)
}

// atoi reads a few digits.
func atoi(digits string) int {
	n, _ := strconv.Atoi(digits) // the caller has seen that they are digits
	return n
}

func (w *dateWords) addWord(word string) bool {
	switch {
	case word == "" || isFiller(word):
		return true
	case w.month > 0 || w.letter != 0:
		return false
	case word == "q" || word == "qtr" || word == "m" || word == "w":
		w.letter = word[0]
	default:
		w.month = monthNames[word]
	}
	w.lettered = w.count
	return w.month > 0 || w.letter != 0
}

// arrange decides which number is which.
func (w *dateWords) arrange(s *stamp) bool {
	n, size := w.numbers, w.sizes
	year := w.count - 1
	if size[0] == 4 {
		year = 0
	}
	if w.count == 0 || size[year] != 4 && size[year] != 2 {
		return false
	}
	for i := range w.count {
		if i != year && size[i] > 2 {
			return false
		}
	}
	if size[year] == 2 {
		s.flags |= shortYear
	}
	other := n[0]
	if year == 0 {
		other = n[1]
	}
	long := size[year] == 4
	switch {
	case w.month > 0 && w.count == 1:
		s.parts, s.grain = [3]int16{n[0], w.month, 1}, byMonth
		return long || w.lettered == 0 // 05-Jan is a day with no year
	case w.month > 0:
		s.parts, s.grain = [3]int16{n[year], w.month, other}, byDay
	case w.letter == 'q' && w.count == 2:
		s.parts, s.grain = [3]int16{n[year], 3*other - 2, 1}, byQuarter
		return other >= 1 && other <= 4 && (long || size[0] == 1)
	case w.letter == 'w' && long && w.count >= 2:
		fourth := time.Date(int(n[year]), 1, 4, 0, 0, 0, 0, time.UTC) // always in ISO week 1
		day := fourth.AddDate(0, 0, 7*int(other-1)-(int(fourth.Weekday())+6)%7+int(max(n[2], 1)-1))
		s.parts, s.grain = stampOf(day).parts, byDay
		if _, week := day.ISOWeek(); week != int(other) {
			s.parts[2] = 0 // no such day: the year has 52 weeks
		}
		return other >= 1 && other <= 53 && n[2] <= 7
	case w.letter == 'q' || w.letter == 'w' || w.between == ',' || w.between == ' ' && w.letter == 0:
		return false
	case w.count == 2:
		s.parts, s.grain = [3]int16{n[year], other, 1}, byMonth
		return long && other >= 1 && other <= 12 && (w.between != '.' || year == 1)
	case w.count == 3 && w.letter == 0:
		if s.parts, s.grain = n, byDay; year != 0 {
			s.between = w.between
		}
	default:
		return false
	}
	return true
}

// cutClock reads 18:30, 18:30:05.25, 18.30.05 or 6:30 pm from the start of text.
func cutClock(text string) (micros int64, rest string, ok bool) {
	n := leadingDigits(text)
	if n == 0 || n > 3 {
		return 0, "", false
	}
	hours, rest, fields := int64(atoi(text[:n])), text[n:], 1
	for unit := int64(60e6); unit >= 1e6 && len(rest) >= 3; unit /= 60 {
		if rest[0] != text[n] || rest[0] != ':' && rest[0] != '.' || leadingDigits(rest[1:]) != 2 || rest[1] > '5' {
			break
		}
		micros, rest, fields = micros+unit*int64(atoi(rest[1:3])), rest[3:], fields+1
	}
	if fields == 3 && len(rest) > 1 && (rest[0] == '.' || rest[0] == ',') && isDigit(rest[1]) {
		end := 1 + leadingDigits(rest[1:])
		fraction, _ := strconv.ParseFloat("."+rest[1:end], 64) // digits alone
		micros, rest = micros+int64(math.Round(fraction*1e6)), rest[end:]
	}
	half := strings.TrimLeftFunc(rest, notation.IsInvisible)
	if len(half) >= 2 && hours <= 12 && (strings.EqualFold(half[:2], "am") || strings.EqualFold(half[:2], "pm")) {
		if hours %= 12; half[0]|0x20 == 'p' {
			hours += 12
		}
		return micros + hours*3600e6, half[2:], true
	}
	return micros + hours*3600e6, rest, fields == 3 || fields == 2 && text[n] == ':'
}

// parseClock reads a cell that holds a time and nothing else.
func parseClock(cell string) (micros int64, ok bool) {
	micros, rest, ok := cutClock(cell)
	return micros, ok && rest == ""
}

func isClock(cell string) bool {
	_, ok := parseClock(cell)
	return ok
}

// cutZone takes Z, CET, +01:00, UTC+1 or +0100 CET from the start of text.
func (s *stamp) cutZone(text string) string {
	cutName := func() (hours int32) {
		text = strings.TrimLeft(text, " ")
		n := 0
		for n < len(text) && isLetter(text[n]) {
			n++
		}
		hours, known := zoneHours[strings.ToUpper(text[:n])]
		if known {
			text, s.flags = text[n:], s.flags|zoned
		}
		return hours
	}
	if text == "" {
		return ""
	}
	s.offset = 3600 * cutName()
	if len(text) < 2 || text[0] != '+' && text[0] != '-' {
		return text
	}
	written, rest, _ := strings.Cut(text[1:], " ")
	digits := strings.Replace(written, ":", "", 1)
	if len(digits) <= 2 {
		digits += "00"
	}
	if !allDigits(digits) || written == "" || len(digits) > 4 || atoi(digits) > 1400 {
		return text
	}
	if s.offset = int32(atoi(digits)/100*3600 + atoi(digits)%100*60); text[0] == '-' {
		s.offset = -s.offset
	}
	text, s.flags = rest, s.flags|zoned
	cutName()
	return text
}

// ordered returns the year, month and day, taking unordered parts in the given order.
func (s stamp) ordered(order string) (year, month, day int) {
	a, b, c := int(s.parts[0]), int(s.parts[1]), int(s.parts[2])
	switch {
	case s.between == 0 || order == "ymd":
		return a, b, c
	case order == "mdy":
		return c, a, b
	}
	return c, b, a
}

// wall returns the clock reading as a UTC time, and whether the day exists. A
// two-digit year falls in the hundred years from century on.
func (s stamp) wall(order string, century int) (time.Time, bool) {
	year, month, day := s.ordered(order)
	if s.flags&shortYear != 0 {
		year = century + (year+100-century%100)%100
	}
	t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	exists := month >= 1 && month <= 12 && day >= 1 && (day <= 28 || day <= 31 && t.Day() == day) && year >= 1
	return t.Add(time.Duration(s.micros) * time.Microsecond), exists
}

func stampOf(t time.Time) stamp {
	year, month, day := t.Date()
	s := stamp{parts: [3]int16{int16(year), int16(month), int16(day)}, grain: byDay}
	if s.micros = t.Sub(t.Truncate(24 * time.Hour)).Microseconds(); s.micros != 0 {
		s.flags = timed
	}
	return s
}

// serialTime converts a spreadsheet's count of days.
func serialTime(days float64) time.Time {
	const unixEpoch = 25569
	if days < 61 { // spreadsheets count a 29 February 1900
		days++
	}
	return time.UnixMilli(int64(math.Round((days - unixEpoch) * 86400e3))).UTC()
}
