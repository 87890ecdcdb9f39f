// Package spelling finds a name as a user types it, and words the cure for a misspelt one.
package spelling

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var unit = regexp.MustCompile(`[.,]?\s*([(（].*[)）]|\[.*\]|[%\p{Sc}])$`)

// Find returns the index of a name: exactly, or else in any case, or else without the unit of
// the only one that it could be, as yield is "Yield (%)". Failing all three it returns -1.
func Find(name string, known []string) int {
	if i := slices.Index(known, name); i >= 0 {
		return i
	}
	name = strings.TrimSpace(name)
	if i := slices.IndexFunc(known, func(own string) bool { return strings.EqualFold(own, name) }); i >= 0 || name == "" {
		return i
	}
	isStem := func(own string) bool {
		return strings.EqualFold(unit.ReplaceAllString(own, ""), strings.TrimSuffix(name, "."))
	}
	if i := slices.IndexFunc(known, isStem); !slices.ContainsFunc(known[i+1:], isStem) {
		return i
	}
	return -1
}

// List writes as many names as a message has room for.
func List(names []string) string {
	const most = 15
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], ", "), len(names)-most+1)
	}
	return strings.Join(names, ", ")
}

// Hint offers the known name nearest to the given one, when one is near, and
// lists the choices: `did you mean "matern52"? (choices: rbf, matern52)`.
func Hint(name string, known []string) string {
	if best, ok := Nearest(name, known); ok {
		return fmt.Sprintf("did you mean %q? (choices: %s)", best, List(known))
	}
	return "choose from: " + List(known)
}

// Nearest returns the known name that the given one is likely a slip for, if any.
func Nearest(name string, known []string) (string, bool) {
	const longestName = 100 // the distance is quadratic, and no typo is this long
	name = strings.ToLower(name)
	best, least := "", max(1, len(name)/3)+1
	for _, candidate := range known {
		lower := strings.ToLower(candidate)
		if len(name) > longestName || len(lower) > longestName {
			continue
		}
		d := editDistance([]rune(name), []rune(lower))
		if len(name) >= 3 && strings.Contains(lower, name) {
			d = min(d, 1)
		}
		if d < least && d < len(lower) {
			best, least = candidate, d
		}
	}
	return best, best != ""
}

// editDistance counts insertions, deletions, substitutions and swaps of
// neighbours.
func editDistance(a, b []rune) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			default:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-1][j-1])
				if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
					d[i][j] = min(d[i][j], d[i-2][j-2]+1)
				}
			}
		}
	}
	return d[len(a)][len(b)]
}
