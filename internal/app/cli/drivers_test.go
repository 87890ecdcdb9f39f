package cli

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// promoted has daily units of 200, less 10 for each unit of price, and 50 more under a banner.
// The last rows are a plan, in which the visits are not known.
func promoted(days, planned int) string {
	text, random := "order_id,price,offer,visits,date,units\n", rand.New(rand.NewPCG(1, 2))
	for day := range days + planned {
		price, offer, noise := 5+random.IntN(3), random.IntN(2), random.NormFloat64()
		visits, units := strconv.Itoa(day%7), fmt.Sprintf("%.2f", float64(200-10*price+50*offer)+noise)
		if day >= days {
			visits, units = "", ""
		}
		text += fmt.Sprintf("%d,%d,%s,%s,%s,%s\n", day, price, []string{"none", "banner"}[offer], visits, time.Date(2024, 1, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), units)
	}
	return text
}

func numberIn(rows [][]string, row int, column string) float64 {
	v, err := strconv.ParseFloat(rows[row][slices.Index(rows[0], column)], 64)
	if err != nil {
		return math.NaN()
	}
	return v
}

func TestThePlanIsForecastFromItsDrivers(t *testing.T) {
	s := newSession(t, map[string]string{"p.csv": promoted(60, 5), "later.csv": promoted(70, 3), "plan.csv": "date,price,offer\n2024-03-10,6,banner\n"})
	s.text("forecast p.csv --save m --plot m.svg")
	s.text("update m later.csv -o later")
	for line, want := range map[string]string{
		"forecast p.csv": "2024-03-01 5", "forecast m": "2024-03-01 5", "forecast m --horizon 2d": "2024-03-01 2", "forecast later": "2024-03-11 3",
		"predict m plan.csv": "2024-03-10 1", "forecast p.csv --holdout 10% --horizon 8": "2024-02-24 8",
	} {
		rows := s.csv(line)
		if got := fmt.Sprint(rows[1][0], " ", len(rows)-1); got != want || strings.Join(rows[0][:4], " ") != "date price offer mean" {
			t.Fatalf("%s: got %s under %v; want %s", line, got, rows[0], want)
		}
		for i := 1; i < len(rows); i++ {
			truth := 200 - 10*numberIn(rows, i, "price") + map[string]float64{"banner": 50}[rows[i][2]]
			if !(math.Abs(numberIn(rows, i, "mean")-truth) < 2) {
				t.Errorf("%s: got %v; want %g", line, rows[i], truth)
			}
		}
	}
	var sum float64
	for i, rows := 1, s.csv("forecast m"); i < len(rows); i++ {
		sum += numberIn(rows, i, "mean")
	}
	s.near(numberIn(s.csv("forecast m --totals all"), 1, "mean"), sum)
	if rmse := s.json("cv p.csv --backtest --horizon 5 --folds 2")["rmse"].(float64); rmse > 2 {
		t.Errorf("a backtest with drivers has an RMSE of %g, where the noise is 1", rmse)
	}
	if page := s.text("report m -o -"); !strings.Contains(page, "2024-03-05") {
		t.Error("the report lacks the plan's last day")
	}
}

func TestWhatAPlanLacksIsSaid(t *testing.T) {
	whole := promoted(30, 2)
	s := newSession(t, map[string]string{
		"p.csv": whole, "past.csv": promoted(30, 0), "n.csv": "t,y\n1,1\n2,3\n3,2\n4,5\n7,\n",
		"gap.csv": whole + "99,,none,,2024-02-02,\n", "hole.csv": whole + "99,,none,1,2023-12-31,150\n",
	})
	for line, want := range map[string]string{
		"forecast past.csv":                                       "2 rows whose units is blank",
		"forecast past.csv --horizon 1":                           "0 to use price, offer and visits too, end the file with",
		"forecast past.csv -x price,date --horizon 1":             "1 with date and price filled in and units blank",
		"forecast p.csv -x price,date --horizon 1w":               "1 known for only 2 of 7 steps",
		"forecast p.csv --horizon 1w":                             "0 from date alone",
		"forecast p.csv --kernel rbf":                             "0 name the inputs with -x",
		"forecast gap.csv":                                        "1 line 34 is to be forecast, and has no price",
		"forecast hole.csv":                                       `0 left out 1 of 33 rows for missing values (1 in "price")`,
		"forecast n.csv --holidays DE":                            "1 need dates",
		"forecast p.csv --holidays DE --kernel rbf":               "1 finds its own kernel",
		"forecast p.csv --holidays XX":                            "2 choose from: AR",
		"cv p.csv --holidays DE":                                  "2 add --backtest",
		"cv past.csv --backtest --events past.csv --basis linear": "1 finds its own kernel",
	} {
		if status, _, stderr := s.run("", line); strconv.Itoa(status) != want[:1] || !strings.Contains(stderr, want[2:]) {
			t.Errorf("%s exited %d saying %q; want %q", line, status, stderr, want)
		}
	}
	twice := whole + strings.Join(strings.SplitAfter(strings.ReplaceAll(whole, "banner", "radio"), "\n")[1:], "")
	if status, stdout, stderr := s.run(twice, "forecast - --horizon 1"); status != 0 || strings.Count(stdout, "2024-01-31") != 2 || !strings.Contains(stderr, "offer tells several series apart, name it with --by") {
		t.Errorf("two rows for each date gave %s%s", stdout, stderr)
	}
	if _, stdout, _ := s.run("date,y\n2024-01-01,1\n2024-02-01,3\n2024-03-01,2\n2024-04-01,\n", "forecast -"); !strings.Contains(stdout, "\n2024-04-01,") {
		t.Errorf("a monthly plan's date is not as it was written: %s", stdout)
	}
	if rows := s.csv("forecast n.csv"); len(rows) != 2 || rows[1][0] != "7" {
		t.Errorf("a plan of times alone gave %v", rows)
	}
}

func TestHolidaysAndEventsReachTheForecast(t *testing.T) {
	text, random := "date,y\n", rand.New(rand.NewPCG(3, 4))
	for day := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC); day.Month() < time.October; day = day.AddDate(0, 0, 1) {
		effects := map[string]float64{"01-01": -40, "03-29": -40, "04-01": -40, "05-01": -40, "05-09": -40, "05-20": -40, "02-07": 30, "06-18": 30, "08-02": 30}
		text += fmt.Sprintf("%s,%.2f\n", day.Format(time.DateOnly), 100+effects[day.Format("01-02")]+random.NormFloat64())
	}
	s := newSession(t, map[string]string{"y.csv": text, "e.csv": "date,event\n2024-02-07,fair\n2024-06-18,fair\n2024-08-02,fair\n2024-10-07,fair\n"})
	rows := s.csv("forecast y.csv --horizon 7 --holidays de --events e.csv")
	for day, want := range map[int]float64{1: 100, 3: 60, 7: 130} { // 3 October is a holiday that the rows have yet to see
		if got := numberIn(rows, day, "mean"); !(math.Abs(got-want) < 6) {
			t.Errorf("%d October: got %g; want %g", day, got, want)
		}
	}
}

func TestAnUpdateTakesANewLabelOfADriver(t *testing.T) {
	s := newSession(t, map[string]string{"p.csv": promoted(40, 3), "later.csv": strings.ReplaceAll(promoted(60, 4), "banner", "radio")})
	s.text("forecast p.csv --drop order_id --save m")
	if status, _, stderr := s.run("", "update m later.csv -o m"); status != 0 || strings.Contains(stderr, "never saw") {
		t.Fatalf("the update said %s", stderr)
	}
	rows := s.csv("forecast m")
	for i := 1; i < len(rows); i++ {
		if truth := 200 - 10*numberIn(rows, i, "price") + map[string]float64{"radio": 50}[rows[i][2]]; !(math.Abs(numberIn(rows, i, "mean")-truth) < 2) {
			t.Errorf("got %v; want %g", rows[i], truth)
		}
	}
}
