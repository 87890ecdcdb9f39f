package ockham_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/kernel"
)

// One observation y = 2 at 0, under a unit RBF with unit noise.
func onePoint(t *testing.T) *ockham.Posterior {
	return fitted(t, asGiven("rbf(length=1, scale=1)", 1, ockham.MeanZero), ockham.Data{X: column(0), Y: []float64{2}})
}

func TestJointAndDrawsInClosedForm(t *testing.T) {
	p, x, k := onePoint(t), column(0, 1), math.Exp(-0.5)
	want := []float64{0.5, k / 2, k / 2, 1 - k*k/2}
	joint := must(p.Joint(t.Context(), x))
	near(t, "mean", joint.Mean(), []float64{1, k}, 1e-14)
	near(t, "covariance", mat.DenseCopyOf(joint.Covariance()).RawMatrix().Data, want, 1e-14)
	draws := must(p.Draw(t.Context(), x, ockham.DrawOptions{Count: 20_000, Seed: 1}))
	var sample mat.SymDense
	stat.CovarianceMatrix(&sample, draws, nil)
	near(t, "covariance of draws", mat.DenseCopyOf(&sample).RawMatrix().Data, want, 0.02)
	if !mat.Equal(draws, must(p.Draw(t.Context(), x, ockham.DrawOptions{Count: 20_000, Seed: 1}))) || mat.Equal(draws, must(p.Draw(t.Context(), x, ockham.DrawOptions{Count: 20_000, Seed: 2}))) {
		t.Error("draws must follow from the seed")
	}
}

func TestSlopesInClosedForm(t *testing.T) {
	const x = 0.7
	decay := math.Exp(-math.Sqrt(3) * x)
	for text, c := range map[string]struct{ slope, prior float64 }{
		"rbf(length=1, scale=1)":      {-x * math.Exp(-x*x/2), 1},
		"matern32(length=1, scale=1)": {-3 * x * decay, 3},
	} {
		p := fitted(t, asGiven(text, 1, ockham.MeanZero), ockham.Data{X: column(1e6), Y: []float64{2}})
		s := must(p.Slopes(t.Context(), column(1e6+x)))
		near(t, text, []float64{s.Mean.At(0, 0), s.SD.At(0, 0)}, []float64{c.slope, math.Sqrt(c.prior - c.slope*c.slope/2)}, 1e-9)
	}
	_, err := fitted(t, asGiven("matern12", 1, ""), waves(5, 1, 1)).Slopes(t.Context(), column(1))
	refused(t, err, "too rough")
}

func TestSlopesOfALogModelMatchItsDraws(t *testing.T) {
	model := asGiven("rbf(length=1, scale=0.5)", 0.2, ockham.MeanZero)
	model.Transform = ockham.TransformLog
	p := fitted(t, model, ockham.Data{X: column(0), Y: []float64{3}})
	draws := must(p.Draw(t.Context(), column(0.69, 0.71), ockham.DrawOptions{Count: 100_000, Seed: 1}))
	slopes := mat.Col(nil, 1, draws)
	floats.Sub(slopes, mat.Col(nil, 0, draws))
	mean, sd := stat.MeanStdDev(slopes, nil)
	s := must(p.Slopes(t.Context(), column(0.7)))
	near(t, "slope", []float64{s.Mean.At(0, 0), s.SD.At(0, 0)}, []float64{mean / 0.02, sd / 0.02}, 0.01)
}

func rowsOf(data ockham.Data, from, to int) ockham.Data {
	_, columns := data.X.Dims()
	data.X, data.Y = data.X.(*mat.Dense).Slice(from, to, 0, columns), data.Y[from:to]
	return data
}

func TestAnUpdateEqualsARefit(t *testing.T) {
	data, x := waves(50, 1, 1), column(-1, 2, 6)
	for _, mean := range []ockham.Mean{ockham.MeanZero, ockham.MeanAverage, ockham.MovingAverage(5)} {
		model := asGiven("matern32(length=1, scale=1)", 0.2, mean)
		whole := fitted(t, model, data)
		updated := must(reloaded(t, fitted(t, model, rowsOf(data, 0, 30))).Update(t.Context(), rowsOf(data, 30, 50)))
		for _, p := range []*ockham.Posterior{updated, reloaded(t, updated)} {
			near(t, string(mean), predicted(t, p, x).Upper, predicted(t, whole, x).Upper, 1e-11)
			near(t, "evidence and rows", []float64{p.Summary().LogEvidence, float64(p.Summary().Rows)}, []float64{whole.Summary().LogEvidence, 50}, 1e-11)
		}
	}
}

func TestTheSurfaceIsTheEvidence(t *testing.T) {
	data := waves(30, 1, 1)
	s := must(fitted(t, asGiven("rbf(length=1, scale=2)", 0.2, ""), data).Surface(t.Context(),
		ockham.Axis{Name: "rbf.length", Values: []float64{0.5, 3}}, ockham.Axis{Name: "noise", Values: []float64{0.7}}))
	want := fitted(t, asGiven("rbf(length=3, scale=2)", 0.7, ""), data).Summary().LogEvidence
	near(t, "evidence", []float64{s.LogEvidence.At(1, 0)}, []float64{want}, 1e-13)
	_, err := onePoint(t).Surface(t.Context(), ockham.Axis{Name: "length"}, ockham.Axis{Name: "noise"})
	refused(t, err, `did you mean "rbf.length"?`)
}

func TestComparisonAveragesByEvidence(t *testing.T) {
	data, x := waves(12, 1, 1), column(5)
	models := []ockham.Model{asGiven("matern32(length=1, scale=1)", 0.2, ""), asGiven("rbf(length=0.6, scale=1)", 0.2, "")}
	a, b := fitted(t, models[0], data), fitted(t, models[1], data)
	share := 1 / (1 + math.Exp(b.Summary().LogEvidence-a.Summary().LogEvidence))
	if share < 0.05 || share > 0.95 {
		t.Fatalf("a share of %v would not test the averaging", share)
	}
	pa, pb := predicted(t, a, x), predicted(t, b, x)
	gap := pa.Mean[0] - pb.Mean[0]
	sd := math.Sqrt(share*pa.SD[0]*pa.SD[0] + (1-share)*pb.SD[0]*pb.SD[0] + share*(1-share)*gap*gap)
	both := reloaded(t, must(ockham.Compare(t.Context(), models, data, ockham.Options{})))
	got := predicted(t, both, x)
	near(t, "share, mean, sd", []float64{both.Summary().Candidates[0].Probability, got.Mean[0], got.SD[0]}, []float64{share, pb.Mean[0] + share*gap, sd}, 1e-12)
	near(t, "joint sd", must(both.Joint(t.Context(), x)).SD(), got.LatentSD, 1e-12)

	models[1].Engine = ockham.Sparse(4)
	if s := must(ockham.Compare(t.Context(), models, data, ockham.Options{})).Summary(); !warns(s.Warnings, "lower bound") {
		t.Errorf("a bound was ranked without a word: %q", s.Warnings)
	}
}

func TestFullBayesAgreesWithQuadrature(t *testing.T) {
	data, x := waves(7, 1, 3), column(1, 5)
	model := ockham.Model{Kernel: parsed("rbf(length=lognormal(1, 0.7), scale=fixed(1))"), Noise: kernel.LogNormal(0.3, 0.6), Mean: ockham.MeanZero, Tune: ockham.TuneNUTS}
	p := reloaded(t, fitted(t, model, data))
	var total float64
	mean, square := make([]float64, 2), make([]float64, 2)
	for u := -4.0; u <= 4; u += 0.25 {
		for v := -4.0; v <= 4; v += 0.25 {
			at := ockham.Model{Kernel: kernel.RBF(kernel.Radial{Length: kernel.Fixed(math.Exp(0.7 * u)), Scale: kernel.Fixed(1)}), Noise: kernel.Fixed(0.3 * math.Exp(0.6*v)), Mean: ockham.MeanZero, Tune: ockham.TuneNone}
			q := fitted(t, at, data)
			weight, y := math.Exp(q.Summary().LogEvidence-(u*u+v*v)/2), predicted(t, q, x)
			total += weight
			for i := range mean {
				mean[i], square[i] = mean[i]+weight*y.Mean[i], square[i]+weight*(y.Mean[i]*y.Mean[i]+y.SD[i]*y.SD[i])
			}
		}
	}
	got := predicted(t, p, x)
	for i := range mean {
		m := mean[i] / total
		near(t, "mean and sd", []float64{got.Mean[i], got.SD[i]}, []float64{m, math.Sqrt(square[i]/total - m*m)}, 0.02)
	}
	s := p.Summary()
	if !s.Converged || s.Sampling.Divergences > 0 || slices.ContainsFunc(s.Sampling.Parameters, func(q ockham.SampledParameter) bool { return q.ESS < 400 }) {
		t.Errorf("got %+v", s.Sampling)
	}
}

func TestForecastContinuesTheCalendar(t *testing.T) {
	p := reloaded(t, fitted(t, asGiven("matern32(length=0.5, scale=100)", 30, ""), example(t, "airline.csv")))
	f := must(p.Forecast(t.Context(), 60, ockham.PredictOptions{}))
	if first, last := p.Inputs()[0].Format(f.Times[0]), p.Inputs()[0].Format(f.Times[59]); first != "1961-01" || last != "1965-12" {
		t.Errorf("the forecast runs from %s to %s", first, last)
	}
	near(t, "mean", f.Mean[:1], predicted(t, p, column(12)).Mean, 1e-12)
	if !warns(f.Warnings, "from 1962-") {
		t.Errorf("want a warning that the forecast is the prior mean, got %q", f.Warnings)
	}
	cyclic := fitted(t, asGiven("periodic(period=1, length=1, scale=100)", 30, ""), example(t, "airline.csv"))
	if f := must(cyclic.Forecast(t.Context(), 60, ockham.PredictOptions{})); len(f.Warnings) > 0 {
		t.Errorf("a cycle never fades, but got %q", f.Warnings)
	}
}

// A faint ripple on a slope can be taken as signal or as noise.
func TestTheDefaultKernelAveragesRivalOptima(t *testing.T) {
	data := waves(40, 1, 1)
	for i := range data.Y {
		x := data.X.At(i, 0)
		data.Y[i] += x/2 + 0.22*math.Sin(14*x) - math.Sin(2*x)
	}
	p := fitted(t, ockham.Model{Likelihood: ockham.Gaussian}, data)
	s := p.Summary()
	if len(s.Candidates) != 2 {
		t.Fatalf("want two optima averaged, got %+v of %+v", s.Candidates, s.Optima)
	}
	var want float64
	for k, c := range s.Candidates {
		want += c.Probability * predicted(t, fitted(t, asGiven(c.Kernel, s.Optima[k].Noise, ""), data), column(4.2)).Mean[0]
	}
	near(t, "mean", predicted(t, p, column(4.2)).Mean, []float64{want}, 1e-12)
	if named := fitted(t, ockham.Model{Kernel: parsed("matern52")}, data).Summary(); named.Candidates != nil || named.Kernel != s.Kernel {
		t.Errorf("a named kernel must use the best optimum alone, got %+v", named)
	}
}

func TestPredictOneIsARowOfPredict(t *testing.T) {
	data, x := waves(300, 2, 1), waves(30, 2, 2).X.(*mat.Dense)
	for _, engine := range []ockham.Engine{ockham.EngineExact, ockham.Sparse(20)} {
		model := asGiven("matern52(length=1, scale=1)", 0.2, ockham.MeanLinear)
		model.Engine = engine
		p := fitted(t, model, data)
		all := predicted(t, p, x)
		if got, want := must(p.PredictOne(x.RawRowView(7))), (ockham.Point{Mean: all.Mean[7], SD: all.SD[7], Lower: all.Lower[7], Upper: all.Upper[7], LatentSD: all.LatentSD[7], Median: all.Median[7]}); got != want {
			t.Errorf("%s: got %+v, want %+v", engine, got, want)
		}
		_, err := p.PredictOne([]float64{1, math.NaN()})
		refused(t, err, "x2 is NaN")
	}
}

func TestPredictOneKeepsItsDigitsPastTheSizeThatItPacks(t *testing.T) {
	p := fitted(t, asGiven("rbf(length=1, scale=1)", 0.1, ""), waves(2050, 2, 1))
	x := waves(5, 2, 2).X.(*mat.Dense)
	if all, one := predicted(t, p, x), must(p.PredictOne(x.RawRowView(3))); one.Mean != all.Mean[3] || one.SD != all.SD[3] {
		t.Errorf("got %+v, want %v ± %v", one, all.Mean[3], all.SD[3])
	}
}
