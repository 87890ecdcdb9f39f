package notation

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// IsInvisible covers spaces, controls, the zero-width space and a stray
// byte-order mark.
func IsInvisible(r rune) bool {
	return unicode.IsSpace(r) || unicode.IsControl(r) || r == '\u200b' || r == '\ufeff'
}

// Tidy gives one spelling to texts that look the same.
func Tidy(s string) string {
	return norm.NFC.String(strings.Join(strings.FieldsFunc(s, IsInvisible), " "))
}

var wholeNumber = regexp.MustCompile(`^\+?(-?\d+)(\.0*)?$`)

// Key is the same for all spellings of one label: 1 and 1.0, full and half
// width, TRUE and True. It keeps apart other words that differ in case, codes
// such as 01 and 1, and long ones that a float64 would merge.
func Key(label string) string {
	label = Tidy(width.Fold.String(label)) // in this order, as folding leaves voicing marks to compose
	if lower := strings.ToLower(label); slices.Contains([]string{"true", "false", "yes", "no"}, lower) {
		return lower
	}
	return wholeNumber.ReplaceAllString(label, "$1")
}

// Finder returns a function that gives the index of a label among a model's. The
// very spelling comes first, since a model may hold several with one Key.
func Finder(labels []string) func(label string) (index int, found bool) {
	exact, byKey := map[string]int{}, map[string]int{}
	for i, label := range slices.Backward(labels) {
		exact[label], byKey[Key(label)] = i, i
	}
	return func(label string) (int, bool) {
		i, found := exact[label]
		if !found {
			i, found = exact[Tidy(label)]
		}
		if !found {
			i, found = byKey[Key(label)]
		}
		return i, found
	}
}
