package dataset

import (
	"cmp"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/text/period"
	"github.com/ockham-gp/ockham/internal/text/words"
)

// mostPeriods keeps a mistaken length or date from exhausting the memory.
const mostPeriods = 20_000_000

// aggregate replaces the rows with one for each period.
func (s *resampler) aggregate(r Resampling) error {
	if s.Labels != nil && r.Aggregate != Count {
		return fault.Data("the target %s holds labels, which have no %s; count them, or choose a column of numbers", s.Target, r.Aggregate)
	}
	g, err := s.grid(r.Every)
	if err != nil {
		return err
	}
	series := Data{Inputs: s.Inputs, Target: s.Target, NoiseColumn: s.NoiseColumn, SizeColumn: s.SizeColumn}
	var x, times []float64
	var leftOut []bool
	var empty, late int
	for _, rows := range s.byGroup() {
		group, index := pick(s.Groups, rows[:1]), g.indices[rows[0]]
		if int64(len(times))+g.last-index > mostPeriods {
			return fault.TooLarge("a row for every %s would make over %s rows; choose longer periods, or correct any stray date", s.every, words.Grouped(mostPeriods))
		}
		if s.opensLate(g, rows) {
			rows, index, late = rows[count(rows, func(row int) bool { return g.indices[row] == index }):], index+1, late+1
		}
		inputs := make([]float64, len(s.Inputs))
		for planned := false; index <= g.last; index++ {
			own := rows[:count(rows, func(row int) bool { return g.indices[row] == index })]
			t, exists := g.time(index)
			if rows = rows[len(own):]; len(own) == 0 {
				if !exists || planned || index > g.end || r.Aggregate == Mean || r.Aggregate == Last || s.Size != nil {
					continue
				}
				empty++
			}
			s.typicalInputs(inputs, own)
			inputs[s.time] = t
			planned = slices.ContainsFunc(own, s.isPlanned)
			x, times, leftOut = append(x, inputs...), append(times, t), append(leftOut, !planned && slices.Contains(g.partial, index))
			series.Groups = append(series.Groups, group...)
			if s.addTarget(&series, own, r.Aggregate); planned {
				series.Y[len(series.Y)-1] = math.NaN()
			}
		}
	}
	series.X, s.column().Calendar = mat.NewDense(len(times), len(s.Inputs), x), g.calendar
	s.describe(g, r.Aggregate, len(times), empty)
	if late > 0 {
		s.note("left out the first %s of %d series that began partway through it", s.every, late)
	}
	s.Data, s.times, s.leftOut = series, times, leftOut
	return nil
}

// opensLate reports whether a series that starts after the table does, as a new store's, covers its
// first period only in part. One with few periods needs even that, and one with few rows shows no habits.
func (s *resampler) opensLate(g grid, rows []int) bool {
	const leastPeriods, leastRowsEach = 3, 5
	known := slices.DeleteFunc(slices.Clone(rows), s.isPlanned)
	if len(known) == 0 || s.every == (period.Length{}) {
		return false
	}
	first := g.indices[rows[0]]
	if periods := g.indices[known[len(known)-1]] - first; first == g.first || periods < leastPeriods || int64(len(known)) < leastRowsEach*periods {
		return false
	}
	var ticks []int64
	for _, row := range known {
		ticks = append(ticks, period.Reading(s.column().Calendar.Time(s.times[row])).Unix())
	}
	slices.Sort(ticks)
	return !reachesBack(slices.Compact(ticks), s.every.Start(first).Unix(), s.every.Seconds())
}

// count is how many values at the start pass the test.
func count(values []int, test func(int) bool) (n int) {
	for n < len(values) && test(values[n]) {
		n++
	}
	return n
}

func (s *resampler) describe(g grid, a Aggregate, periods, empty int) {
	unit := s.column().Name
	if s.every != (period.Length{}) {
		unit = s.every.String()
	}
	what := "the " + string(a) + " of " + cmp.Or(s.Target, "y")
	switch a {
	case Count:
		what = "the count of rows"
	case Last:
		what = "the last " + cmp.Or(s.Target, "y")
	}
	s.note("took %s for each %s, which makes %s of %s", what, unit, words.Count(periods, "row"), words.Grouped(len(s.times)))
	if empty > 0 {
		s.note("%s had no rows, and so the value 0", words.Count(empty, "period"))
	}
	if g.uneven && (a == Sum || a == Count) {
		s.note("the rows are weeks apart, so one %s holds more of them than another, which will look like noise; forecast the rows as they are, and ask for the totals of each %[1]s", unit)
	}
	for _, index := range g.partial {
		t, _ := g.time(index)
		s.note("left out the %s of %s, which the rows cover only in part", unit, s.column().Format(t))
	}
}

// byGroup lists each group's rows in order of time.
func (s *resampler) byGroup() (groups [][]int) {
	places := map[string]int{}
	for row := range s.times {
		var name string
		if len(s.Groups) > 0 {
			name = s.Groups[row]
		}
		if _, seen := places[name]; !seen {
			places[name], groups = len(groups), append(groups, nil)
		}
		groups[places[name]] = append(groups[places[name]], row)
	}
	for _, rows := range groups {
		slices.SortFunc(rows, func(a, b int) int { return cmp.Or(cmp.Compare(s.times[a], s.times[b]), a-b) })
	}
	return groups
}

// typicalInputs sets each input that the rows have to its mean, or its commonest level.
func (s *resampler) typicalInputs(inputs []float64, rows []int) {
	for d, c := range s.Inputs {
		if d == s.time || len(rows) == 0 {
			continue
		}
		var seen, most float64
		uses := map[float64]float64{}
		inputs[d] = math.NaN()
		for _, row := range rows {
			switch v := s.X.At(row, d); {
			case math.IsNaN(v):
			case c.Levels != nil:
				if uses[v]++; uses[v] > most {
					inputs[d], most = v, uses[v]
				}
			case seen == 0:
				inputs[d], seen = v, 1
			default: // a running mean keeps a constant to the last digit
				seen++
				inputs[d] += (v - inputs[d]) / seen
			}
		}
	}
}

// addTarget appends the aggregate of the rows, with its known noise and size.
func (s *resampler) addTarget(series *Data, rows []int, a Aggregate) {
	if a == Count {
		series.Y = append(series.Y, float64(len(rows)))
		return
	}
	divisor := 1.0
	switch a {
	case Mean:
		divisor = float64(len(rows))
	case Last:
		rows = rows[len(rows)-1:]
	}
	series.Y = append(series.Y, floats.Sum(pick(s.Y, rows))/divisor)
	if s.NoiseSD != nil {
		series.NoiseSD = append(series.NoiseSD, floats.Norm(pick(s.NoiseSD, rows), 2)/divisor)
	}
	if s.Size != nil {
		series.Size = append(series.Size, floats.Sum(pick(s.Size, rows))/divisor)
	}
}

// grid numbers the periods of a series.
type grid struct {
	indices     []int64 // of each row
	first, last int64
	end         int64 // the last period that has a value, after which there is only a plan
	partial     []int64
	uneven      bool // rows keep to a step of weeks, of which a period holds no whole number
	calendar    *Calendar
	// time is a period's on the calendar. The period does not exist if the clock skips it.
	time func(index int64) (t float64, exists bool)
}

// grid sets the length of a period. Given none, it is a day for daily dates, and otherwise
// each time that occurs is a period.
func (s *resampler) grid(every string) (g grid, err error) {
	c, distinct, end := s.column().Calendar, slices.Compact(slices.Sorted(slices.Values(s.times))), slices.Min(s.times)
	for row, t := range s.times {
		if !s.isPlanned(row) {
			end = max(end, t)
		}
	}
	var ticks []int64 // the readings, in seconds
	for i := 0; i < len(distinct) && c != nil; i++ {
		ticks = append(ticks, period.Reading(c.Time(distinct[i])).Unix())
	}
	slices.Sort(ticks)
	ticks = slices.Compact(ticks)
	least := leastGap(ticks)
	switch s.every, _ = period.Parse(every); {
	case every != "" && c == nil:
		return g, fault.Data("column %s holds plain numbers, which have no %s; choose a column of dates, or give their format", s.column().Name, s.every)
	case every != "" && len(ticks) > 2 && 2*least > 5*s.every.Seconds() && (8*usualGap(ticks) < 9*least || s.every.Seconds() < secondsPerDay && onGrid(ticks, secondsPerDay)):
		return g, fault.Data("the dates in %s are too far apart to have a value for each %s; choose longer periods", s.column().Name, s.every)
	case every == "" && least == secondsPerDay && onGrid(ticks, secondsPerDay):
		s.every = period.Day
	case every == "" && len(distinct) == len(s.times) && len(ticks) > 2 && 2*least < usualGap(ticks):
		return g, fault.Data("no two rows have the same %s, so there is nothing to aggregate; give the length of a period too, such as every day", s.column().Name)
	case every == "":
		for _, t := range s.times {
			index, _ := slices.BinarySearch(distinct, t)
			g.indices = append(g.indices, int64(index))
		}
		g.end = int64(slices.Index(distinct, end))
		g.last, g.calendar, g.time = int64(len(distinct)-1), c, func(index int64) (float64, bool) { return distinct[index], true }
		return g, nil
	}
	for _, t := range s.times {
		g.indices = append(g.indices, s.every.Index(period.Reading(c.Time(t))))
	}
	first, ending := slices.Min(g.indices), period.Reading(c.Time(end))
	g.end, ticks = s.every.Index(ending), ticks[:slices.Index(ticks, ending.Unix())+1]
	g.first, g.last, g.partial, g.calendar = first, slices.Max(g.indices), partialPeriods(ticks, s.every), c.ofPeriods(s.every, first)
	g.uneven = len(ticks) > 2 && usualGap(ticks) == least && onGrid(ticks, 7*secondsPerDay) && (s.every.Monthly() || s.every.Seconds()%least != 0)
	steady := g.calendar.steady()
	g.time = func(index int64) (float64, bool) {
		start, clock := s.every.Start(index), g.calendar.Clock
		return steady.Years(readingIn(start, steady.Origin.Location())), clock == nil || clock.shows(start, g.calendar.Origin)
	}
	return g, nil
}

func leastGap(ticks []int64) int64 {
	least := usualGap(ticks)
	for i := 1; i < len(ticks); i++ {
		least = min(least, ticks[i]-ticks[i-1])
	}
	return least
}

// ofPeriods returns the calendar of the periods' starts. Those within a day keep the clock.
func (c *Calendar) ofPeriods(every period.Length, first int64) *Calendar {
	periods := &Calendar{Origin: every.Start(first), Monthly: every.Monthly(), Precision: every.Precision()}
	if periods.Precision == "second" && c.Zoned {
		periods.Origin, periods.Zoned, periods.Clock = readingIn(periods.Origin, c.Origin.Location()), true, c.Clock
	}
	return periods
}

// partialPeriods lists the first and the last period, if the rows cover them only in part.
func partialPeriods(ticks []int64, every period.Length) (partial []int64) {
	first, last := every.Index(time.Unix(ticks[0], 0).UTC()), every.Index(time.Unix(ticks[len(ticks)-1], 0).UTC())
	if !reachesBack(ticks, every.Start(first).Unix(), every.Seconds()) {
		partial = append(partial, first)
	}
	// The end is the start with time reversed, which takes each day to a day.
	reversed := make([]int64, len(ticks))
	for i, tick := range ticks {
		reversed[len(ticks)-1-i] = -1 - tick
	}
	if !reachesBack(reversed, -every.Start(last+1).Unix(), every.Seconds()) {
		partial = append(partial, last)
	}
	return slices.Compact(partial)
}

// reachesBack reports whether a series, going by its own habits, lacks nothing between the
// start of a period and its first tick. All are in seconds.
func reachesBack(ticks []int64, start, length int64) bool {
	const (
		lateShare  = 20 // one day in so many may start later than a whole one
		leastWeeks = 3  // to show on which days there are no rows
		slackShare = 80 // of a period, for a holiday such as New Year's Day
	)
	unit := min(length, secondsPerDay)
	var days, delays []int64 // each day, or shorter period, that has a row, and the time to its first
	for _, tick := range ticks {
		if day := (tick - start) / unit; days == nil || day > days[len(days)-1] {
			days, delays = append(days, day), append(delays, (tick-start)%unit)
		}
	}
	others := slices.Sorted(slices.Values(delays[1:]))
	late := len(ticks) > len(days) && delays[0] >= usualGap(ticks) && (len(others) == 0 || delays[0] > others[len(others)-1-len(others)/lateShare])
	missing, gap := days[0], usualGap(days)
	if gap == 1 && days[len(days)-1] >= 7*leastWeeks {
		var uses [7]int
		for _, day := range days {
			uses[day%7]++
		}
		for day := range days[0] {
			if 10*uses[day%7] < slices.Max(uses[:]) {
				missing--
			}
		}
	}
	if late {
		missing++
	}
	return missing < gap+gap/10 && (!late || length > unit) || missing <= length/unit/slackShare // months differ by a tenth
}
