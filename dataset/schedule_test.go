package dataset_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/dataset"
)

func following(t *testing.T, times []time.Time, count int) []time.Time {
	t.Helper()
	data := dataset.Series(times, make([]float64, len(times)))
	years, err := data.Inputs[0].Next(mat.Col(nil, 0, data.X), count)
	if err != nil {
		t.Fatal(err)
	}
	next := make([]time.Time, count)
	for i, v := range years {
		next[i] = data.Inputs[0].Calendar.Time(v)
	}
	return next
}

func works(t time.Time) bool { return t.Weekday() != time.Saturday && t.Weekday() != time.Sunday }

func seek(t time.Time, direction int, found func(time.Time) bool) time.Time {
	for !found(t) {
		t = t.AddDate(0, 0, direction)
	}
	return t
}

// A timetable lists the times that belong to a day. They may lie on other days.
type timetable func(day time.Time) []time.Time

func daily(open func(time.Time) bool) timetable {
	return func(day time.Time) []time.Time {
		if !open(day) {
			return nil
		}
		return []time.Time{day}
	}
}

func monthly(every int, dates func(first, last time.Time) []time.Time) timetable {
	return func(day time.Time) []time.Time {
		if day.Day() != 1 || int(day.Month())%every != 0 {
			return nil
		}
		return dates(day, day.AddDate(0, 1, -1))
	}
}

func hourly(step time.Duration, open func(time.Time) bool) timetable {
	return func(day time.Time) (times []time.Time) {
		for t := day; t.Day() == day.Day(); t = t.Add(step) {
			if open(t) {
				times = append(times, t)
			}
		}
		return times
	}
}

func timetables(r *rand.Rand) map[string]timetable {
	closed, date, months := time.Weekday(r.IntN(7)), r.IntN(12), 1+2*r.IntN(2)
	from, to, step := 6+r.IntN(5), 16+r.IntN(6), time.Hour/time.Duration(1+r.IntN(2))
	trades := func(t time.Time) bool { return t.Hour() >= from && t.Hour() < to }
	isClosed := func(t time.Time) bool { return t.Weekday() == closed }
	type list = []time.Time
	return map[string]timetable{
		"every day":    daily(func(time.Time) bool { return true }),
		"weekdays":     daily(works),
		"six days":     daily(func(t time.Time) bool { return !isClosed(t) }),
		"twice a week": daily(func(t time.Time) bool { return isClosed(t) || isClosed(t.AddDate(0, 0, 3)) }),
		"weekly":       daily(isClosed),
		"every n days": daily(func(t time.Time) bool { return t.Unix()/86400%int64(2+3*date) == 0 }),
		"pay days":     monthly(1, func(a, _ time.Time) list { return list{a.AddDate(0, 0, date), a.AddDate(0, 0, date+14)} }),
		"15th and end": monthly(1, func(a, z time.Time) list { return list{a.AddDate(0, 0, 14), z} }),
		"from the end": monthly(1, func(_, z time.Time) list { return list{z.AddDate(0, 0, -1-date%5)} }),
		"paid early":   monthly(1, func(a, z time.Time) list { return list{seek(a.AddDate(0, 0, 14), -1, works), seek(z, -1, works)} }),
		"paid late":    monthly(1, func(a, _ time.Time) list { return list{seek(a.AddDate(0, 0, 2*date), 1, works)} }),
		"working end":  monthly(months, func(_, z time.Time) list { return list{seek(z, -1, works)} }),
		"working 1st":  monthly(months, func(a, _ time.Time) list { return list{seek(a, 1, works)} }),
		"working 2nd":  monthly(1, func(a, _ time.Time) list { return list{seek(seek(a, 1, works).AddDate(0, 0, 1), 1, works)} }),
		"nth weekday":  monthly(1, func(a, _ time.Time) list { return list{seek(a, 1, isClosed).AddDate(0, 0, 7*(date%3))} }),
		"last weekday": monthly(1, func(_, z time.Time) list { return list{seek(z, -1, isClosed)} }),
		"summers":      daily(func(t time.Time) bool { return t.Day() == 1 && t.Month() >= time.May && t.Month() <= time.October }),
		"all hours":    hourly(step, func(time.Time) bool { return true }),
		"shop":         hourly(step, trades),
		"lunch break":  hourly(step, func(t time.Time) bool { return trades(t) && t.Hour() != 13 && !isClosed(t) }),
		"nights":       hourly(step, func(t time.Time) bool { return !trades(t) }),
		"round a week": hourly(time.Hour, works),
		"short day":    hourly(step, func(t time.Time) bool { return trades(t) && (!isClosed(t) || t.Hour() < 13) }),
		"three a day":  hourly(time.Hour, func(t time.Time) bool { return t.Hour() == from || t.Hour() == 12 || t.Hour() == to }),
	}
}

func TestNextDatesKeepToTheTimetableDespiteLostRows(t *testing.T) {
	const horizon = 60
	for seed := range uint64(12) {
		for name, timetable := range timetables(rand.New(rand.NewPCG(seed, 1))) {
			r := rand.New(rand.NewPCG(seed, 2))
			day, rows := time.Date(1960+r.IntN(70), 1, r.IntN(365), 0, 0, 0, 0, time.UTC), 50+r.IntN(50)
			var all, seen []time.Time
			for ; len(all) < 500+horizon; day = day.AddDate(0, 0, 1) {
				all = append(all, timetable(day)...)
			}
			if all[rows].Sub(all[0]) < 40*24*time.Hour {
				rows += 400
			}
			for i, when := range all[:rows] {
				if seed%2 == 0 || i == rows-1 || r.Float64() > 0.05 {
					seen = append(seen, when)
				}
			}
			for i, got := range following(t, seen, horizon) {
				if !got.Equal(all[rows+i]) {
					t.Errorf("%s, seed %d: step %d is %v, want %v", name, seed, i+1, got, all[rows+i])
					break
				}
			}
		}
	}
}

func TestLostRowsAreNotTakenForATimetable(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 3))
		step := []time.Duration{10, 60, 7 * 60, 24 * 60, 7 * 24 * 60}[seed%5] * time.Minute
		rows := 100 + r.IntN(400)
		outage, last := r.IntN(rows/2), time.Unix(r.Int64N(2e9), 0).UTC()
		seen := []time.Time{last}
		for i := 1; i < rows; i++ {
			if r.Float64() > 0.2 && (i < outage || i > outage+rows/10) {
				seen = append(seen, last.Add(-step*time.Duration(i)))
			}
		}
		if got := following(t, seen, 200)[199]; !got.Equal(last.Add(200 * step)) {
			t.Errorf("seed %d, every %v: step 200 is %v, want %v", seed, step, got, last.Add(200*step))
		}
	}
}

func TestIrregularTimesAreContinuedInOrder(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 4))
		unit := []time.Duration{time.Millisecond, time.Minute, time.Hour, 24 * time.Hour, 500 * time.Hour}[seed%5]
		times := []time.Time{time.Unix(r.Int64N(2e9), 0).UTC()}
		for i, widest := 0, 1+r.IntN(40); i <= int(seed/5); i++ {
			times = append(times, times[i].Add(unit*time.Duration(1+r.IntN(widest))))
		}
		if all := append(times, following(t, times, 20)...); !slices.IsSortedFunc(all, time.Time.Compare) {
			t.Errorf("seed %d: %v", seed, all)
		}
	}
}

func TestAWeeklyDayThatMovedStaysMoved(t *testing.T) {
	var times []time.Time
	for week := range 60 {
		times = append(times, time.Date(2023, 1, 2+7*week+2*(week/55), 0, 0, 0, 0, time.UTC))
	}
	if got, want := following(t, times, 1)[0], times[59].AddDate(0, 0, 7); !got.Equal(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheLocalClockKeepsTheTimeOfDay(t *testing.T) {
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 5))
		zone, err := time.LoadLocation([]string{"Europe/London", "America/New_York", "Australia/Adelaide"}[seed%3])
		if err != nil {
			t.Fatal(err)
		}
		start, hour, times := r.IntN(4000), 4+r.IntN(19), make([]time.Time, 400)
		for i := range times {
			times[i] = time.Date(2010, 1, start+i, hour, 0, 0, 0, zone)
		}
		if got := following(t, times[:200], 200); !slices.EqualFunc(got, times[200:], time.Time.Equal) {
			t.Errorf("seed %d: got %v", seed, got)
		}
		calendar := dataset.NewCalendar(times)
		for i, when := range times {
			days, printed := calendar.Years(when)*365.2425, calendar.Format(calendar.Years(when))
			if math.Abs(days-float64(i)) > 1e-9 || printed != when.Format(time.RFC3339) || calendar.Years(when.In(time.FixedZone("", 7200))) != calendar.Years(when) {
				t.Fatalf("%v is day %v, printed as %s", when, days, printed)
			}
		}

		// Rows 24 hours apart keep to UTC, however they are written.
		for i := range times {
			times[i] = times[0].Add(time.Duration(24*i) * time.Hour)
		}
		if got := following(t, times[:300], 100); !slices.EqualFunc(got, times[300:], time.Time.Equal) {
			t.Errorf("seed %d, by UTC: got %v", seed, got)
		}
	}
}

func TestTheHourThatAClockSkipsIsNotForecast(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	times := make([]time.Time, 120)
	for i := range times {
		times[i] = time.Date(2024, 3, 27, 0, 0, 0, 0, berlin).Add(time.Duration(i) * time.Hour)
	}
	if got := following(t, times[:80], 40); !slices.EqualFunc(got, times[80:], time.Time.Equal) {
		t.Errorf("got %v", got)
	}
}
