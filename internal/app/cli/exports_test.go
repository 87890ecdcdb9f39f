package cli

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// orderLines has 10 a day for each store, from January to August. The second opens on 20 March.
func orderLines() string {
	text := "ordered;shipped;store;sku;amount;status\n"
	for day := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC); day.Month() < time.September; day = day.AddDate(0, 0, 1) {
		for _, store := range []string{"Köln", "Ulm"} {
			if store == "Köln" || day.YearDay() >= 80 {
				sku := []string{"1001", "1002", "GIFT"}[day.Day()%3]
				text += fmt.Sprintf("%s;%s;%s;%s;10,00 €;paid\n", day.Format("02.01.2006"), day.AddDate(0, 0, 2).Format("02.01.2006"), store, sku)
			}
		}
	}
	return text
}

func TestAnExportNeedsNoColumnNamed(t *testing.T) {
	s := newSession(t, map[string]string{"orders.csv": orderLines(), "typo.csv": strings.Replace(orderLines(), "10,00 €", "1o", 1)})
	const flags = " --by store --every month --horizon 1"
	summary := s.json("forecast orders.csv --save m" + flags)["model"].(map[string]any)
	if late := summary["series"].([]any)[1].(map[string]any); summary["target"] != "amount" || late["first"] != "2024-04" || fmt.Sprint(summary["inputs"]) != "[ordered]" {
		t.Errorf("got %v, want the amounts by the date of order, and Ulm's from its first whole month", summary)
	}
	if status, _, stderr := s.run("", "forecast typo.csv"+flags); status != 1 || !strings.Contains(stderr, `line 2, column "amount"`) {
		t.Errorf("a typo in the target exited %d with %q", status, stderr)
	}
	if _, _, stderr := s.run("", "update m orders.csv -o m"); !strings.Contains(stderr, "note: read the comma") {
		t.Errorf("how a file is written is no warning, but got %q", stderr)
	}
	if _, _, stderr := s.run("", "plot m --series Koeln -o m.svg"); !strings.Contains(stderr, `no series "Koeln"; `) || !strings.Contains(stderr, "Köln, Ulm") {
		t.Errorf("got %q", stderr)
	}
}

func TestRepeatedDatesAreToldOnceAndBeforeTheFit(t *testing.T) {
	s := newSession(t, map[string]string{"d.csv": "day,y\n2024-01-01,1\n2024-01-01,2\n2024-01-02,4\n2024-01-03,3\n2024-01-03,5\n"})
	_, _, stderr := s.run("", "forecast d.csv --horizon 1")
	if before, _, _ := strings.Cut(stderr, "What it found"); !strings.Contains(before, "dates repeat") || strings.Count(stderr, "dates repeat") != 1 {
		t.Errorf("got %q", stderr)
	}
}

func TestOneTableOfRunsServesEveryCommand(t *testing.T) {
	runs := "Run,Heat (°C),Time [min],Yield (%),Notes\n"
	for i := range 8 {
		runs += fmt.Sprintf("%d.0,%d,%d,%d,\n", i+1, 60+10*i, 5*(i%3), 30+10*i+10*(i%3))
	}
	s := newSession(t, map[string]string{"runs.csv": runs + "9,150,5,failed,leak\n"})
	summary := s.json("fit runs.csv -y yield --basis linear --prior flat -o m")
	if summary["rows"] != 8.0 || fmt.Sprint(summary["inputs"]) != "[Heat (°C) Time [min]]" {
		t.Errorf("got %v rows of %v", summary["rows"], summary["inputs"])
	}
	s.near(s.csv("predict m --grid heat=100 --grid time=5 -y yield")[1][2], 80)
	s.near(s.json("score m runs.csv")["rows"], 8)
	if rows := s.csv("suggest runs.csv --maximize=yield --vary heat=60:90 --vary time=10"); !slices.Contains(rows[0], "Heat (°C)") {
		t.Errorf("got %q", rows)
	}
}
