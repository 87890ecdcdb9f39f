package ockham_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/basis"
	"github.com/ockham-gp/ockham/kernel"
)

// sizedCounts have the function sin(2x) and sizes from 1 to 40. Negative binomial ones
// have a dispersion of 0.25.
func sizedCounts(l ockham.Likelihood, rows int, seed uint64) ockham.Data {
	source := rand.NewPCG(seed, 0)
	random, x := rand.New(source), mat.NewDense(rows, 1, nil)
	data := ockham.Data{X: x, Y: make([]float64, rows), Size: make([]float64, rows)}
	for i := range rows {
		x.Set(i, 0, 4*random.Float64())
		size, odds := float64(1+random.IntN(40)), math.Exp(math.Sin(2*x.At(i, 0)))
		switch data.Size[i] = size; l {
		case ockham.Binomial:
			data.Y[i] = distuv.Binomial{N: size, P: odds / (1 + odds), Src: source}.Rand()
		case ockham.NegativeBinomial:
			odds *= distuv.Gamma{Alpha: 4, Beta: 4, Src: source}.Rand()
			fallthrough
		default:
			data.Y[i] = distuv.Poisson{Lambda: size * odds, Src: source}.Rand()
		}
	}
	return data
}

func countsAsGiven(l ockham.Likelihood, text string, engine ockham.Engine) ockham.Model {
	return ockham.Model{Likelihood: l, Kernel: parsed(text), Mean: ockham.MeanZero, Engine: engine, Tune: ockham.TuneNone}
}

func ofSize(t *testing.T, p *ockham.Posterior, x mat.Matrix, size float64) *ockham.Prediction {
	rows, _ := x.Dims()
	return must(p.Predict(t.Context(), x, ockham.PredictOptions{Size: slices.Repeat([]float64{size}, rows)}))
}

// Whole-number bounds hold more than their 95%, so the coverage is also taken with
// each end counted as half inside.
func TestIntervalsOfSizedCountsCover(t *testing.T) {
	for _, l := range []ockham.Likelihood{ockham.Poisson, ockham.NegativeBinomial, ockham.Binomial} {
		const fits, tested = 4, 400
		var inside, onAnEnd, dispersion float64
		for seed := range uint64(fits) {
			p := must(ockham.Fit(t.Context(), ockham.Model{Likelihood: l}, sizedCounts(l, 100, seed), ockham.Options{Restarts: -1}))
			test, parameters := sizedCounts(l, tested, 100+seed), p.Summary().Parameters
			got := must(p.PredictData(t.Context(), test, ockham.PredictOptions{}))
			for i, y := range test.Y {
				ends := []float64{0, got.Lower[i], got.Median[i], got.Upper[i]}
				if !slices.IsSorted(ends) || slices.ContainsFunc(ends, func(v float64) bool { return v != math.Trunc(v) }) || l == ockham.Binomial && got.Upper[i] > test.Size[i] {
					t.Fatalf("%s gives %v at a size of %g", l, ends[1:], test.Size[i])
				}
				if got.Lower[i] <= y && y <= got.Upper[i] {
					inside += 1.0 / fits / tested
				}
				if y == got.Lower[i] || y == got.Upper[i] {
					onAnEnd += 1.0 / fits / tested
				}
			}
			dispersion += parameters[len(parameters)-1].Value / fits
		}
		if inside < 0.94 || inside-onAnEnd/2 > 0.96 {
			t.Errorf("%s: the intervals hold %.3f of new rows, with %.3f on an end", l, inside, onAnEnd)
		}
		if l == ockham.NegativeBinomial && math.Abs(dispersion-0.25) > 0.05 {
			t.Errorf("the dispersion is %g, want 0.25", dispersion)
		}
	}
}

// Bliss's beetles, with the usual maximum-likelihood estimates and their standard errors.
func TestBinomialRegressionMatchesTheTextbook(t *testing.T) {
	data := ockham.Data{
		X:    column(1.6907, 1.7242, 1.7552, 1.7842, 1.8113, 1.8369, 1.8610, 1.8839),
		Size: []float64{59, 60, 62, 56, 63, 59, 62, 60},
		Y:    []float64{6, 13, 18, 28, 52, 53, 61, 60},
	}
	w := fitted(t, ockham.Model{Likelihood: ockham.Binomial, Basis: basis.Linear(), Prior: basis.Normal(kernel.Fixed(1e4))}, data).Summary().Weights
	near(t, "weights", []float64{w[0].Mean, w[1].Mean, w[0].SD, w[1].SD}, []float64{-60.72, 34.27, 5.18, 2.91}, 1e-3)
}

// A row of several trials is so many rows of one, and an exposure is the sum of its parts.
// Expectation propagation alone tells them apart, since it has a site for each row.
func TestASizedRowEqualsItsUnits(t *testing.T) {
	for _, c := range []struct{ sized, single ockham.Likelihood }{{ockham.Binomial, ockham.Logistic}, {ockham.Poisson, ockham.Poisson}} {
		data, at := sizedCounts(c.sized, 6, 1), column(0.3, 2, 3.5)
		var x, y []float64
		var arrangements float64
		logFactorial := func(v float64) float64 { return math.Log(math.Gamma(v + 1)) }
		for i, size := range data.Size {
			units, count := make([]float64, int(size)), data.Y[i]
			if c.sized == ockham.Binomial {
				floats.AddConst(1, units[:int(count)])
				arrangements += logFactorial(size) - logFactorial(count) - logFactorial(size-count)
			} else {
				units[0], arrangements = count, arrangements+count*math.Log(size)
			}
			x, y = append(x, slices.Repeat([]float64{data.X.At(i, 0)}, len(units))...), append(y, units...)
		}
		for _, how := range []struct {
			kernel    string
			engine    ockham.Engine
			tolerance float64
		}{{"rbf(length=0.5, scale=1)", ockham.EngineLaplace, 1e-6}, {"linear(scale=1, offset=1)", ockham.EngineLaplace, 1e-6}, {"rbf(length=0.5, scale=1)", ockham.Sparse(6), 2e-3}} {
			p := fitted(t, countsAsGiven(c.sized, how.kernel, how.engine), data)
			q := fitted(t, countsAsGiven(c.single, how.kernel, how.engine), ockham.Data{X: column(x...), Y: y})
			got, want := ofSize(t, p, at, 7), predicted(t, q, at)
			near(t, string(c.sized)+" "+string(how.engine),
				slices.Concat(got.LatentMean, got.LatentSD, []float64{p.Summary().LogEvidence}),
				slices.Concat(want.LatentMean, want.LatentSD, []float64{q.Summary().LogEvidence + arrangements}), how.tolerance)
		}
	}
}

// With a constant function the posterior is one integral.
func TestSizedCountsMatchQuadrature(t *testing.T) {
	for l, mass := range map[ockham.Likelihood]func(y, size, f float64) float64{
		ockham.Poisson:  func(y, size, f float64) float64 { return distuv.Poisson{Lambda: size * math.Exp(f)}.Prob(y) },
		ockham.Binomial: func(y, size, f float64) float64 { return distuv.Binomial{N: size, P: 1 / (1 + math.Exp(-f))}.Prob(y) },
		ockham.NegativeBinomial: func(y, size, f float64) float64 { // at its starting shape of 5
			p := 5 / (5 + size*math.Exp(f))
			return (y + 1) * (y + 2) * (y + 3) * (y + 4) / 24 * math.Pow(p, 5) * math.Pow(1-p, y)
		},
	} {
		data := sizedCounts(l, 5, 1)
		var evidence, mean float64
		for f := -6.0; f < 6; f += 0.01 {
			weight, unit := 0.01*distuv.UnitNormal.Prob(f), math.Exp(f)
			for i, y := range data.Y {
				weight *= mass(y, data.Size[i], f)
			}
			if l == ockham.Binomial {
				unit /= 1 + unit
			}
			evidence, mean = evidence+weight, mean+weight*12*unit
		}
		p := fitted(t, countsAsGiven(l, "constant(scale=1)", ockham.EngineEP), data)
		near(t, string(l), []float64{p.Summary().LogEvidence, ofSize(t, p, column(1), 12).Mean[0]}, []float64{math.Log(evidence), mean / evidence}, 1e-3)
	}
}

func TestTheUnitOfExposureChangesNoAnswer(t *testing.T) {
	model, years, days := ockham.Model{Likelihood: ockham.NegativeBinomial}, sizedCounts(ockham.NegativeBinomial, 40, 1), sizedCounts(ockham.NegativeBinomial, 40, 1)
	floats.Scale(365, days.Size)
	got, want := ofSize(t, fitted(t, model, days), column(1, 9), 730), ofSize(t, fitted(t, model, years), column(1, 9), 2)
	near(t, "prediction", slices.Concat(got.Mean, got.SD, got.Lower, got.Upper), slices.Concat(want.Mean, want.SD, want.Lower, want.Upper), 1e-5)
}

func TestSizesAreKeptAndAdded(t *testing.T) {
	for _, l := range []ockham.Likelihood{ockham.NegativeBinomial, ockham.Binomial} {
		model, all := countsAsGiven(l, "rbf(length=1, scale=1)", ockham.EngineLaplace), sizedCounts(l, 30, 1)
		part := func(from, to int) ockham.Data {
			return ockham.Data{X: all.X.(*mat.Dense).Slice(from, to, 0, 1), Y: all.Y[from:to], Size: all.Size[from:to]}
		}
		updated := must(reloaded(t, fitted(t, model, part(0, 20))).Update(t.Context(), part(20, 30)))
		got, want := ofSize(t, reloaded(t, updated), all.X, 9), ofSize(t, fitted(t, model, all), all.X, 9)
		near(t, "prediction", slices.Concat(got.Mean, got.Upper), slices.Concat(want.Mean, want.Upper), 1e-9)
		near(t, "sizes", updated.Training().Size, all.Size, 0)

		held := reloaded(t, must(ockham.Fit(t.Context(), model, all, ockham.Options{Holdout: 0.3})))
		test, _ := held.HeldOut()
		scores, training := must(held.Score(t.Context(), test)), held.Training()
		naive := floats.ScaleTo(make([]float64, len(test.Y)), floats.Sum(training.Y)/floats.Sum(training.Size), test.Size)
		near(t, "scores", []float64{scores.NLPD, scores.Baseline.MAE}, []float64{held.Summary().Holdout.NLPD, floats.Distance(naive, test.Y, 1) / float64(len(naive))}, 1e-12)
	}
}

func TestABacktestsBaselineRepeatsTheRate(t *testing.T) {
	data := ockham.Data{X: column(1, 2, 3, 4, 5, 6), Y: []float64{3, 15, 6, 21, 3, 27}, Size: []float64{1, 5, 2, 7, 1, 9}}
	v := must(ockham.Backtest(t.Context(), countsAsGiven(ockham.Poisson, "rbf", ""), data, ockham.Origins{Count: 2, Horizon: 1, Season: 1}, ockham.Options{}))
	near(t, "the baseline's error", []float64{v.Baseline.RMSE}, []float64{0}, 1e-12)
}

func TestSizesAreRefusedWhereTheyDoNotBelong(t *testing.T) {
	x, y := column(1, 2, 3), []float64{0, 2, 1}
	with := func(size ...float64) ockham.Data { return ockham.Data{X: x, Y: y, Size: size} }
	fitting := func(l ockham.Likelihood, data ockham.Data) error {
		_, err := ockham.Fit(t.Context(), ockham.Model{Likelihood: l}, data, ockham.Options{})
		return err
	}
	refused(t, fitting("", with(1, 2, 3)), "which only counts have")
	refused(t, fitting(ockham.Poisson, with(1, 2)), "2 values for 3 rows")
	refused(t, fitting(ockham.Poisson, with(1, math.Inf(1), 3)), "row 2 of size is +Inf")
	if e, ok := errors.AsType[ockham.Error](fitting(ockham.Binomial, with(3, 1, 3))); !ok || !errors.Is(e, ockham.ErrBadData) {
		t.Errorf("too many successes give %v", e)
	} else if row, name := e.Place(); row != 2 || name != "y" {
		t.Errorf("too many successes are at row %d of %s", row, name)
	}

	model := countsAsGiven(ockham.Poisson, "rbf", "")
	sized, plain := fitted(t, model, with(1, 2, 3)), fitted(t, model, with())
	for words, try := range map[string]struct {
		*ockham.Posterior
		ockham.Data
	}{"needs each row's exposure": {sized, with()}, "fitted with no exposure": {plain, with(1, 2, 3)}, "row 3 of size is 0": {sized, with(1, 2, 0)}} {
		_, predictErr := try.PredictData(t.Context(), try.Data, ockham.PredictOptions{})
		_, scoreErr := try.Score(t.Context(), try.Data)
		_, updateErr := try.Update(t.Context(), try.Data)
		for _, err := range []error{predictErr, scoreErr, updateErr} {
			refused(t, err, words)
		}
	}
	_, err := sized.PredictOne([]float64{1})
	refused(t, err, "use Predict")
}
