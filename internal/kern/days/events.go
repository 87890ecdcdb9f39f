package days

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ockham-gp/ockham/dataset"
)

// EventRules writes the text of a rule for each name among the events, in order of first
// use. Parse reports what is wrong with one.
func EventRules(events []dataset.Event) []string {
	var names []string
	dates := map[string][]string{}
	for _, e := range events {
		name, written := cmp.Or(strings.TrimSpace(e.Name), "the event"), Of(e.From).String()
		if !e.To.IsZero() && Of(e.To) != Of(e.From) {
			written += ".." + Of(e.To).String()
		}
		if dates[name] == nil {
			names = append(names, name)
		}
		dates[name] = append(dates[name], written)
	}
	for i, name := range names {
		names[i] = name + ": " + strings.Join(slices.Compact(slices.Sorted(slices.Values(dates[name]))), " ")
	}
	return names
}

// parseEvent reads dates and ranges of dates, with both ends included.
func parseEvent(name, dates string) (*Rule, error) {
	text := name + ":" + dates
	var ranges [][2]Day
	for written := range strings.FieldsSeq(strings.ReplaceAll(dates, ",", " ")) {
		start, end, _ := strings.Cut(written, "..")
		from, badStart := time.Parse(time.DateOnly, start)
		to, badEnd := time.Parse(time.DateOnly, cmp.Or(end, start))
		switch {
		case badStart != nil || badEnd != nil || strings.HasSuffix(written, ".."):
			return nil, fmt.Errorf("the event %q has %q for a date; write 2024-03-02, or 2024-06-14..2024-07-14", name, written)
		case to.Before(from):
			return nil, fmt.Errorf("the event %q ends before it starts, in %s; swap the dates", name, written)
		}
		ranges = append(ranges, [2]Day{Of(from), Of(to)})
	}
	if name = strings.TrimSpace(name); name == "" || ranges == nil {
		return nil, errors.New(`an event needs a name and a date; write one like "match: 2024-03-02"`)
	}
	return &Rule{Text: text, Name: name, Kind: Event, in: func(dst []Day, year int) []Day {
		first, last := date(year, time.January, 1), date(year, time.December, 31)
		for _, r := range ranges {
			for d := max(r[0], first); d <= min(r[1], last); d++ {
				dst = append(dst, d)
			}
		}
		return dst
	}}, nil
}
