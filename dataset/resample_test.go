package dataset_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/dataset"
)

func at(text string) time.Time {
	t, err := time.Parse("2006-01-02 15:04"[:len(text)], text)
	if err != nil {
		panic(err)
	}
	return t
}

// ones has a 1 at each step between two times, both included, that passes the test.
func ones(from, to string, step time.Duration, test func(time.Time) bool) dataset.Data {
	var times []time.Time
	for t := at(from); !t.After(at(to)); t = t.Add(step) {
		if test == nil || test(t) {
			times = append(times, t)
		}
	}
	return dataset.Series(times, slices.Repeat([]float64{1}, len(times)))
}

func resampled(t *testing.T, data dataset.Data, r dataset.Resampling) string {
	t.Helper()
	series, _, err := dataset.Resample(data, r)
	if err != nil {
		return err.Error()
	}
	var rows []string
	for i, y := range series.Y {
		rows = append(rows, fmt.Sprint(series.Inputs[0].Format(series.X.At(i, 0)), "=", y))
	}
	return strings.Join(rows, " ")
}

func ExampleResample() {
	var times []time.Time
	for day := range 18 { // from a Wednesday to a Saturday
		times = append(times, time.Date(2024, 1, 3+day, 0, 0, 0, 0, time.UTC))
	}
	orders := dataset.Series(times, slices.Repeat([]float64{10}, len(times)))
	weekly, notes, _ := dataset.Resample(orders, dataset.Resampling{Every: "week", Aggregate: dataset.Sum})
	fmt.Println(weekly.Inputs[0].Format(weekly.X.At(0, 0)), weekly.Y)
	fmt.Println(notes[len(notes)-1])
	// Output:
	// 2024-01-08 [70]
	// left out the week of 2024-01-15, which the rows cover only in part
}

func TestOnlyPartialPeriodsAreLeftOut(t *testing.T) {
	const day = 24 * time.Hour
	weekdays := func(t time.Time) bool { return (t.Weekday()+6)%7 < 5 }
	open := func(t time.Time) bool { return t.Hour() >= 9 && t.Hour() < 17 }
	first := func(t time.Time) bool { return t.Day() == 1 }
	last := func(t time.Time) bool { return t.AddDate(0, 0, 1).Day() == 1 }
	for _, c := range []struct {
		data        dataset.Data
		every, want string
	}{
		{ones("2024-01-01", "2024-02-29", day, nil), "month", "2024-01=31 2024-02=29"},
		{ones("2024-01-02", "2024-03-30", day, nil), "month", "2024-02=29"},
		{ones("2023-01-02", "2023-12-31", day, nil), "year", "2023=364"},
		{ones("2024-01-01", "2024-01-26", day, weekdays), "week", "2024-01-01=5 2024-01-08=5 2024-01-15=5 2024-01-22=5"},
		{ones("2024-01-02", "2024-01-25", day, weekdays), "week", "2024-01-08=5 2024-01-15=5"},
		{ones("2024-06-03", "2024-08-30", day, weekdays), "month", "2024-06=20 2024-07=23 2024-08=22"},
		{ones("2024-01-01 00:00", "2024-01-14 23:00", time.Hour, nil), "week", "2024-01-01=168 2024-01-08=168"},
		{ones("2024-01-01 00:00", "2024-01-14 22:00", time.Hour, nil), "week", "2024-01-01=168"},
		{ones("2024-01-01 10:00", "2024-01-04 16:00", time.Hour, open), "day", "2024-01-02=8 2024-01-03=8 2024-01-04=8"},
		{ones("2024-01-01 10:10", "2024-01-01 12:50", 10*time.Minute, nil), "hour", "2024-01-01T11:00:00Z=6 2024-01-01T12:00:00Z=6"},
		{ones("2023-01-01", "2023-11-01", day, first), "quarter", "2023-Q1=3 2023-Q2=3 2023-Q3=3"},
		{ones("2023-02-01", "2023-09-30", day, last), "quarter", "2023-Q2=3 2023-Q3=3"},
		{ones("2024-01-07", "2024-03-24", 7*day, nil), "month", "2024-01=4 2024-02=4"},
		{ones("2023-01-01", "2023-11-01", day, first), "day", "the dates in time are too far apart to have a value for each day; choose longer periods"},
	} {
		if got := resampled(t, c.data, dataset.Resampling{Every: c.every}); got != c.want {
			t.Errorf("by %s got %s, want %s", c.every, got, c.want)
		}
	}
}

func TestWeeksThatFillPeriodsUnevenlyAreNoted(t *testing.T) {
	const day = 24 * time.Hour
	for _, c := range []struct {
		step time.Duration
		dataset.Resampling
		want bool
	}{
		{7 * day, dataset.Resampling{Every: "month"}, true},
		{14 * day, dataset.Resampling{Every: "3w"}, true},
		{7 * day, dataset.Resampling{Every: "4w"}, false},
		{7 * day, dataset.Resampling{Every: "month", Aggregate: dataset.Mean}, false},
		{day, dataset.Resampling{Every: "month"}, false},
	} {
		_, notes, err := dataset.Resample(ones("2023-01-02", "2024-06-24", c.step, nil), c.Resampling)
		if got := strings.Contains(strings.Join(notes, " "), "holds more of them"); err != nil || got != c.want {
			t.Errorf("%+v: got %q and %v", c, notes, err)
		}
	}
}

func TestAggregates(t *testing.T) {
	data := dataset.Series([]time.Time{at("2024-01-04"), at("2024-01-01"), at("2024-01-02"), at("2024-01-01")}, []float64{7, 1, 5, 3})
	for aggregate, want := range map[dataset.Aggregate]string{
		dataset.Sum:   "2024-01-01=4 2024-01-02=5 2024-01-03=0 2024-01-04=7",
		dataset.Count: "2024-01-01=2 2024-01-02=1 2024-01-03=0 2024-01-04=1",
		dataset.Mean:  "2024-01-01=2 2024-01-02=5 2024-01-04=7",
		dataset.Last:  "2024-01-01=3 2024-01-02=5 2024-01-04=7",
	} {
		if got := resampled(t, data, dataset.Resampling{Aggregate: aggregate}); got != want {
			t.Errorf("the %s is %s, want %s", aggregate, got, want)
		}
	}
	data.Groups = []string{"a", "b", "a", "b"}
	if got, want := resampled(t, data, dataset.Resampling{Every: "day"}), "2024-01-02=5 2024-01-03=0 2024-01-04=7 2024-01-01=4 2024-01-02=0 2024-01-03=0 2024-01-04=0"; got != want {
		t.Errorf("by group got %s, want %s", got, want)
	}
}

func TestDriversAndKnownNoiseAreAggregated(t *testing.T) {
	data := dataset.Series([]time.Time{at("2024-01-01"), at("2024-01-01"), at("2024-01-01"), at("2024-01-02"), at("2024-01-04")}, []float64{1, 1, 1, 1, 1})
	var x mat.Dense
	x.Augment(data.X, mat.NewDense(5, 2, []float64{1, 0, 2, 1, 6, 1, 8, 0, 9, 1}))
	data.X, data.NoiseSD = &x, []float64{1, 2, 2, 5, 6}
	data.Inputs = append(data.Inputs, dataset.Column{Name: "price"}, dataset.Column{Name: "deal", Levels: []string{"no", "yes"}})
	got, _, err := dataset.Resample(data, dataset.Resampling{Every: "day"})
	if err != nil || fmt.Sprintf("%.9g", [][]float64{mat.Col(nil, 1, got.X), mat.Col(nil, 2, got.X), got.NoiseSD}) != "[[3 8 8 9] [1 0 0 1] [3 5 0 6]]" {
		t.Errorf("got %v with noise %v (%v)", mat.Formatted(got.X), got.NoiseSD, err)
	}
}

func TestAnExcludedDayTakesItsWholePeriod(t *testing.T) {
	data := ones("2024-01-01", "2024-03-31", 24*time.Hour, nil)
	if got := resampled(t, data, dataset.Resampling{Every: "month", Exclude: []string{"2024-02-29"}}); got != "2024-01=31 2024-03=31" {
		t.Errorf("got %s", got)
	}
	if got := resampled(t, data, dataset.Resampling{Exclude: []string{"..2024-01", "2024-02-02..2024-03"}}); got != "2024-02-01=1" {
		t.Errorf("got %s", got)
	}
	if got := resampled(t, data, dataset.Resampling{Exclude: []string{"2024"}}); !strings.HasPrefix(got, "no rows are left") {
		t.Errorf("got %s", got)
	}
}

func TestWholeDaysOfOrdersAreSeldomTakenForPartial(t *testing.T) {
	random, lost := rand.New(rand.NewPCG(1, 2)), 0
	for range 50 {
		var times []time.Time
		for i := range 60 * 12 {
			times = append(times, at("2024-01-01 09:00").AddDate(0, 0, i/12).Add(time.Duration(random.IntN(8*3600))*time.Second))
		}
		series, _, _ := dataset.Resample(dataset.Series(times, make([]float64, len(times))), dataset.Resampling{Every: "day"})
		lost += 60 - len(series.Y)
	}
	if lost > 12 {
		t.Errorf("%d of 100 whole days at the ends were left out", lost)
	}
}

func TestStepsInALengthOfTime(t *testing.T) {
	const day = 24 * time.Hour
	monthEnds := ones("2021-01-31", "2023-02-28", day, func(t time.Time) bool { return t.AddDate(0, 0, 1).Day() == 1 })
	for _, c := range []struct {
		data   dataset.Data
		length string
		want   int
	}{
		{ones("2023-10-01", "2023-12-31", day, nil), "1y", 366},
		{ones("2023-01-01", "2023-02-28", day, nil), "1mo", 31},
		{ones("2023-01-02", "2023-03-31", day, func(t time.Time) bool { return (t.Weekday()+6)%7 < 5 }), "6w", 30},
		{ones("2023-01-02", "2023-12-25", 7*day, nil), "1y", 52},
		{ones("2023-01-01 00:00", "2023-01-05 07:00", time.Hour, nil), "30d", 720},
		{monthEnds, "1y", 12}, {monthEnds, "1q", 3}, {monthEnds, "90d", 3}, {monthEnds, "7", 7}, {monthEnds, "1w", 0},
		{ones("2023-01-01 00:00", "2023-01-01 07:00", time.Minute, nil), "30m", 0},
	} {
		if got, err := c.data.Inputs[0].Steps(mat.Col(nil, 0, c.data.X), c.length); got != c.want || (err != nil) != (c.want == 0) {
			t.Errorf("%s is %d steps (%v), want %d", c.length, got, err, c.want)
		}
	}
}
