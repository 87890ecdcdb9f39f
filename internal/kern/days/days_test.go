package days

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ockham-gp/ockham/dataset"
)

func parse(t *testing.T, text string) []*Rule {
	t.Helper()
	rules, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

// picked lists the days of a year on which some function counts.
func picked(c *Counter, year int) string {
	var list []string
	for d := date(year, 1, 1); d < date(year+1, 1, 1); d++ {
		c.Each(d, func(int) { list = append(list, d.Time().Format("01-02")) })
	}
	return strings.Join(list, " ")
}

func TestRulesPickTheDaysOf2021(t *testing.T) {
	for text, want := range map[string]string{
		"12-24":                        "12-24",
		"02-29":                        "",
		"christmas  eve":               "12-24",
		"fourth Thursday of November":  "11-25",
		"last Monday of May":           "05-31",
		"Good Friday":                  "04-02",
		"day 31":                       "01-31 03-31 05-31 07-31 08-31 10-31 12-31",
		"day -2":                       "01-30 02-27 03-30 04-29 05-30 06-29 07-30 08-30 09-29 10-30 11-29 12-30",
		"first working day":            "01-01 02-01 03-01 04-01 05-03 06-01 07-01 08-02 09-01 10-01 11-01 12-01",
		"last working day":             "01-29 02-26 03-31 04-30 05-31 06-30 07-30 08-31 09-30 10-29 11-30 12-31",
		"de":                           "01-01 04-02 04-05 05-01 05-13 05-24 10-03 12-25 12-26",
		"US":                           "01-01 01-18 02-15 05-31 06-18 06-19 07-04 07-05 09-06 10-11 11-11 11-25 12-24 12-25 12-31",
		"a: b: 2020-12-30..2021-01-02": "01-01 01-02",
	} {
		if got := picked(&Counter{Rules: parse(t, text), Shifts: []int{0}}, 2021); got != want {
			t.Errorf("%s picks %s, want %s", text, got, want)
		}
	}
}

func TestRecurringAgreesWithTheRules(t *testing.T) {
	c := &Counter{Shifts: []int{0}}
	for text, rule := range recurring().byText {
		if text == strings.ToLower(rule.Text) {
			c.Rules = append(c.Rules, rule)
		}
	}
	for d := date(1967, 1, 1); d < date(1973, 1, 1); d++ {
		var want []*Rule
		c.Each(d, func(j int) { want = append(want, c.Rules[j]) })
		got := Recurring(nil, d)
		if len(got) != len(want) || slices.ContainsFunc(want, func(r *Rule) bool { return !slices.Contains(got, r) }) || d.Weekday() != d.Time().Weekday() {
			t.Fatalf("%v matches %d rules, and %d pick it", d, len(got), len(want))
		}
	}
}

func TestAPeriodCountsEachOfItsDays(t *testing.T) {
	rules := slices.Concat(parse(t, "GB"), parse(t, "day 1"), parse(t, "cup: 2021-12-20..2022-01-10"))
	for _, span := range []Span{{Days: 7}, {Months: 1}, {Months: 3}} {
		for _, pooled := range []bool{false, true} {
			shifts := []int{-40, 0, 3}
			daily, long := &Counter{Rules: rules, Shifts: []int{0}, Pooled: pooled}, &Counter{Rules: rules, Shifts: shifts, Pooled: pooled, Span: span}
			for d := date(2021, 1, 1); d < date(2023, 1, 1); d += 5 {
				got, want := make([]int, len(long.Names())), make([]int, len(long.Names()))
				long.Each(d, func(j int) { got[j]++ })
				for day, last := span.Period(d); day <= last; day++ {
					for s, shift := range shifts {
						daily.Each(day-Day(shift), func(r int) { want[r*len(shifts)+s]++ })
					}
				}
				if !slices.Equal(got, want) {
					t.Fatalf("%v at %v: got %v, want %v", span, d, got, want)
				}
			}
		}
	}
	if got := fmt.Sprint(Span{Months: 3}.Period(date(2024, 6, 30))); got != "2024-04-01 2024-06-30" {
		t.Errorf("the quarter is %s", got)
	}
}

func TestRegions(t *testing.T) {
	got := picked(&Counter{Rules: parse(t, "au"), Shifts: []int{0}, Pooled: true}, 2025)
	if want := "01-01 01-26 01-27 04-18 04-21 04-25 12-25 12-26"; got != want {
		t.Errorf("Australia shares %s, want %s", got, want)
	}
	for code, rules := range regions() {
		if days := picked(&Counter{Rules: rules, Shifts: []int{0}}, 2025); len(strings.Fields(days)) < 3 {
			t.Errorf("%s has only %s", code, days)
		}
	}
}

func TestNames(t *testing.T) {
	night := time.Date(2024, 3, 2, 23, 0, 0, 0, time.FixedZone("", -5*3600))
	texts := EventRules([]dataset.Event{{Name: "match", From: night}, {From: night, To: night.AddDate(0, 0, 2)}, {Name: "match", From: night.AddDate(-1, 0, 0)}})
	if want := []string{"match: 2023-03-02 2024-03-02", "the event: 2024-03-02..2024-03-04"}; !slices.Equal(texts, want) {
		t.Errorf("got %q", texts)
	}
	c := Counter{Rules: slices.Concat(parse(t, texts[0]), parse(t, "day -1"), parse(t, "03-22")), Shifts: []int{-1, 0}}
	want := "the day before match|match|the day before the last day of the month|the last day of the month|the day before 22 March|22 March"
	if got := strings.Join(c.Names(), "|"); got != want {
		t.Errorf("got %s", got)
	}
}

func TestMistakesAreExplained(t *testing.T) {
	for text, want := range map[string]string{
		"XX":                        "choose from: AR, AT, AU, BE",
		"de-xx":                     "choose from: DE, DE-BB",
		"02-30":                     "no rule for days",
		"a: 2024-02-30":             "for a date",
		"a: 2024-02-03..2024-02-01": "ends before it starts",
		"a:":                        "needs a name and a date",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
