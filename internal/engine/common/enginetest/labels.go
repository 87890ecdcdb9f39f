package enginetest

import (
	"maps"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
)

// Labels is Rows in two columns with the target cut into overlapping classes.
func Labels(n, classes int, seed uint64) engine.Rows {
	rows := Rows(n, 2, seed)
	for i, y := range rows.Y {
		rows.Y[i] = math.Floor(float64(classes) / (1 + math.Exp(-2*y)))
	}
	rows.Classes = classes
	return rows
}

// Counts is Rows in two columns with the target made the log of a count's rate.
func Counts(n int, typical float64, seed uint64) engine.Rows {
	rows, source := Rows(n, 2, seed), rand.NewPCG(seed, 2)
	for i, y := range rows.Y {
		rows.Y[i] = distuv.Poisson{Lambda: typical * math.Exp(y), Src: source}.Rand()
	}
	return rows
}

// Separable puts n rows on a line, of which those past the middle are of class 1.
func Separable(n int) engine.Rows {
	rows := engine.Rows{X: frame.NewPoints(n, 1), Y: make([]float64, n), Classes: 2}
	for i := range n {
		rows.X[0][i], rows.Y[i] = float64(i)/float64(n), float64(2*i/n)
	}
	return rows
}

// Condition ends the test unless the engine conditions without a warning.
func Condition(t testing.TB, e engine.Engine, h engine.Hyper, rows engine.Rows) engine.Posterior {
	t.Helper()
	p, err := e.Condition(t.Context(), h, rows)
	Must(t, err)
	if warnings := p.Report().Warnings; len(warnings) > 0 {
		t.Fatal(warnings)
	}
	return p
}

// Probabilities predicts through the Classifier interface.
func Probabilities(t testing.TB, p engine.Posterior, classes int, x frame.Points) linalg.Matrix {
	dst := linalg.New(x.Len(), classes)
	p.(engine.Classifier).Probabilities(t.Context(), x, dst)
	return dst
}

// CheckAlike compares two posteriors' evidence and, where the second has one,
// their latent function.
func CheckAlike(t *testing.T, got, want engine.Posterior, x frame.Points, tolerance float64) {
	t.Helper()
	Near(t, "evidence", []float64{got.Report().LogEvidence}, []float64{want.Report().LogEvidence}, tolerance)
	if _, ok := want.(engine.Regressor); ok {
		mean, variance := Latent(t, got, x)
		wantMean, wantVariance := Latent(t, want, x)
		Near(t, "mean", mean, wantMean, tolerance)
		Near(t, "variance", variance, wantVariance, tolerance)
	}
}

// CheckDamage checks that Restore refuses a state with any entry cut short.
func CheckDamage(t *testing.T, e engine.Engine, h engine.Hyper, rows engine.Rows) {
	t.Helper()
	state := Condition(t, e, h, rows).State()
	for name, values := range state {
		damaged := maps.Clone(state)
		damaged[name] = values[1:]
		if _, err := e.Restore(t.Context(), h, rows, damaged); err == nil {
			t.Errorf("a short %s was accepted", name)
		}
	}
}

// JointAndPart lists a posterior's joint moments at x, and those of its kernel's
// first summand.
func JointAndPart(t testing.TB, p engine.Posterior, x frame.Points) []float64 {
	n := x.Len()
	all := linalg.New(n+3, n)
	p.(engine.Joint).Joint(t.Context(), x, all.Row(n), all.Slice(0, n, 0, n))
	p.(engine.Additive).Part(t.Context(), []int{0}, x, all.Row(n+1), all.Row(n+2))
	return all.Data
}

// CheckDispersion is CheckGradient for an engine of the negative binomial, on counts of
// unequal exposure.
func CheckDispersion(t *testing.T, e engine.Engine, kernel string, tolerance float64) {
	t.Helper()
	rows := Counts(40, 3, 1)
	for i := range rows.Y {
		rows.Size = append(rows.Size, 0.5+float64(i%4))
	}
	h := Hyper(t, kernel, rows.X, 0)
	h.Own, h.Offset = []float64{0.3}, 0.4
	CheckGradient(t, e.Objective(rows), h, tolerance)
}
