package feature

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// dated has a number and a date, in rows that are the given time apart.
func dated(first time.Time, n int, next func(time.Time) time.Time) frame.Frame {
	dates := []time.Time{first}
	for len(dates) < n {
		dates = append(dates, next(dates[len(dates)-1]))
	}
	calendar, x := dataset.NewCalendar(dates), frame.NewPoints(n, 2)
	for i, date := range dates {
		x[1][i] = calendar.Years(date)
	}
	return frame.New(x, []dataset.Column{{Name: "a"}, {Name: "date", Calendar: calendar}})
}

func every(step time.Duration) func(time.Time) time.Time {
	return func(t time.Time) time.Time { return t.Add(step) }
}

func TestDays(t *testing.T) {
	start := time.Date(2023, 12, 23, 0, 0, 0, 0, time.FixedZone("", 9*3600))
	daily, monthly := dated(start, 5, every(24*time.Hour)), dated(start, 5, func(t time.Time) time.Time { return t.AddDate(0, 1, 0) })
	for _, c := range []struct {
		text, last string
		f          frame.Frame
		want       []float64
	}{
		{`days("12-24", shifts=[-1, 0], constant=no)`, "Christmas Eve", daily, []float64{1, 0, 0, 0, 0, 0, 1, 0, 0, 0}},
		{`days(["12-24"], constant=no)`, "Christmas Eve", dated(start, 5, every(12*time.Hour)), []float64{0, 0, 1, 1, 0}},
		{`days(DE, pooled=yes, span=1w, constant=no)`, "a holiday", daily, []float64{2, 2, 2, 2, 1}},
		{`days(DE, pooled=yes, span=1mo, constant=no)`, "a holiday", monthly, []float64{2, 1, 0, 1, 1}},
		{`days('the "cup": 2024-01-30..2024-02-03', span=1mo, on=[date], constant=no)`, `the "cup"`, monthly, []float64{0, 2, 3, 0, 0}},
	} {
		s := bind(t, bind(t, c.text, Scaling{}, c.f).Spec.Format(-1), Scaling{Mode: Standard}, c.f)
		got, last := slices.Concat(values(s, c.f.X)...), s.Features[len(s.Features)-1].Name
		if !slices.Equal(got, c.want) || last != c.last || !slices.Equal(s.Columns, []int{1}) {
			t.Errorf("%s: %s = %v, want %v", c.text, last, got, c.want)
		}
	}
	for text, want := range map[string]string{
		"days":                      "say which days",
		"days(3)":                   "in quotes",
		"days(DE, on=[a])":          "one column of dates",
		"days(DE, span=5mo)":        "span must be",
		"days(DE, span=7)":          "span must be",
		"days(DE, shifts=[1, 400])": "366",
	} {
		if _, err := tryBind(text, Scaling{}, daily); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func BenchmarkDays(b *testing.B) {
	spec := Spec{[]Term{{Name: Days, Rules: []string{"US", "12-24", "day -1"}, Shifts: []int{-1, 0, 1}, NoConstant: true}}}
	for name, n := range map[string]int{"short": 1000, "long": 100_000} {
		f := dated(time.Date(2014, 1, 1, 0, 0, 0, 0, time.UTC), n, every(100_000/time.Duration(n)*time.Hour))
		phi := frame.NewPoints(n, 39)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				s, err := Bind(spec, Scaling{}, f)
				if err != nil {
					b.Fatal(err)
				}
				s.Fill(phi, f.X)
			}
		})
	}
}
