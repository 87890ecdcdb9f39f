package ockham_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/kernel"
)

const scaleNoise = 0.1

func scaleTruth(row []float64) (sum float64) {
	for d, x := range row {
		sum += math.Sin(x / float64(d+1))
	}
	return sum
}

func scaleData(n, columns int, seed uint64) ockham.Data {
	random, x, y := rand.New(rand.NewPCG(seed, 0)), mat.NewDense(n, columns, nil), make([]float64, n)
	for i := range n {
		for d := range columns {
			x.Set(i, d, 10*random.Float64())
		}
		y[i] = scaleTruth(x.RawRowView(i)) + scaleNoise*random.NormFloat64()
	}
	return ockham.Data{X: x, Y: y}
}

func scaleFit(t *testing.T, text string, model ockham.Model, data ockham.Data) (*ockham.Posterior, error) {
	t.Helper()
	if text != "" {
		var err error
		if model.Kernel, err = kernel.Parse(text); err != nil {
			t.Fatal(err)
		}
	}
	return ockham.Fit(t.Context(), model, data, ockham.Options{})
}

// scaleAnswers are the means, the standard deviations and the evidence, which
// must survive saving digit for digit.
func scaleAnswers(t *testing.T, p *ockham.Posterior, x mat.Matrix) []float64 {
	t.Helper()
	var file bytes.Buffer
	if err := p.Write(&file); err != nil {
		t.Fatal(err)
	}
	loaded, err := ockham.Read(t.Context(), &file, ockham.LoadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	var answers [2][]float64
	for i, model := range []*ockham.Posterior{p, loaded} {
		out, err := model.Predict(t.Context(), x, ockham.PredictOptions{})
		if err != nil {
			t.Fatal(err)
		}
		answers[i] = append(slices.Concat(out.Mean, out.LatentSD), model.Summary().LogEvidence)
	}
	if !slices.Equal(answers[0], answers[1]) {
		t.Errorf("%s: the loaded model answers differently", p.Summary().Engine)
	}
	return answers[0]
}

func TestScalableEnginesEqualTheExactOneInTheirLimit(t *testing.T) {
	data, more, x := scaleData(60, 1, 1), scaleData(5, 1, 2), mat.NewDense(3, 1, []float64{-1, 4.2, 12})
	var want []float64
	for _, e := range []ockham.Engine{ockham.EngineExact, ockham.EngineStateSpace, ockham.Sparse(60), ockham.Vecchia(70)} {
		model := ockham.Model{Engine: e, Mean: ockham.MeanLinear, Noise: kernel.Fixed(0.3), Tune: ockham.TuneNone}
		p, err := scaleFit(t, "matern52(length=2, scale=1)", model, data)
		if err != nil {
			t.Fatal(err)
		}
		slopes, err := p.Slopes(t.Context(), x)
		if err != nil {
			t.Fatal(err)
		}
		updated, err := p.Update(t.Context(), more)
		if err != nil {
			t.Fatal(err)
		}
		got := slices.Concat(scaleAnswers(t, p, x), scaleAnswers(t, updated, x), slopes.Mean.RawMatrix().Data, slopes.SD.RawMatrix().Data)
		if want == nil {
			want = got
		} else if !floats.EqualApprox(got, want, 1e-4) {
			t.Errorf("%s gives\n%v, want\n%v", e, got, want)
		}
	}
}

func TestLargeFitsRecoverTheTruth(t *testing.T) {
	for _, c := range []struct {
		rows, columns int
		kernel        string
		model         ockham.Model
		want          string
	}{
		{20_000, 1, "", ockham.Model{}, "statespace"},
		{2600, 2, "rbf", ockham.Model{}, "exact"},
		{10_500, 2, "rbf(length=[2.5, 5], scale=2)", ockham.Model{Tune: ockham.TuneNone, Noise: kernel.Fixed(scaleNoise)}, "sparse(inducing=512)"},
		{6000, 1, "rbf", ockham.Model{Engine: ockham.Sparse(30)}, "sparse(inducing=30)"},
		{1500, 2, "", ockham.Model{Engine: "vecchia(12)"}, "vecchia(12)"},
	} {
		p, err := scaleFit(t, c.kernel, c.model, scaleData(c.rows, c.columns, 1))
		if err != nil {
			t.Fatal(err)
		}
		if s := p.Summary(); string(s.Engine) != c.want || s.Rows != c.rows || math.Abs(s.Noise/scaleNoise-1) > 0.07 || !s.Converged {
			t.Errorf("want %s with noise %g; got %+v", c.want, scaleNoise, s)
		}
		const points = 100
		x := scaleData(points, c.columns, 2).X.(*mat.Dense)
		answers := scaleAnswers(t, p, x)
		var squares, standardised float64
		for i := range points {
			miss, sd := answers[i]-scaleTruth(x.RawRowView(i)), answers[points+i]
			squares, standardised = squares+miss*miss/points, standardised+miss*miss/(sd*sd*points)
		}
		if math.Sqrt(squares) > scaleNoise/3 || standardised > 2 {
			t.Errorf("%s errs by %g, which is %g standard deviations", c.want, math.Sqrt(squares), math.Sqrt(standardised))
		}
	}
}

func TestScalableEnginesExplainRefusals(t *testing.T) {
	for want, model := range map[string]ockham.Model{
		"rq has no state-space form": {Engine: ockham.EngineStateSpace},
		"needs noise on every row":   {Engine: ockham.EngineSparse, Noise: kernel.Fixed(0)},
		"whole number":               {Engine: ockham.Vecchia(0)},
		"needs regression with the":  {Engine: ockham.EngineVecchia, Tune: ockham.TuneLOO},
	} {
		if _, err := scaleFit(t, "matern32 + rq", model, scaleData(20, 1, 1)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
