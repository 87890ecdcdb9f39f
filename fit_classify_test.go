package ockham_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/basis"
	et "github.com/ockham-gp/ockham/internal/engine/common/enginetest"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/kernel"
)

func labelled(n, classes int, seed uint64) ockham.Data {
	rows := et.Labels(n, classes, seed)
	data := ockham.Data{X: rows.X.Matrix()}
	for _, y := range rows.Y {
		data.Labels = append(data.Labels, string(rune('a'+int(y))))
	}
	return data
}

func onALine(x []float64, labels string) ockham.Data {
	return ockham.Data{X: mat.NewDense(len(x), 1, x), Labels: strings.Split(labels, "")}
}

func TestEveryClassifierLearnsAndSurvivesItsFile(t *testing.T) {
	cubic := must(basis.Parse("polynomial(degree=4)"))
	models := []ockham.Model{
		{}, {Likelihood: ockham.Softmax}, {Engine: "laplace", Likelihood: ockham.Probit}, {Engine: "ep"},
		{Engine: "sparse(inducing=20)"}, {Engine: "calibrated(over=sparse(inducing=20))"}, {Engine: "one-vs-rest(over=laplace)"},
		{Engine: "generative"}, {Basis: cubic}, {Basis: cubic, Likelihood: ockham.Probit}, {Basis: cubic, Engine: "calibrated(over=laplace)"},
	}
	for _, classes := range []int{2, 3} {
		train, test := labelled(70, classes, 1), labelled(200, classes, 2)
		for _, model := range models {
			p := fitted(t, model, train)
			name := fmt.Sprint(classes, " classes, ", p.Summary().Engine, " ", model.Basis)
			scores, err := p.Score(t.Context(), test)
			et.Must(t, err)
			if guess := math.Log(float64(classes)); !(scores.LogLoss < 0.9*guess) {
				t.Errorf("%s: log loss %g, where guessing gives %g", name, scores.LogLoss, guess)
			}
			got, want := predicted(t, reloaded(t, p), test.X), predicted(t, p, test.X)
			near(t, name, got.Probabilities.RawMatrix().Data, want.Probabilities.RawMatrix().Data, 0)
			near(t, name+" total", []float64{floats.Sum(got.Probabilities.RawRowView(0))}, []float64{1}, 1e-12)
			if hasLatent := classes == 2 && model.Engine != "generative"; hasLatent != (got.LatentMean != nil) {
				t.Errorf("%s: the latent mean is %v", name, got.LatentMean)
			}
		}
	}
}

func TestDefaultClassifierIgnoresUnits(t *testing.T) {
	train, x := labelled(60, 3, 1), mat.DenseCopyOf(labelled(10, 3, 2).X)
	want := predicted(t, fitted(t, ockham.Model{}, train), x)
	convert := func(_, column int, v float64) float64 { return []float64{1e6*v + 1e9, -1e-4 * v}[column] }
	train.X.(*mat.Dense).Apply(convert, train.X)
	x.Apply(convert, x)
	got := predicted(t, fitted(t, ockham.Model{}, train), x)
	near(t, "probabilities", got.Probabilities.RawMatrix().Data, want.Probabilities.RawMatrix().Data, 1e-5)
}

func TestDefaultClassifierFindsARingAmongIdleColumns(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	draw := func(n int) ockham.Data {
		x, labels := mat.NewDense(n, 8, nil), make([]string, n)
		x.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, x)
		for i := range labels {
			labels[i] = fmt.Sprint(math.Hypot(x.At(i, 0), x.At(i, 1)) < 1.2)
		}
		return ockham.Data{X: x, Labels: labels}
	}
	scores, err := fitted(t, ockham.Model{}, draw(150)).Score(t.Context(), draw(500))
	et.Must(t, err)
	if scores.ErrorRate > 0.07 || scores.CalibrationError > 0.05 {
		t.Errorf("error rate %g, calibration error %g", scores.ErrorRate, scores.CalibrationError)
	}
}

func TestAwkwardClassesGetSensibleProbabilities(t *testing.T) {
	line := floats.Span(make([]float64, 100), 0, 99)
	for _, c := range []struct {
		name      string
		data      ockham.Data
		at        float64
		low, high float64 // of the last class
	}{
		{"two rows", onALine([]float64{0, 1}, "ab"), 1, 0.5, 0.9},
		{"four rows", onALine([]float64{-2, -1, 1, 2}, "aabb"), 1.5, 0.6, 0.99},
		{"separable", onALine(line, strings.Repeat("a", 50)+strings.Repeat("b", 50)), 70, 0.98, 1},
		{"a class of one", onALine([]float64{1, 2, 3, 6, 7, 12}, "aaabbc"), 2, 0.001, 0.3},
		{"a rare class with no pattern", onALine(line, strings.Repeat(strings.Repeat("a", 24)+"b"+strings.Repeat("a", 25), 2)), 500, 0.005, 0.15},
		{"one place", onALine([]float64{3, 3, 3, 3}, "abbb"), 3, 0.55, 0.85},
	} {
		p := predicted(t, fitted(t, ockham.Model{}, c.data), mat.NewDense(1, 1, []float64{c.at})).Probabilities.RawRowView(0)
		if last := p[len(p)-1]; !(c.low < last && last <= c.high) {
			t.Errorf("%s: %v", c.name, p)
		}
	}
}

func TestLossMatrixMovesTheThreshold(t *testing.T) {
	data := labelled(60, 2, 1)
	p := fitted(t, ockham.Model{}, data)
	got, err := p.Predict(t.Context(), data.X, ockham.PredictOptions{Loss: mat.NewDense(2, 2, []float64{0, 1, 9, 0})})
	et.Must(t, err)
	for i, class := range got.Class {
		if chance := got.Probabilities.At(i, 1); (class == "b") != (chance > 0.1) {
			t.Errorf("decided %s where b has probability %g", class, chance)
		}
	}
	if slices.Equal(got.Class, predicted(t, p, data.X).Class) {
		t.Error("no decision changed")
	}
	for _, loss := range []*mat.Dense{nil, mat.NewDense(2, 3, nil), mat.NewDense(2, 2, []float64{0, math.NaN(), 1, 0})} {
		if _, err := p.Predict(t.Context(), data.X, ockham.PredictOptions{Loss: loss}); err == nil || !strings.Contains(err.Error(), "loss") {
			t.Errorf("got %v for a bad loss matrix", err)
		}
	}
}

// With nothing to go on, the generative model gives its prior: (3 + ½)/5 for b.
func TestClassScoresByHand(t *testing.T) {
	data := onALine([]float64{0, 0, 0, 0}, "abbb")
	s, err := fitted(t, ockham.Model{Engine: "generative"}, data).Score(t.Context(), data)
	et.Must(t, err)
	z, logLoss := math.Log(0.7/0.3), -(math.Log(0.3)+3*math.Log(0.7))/4
	near(t, "scores",
		[]float64{s.ErrorRate, s.LogLoss, s.Brier, s.CalibrationError, s.Margin.ZeroOne, s.Margin.Hinge, s.Margin.Log, s.Margin.Squared},
		[]float64{0.25, logLoss, (0.49 + 3*0.09) / 4, 0.05, 0.25, 1 - z/2, logLoss / math.Ln2, 1 - z + z*z}, 1e-12)
	if fmt.Sprint(s.Confusion) != "[[0 1] [0 3]]" || len(s.Calibration) != 1 || s.Calibration[0].Rows != 4 {
		t.Errorf("confusion %v, calibration %v", s.Confusion, s.Calibration)
	}
}

func TestCountIntervalsCover(t *testing.T) {
	counted := func(n int, seed uint64) ockham.Data {
		rows := et.Counts(n, 8, seed)
		return ockham.Data{X: rows.X.Matrix(), Y: rows.Y}
	}
	plane := fitted(t, ockham.Model{Basis: must(basis.Parse("linear")), Likelihood: ockham.Poisson}, counted(80, 1))
	if warnings := fmt.Sprint(plane.Summary().Warnings); !strings.Contains(warnings, "too narrow") {
		t.Errorf("a model that misses the pattern warns only of %s", warnings)
	}
	test := counted(500, 2)
	var best float64 // the NLPD of the model that made the counts
	for i, y := range test.Y {
		logRate := math.Log(8) + math.Sin(2*test.X.At(i, 0)) + math.Sin(test.X.At(i, 1))
		best -= obs.Poisson{}.Tilted(y, logRate, 0.04).Log / 500
	}
	for _, engine := range []ockham.Engine{"auto", "ep"} {
		p := fitted(t, ockham.Model{Likelihood: ockham.Poisson, Engine: engine}, counted(80, 1))
		scores, err := p.Score(t.Context(), test)
		et.Must(t, err)
		if scores.Coverage95 < 0.92 || scores.Coverage95 > 0.995 || scores.NLPD > 1.1*best {
			t.Errorf("%s: %+v, where the best NLPD is %g", engine, scores.RegressionScores, best)
		}
	}
}

func TestClassAndCountRefusals(t *testing.T) {
	two, x := onALine([]float64{1, 2, 3}, "aab"), mat.NewDense(3, 1, []float64{1, 2, 3})
	flat, err := basis.ParsePrior("flat")
	et.Must(t, err)
	names := ockham.Data{X: mat.NewDense(60, 1, nil), Y: floats.Span(make([]float64, 60), 1, 60)}
	for want, c := range map[string]struct {
		ockham.Model
		ockham.Data
	}{
		"only one class":                  {Data: onALine([]float64{1, 2}, "aa")},
		"60 classes":                      {ockham.Model{Likelihood: ockham.Softmax}, names},
		"row 2 of y is 1.5":               {ockham.Model{Likelihood: ockham.Poisson}, ockham.Data{X: x, Y: []float64{1, 1.5, 2}}},
		"holds labels":                    {ockham.Model{Likelihood: ockham.Poisson}, two},
		"no noise":                        {ockham.Model{Noise: kernel.Fixed(1)}, two},
		"log transform":                   {ockham.Model{Transform: ockham.TransformLog}, two},
		"moving average":                  {ockham.Model{Mean: ockham.MovingAverage(3)}, two},
		"no kernel":                       {ockham.Model{Engine: "generative", Kernel: parsed("rbf")}, two},
		"normal(sd=":                      {ockham.Model{Basis: must(basis.Parse("linear")), Prior: flat}, two},
		"two-class engine":                {ockham.Model{Engine: "one-vs-rest(over=exact)"}, two},
		"does not work with":              {ockham.Model{Engine: "ep", Likelihood: ockham.Softmax}, two},
		"separate":                        {ockham.Model{Engine: "generative(covariance=diagonal)"}, two},
		"leave-one-out is for regression": {ockham.Model{Tune: ockham.TuneLOO}, two},
	} {
		if _, err := ockham.Fit(t.Context(), c.Model, c.Data, ockham.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	if _, err := fitted(t, ockham.Model{}, two).Score(t.Context(), onALine([]float64{1}, "c")); err == nil || !strings.Contains(err.Error(), `"c"`) {
		t.Errorf("got %v for an unseen label", err)
	}
}

func TestALargeLinearClassifierRecoversItsWeights(t *testing.T) {
	const n = 6000 // more than a model keeps
	random, x, labels := rand.New(rand.NewPCG(1, 1)), mat.NewDense(n, 1, nil), make([]string, n)
	for i := range labels {
		x.Set(i, 0, 100+10*random.NormFloat64())
		labels[i] = fmt.Sprint(random.Float64() < 1/(1+math.Exp(12-0.1*x.At(i, 0))))
	}
	for _, engine := range []ockham.Engine{"auto", "calibrated(over=laplace)"} {
		p := fitted(t, ockham.Model{Basis: must(basis.Parse("linear")), Likelihood: ockham.Logistic, Engine: engine}, ockham.Data{X: x, Labels: labels})
		weights := p.Summary().Weights
		if len(weights) != 2 || math.Abs(weights[0].Mean+12) > 3*weights[0].SD || math.Abs(weights[1].Mean-0.1) > 3*weights[1].SD || weights[1].SD > 0.01 {
			t.Errorf("%s: weights %+v, want −12 and 0.1", engine, weights)
		}
		at := column(90, 130)
		near(t, "reloaded", predicted(t, reloaded(t, p), at).Probabilities.RawMatrix().Data, predicted(t, p, at).Probabilities.RawMatrix().Data, 0)
	}
}

func TestDefaultClassifierFindsClassesThatAlternate(t *testing.T) {
	labels := strings.Repeat("aaaaaaabbbbbbb", 4)
	data := onALine(floats.Span(make([]float64, len(labels)), 0, 1), labels)
	if got := strings.Join(predicted(t, fitted(t, ockham.Model{}, data), data.X).Class, ""); got != labels {
		t.Errorf("predicted %s", got)
	}
}

func TestARunOfZerosPredictsZeros(t *testing.T) {
	data := ockham.Data{X: column(floats.Span(make([]float64, 40), 1, 40)...), Y: make([]float64, 40)}
	copy(data.Y[30:], []float64{28, 35, 31, 24, 30, 33, 27, 38, 29, 30})
	got := predicted(t, fitted(t, ockham.Model{Likelihood: ockham.Poisson}, data), column(15.5))
	if got.Upper[0] > 1 || got.Mean[0] > 1 {
		t.Errorf("the mean is %g, and the interval ends at %g", got.Mean[0], got.Upper[0])
	}
}

func TestBurstsOfCountsWarnAboutTheMean(t *testing.T) {
	data := ockham.Data{X: column(floats.Span(make([]float64, 40), 1, 40)...), Y: make([]float64, 40)}
	data.Y[3], data.Y[11], data.Y[14], data.Y[26], data.Y[38] = 40, 35, 44, 38, 41
	if got := fitted(t, ockham.Model{Likelihood: ockham.Poisson}, data).Summary().Warnings; !warns(got, "go by lower and upper") {
		t.Errorf("the warnings are %q", got)
	}
}

func TestAClassThatIsAllHeldOutIsNamed(t *testing.T) {
	data := onALine([]float64{1, 2, 3, 4, 5, 6, 7, 8}, "aaabbbcc")
	got := must(ockham.Fit(t.Context(), ockham.Model{}, data, ockham.Options{Holdout: 0.25, Series: true})).Summary().Warnings
	if len(got) != 1 || !warns(got, `class "c" is held out`) {
		t.Errorf("the warnings are %q", got)
	}
}

func TestManyClassesAreTunedAsWellInAFewSteps(t *testing.T) {
	data, sparse := labelled(150, 10, 1), ockham.Sparse(20)
	brief := fitted(t, ockham.Model{Engine: sparse}, data).Summary()
	thorough := fitted(t, ockham.Model{Engine: sparse, Tune: ockham.TuneEvidence}, data).Summary()
	if !brief.Converged || brief.LogEvidence < thorough.LogEvidence-2 {
		t.Errorf("the bound is %.2f (converged: %v), and could be %.2f", brief.LogEvidence, brief.Converged, thorough.LogEvidence)
	}
}
