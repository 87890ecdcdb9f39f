package cli

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"
)

// tills has one order a day, from Monday 1 January 2024, for each store that is open in that week.
// An order at store k is of about 10k.
func tills(fromWeek, toWeek int, open func(store, week int) bool) string {
	text := "region,store,date,amount\n"
	for day := 7 * fromWeek; day < 7*toWeek; day++ {
		for store := 1; store <= 4; store++ {
			if open(store, day/7) {
				text += fmt.Sprintf("%s,%d,%s,%.1f\n", []string{"east", "west"}[store%2], store, time.Date(2024, 1, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), float64(10*store)+0.5*math.Sin(float64(day*day*store)))
			}
		}
	}
	return text
}

func TestManySeriesGoThroughEveryCommand(t *testing.T) {
	open := func(store, week int) bool { return store < 3 || store == 3 && week < 18 || store == 4 && week >= 21 }
	s := newSession(t, map[string]string{
		"old.csv": tills(0, 20, open), "new.csv": tills(19, 24, open),
		"ask.csv": "date,store,region\n2024-05-20,2,east\n2024-05-20,9,east\n2024-05-20,1,west\n",
	})
	const flags = " old.csv --by region,store --every week --horizon 2w"
	rows := s.csv("forecast --save m --plot m.svg" + flags)
	if got := fmt.Sprint(len(rows), rows[0][:4], rows[1][:3], rows[6][:3]); got != "7 [region store date mean] [east 2 2024-05-20] [west 3 2024-05-27]" || math.Abs(numberIn(rows, 1, "mean")-140) > 2 {
		t.Errorf("got %v", rows)
	}
	if saved := s.csv("forecast m --horizon 2"); fmt.Sprint(saved) != fmt.Sprint(rows) {
		t.Errorf("the saved model gives %v", saved)
	}
	if got := s.csv("predict m ask.csv"); got[1][3] != rows[1][3] || got[2][3] != "" || got[3][3] != rows[3][3] {
		t.Errorf("predict gives %v", got)
	}
	if got := s.csv("forecast m --horizon 2 --totals month"); fmt.Sprint(got[4][:3]) != "[(all) (all) 2024-05]" {
		t.Errorf("the totals are %v", got)
	}
	for line, want := range map[string]string{
		"show m": "west / 3", "report m -o -": "east / 2", "report m --series west,1 -o -": "The forecast", "anomalies m": "west,3,2024-05-06,0,",
		"cv --backtest --folds 2" + flags: "By series", "anomalies old.csv --by region,store --every week": "west,3,2024-05-06,0,",
	} {
		if got := s.text(line); !strings.Contains(got, want) {
			t.Errorf("%s: got %.2000s; want %q", line, got, want)
		}
	}
	if got := s.json("forecast --holdout 10%" + flags)["model"].(map[string]any); got["holdout"].(map[string]any)["rows"] != 6.0 {
		t.Errorf("with a holdout, got %v", got)
	}
	// Three old stores gain four weeks, of which store 3's are zeros, and store 4 opens with three.
	updated := s.json("update m new.csv -o m")
	if got := updated["update"].(map[string]any); fmt.Sprint(got["added"], got["revised"], got["unchanged"], updated["rows"]) != "15 0 2 75" {
		t.Errorf("the update did %v", updated)
	}
	if rows = s.csv("forecast m --horizon 1"); fmt.Sprint(rows[2][:3]) != "[east 4 2024-06-17]" || math.Abs(numberIn(rows, 2, "median")-280) > 10 {
		t.Errorf("after the update, got %v", rows)
	}
	for line, want := range map[string]string{
		"forecast old.csv --by shop --horizon 1": "--by", "forecast old.csv --by store -x store --horizon 1": "twice", "forecast m": "give a horizon",
		"cv old.csv --by store": "add --backtest", "score m old.csv": "holds many series", "plot m --kind residuals -o p.svg": "--series",
		"plot m --series north,1 -o p.svg": "no series", "forecast m --by store --horizon 1": "already fitted", "predict m ask.csv --slopes": "many series",
	} {
		if status, _, stderr := s.run("", line); status == 0 || !strings.Contains(stderr, want) {
			t.Errorf("%s exited %d saying %q; want %q", line, status, stderr, want)
		}
	}
}

func TestManySeriesHavePlansAndTakeNewLabels(t *testing.T) {
	shops := func(export string) string {
		header, body, _ := strings.Cut(export, "\n")
		text := "shop," + header + "\n"
		for line := range strings.Lines(body) {
			text += "a," + line + "b," + line
		}
		return text
	}
	later := shops(promoted(50, 2)) + "b,99,5,radio,1,2023-12-31,180\n"
	s := newSession(t, map[string]string{"p.csv": shops(promoted(40, 3)), "later.csv": later})
	check := func(line, want string) {
		rows := s.csv(line)
		if got := fmt.Sprint(len(rows), rows[0][:5], rows[1][:2]); got != want {
			t.Fatalf("%s: got %s; want %s", line, got, want)
		}
		for i := 1; i < len(rows); i++ {
			if truth := 200 - 10*numberIn(rows, i, "price") + map[string]float64{"banner": 50}[rows[i][3]]; !(math.Abs(numberIn(rows, i, "mean")-truth) < 2) {
				t.Errorf("%s: got %v; want %g", line, rows[i], truth)
			}
		}
	}
	check("forecast p.csv --by shop --drop order_id --save m --plot m.svg", "7 [shop date price offer mean] [a 2024-02-10]")
	if _, _, stderr := s.run("", "update m later.csv -o m"); !strings.Contains(stderr, "added 21 new times") {
		t.Errorf("the update said %s", stderr)
	}
	check("forecast m", "5 [shop date price offer mean] [a 2024-02-20]")
}
