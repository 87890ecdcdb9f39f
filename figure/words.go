package figure

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ockham-gp/ockham/internal/app/chart"
	"github.com/ockham-gp/ockham/internal/text/expr"
)

func grouped(count int) string { return chart.Grouped(strconv.Itoa(count)) }

const shownDigits = 4

func number(v float64) string { return expr.FormatNumber(v, shownDigits) }

func percent(share float64) string {
	return strings.TrimSuffix(strconv.FormatFloat(100*share, 'f', 1, 64), ".0") + "%"
}

// plural counts things whose name takes an s.
func plural(count int, name string) string {
	if count == 1 {
		return "1 " + name
	}
	return grouped(count) + " " + name + "s"
}

// list joins a few names as prose does, and counts any more.
func list(names []string) string {
	const mostNamed = 6
	last := len(names) - 1
	switch {
	case last < 1:
		return strings.Join(names, "")
	case last >= mostNamed:
		return fmt.Sprintf("%s and %s more", strings.Join(names[:mostNamed-1], ", "), grouped(len(names)-mostNamed+1))
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}

// prose joins sentences, some of which may be empty.
func prose(sentences ...string) string { return chart.Clean(strings.Join(sentences, " ")) }

// someOf tells that a picture shows only the first few of its things.
func someOf(shown, total int, which string) string {
	if shown >= total {
		return ""
	}
	return fmt.Sprintf("Shown: the %d %s, of %s.", shown, which, grouped(total))
}

// sentence makes one of a message, which starts in lower case and has no stop.
func sentence(message string) string {
	first, size := utf8.DecodeRuneInString(message)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(message[size:], ".") + "."
}
