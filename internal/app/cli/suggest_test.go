package cli

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// trials peak at heat 60 with solvent b, and cost more the hotter they are.
func trials() string {
	text := "heat,solvent,cost,yield\n"
	for i := range 14 {
		heat := 20.5 + float64(i*5%14)*6
		text += fmt.Sprintf("%g,%c,%g,%g\n", heat, 'a'+i%2, heat/10, 80+float64(i%2)*10-(heat-60)*(heat-60)/50)
	}
	return text
}

func (s session) between(cell string, low, high float64) {
	s.Helper()
	if v, err := strconv.ParseFloat(cell, 64); err != nil || v < low || v > high {
		s.Errorf("got %q, want from %v to %v", cell, low, high)
	}
}

func TestAFailedRunIsDrawnAtTheWorseEdge(t *testing.T) {
	s := newSession(t, map[string]string{"t.csv": "heat,yield\n20,10\n40,35\n60,60\n80,72\n100,55\n120,failed\n"})
	height := func(direction string) float64 {
		s.csv("suggest t.csv --plot p.svg " + direction)
		picture, _ := os.ReadFile("p.svg")
		tag := regexp.MustCompile(`y="(\S+)"[^>]*>failed<`).FindSubmatch(picture)
		if tag == nil || strings.Contains(string(picture), "Inf") {
			t.Fatalf("%s: the run is not named as failed", direction)
		}
		y, _ := strconv.ParseFloat(string(tag[1]), 64)
		return -y
	}
	if low, high := height("--maximize"), height("--minimize"); low > high-50 {
		t.Errorf("it is at height %g where more is better, and at %g where less is", low, high)
	}
}

func TestSuggestGoalsAndLimits(t *testing.T) {
	s := newSession(t, map[string]string{"t.csv": trials(), "empty.csv": "heat,notes,yield\n"})
	rows := s.csv("suggest t.csv --maximize --drop cost --plot p.svg")
	if want := strings.Fields("heat solvent mean sd lower upper p_improve"); !slices.Equal(rows[0], want) || rows[1][1] != "b" {
		t.Fatalf("got %q, want solvent b under %q", rows, want)
	}
	s.between(rows[1][0], 57, 63)
	s.between(rows[1][2], 89.5, 90.5)
	if picture, _ := os.ReadFile("p.svg"); !strings.Contains(string(picture), "best so far") {
		t.Error("the picture lacks the best row")
	}
	s.between(s.csv("suggest t.csv --maximize --require COST<=4.5")[1][0], 43, 45.1)
	s.between(s.csv("suggest t.csv -y cost -x heat --aim 7")[1][0], 69.5, 70.5)

	held := s.json("suggest t.csv --maximize --drop cost --vary HEAT=70:90")
	if held["held"].(map[string]any)["solvent"] != "b" {
		t.Errorf("got %v, want the best row's solvent held", held)
	}
	s.near(held["optimum"].(map[string]any)["inputs"].(map[string]any)["heat"], 70)

	var lines []float64
	front := s.json("suggest t.csv -y yield,cost --maximize --minimize=cost --plot p.svg")
	for _, row := range front["best"].([]any) {
		lines = append(lines, row.(map[string]any)["line"].(float64))
	}
	if want := []float64{2, 3, 5, 9, 11}; !slices.Equal(lines, want) || front["rows"].([]any)[0].(map[string]any)["yield_mean"] == nil {
		t.Errorf("got %v, want the front on lines %v", front, want)
	}
	if rows = s.csv("suggest empty.csv --minimize --vary heat=int(1:3) --count 5 --plot p.svg"); len(rows) != 4 || rows[1][1] != "" {
		t.Errorf("got %q, want three settings with no prediction", rows)
	}
}

func TestSuggestReadsTablesAsTheyAreKept(t *testing.T) {
	clean := trials() + "61,b,,\n90,a,,inf\n"
	untidy := "date;" + strings.NewReplacer("\n", ";\n2024-05-06;", ",", ";", ".", ",").Replace(trials()) + "61;b;;;\n2024-05-07;90;a;;Failed;smoke\n2024-05-07;;a;1;1;\n"
	s := newSession(t, map[string]string{"clean.csv": clean, "untidy.csv": strings.Replace(untidy, "yield;", "yield;notes", 1)})
	_, got, said := s.run("", "suggest untidy.csv --maximize --drop cost")
	if want := s.text("suggest clean.csv --maximize --drop cost"); got != want || !strings.Contains(said, "14 finished, 1 failed, 1 under way") {
		t.Errorf("got %s%s, want %s", said, got, want)
	}
}

func TestSuggestMatchesListedNumbersByValue(t *testing.T) {
	s := newSession(t, map[string]string{"t.csv": "dose;y\n0,50;1\n1,5;2\n"})
	if rows := s.csv("suggest t.csv --minimize --vary dose=-1|0.5|1.5 --count 3"); len(rows) != 2 || rows[1][0] != "-1" {
		t.Errorf("got %q, want the one dose that is left", rows)
	}
}

func TestSuggestVariesNeitherRunNumbersNorHeldInputs(t *testing.T) {
	s := newSession(t, map[string]string{"t.csv": "Run no.,a,b,y\n1,0.5,3,1\n2,1.5,7,2\n"})
	for line, want := range map[string]string{"": "a b mean", " --vary a=1": "b mean sd"} {
		if got := strings.Join(s.csv("suggest t.csv --minimize" + line)[0][:3], " "); got != want {
			t.Errorf("%q gave the columns %q, want %q", line, got, want)
		}
	}
}

func TestSuggestRefusals(t *testing.T) {
	s := newSession(t, map[string]string{"t.csv": trials(), "full.csv": "n,y\n1,1\n2,\n", "text.csv": "n,y\n1,good\n", "empty.csv": "n,y\n"})
	for _, c := range []struct {
		line   string
		status int
		want   string
	}{
		{"t.csv", 2, "--maximize"},
		{"t.csv --minimize --maximize", 2, "two directions"},
		{"t.csv -y cost,yield --maximize=yield", 2, `"cost" has no direction`},
		{"t.csv --maximize yield", 2, "--maximize=yield"},
		{"t.csv --aim high", 2, "write a number"},
		{"t.csv --minimize --require cost", 2, "COL<=V"},
		{"t.csv --minimize --vary heat=9:1", 2, "LOW below HIGH"},
		{"t.csv --minimize --count 0", 2, "--count"},
		{"t.csv --minimize --vary haet=1:9", 1, `"heat"`},
		{"t.csv --minimize --vary solvent=1:9", 1, "holds labels"},
		{"t.csv --minimize --vary heat=1-9", 1, "LOW:HIGH"},
		{"t.csv --minimize --vary heat=1:9 --require heat<=3", 1, "both measured and an input"},
		{"full.csv --minimize", 1, "within n=int(1:2), every allowed setting"},
		{"text.csv --minimize", 1, "line 2"},
		{"empty.csv --minimize", 1, "nothing to choose"},
	} {
		if status, _, said := s.run("", "suggest "+c.line); status != c.status || !strings.Contains(said, c.want) {
			t.Errorf("%s exited %d with %q, want %d with %q", c.line, status, said, c.status, c.want)
		}
	}
}

func TestSlipsInLevelsAndDirectionsAreNamed(t *testing.T) {
	s := newSession(t, map[string]string{"t.csv": "x,metal,cost,y\n1,Pd,3,1.5\n2.5,Pt,1,3.1\n3,Ni,2,2.2\n"})
	s.says("", "suggest t.csv --maximize --vary x --vary metal=Pd,Pt", 0, `No row has metal = "Pd,Pt"`)
	s.neverSays("suggest t.csv --maximize --vary x --vary metal=pd|Pt", "No row has")
	s.says("", "suggest t.csv --maximize y --minimize cost", 2, "--maximize=")
}
