package exact

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/engine"
	et "github.com/ockham-gp/ockham/internal/engine/common/enginetest"
	"github.com/ockham-gp/ockham/internal/kern/frame"
)

const mixed = "matern52(length=[1, 2], scale=1.5) * periodic(period=3, length=1.1) + linear(scale=0.2) + white(scale=0.05)"

func withKnownNoise(rows engine.Rows) engine.Rows {
	for i := range rows.Y {
		rows.Noise = append(rows.Noise, 0.01*float64(i%5))
	}
	return rows
}

func TestEqualsTheTextbookModel(t *testing.T) {
	for _, n := range []int{1, 2, 17, 257} {
		rows := withKnownNoise(et.Rows(n, 2, 1))
		et.CheckDense(t, Engine{}, et.Hyper(t, mixed, rows.X, 0.3), rows, et.Rows(7, 2, 2).X, 1e-10)
	}
}

func TestGradients(t *testing.T) {
	rows := withKnownNoise(et.Rows(60, 2, 1))
	for _, e := range []Engine{{}, {LeaveOneOut: true}} {
		et.CheckGradient(t, e.Objective(rows), et.Hyper(t, mixed, rows.X, 0.3), 1e-6)
	}
}

func TestGradientCountsTheJitter(t *testing.T) {
	rows := et.Rows(12, 1, 1)
	rows.X[0][1], rows.Y[1] = rows.X[0][0], rows.Y[0] // so that one pivot is all jitter
	h := et.Hyper(t, "matern12(length=1, scale=2)", rows.X, 0)
	grad := make([]float64, 3)
	_, err := Engine{}.Objective(rows)(t.Context(), h, grad)
	et.Must(t, err)
	p, err := Engine{}.Condition(t.Context(), h, rows)
	et.Must(t, err)
	// K is proportional to scale², jitter and all, so the slope is yᵀK⁻¹y − n.
	want := -12.0
	for i, a := range p.(*posterior).Alpha {
		want += a * rows.Y[i]
	}
	et.Near(t, "slope in the scale", grad[1:2], []float64{want}, 1e-4)
	if p.Report().Jitter != engine.NoiselessJitter {
		t.Errorf("jitter = %g, want it reported as %g", p.Report().Jitter, engine.NoiselessJitter)
	}
}

func TestRepeatable(t *testing.T) {
	rows := et.Rows(400, 2, 1)
	et.CheckRepeatable(t, Engine{}, et.Hyper(t, mixed, rows.X, 0.3), rows, et.Rows(250, 2, 2).X)
}

func TestLeaveOneOutEqualsRefitting(t *testing.T) {
	const n = 15
	rows := withKnownNoise(et.Rows(n, 2, 1))
	h := et.Hyper(t, mixed, rows.X, 0.3)
	p, err := Engine{}.Condition(t.Context(), h, rows)
	et.Must(t, err)
	mean, variance := make([]float64, n), make([]float64, n)
	p.(engine.LeaveOneOut).LeaveOneOut(t.Context(), mean, variance)
	var density float64
	for i := range n {
		_, m, c := et.Dense(t, h, rows.Pick(slices.Delete(frame.All(n), i, i+1)), rows.X.Slice(i, i+1))
		v := c.At(0, 0) + h.Variance(rows, i)
		et.Near(t, "left out", []float64{mean[i], variance[i]}, []float64{m[0], v}, 1e-10)
		density -= (math.Log(2*math.Pi*v) + (rows.Y[i]-m[0])*(rows.Y[i]-m[0])/v) / 2
	}
	got, err := Engine{LeaveOneOut: true}.Objective(rows)(t.Context(), h, nil)
	et.Must(t, err)
	et.Near(t, "objective", []float64{got}, []float64{density}, 1e-10)
}

func TestUpdateEqualsRefitting(t *testing.T) {
	rows, more, x := et.Rows(70, 2, 1), withKnownNoise(et.Rows(9, 2, 3)), et.Rows(5, 2, 2).X
	h := et.Hyper(t, mixed, rows.X, 0.3)
	p, err := Engine{}.Condition(t.Context(), h, rows)
	et.Must(t, err)
	p, err = p.(engine.Updater).Update(t.Context(), more)
	et.Must(t, err)
	evidence, want, covariance := et.Dense(t, h, rows.Join(more), x)
	mean, variance := et.Latent(t, p, x)
	et.Near(t, "updated", append(mean, variance[0], p.Report().LogEvidence), append(want, covariance.At(0, 0), evidence), 1e-10)
}

func TestPartsAddUp(t *testing.T) {
	rows, x := et.Rows(40, 2, 1), et.Rows(5, 2, 2).X
	p, err := Engine{}.Condition(t.Context(), et.Hyper(t, mixed, rows.X, 0.3), rows)
	et.Must(t, err)
	total, mean, variance := make([]float64, 5), make([]float64, 5), make([]float64, 5)
	for part := range 3 {
		p.(engine.Additive).Part(t.Context(), []int{part}, x, mean, variance)
		for i := range total {
			total[i] += mean[i]
		}
	}
	want, _ := et.Latent(t, p, x)
	et.Near(t, "sum of parts", total, want, 1e-12)
	et.Near(t, "variance of the white part", variance[:1], []float64{0.05 * 0.05}, 1e-15)
}

func TestCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	rows := et.Rows(30, 1, 1)
	if _, err := (Engine{}).Condition(ctx, et.Hyper(t, "rbf", rows.X, 0.1), rows); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}

func TestInformationMatchesItsDefinition(t *testing.T) {
	rows := et.Rows(30, 2, 1)
	h := et.Hyper(t, "matern52(length=[1, 2], scale=1.5) + white(scale=0.05)", rows.X, 0.3)
	objective, information := Engine{}.InformedObjective(rows, 0)
	for _, h.Gradient = range []engine.Gradient{engine.Computed, engine.Estimated, engine.Calibrating} {
		_, err := objective(t.Context(), h, make([]float64, 5))
		et.Must(t, err)
		et.Near(t, "information", information(t.Context()).Data, et.Information(t, h, rows), 1e-7)
	}
}

func TestARoughGradientLosesNoMoreThanItsRoughness(t *testing.T) {
	const draws, slots = 4, 4
	var loss float64
	for seed := range uint64(draws) {
		rows := et.Rows(leastProbedRows, 2, seed)
		h := et.Hyper(t, "matern52(length=[1, 2], scale=1.5)", rows.X, 0.1)
		objective, information := Engine{}.InformedObjective(rows, 0)
		exact, rough := make([]float64, slots), make([]float64, slots)
		want, err := objective(t.Context(), h, exact)
		et.Must(t, err)
		h.Gradient = engine.Estimated
		for _, grad := range [][]float64{nil, rough} { // the second finds the factor of the first
			if got, err := objective(t.Context(), h, grad); got != want || err != nil {
				t.Fatalf("the evidence is %g, %v; want %g", got, err, want)
			}
		}
		var miss, step mat.VecDense
		miss.SubVec(mat.NewVecDense(slots, rough), mat.NewVecDense(slots, exact))
		et.Must(t, step.SolveVec(mat.NewDense(slots, slots, information(t.Context()).Data), &miss))
		loss += mat.Dot(&miss, &step) / 2 / (draws * slots)
	}
	if most := 2 * (Engine{}).Roughness(et.Rows(leastProbedRows, 1, 0)); loss == 0 || loss > most {
		t.Errorf("a Newton step loses %g nats for each parameter, want up to %g", loss, most)
	}
}

func TestACalibratedEstimateIsTheGradient(t *testing.T) {
	rows := et.Rows(30, 2, 1)
	h := et.Hyper(t, mixed, rows.X, 0.3)
	objective, _ := Engine{}.InformedObjective(rows, 0)
	gradient := func(how engine.Gradient) []float64 {
		grad := make([]float64, h.NoiseIndex()+1)
		h.Gradient = how
		_, err := objective(t.Context(), h, grad)
		et.Must(t, err)
		return grad
	}
	want := gradient(engine.Computed)
	et.Near(t, "calibrating", gradient(engine.Calibrating), want, 1e-12)
	et.Near(t, "calibrated", gradient(engine.Estimated), want, 1e-12)
}
