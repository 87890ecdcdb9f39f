package period

import (
	"math"
	"testing"
	"time"
)

func day(year int, month time.Month, day int) time.Time {
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

func TestPeriodsStartWhereTheCalendarSays(t *testing.T) {
	for text, want := range map[string][2]time.Time{
		"week":     {day(1969, 12, 28).Add(23 * time.Hour), day(1969, 12, 22)},
		"Weekly":   {day(2024, 1, 1), day(2024, 1, 1)},
		"15min":    {day(2024, 1, 1).Add(29 * time.Minute), day(2024, 1, 1).Add(15 * time.Minute)},
		"1q":       {day(2023, 12, 31), day(2023, 10, 1)},
		"6 months": {day(2023, 6, 30), day(2023, 1, 1)},
	} {
		l, err := Parse(text)
		if got := l.Start(l.Index(want[0])); err != nil || !got.Equal(want[1]) {
			t.Errorf("the %s of %v starts at %v (%v), want %v", text, want[0], got, err, want[1])
		}
		if again, _ := Parse(l.String()); again != l {
			t.Errorf("%s prints as %s, which reads as %v", text, l, again)
		}
	}
	for _, text := range []string{"", "0d", "-1y", "1.5y", "5ms", "s", "fortnight", "99999999999999999999y"} {
		if l, err := Parse(text); err == nil {
			t.Errorf("%q reads as %v", text, l)
		}
	}
	if got := Month.Add(day(2024, 1, 31), 1); !got.Equal(day(2024, 2, 29)) {
		t.Errorf("a month after 31 January is %v", got)
	}
}

func TestASpanHasBothEnds(t *testing.T) {
	for text, want := range map[string][2]time.Time{
		"2023-07..2023-12":         {day(2023, 7, 1), day(2024, 1, 1)},
		"2020":                     {day(2020, 1, 1), day(2021, 1, 1)},
		"2020-q2 .. 2020/7/4":      {day(2020, 4, 1), day(2020, 7, 5)},
		"2021-W01":                 {day(2021, 1, 4), day(2021, 1, 11)},
		"2021..2021-01-01 05:59":   {day(2021, 1, 1), day(2021, 1, 1).Add(6 * time.Hour)},
		"20210301..2021-03-01T023": {},
		"03/04/2021":               {},
		"2021-02-30":               {},
		"2022..2021":               {},
		"..":                       {},
	} {
		got, err := ParseSpan(text, true)
		if want[0].IsZero() != (err != nil) || err == nil && got != (Span{float64(want[0].Unix()), float64(want[1].Unix())}) {
			t.Errorf("%s is %v (%v), want %v", text, got, err, want)
		}
	}
	if got, _ := ParseSpan("..2.5", false); !math.IsInf(got.From, -1) || !(got.To > 2.5 && got.To < 2.5001) {
		t.Errorf("..2.5 is %v", got)
	}
}
