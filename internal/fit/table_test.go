package fit

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/obs"
)

// wave is a table of one input, whose target is the exponential of a rippled sine.
func wave(t *testing.T, rows int) job {
	x, y := make([]float64, rows), make([]float64, rows)
	for i := range x {
		x[i] = float64(i) / float64(rows)
		y[i] = math.Exp(2*math.Sin(6*x[i]) + 0.1*math.Sin(float64(i*i)))
	}
	data, _, err := prepare(Spec{}, dataset.Data{X: mat.NewDense(rows, 1, x), Y: y}, true, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return job{Spec: Spec{Tune: TuneAuto}, Data: data}
}

func TestAClimbThatWasCutOffIsReported(t *testing.T) {
	j := wave(t, 60)
	c := chooser{trials: j.newTrials(true, nil)}
	if err := c.choose(t.Context()); err != nil {
		t.Fatal(err)
	}
	for _, converged := range []bool{true, false} {
		c.best.tuned.optima[0].Converged = converged
		p, err := c.planChosen(t.Context(), c.best)
		if err != nil {
			t.Fatal(err)
		}
		if r, err := j.conclude(t.Context(), p); err != nil || r.Converged != converged {
			t.Errorf("after a climb with converged %t the result is %+v, %v", converged, r, err)
		}
		if pilot, err := j.pilot(t.Context(), p.draft, c.best); err != nil || pilot.Converged != converged {
			t.Errorf("after a climb with converged %t the pilot has %t, %v", converged, pilot.Converged, err)
		}
	}
}

// The other rows predict an absurd target for one whose input is mistyped, and that stands in for it.
func TestAnAbsurdStandInIsNotTakenForATarget(t *testing.T) {
	j := wave(t, 120)
	r, err := run(t.Context(), j.Spec, j.Data, j.Options)
	if err != nil {
		t.Fatal(err)
	}
	m := r.Best()
	highest := m.Highest
	m.StandIns = make([]obs.StandIn, len(j.Data.Y))
	for i, y := range j.Data.Y {
		m.StandIns[i].Value = m.Transform.Forward(y)
	}
	m.StandIns[0] = obs.Void(100, 1)
	if err := m.Condition(t.Context(), j.Data); err != nil || highest == 0 || m.Highest != highest {
		t.Errorf("the highest target went from %g to %g, %v", highest, m.Highest, err)
	}
	if warnings := r.DataWarnings(); warnings != nil {
		t.Errorf("got the warnings %q", warnings)
	}
}
