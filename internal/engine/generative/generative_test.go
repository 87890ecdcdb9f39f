package generative

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/engine"
	et "github.com/ockham-gp/ockham/internal/engine/common/enginetest"
	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// blobs draws a quarter of the rows from N(2, sd²) and the rest from N(0, 1).
func blobs(n int, sd float64) engine.Rows {
	random := rand.New(rand.NewPCG(1, 2))
	rows := engine.Rows{X: frame.NewPoints(n, 2), Y: make([]float64, n), Classes: 2}
	for i := range n {
		if rows.X[0][i] = random.NormFloat64(); i%4 == 0 {
			rows.X[0][i], rows.Y[i] = 2+sd*rows.X[0][i], 1
		}
		rows.X[1][i] = 1e6 * (rows.X[0][i] + random.NormFloat64()) // says nothing more
	}
	return rows
}

func TestApproachesBayesRule(t *testing.T) {
	x := frame.Points{{-1, 0.5, 1.5, 3}, {-1e6, 1e6, 1e6, 3e6}}
	for e, sd := range map[Engine]float64{{Shared: true}: 1, {}: 2} {
		rows := blobs(40_000, sd)
		got := et.Probabilities(t, et.Condition(t, e, et.Hyper(t, "constant", rows.X, 0), rows), 2, x)
		for i, v := range x[0] {
			odds := distuv.Normal{Mu: 2, Sigma: sd}.Prob(v) / distuv.UnitNormal.Prob(v) / 3
			et.Near(t, "probability", got.Row(i)[1:], []float64{odds / (1 + odds)}, 0.01)
		}
	}
}

func TestEvidencePrefersTheRightCovariance(t *testing.T) {
	rows := blobs(500, 4)
	h := et.Hyper(t, "constant", rows.X, 0)
	separate, shared := et.Condition(t, Engine{}, h, rows).Report(), et.Condition(t, Engine{Shared: true}, h, rows).Report()
	if !(separate.LogEvidence > shared.LogEvidence+10 && separate.LogEvidence < 0) {
		t.Errorf("separate %g, shared %g", separate.LogEvidence, shared.LogEvidence)
	}
}

func TestClassesOfOneAndConstantColumns(t *testing.T) {
	rows := engine.Rows{X: frame.Points{{1, 5, 9}, {7, 7, 7}, {2, 10, 18}, {0, 1, 0}}, Y: []float64{0, 1, 2}, Classes: 4}
	for _, e := range []Engine{{}, {Shared: true}} {
		p := et.Condition(t, e, et.Hyper(t, "constant", rows.X, 0), rows)
		got := et.Probabilities(t, p, 4, rows.X.Join(frame.Points{{1e300}, {0}, {0}, {0}}))
		for i := range 3 {
			if !(got.At(i, i) > 0.6) || math.IsNaN(got.At(3, i)) {
				t.Errorf("row %d gets %v, and a far point %v", i, got.Row(i), got.Row(3))
			}
		}
	}
}

func TestACategoryAlone(t *testing.T) {
	rows := engine.Rows{X: frame.Points{{0, 0, 0, 1, 1}}, Y: []float64{0, 0, 1, 1, 1}, Classes: 2}
	d, err := Engine{}.estimate(t.Context(), []frame.Column{{Column: dataset.Column{Levels: []string{"a", "b"}}}}, rows)
	et.Must(t, err)
	first, second := 2.5*3/4, 3.5*2/5
	got := et.Probabilities(t, posterior{densities: d}, 2, frame.Points{{0, 2}})
	et.Near(t, "seen and unseen", []float64{got.At(0, 0), got.At(1, 0)}, []float64{first / (first + second), 2.5 / 6}, 1e-14)
}

func TestRepeatable(t *testing.T) {
	rows := et.Labels(300, 3, 1)
	h := et.Hyper(t, "constant", rows.X, 0)
	et.CheckRepeatable(t, Engine{}, h, rows, et.Rows(250, 2, 2).X)
	et.CheckDamage(t, Engine{}, h, rows)
}
