package cli

import (
	"fmt"
	"strings"
	"testing"
)

// says runs a command, and checks its status and standard error.
func (s session) says(stdin, line string, wantStatus int, words string) (stdout string) {
	s.Helper()
	status, stdout, stderr := s.run(stdin, line)
	if status != wantStatus || !strings.Contains(stderr, words) {
		s.Errorf("%s exited %d saying %q; want %d and %q", line, status, stderr, wantStatus, words)
	}
	return stdout
}

func (s session) neverSays(line, words string) {
	s.Helper()
	if status, _, stderr := s.run("", line); status != 0 || strings.Contains(stderr, words) {
		s.Errorf("%s exited %d saying %q", line, status, stderr)
	}
}

func TestAModelRemembersMarkersAndUnits(t *testing.T) {
	s := newSession(t, map[string]string{
		"t.csv":   "depth,wet,y\n1 mm,40%,2 kg\n2 mm,10%,3 kg\n-99.99,5%,1 kg\n4 mm,30%,6 kg\n5 mm,20%,7 kg\n",
		"new.csv": "depth,wet,y\n-99.99,10%,1\n3,10%,-99.99\n3 mm,20%,4 kg\n",
	})
	s.text("fit t.csv --missing -99.99 --basis linear -o m")
	s.near(s.json("score m new.csv")["rows"], 1)
	s.near(s.json("update m new.csv -o m")["rows"], 5)
	if rows := s.csv("predict m new.csv"); rows[1][3] != "" || rows[2][3] == "" {
		t.Errorf("got %q, want no prediction for the marker alone", rows)
	}
	if warnings := fmt.Sprint(s.json("predict m new.csv")["warnings"]); !strings.Contains(warnings, "1 of 3 rows") {
		t.Errorf("the warnings are %s", warnings)
	}
	s.says("depth,wet\n15 cm,10%\n", "predict m -", 1, `"15 cm" is in cm but the model was trained in mm`)
	s.says("depth,wet,y\n1,10%,5 g\n", "score m -", 1, "trained in kg")
	s.says("depth,wet\n1,0.4\n", "predict m -", 0, `read "0.4" as 0.4%`)
}

func TestUpdateSaysWhatItCannotDo(t *testing.T) {
	s := newSession(t, map[string]string{"t.csv": "x,kind,y\n1,A,1\n2,B,3\n3,A,2\n4,B,5\n5,A,4\n6,B,7\n"})
	s.text("fit t.csv --holdout 20% -o m")
	s.says("x,kind,y\n7,D,70\n7,E,99\n", "update m - -o u", 1, "fit the old and new rows together")
	s.says("x,kind,y\n7,A,6\n", "update m - -o u", 0, "held out of the fit (1)")
}

func TestZerosAndOnesMayBeClasses(t *testing.T) {
	s := newSession(t, map[string]string{"t.csv": "x,y\n1,0\n2,0\n3,1\n4,1\n"})
	s.says("", "fit t.csv", 0, "--classify")
	s.neverSays("fit t.csv --likelihood gaussian", "--classify")
	s.neverSays("fit t.csv --classify -o m", "--classify")
	s.says("", "predict m t.csv --level 80%", 2, "a classifier")
	s.says("", "forecast m --horizon 1 --level 80%", 2, "a classifier")
}

func TestForecastReadsItsSeriesWithCare(t *testing.T) {
	const months = "202209,1\n202210,3\n202211,2\n202212,4\n"
	s := newSession(t, map[string]string{
		"months.csv": "period,y\n" + months, "codes.csv": "ym,y\n" + months,
		"long.csv":  "date,store,y\n2024-01-01,a,1\n2024-01-01,b,9\n2024-01-02,a,2\n2024-01-02,b,8\n2024-01-03,a,1\n2024-01-03,b,9\n",
		"hours.csv": "date,time,heat,y\n2024-01-01,09:00,5,1\n2024-01-01,10:00,6,3\n2024-01-01,11:00,4,2\n",
	})
	const next = " --horizon 1 --kernel rbf"
	for file, want := range map[string]string{"months.csv": "2023-01", "hours.csv": "2024-01-01T12:00:00"} {
		if got := s.csv("forecast " + file + next)[1][0]; got != want {
			t.Errorf("%s goes on to %s, want %s", file, got, want)
		}
		s.neverSays("forecast "+file+next, "repeat")
	}
	s.says("", "forecast codes.csv"+next, 0, "--date-format YYYYMM reads")
	s.says("", "forecast long.csv"+next, 0, "if store tells several series apart")
	s.says("", "forecast months.csv -o f.ockham"+next, 2, "--save")

	found := s.json("forecast long.csv --holdout 30%" + next)
	if model, _ := found["model"].(map[string]any); model["holdout"] == nil || !strings.Contains(fmt.Sprint(found["warnings"]), "dates repeat") {
		t.Errorf("got %v, want the holdout's scores and the warning", found)
	}
}
