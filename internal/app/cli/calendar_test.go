package cli

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// A forecast's times are as the file wrote them, from a saved model too, and read back as the same times.
func TestForecastTimesAreWrittenAsInTheFile(t *testing.T) {
	day := func(d int) time.Time { return time.Date(2020, 1, d, 0, 0, 0, 0, time.UTC) }
	for header, c := range map[string]struct {
		rows int
		time func(i int) string
	}{
		"year,month":   {20, func(i int) string { return day(1).AddDate(0, i, 0).Format("2006,January") }},
		"Jahr,Monat":   {20, func(i int) string { return day(1).AddDate(0, i, 0).Format("2006,01") }},
		"year,quarter": {10, func(i int) string { return fmt.Sprintf("%d,Q%d", 2020+i/4, 1+i%4) }},
		"year,week":    {48, func(i int) string { y, w := day(6 + 7*i).ISOWeek(); return fmt.Sprintf("%d,%d", y, w) }},
		"week":         {48, func(i int) string { y, w := day(6 + 7*i).ISOWeek(); return fmt.Sprintf("%d%02d", y, w) }},
		"local": {30, func(i int) string {
			return day(70+i).Format(time.DateOnly) + "T09:00:00" + map[bool]string{true: "+01:00", false: "+02:00"}[i < 19]
		}},
		"minutes": {15*120 - 3, func(i int) string { // two hours on each weekday
			return day(6 + i/600*7 + i/120%5).Add(time.Duration(540+i%120) * time.Minute).Format("2006-01-02T15:04:05")
		}},
	} {
		text := header + ",y\n"
		for i := range c.rows {
			text += fmt.Sprintf("%s,%d\n", c.time(i), i)
		}
		s := newSession(t, map[string]string{"t.csv": text})
		rows, width := s.csv("forecast t.csv --horizon 8 --kernel matern32(length=1,scale=9) --noise 1 --tune none --save m"), strings.Count(header, ",")+1
		future := header + "\n"
		for i, row := range rows[1:] {
			if got := strings.Join(row[:width], ","); got != c.time(c.rows+i) {
				t.Errorf("%s: step %d is %s, want %s", header, i+1, got, c.time(c.rows+i))
			}
			future += c.time(c.rows+i) + "\n"
		}
		if loaded := s.csv("forecast m --horizon 8"); !slices.EqualFunc(loaded, rows, slices.Equal) {
			t.Errorf("%s: the saved model gives %v, want %v", header, loaded, rows)
		}
		if got, want := s.says(future, "predict m -", 0, ""), s.text("forecast m --horizon 8"); got != want {
			t.Errorf("%s: predict gives\n%swant\n%s", header, got, want)
		}
	}
}

func TestAPlansDatesAreSpeltAsInTheFile(t *testing.T) {
	start := time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC)
	months := func(layout string) func(int) string {
		return func(i int) string { return start.AddDate(0, i, 0).Format(layout) }
	}
	hours := func(layout string) func(int) string {
		return func(i int) string { return start.Add(time.Duration(13*i) * time.Hour).Format(layout) }
	}
	for _, spell := range []func(int) string{
		months(time.DateOnly), months("2006-01"), months("Jan 2006"), months("02.01.2006"), months(time.DateTime),
		hours("2006-01-02 15:04"), hours("1/2/2006 3:04 PM"), hours("2006-01-02T15:04:05.000Z"), hours("2006-01-02 15:04:05-07:00"),
		func(i int) string { return fmt.Sprintf("%dQ%d", 2001+i/4, 1+i%4) },
	} {
		text := "shop,date,y\n"
		for i := range 30 {
			text += fmt.Sprintf("a,%s,%d\n", spell(i), i)
		}
		s := newSession(t, map[string]string{"t.csv": text + "a," + spell(30) + ",\na," + spell(31) + ",\n"})
		for _, line := range []string{"forecast t.csv --drop shop --save m", "forecast m", "forecast t.csv --by shop"} {
			if rows := s.csv(line); rows[2][slices.Index(rows[0], "date")] != spell(31) {
				t.Errorf("%s: got %v, want %s", line, rows[2], spell(31))
			}
		}
	}
}
