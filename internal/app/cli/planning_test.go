package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

// orders has from one to three a day, each of 10, from Wednesday 3 January 2024.
func orders(days int) string {
	text := "date,customer,amount\n"
	for day := range days {
		for k := range 1 + day%3 {
			text += fmt.Sprintf("%s,c%d,10\n", time.Date(2024, 1, 3+day, 9+k, 0, 0, 0, time.UTC).Format("02.01.2006 15:04"), (day+k)%4)
		}
	}
	return text
}

func TestFromOrdersToTotalsAndOnToTheNextExport(t *testing.T) {
	s := newSession(t, map[string]string{"old.csv": orders(58), "new.csv": orders(71), "dates.csv": "date\n2024-01-01\n2024-01-01\n2024-01-03\n2024-01-04\n"})
	for _, how := range []string{"sum", "count", "count -y customer"} {
		rows := s.csv("forecast old.csv --kernel matern32 --horizon 2w --save m --exclude 2024-01-17 --every week --aggregate " + how)
		if got := fmt.Sprint(len(rows), rows[1][:1], s.json("show m")["rows"]); got != "3 [2024-03-04] 6" {
			t.Errorf("%s: got the lines, start and rows %s", how, got)
		}
		if got := s.json("update m new.csv -o m")["update"].(map[string]any); fmt.Sprint(got["added"], got["revised"], got["unchanged"]) != "2 0 6" {
			t.Errorf("%s: the update did %v", how, got)
		}
		_, stdout, stderr := s.run("", "forecast m --horizon 6 --totals month --quantiles 0.9")
		if !strings.Contains(stdout, "q0.9,steps\n2024-03,") || !strings.HasSuffix(stdout, ",4\n") || !strings.Contains(stderr, "2024-03 only in part, so its total is of 2 steps alone: 2024-03-18 to 2024-03-25") {
			t.Errorf("%s: the totals are %s%s", how, stdout, stderr)
		}
	}
	s.near(s.csv("forecast dates.csv --aggregate count --horizon 1 --basis constant --prior flat")[1][1], 1)
	s.near(float64(len(s.json("cv new.csv --backtest --every day --horizon 1w --folds 1 --kernel rbf")["steps"].([]any))), 7)
}

func TestPlanningFlagsAreRefusedWithTheirCure(t *testing.T) {
	s := newSession(t, map[string]string{"o.csv": orders(30), "n.csv": "t,y\n1,1\n2,3\n3,2\n4,5\n"})
	s.text("forecast o.csv --kernel rbf --every day --horizon 1 --save m")
	for line, want := range map[string]string{
		"forecast o.csv --horizon 1 --every fortnight":                "is no length of time",
		"forecast o.csv --horizon 1 --aggregate summ":                 "sum",
		"forecast o.csv --horizon 1 --exclude 01/02/2024..03/02/2024": "year first",
		"forecast o.csv --horizon 1 --every year":                     "only in part",
		"forecast o.csv --horizon 1.5y":                               "whole number of steps",
		"forecast n.csv --horizon 1 --every week":                     "plain numbers",
		"forecast n.csv --horizon 1y --kernel rbf":                    "number of steps",
		"forecast n.csv --horizon 1 --kernel rbf --totals year":       "total of all",
		"forecast m --horizon 1 --totals everything":                  "or all",
		"forecast m --horizon 1 --exclude 2024":                       "already fitted",
		"cv o.csv --every day":                                        "add --backtest",
		"update m o.csv -o m --window 0":                              "--window",
	} {
		if status, _, stderr := s.run("", line); status == 0 || !strings.Contains(stderr, want) {
			t.Errorf("%s exited %d saying %q; want %q", line, status, stderr, want)
		}
	}
}

func TestAnomaliesEchoTheirRows(t *testing.T) {
	text := "id,promo,date,mean\n"
	for day := range 120 {
		promo, y := min(day%11, 1), []int{50, 52, 51, 53, 55, 30, 28}[day%7]+day*day%13%3
		if day == 59 {
			y = 29
		}
		text += fmt.Sprintf("r%d,%d,%s,%d\n", day, promo, time.Date(2024, 1, 1+day, 0, 0, 0, 0, time.UTC).Format("2 Jan 2006"), y+15*promo)
	}
	s := newSession(t, map[string]string{"d.csv": strings.Replace(text, "r3,", ",,,\nr3,", 1), "c.csv": "x,y\n1,a\n2,a\n3,b\n4,b\n5,b\n"})
	if rows := s.csv("anomalies d.csv --plot a.svg"); len(rows) != 2 || fmt.Sprint(rows[0], rows[1][:4]) != "[id promo date mean_input mean lower upper p_value] [r59 1 29 Feb 2024 44]" {
		t.Errorf("got %q", rows)
	}
	if picture, err := os.ReadFile("a.svg"); err != nil || !strings.Contains(string(picture), "1 of 120 rows") {
		t.Errorf("the picture does not count the anomalies (%v)", err)
	}
	if status, _, stderr := s.run("", "anomalies c.csv"); status != 1 || !strings.Contains(stderr, "numeric target") {
		t.Errorf("classes exited %d saying %q", status, stderr)
	}
}
