package notation

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// A pattern has the verbs of strftime. Where two fit, the earlier one here is taken, but each only once.
var verbs = []struct {
	name  string
	write func(time.Time) string
}{
	{"%Y", layout("2006")}, {"%B", layout("January")}, {"%b", layout("Jan")}, {"%A", layout("Monday")}, {"%a", layout("Mon")},
	{"%m", layout("01")}, {"%d", layout("02")}, {"%-m", layout("1")}, {"%-d", layout("2")}, {"%y", layout("06")},
	{"%H", layout("15")}, {"%-H", func(t time.Time) string { return strconv.Itoa(t.Hour()) }},
	{"%I", layout("03")}, {"%-I", layout("3")}, {"%M", layout("04")}, {"%S", layout("05")}, {"%p", layout("PM")},
	{"%:z", layout("-07:00")}, {"%z", layout("-0700")},
	{"%q", func(t time.Time) string { return strconv.Itoa(int(t.Month()+2) / 3) }},
}

func layout(text string) func(time.Time) string {
	return func(t time.Time) string { return t.Format(text) }
}

// FindPattern returns one that writes each time as its cell has it, or else nothing.
func FindPattern(cells []string, times []time.Time) string {
	var pattern strings.Builder
	take := func(write func(time.Time) string) bool {
		rest := make([]string, len(cells))
		for i, cell := range cells {
			var found bool
			if rest[i], found = strings.CutPrefix(cell, write(times[i])); !found {
				return false
			}
		}
		cells = rest
		return true
	}
next:
	for slices.Max(cells) != "" {
		for _, verb := range verbs {
			if !strings.Contains(pattern.String(), verb.name) && take(verb.write) {
				pattern.WriteString(verb.name)
				continue next
			}
		}
		r, size := utf8.DecodeRuneInString(cells[0])
		if size == 0 || r == '%' || unicode.IsDigit(r) && r != '0' || !take(func(time.Time) string { return string(r) }) {
			return ""
		}
		pattern.WriteRune(r)
	}
	return pattern.String()
}

// Write writes a time by the column's Pattern.
func (c Column) Write(t time.Time) string {
	text := c.Pattern
	for _, verb := range verbs {
		if strings.Contains(text, verb.name) {
			text = strings.ReplaceAll(text, verb.name, verb.write(t))
		}
	}
	return text
}
