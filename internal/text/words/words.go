// Package words writes numbers, counts and lists for people.
package words

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/ockham-gp/ockham/internal/text/expr"
)

// Digits is the precision of numbers for people.
const Digits = 4

// Number writes v to that precision.
func Number(v float64) string { return expr.FormatNumber(v, Digits) }

// Rounded takes the results of parsing a kernel or a basis, and shortens its
// numbers. It is empty after an error, as for a function of the user's own.
func Rounded(parsed interface{ Rounded(digits int) string }, err error) string {
	if err != nil {
		return ""
	}
	return parsed.Rounded(Digits)
}

// Percent always has one decimal, so that a column of them aligns.
func Percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

// ShortPercent writes "95%" for "95.0%".
func ShortPercent(share float64) string { return strings.Replace(Percent(share), ".0%", "%", 1) }

// Thousands puts commas in an unsigned decimal number.
func Thousands(number string) string {
	whole, _, _ := strings.Cut(number, ".")
	for i := len(whole) - 3; i > 0; i -= 3 {
		number = number[:i] + "," + number[i:]
	}
	return number
}

// Grouped writes "1,200".
func Grouped(count int) string { return Thousands(strconv.Itoa(count)) }

// Count writes "1 row" or "1200 rows".
func Count(count int, noun string) string { return strconv.Itoa(count) + " " + plural(count, noun) }

// GroupedCount writes "1 row" or "1,200 rows".
func GroupedCount(count int, noun string) string { return Grouped(count) + " " + plural(count, noun) }

func plural(count int, noun string) string {
	if count == 1 {
		return noun
	}
	return noun + "s"
}

// List joins phrases as "a, b and c".
func List(phrases []string) string {
	last := len(phrases) - 1
	if last < 1 {
		return strings.Join(phrases, "")
	}
	return strings.Join(phrases[:last], ", ") + " and " + phrases[last]
}
