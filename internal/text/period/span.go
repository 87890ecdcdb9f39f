package period

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/ockham-gp/ockham/internal/text/notation"
)

// Span is the values from From up to but not including To: plain numbers, or readings
// in seconds of Unix time.
type Span struct{ From, To float64 }

// ParseSpan reads "FROM..TO", or one value for both. An end may be blank. Each is included,
// and a date stands for all of the period that it names.
func ParseSpan(text string, dates bool) (Span, error) {
	from, to, both := strings.Cut(text, "..")
	if !both {
		to = from
	}
	parse, form := parseNumber, "numbers, as the times are, such as 10..20"
	if dates {
		parse, form = parseDate, "dates with the year first, such as 2023-07..2023-12, 2020-Q2 or 2024-03-29..2024-04-01"
	}
	span := Span{math.Inf(-1), math.Inf(1)}
	fromOK, toOK := true, true
	if from = strings.TrimSpace(from); from != "" {
		span.From, _, fromOK = parse(from)
	}
	if to = strings.TrimSpace(to); to != "" {
		_, span.To, toOK = parse(to)
	}
	switch {
	case !fromOK || !toOK || from+to == "":
		return span, fmt.Errorf("cannot read the period %q; write FROM..TO in %s", text, form)
	case span.From >= span.To:
		return span, fmt.Errorf("the period %q ends before it starts; swap its ends", text)
	}
	return span, nil
}

func parseNumber(text string) (from, to float64, ok bool) {
	v, err := strconv.ParseFloat(text, 64)
	return v, math.Nextafter(v, math.Inf(1)), err == nil && !math.IsNaN(v)
}

var (
	numbered = regexp.MustCompile(`^(\d{4})-?(?:Q([1-4])|W(\d\d?))$`)
	layouts  = map[string]Length{
		"2006": Year, "2006-1": Month, "2006-1-2": Day, "20060102": Day,
		"2006-1-2T15": Hour, "2006-1-2T15:04": Minute, "2006-1-2T15:04:05": {seconds: 1},
	}
)

func parseDate(text string) (from, to float64, ok bool) {
	text = strings.NewReplacer(" ", "T", "/", "-").Replace(strings.ToUpper(text))
	var start time.Time
	var length Length
	if parts := numbered.FindStringSubmatch(text); parts != nil {
		year, _ := strconv.Atoi(parts[1])
		number, _ := strconv.Atoi(cmp.Or(parts[2], parts[3]))
		if start, length, ok = Quarter.Start(int64(4*year+number-1)), Quarter, true; parts[3] != "" {
			start, ok = notation.FirstDay(year, number, notation.Weeks)
			length = Week
		}
	}
	for layout, own := range layouts { // no text suits two
		if t, err := time.Parse(layout, text); err == nil {
			start, length, ok = t, own, true
		}
	}
	return float64(start.Unix()), float64(length.Add(start, 1).Unix()), ok
}
