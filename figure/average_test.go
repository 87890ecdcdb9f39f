package figure

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/basis"
	"github.com/ockham-gp/ockham/internal/app/chart"
	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// x1 acts only where x2 is 1, in a quarter of the rows, and so not at the median.
func switched() (data ockham.Data) {
	x := mat.NewDense(40, 2, nil)
	for i := range 40 {
		x.SetRow(i, []float64{float64(i / 4), float64(i % 4 / 3)})
		data.Y = append(data.Y, 8*x.At(i, 0)*x.At(i, 1))
	}
	data.X = x
	return data
}

func TestAnEffectIsAveragedOverTheRows(t *testing.T) {
	s := must(newScene(t.Context(), fit(t, ockham.Model{Basis: basis.Interactions(), Prior: basis.Flat()}, switched(), 0), Options{}))
	c, checked := must(s.effects()), 0
	for _, layer := range c.Rows[0][0].Layers {
		line, _ := layer.(chart.Line)
		for i, x := range line.X {
			if checked++; math.Abs(line.Y[i]-2*x) > 1e-9 {
				t.Errorf("at %g the effect is %g, want twice that", x, line.Y[i])
			}
		}
	}
	if checked < 10 || !strings.Contains(c.Note, "average over training rows") {
		t.Errorf("%d points are drawn, under the note %q", checked, c.Note)
	}
}

func TestAveragedProbabilitiesAreThoseOfPredict(t *testing.T) {
	data := switched()
	for _, y := range data.Y {
		data.Labels = append(data.Labels, []string{"none", "some", "much"}[int(math.Ceil(y/40))])
	}
	data.Y = nil
	p := fit(t, ockham.Model{Basis: basis.Linear()}, data, 0)
	got := must(must(newScene(t.Context(), p, Options{})).average(frame.Points{{2, 7}}, 0)).Probabilities
	each := must(p.Predict(t.Context(), mat.NewDense(2, 2, []float64{7, 0, 7, 1}), ockham.PredictOptions{})).Probabilities
	for c := range 3 {
		if want := 0.75*each.At(0, c) + 0.25*each.At(1, c); math.Abs(got.At(1, c)-want) > 1e-12 {
			t.Errorf("class %d has the probability %g, want %g", c, got.At(1, c), want)
		}
	}
}
