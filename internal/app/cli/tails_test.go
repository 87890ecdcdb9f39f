package cli

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestQuantilesAndChancesAreTheNormals(t *testing.T) {
	s := newSession(t, map[string]string{"one.csv": onePoint, "t.csv": "t,y\n1,1\n2,3\n3,2\n4,5\n", "c.csv": "x,y\n1,a\n2,a\n3,b\n4,b\n"})
	s.text(fitUnit)
	rows, sd := s.csv("predict m one.csv --slopes --quantiles 0.25,99.9%,25% --above 2 --below -1"), math.Sqrt(1.5)
	if want := strings.Fields("slope_b_sd q0.25 q0.999 p_above p_below"); !slices.Equal(rows[0][12:], want) {
		t.Fatalf("got %q, want it to end with %q", rows[0], want)
	}
	for i, want := range []float64{1 - 0.6744897501960817*sd, 1 + 3.090232306167813*sd, math.Erfc(1/sd/math.Sqrt2) / 2, math.Erfc(2/sd/math.Sqrt2) / 2} {
		s.near(rows[1][13+i], want)
	}
	step := s.json("forecast t.csv --kernel rbf --horizon 1 --level 80% --quantiles 0.9")["rows"].([]any)[0].(map[string]any)
	s.near(step["q0.9"], step["upper"].(float64))
	s.text("fit c.csv -o classes")
	for _, line := range []string{"m one.csv --quantiles 90", "m one.csv --above 1,5", "m one.csv --below NaN", "m one.csv --above 1 --above 2", "classes c.csv --above 1"} {
		if status, _, said := s.run("", "predict "+line); status != 2 {
			t.Errorf("%s exited %d, want 2: %s", line, status, said)
		}
	}
}

// The score gives the chance of the value itself, by another route than the CDF.
func TestAThresholdItselfIsNeitherAboveNorBelow(t *testing.T) {
	train := "x,n,y\n"
	for i := range 60 {
		train += fmt.Sprintf("%d,9,%d\n", i, min(max(i/8+i*i%5-2, 0), 6))
	}
	s := newSession(t, map[string]string{"train.csv": train, "0.csv": "x,n,y\n20,9,0\n", "3.csv": "x,n,y\n20,9,3\n", "6.csv": "x,n,y\n59,9,6\n"})
	for flags, values := range map[string]string{"--likelihood poisson": "036", "--likelihood negbin": "03", "--trials n": "036", "--kernel rbf --bounds 0:6": "06", "": "036"} {
		s.text("fit train.csv -x x -o m " + flags)
		for _, v := range values {
			row := s.json(fmt.Sprintf("predict m %c.csv --above %[1]c --below %[1]c", v))["rows"].([]any)[0].(map[string]any)
			left, mass := 1-row["p_above"].(float64)-row["p_below"].(float64), math.Exp(-s.json(fmt.Sprintf("score m %c.csv", v))["nlpd"].(float64))
			if !(math.Abs(left-mass) < 1e-6 && mass > 1e-4) {
				t.Errorf("%s: %g is left for %c, whose chance is %g", flags, left, v, mass)
			}
		}
		far := s.csv("predict m 3.csv --above 1e60 --below -1e60 --quantiles 1e-15,0.999999999999")[1]
		for _, cell := range far[len(far)-2:] {
			if p, err := strconv.ParseFloat(cell, 64); err != nil || !(p < 1e-9) {
				t.Errorf("%s: the chance of passing 1e60 is %s", flags, cell)
			}
		}
	}
}
