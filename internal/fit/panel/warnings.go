package panel

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ockham-gp/ockham/internal/text/words"
)

// Warnings tells of the series that failed or ended early, and of the others' own warnings.
func (p *Panel) Warnings() []string {
	var failures, others tally
	var early []string
	end := slices.MaxFunc(p.Series, func(a, b Series) int { return cmp.Compare(a.Last, b.Last) }).Last
	for _, s := range p.Series {
		if others.add(s, s.Warnings...); s.Failure != "" {
			failures.add(s, "no model: "+s.Failure)
		} else if s.Last < end && p.Holdout == nil {
			early = append(early, fmt.Sprintf("%s (%s)", s.Name(), p.Time().Format(s.Last)))
		}
	}
	warnings := failures.lines()
	if how := "each is forecast for the same times as the rest, less surely"; early != nil {
		if p.Staggered {
			how = "each is forecast from its own end"
		}
		warnings = append(warnings, fmt.Sprintf("the last value of %d series is before %s, and %s: %s; if no rows means zero, sum by period",
			len(early), p.Time().Format(end), how, some(early)))
	}
	return append(warnings, others.lines()...)
}

// tally gathers the messages of many series that differ only in their particulars.
type tally struct {
	places map[string]int
	kinds  []kind
}

type kind struct {
	example string
	names   []string
	alike   bool // to the letter
}

// particulars are any word with a digit, and whatever follows a colon and has one.
var particulars = regexp.MustCompile(`: [^:]*\d[^:]*$|\S*\d\S*`)

func (t *tally) add(s Series, messages ...string) {
	for _, message := range messages {
		if t.places == nil {
			t.places = map[string]int{}
		}
		pattern := particulars.ReplaceAllString(message, "")
		if _, seen := t.places[pattern]; !seen {
			t.places[pattern], t.kinds = len(t.kinds), append(t.kinds, kind{example: message, alike: true})
		}
		if k := &t.kinds[t.places[pattern]]; k.names == nil || k.names[len(k.names)-1] != s.Name() {
			k.names, k.alike = append(k.names, s.Name()), k.alike && message == k.example
		}
	}
}

// lines has one for each kind of message, the commonest first.
func (t *tally) lines() (lines []string) {
	const mostKinds = 12
	slices.SortStableFunc(t.kinds, func(a, b kind) int { return len(b.names) - len(a.names) })
	for _, k := range t.kinds[:min(len(t.kinds), mostKinds)] {
		who := k.names[0]
		if len(k.names) > 1 && k.alike {
			who = fmt.Sprintf("%s series (%s)", words.Grouped(len(k.names)), some(k.names))
		} else if len(k.names) > 1 {
			who = fmt.Sprintf("%s series (%s), as for %s", words.Grouped(len(k.names)), some(k.names), who)
		}
		lines = append(lines, who+": "+k.example)
	}
	if more := len(t.kinds) - mostKinds; more > 0 {
		lines = append(lines, "there are "+words.Count(more, "rarer message")+" about single series")
	}
	return lines
}

func some(names []string) string {
	const mostNamed = 6
	if len(names) > mostNamed {
		return strings.Join(names[:mostNamed-1], ", ") + " and " + words.Grouped(len(names)-mostNamed+1) + " more"
	}
	return words.List(names)
}
