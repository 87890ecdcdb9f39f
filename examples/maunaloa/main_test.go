package main

import (
	"strings"
	"testing"

	"github.com/ockham-gp/ockham"
)

func TestForecastsTwoUnseenYears(t *testing.T) {
	p, err := fit(t.Context(), ockham.Options{Holdout: 0.046})
	if err != nil {
		t.Fatal(err)
	}
	// The season alone moves the series by 3 ppm each way.
	if s := p.Summary(); !s.Converged || s.Holdout.Rows != 24 || s.Holdout.RMSE > 0.7 || s.Holdout.Coverage95 < 0.9 {
		t.Errorf("converged: %v, with %+v on %d rows", s.Converged, s.Holdout.RegressionScores, s.Holdout.Rows)
	}
	var out strings.Builder
	if err := run(t.Context(), &out); err != nil || !strings.Contains(out.String(), "\n2002-12  37") {
		t.Errorf("got %v and:\n%s", err, &out)
	}
}
