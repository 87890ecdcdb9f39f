package cli

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

func TestSeveralTargets(t *testing.T) {
	train := "x,site,cheap,dear\n9,p,,\n"
	for i := range 45 {
		x, site := float64(i)/5, "pqr"[i%3]
		f, dear := math.Sin(2*x)+float64(i%3), ""
		if i%2 == 0 && site != 'r' {
			dear = fmt.Sprintf("%.3f kg", 10-2*f+0.05*math.Cos(float64(i*i*i)))
		}
		train += fmt.Sprintf("%g,%c,%.3f,%s\n", x, site, f+0.03*math.Sin(float64(i*i)), dear)
	}
	s := newSession(t, map[string]string{
		"t.csv": train, "dear.csv": "x,site,DEAR\n1,p,8.2\n2,p,\n", "grams.csv": "x,site,dear\n1,p,8200 g\n", "none.csv": "x,site\n1,p\n",
		"comma.csv": "a,b,\"a,b\"\n1,2,3\n2,1,5\n3,5,4\n", "clash.csv": "x,a,a_latent\n1,2,3\n2,1,5\n3,5,4\n",
	})
	summary := s.json("fit t.csv -y cheap,4 -o m")
	if s.near(summary["dear_rows"], 15); fmt.Sprint(summary) != fmt.Sprint(s.json("show m")) || !strings.Contains(s.text("show m"), "How it correlates") {
		t.Error("show differs from fit, or has no correlations")
	}
	const at = " --grid x=1 --grid site=r --above 4"
	both, one := s.json("predict m" + at)["rows"].([]any)[0].(map[string]any), s.json("predict m -y dear" + at)["rows"].([]any)[0].(map[string]any)
	if s.near(both["dear_p_above"], one["p_above"].(float64)); !(math.Abs(both["dear_mean"].(float64)-(6-2*math.Sin(2))) < 0.3) {
		t.Errorf("at the site where only cheap was measured, got %v", both)
	}
	s.near(s.json("score m t.csv")["dear_rmse"], s.json("score m t.csv -y dear")["rmse"].(float64))
	s.near(s.json("score m dear.csv")["dear_rows"], 1)
	s.near(s.json("cv t.csv -y cheap,dear --folds 2")["dear_rows"], 15)
	updated := s.json("update m dear.csv -o m2")
	s.near(updated["dear_rows"], 16)
	s.near(updated["cheap_rows"], 45)
	for _, line := range []string{"plot m -o m.svg", "report m t.csv -o m.html", "report m -o m.html", "effects m", "sample m none.csv"} {
		if status, _, said := s.run("", line); status != 2 || !strings.Contains(said, "cheap and dear") {
			t.Errorf("%s exited %d: %s", line, status, said)
		}
		s.text(line + " -y dear")
	}
	s.near(s.json("fit comma.csv -y a,b")["rows"], 3)
	s.text("fit clash.csv -y a,a_latent -o clash")
	if warnings := s.json("fit t.csv -y cheap,dear --basis linear")["warnings"].([]any); !slices.Contains(warnings, any("dear: it is fitted alone, because a linear model's weights are its own")) {
		t.Errorf("got the warnings %q", warnings)
	}
	for line, want := range map[string]string{
		"fit t.csv -y cheap,site": "all be numbers", "fit t.csv -y cheap,": "empty name", "fit t.csv -y cheap,cheap": "twice", "fit t.csv -y cheap,dear --plot p.png": "ockham plot",
		"score m grams.csv": "kg", "score m none.csv": "none of the model's targets", "predict m none.csv -y deer": `"dear"`, "predict clash clash.csv": "a_latent_sd",
		"components m -y dear": "fit it alone", "surface m -y dear noise noise": "fit it alone", "forecast m --horizon 1": "several targets",
	} {
		if status, _, said := s.run("", line); status == 0 || !strings.Contains(said, want) {
			t.Errorf("%s exited %d with %q, want %q", line, status, said, want)
		}
	}
}
