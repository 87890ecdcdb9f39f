package days

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/rickar/cal/v2"
)

// regions has the rules of each code. A country with only regional lists gets the
// holidays that all of them have.
var regions = sync.OnceValue(func() map[string][]*Rule {
	rules, national := map[string][]*Rule{}, lists()
	for _, code := range slices.Sorted(maps.Keys(national)) {
		rules[code] = holidayRules(code, national[code])
		switch country, _, _ := strings.Cut(code, "-"); {
		case national[country] != nil:
		case rules[country] == nil:
			rules[country] = holidayRules(country, national[code])
		default:
			rules[country] = slices.DeleteFunc(rules[country], func(r *Rule) bool { return !slices.ContainsFunc(rules[code], r.coincides) })
		}
	}
	return rules
})

// coincides reports whether two rules start on the same day in each of some years, enough
// for every date to fall on every weekday. Regions differ in a holiday's name, and in
// whether they make up for one that falls on a weekend.
func (r *Rule) coincides(other *Rule) bool {
	for year := 2024; year < 2036; year++ {
		if a, b := r.in(nil, year), other.in(nil, year); a == nil || b == nil || a[0] != b[0] {
			return false
		}
	}
	return true
}

// holidayRules makes one rule of the entries that share a name, as those of a holiday
// that was moved do. It picks the day itself, and the day off that makes up for it.
func holidayRules(code string, list []*cal.Holiday) (rules []*Rule) {
	entries := map[string][]*cal.Holiday{}
	for _, holiday := range list {
		name := holiday.Name
		if entries[name] = append(entries[name], holiday); len(entries[name]) > 1 {
			continue
		}
		rules = append(rules, &Rule{Text: code, Name: name, Kind: Holiday, in: func(dst []Day, year int) []Day {
			for _, entry := range entries[name] {
				if actual, observed := entry.Calc(year); !actual.IsZero() {
					dst = append(dst, Of(actual), Of(observed))
				}
			}
			return dst
		}})
	}
	return rules
}

// Holidays returns a rule for each public holiday of a country or a region, by its ISO
// code in any case. The result is shared, and must not be changed.
func Holidays(code string) ([]*Rule, error) {
	known, key := regions(), strings.ToUpper(strings.TrimSpace(code))
	if rules := known[key]; rules != nil {
		return rules, nil
	}
	country, _, _ := strings.Cut(key, "-")
	choices := slices.DeleteFunc(slices.Sorted(maps.Keys(known)), func(other string) bool {
		if known[country] != nil {
			return !strings.HasPrefix(other, country)
		}
		return strings.Contains(other, "-")
	})
	return nil, fmt.Errorf("there is no list of holidays for %q; give the days as events, or choose from: %s", code, strings.Join(choices, ", "))
}
