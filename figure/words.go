package figure

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ockham-gp/ockham/internal/app/chart"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// list joins a few names as prose does, and counts any more.
func list(names []string) string {
	const mostNamed = 6
	if len(names) > mostNamed {
		names = append(slices.Clone(names[:mostNamed-1]), words.Grouped(len(names)-mostNamed+1)+" more")
	}
	return words.List(names)
}

// paragraph joins sentences, some of which may be empty.
func paragraph(sentences ...string) string { return chart.Clean(strings.Join(sentences, " ")) }

// someOf tells that a picture shows only the first few of its things.
func someOf(shown, total int, which string) string {
	if shown >= total {
		return ""
	}
	return fmt.Sprintf("Shown: the %d %s, of %s.", shown, which, words.Grouped(total))
}

// shifted names a value to which a transform first adds its shift.
func shifted(name string, t *obs.Transform) string {
	if t.Shift != 0 {
		return name + " + " + words.Number(t.Shift)
	}
	return name
}

// sentence makes one of a message, which starts in lower case and has no stop.
func sentence(message string) string {
	first, size := utf8.DecodeRuneInString(message)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(message[size:], ".") + "."
}
