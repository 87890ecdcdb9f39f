package ockham_test

import (
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/basis"
	"github.com/ockham-gp/ockham/kernel"
)

// These tests hold docs/scikit-learn.md to the figures of scikit-learn 1.9.1.

// scikitRows returns rows drawn by NumPy's default_rng(1), and two more to
// predict. The standard deviation of y, over n, is 2.114440923.
func scikitRows() (data ockham.Data, at *mat.Dense) {
	return ockham.Data{
		X: mat.NewDense(24, 2, []float64{
			2.05, 3.8, 0.58, 3.79, 1.25, 1.69, 3.31, 1.64, 2.2, 0.11, 3.01, 2.15,
			1.32, 3.15, 1.21, 1.81, 0.54, 1.61, 0.81, 1.05, 3, 1.12, 1.94, 3.92,
			3.85, 2.9, 2.16, 1.11, 0.64, 3.88, 2.06, 0.46, 2.49, 3.11, 2.45, 3.67,
			0.16, 2.11, 1.84, 0.25, 2.57, 3.41, 2.37, 1.04, 3.36, 2.04, 2.04, 3.01,
		}),
		Y: []float64{
			5.01, 8.8, 6.15, 5.4, 0.96, 4.85, 6.96, 6.39, 6.05, 6.32, 3.56, 5.2,
			7.78, 2.28, 8.88, 1.51, 3.85, 4.76, 5.6, 2.3, 4.82, 1.55, 5.96, 4.76,
		},
	}, mat.NewDense(2, 2, []float64{1, 2.5, 4.5, 0.5})
}

func TestRegressorEqualsScikitLearns(t *testing.T) {
	plain, at := scikitRows()
	line, known := plain, plain
	line.X = mat.NewDense(24, 1, mat.Col(nil, 0, plain.X))
	known.NoiseSD = []float64{
		0.46, 0.27, 0.34, 0.11, 0.37, 0.47, 0.43, 0.45, 0.36, 0.2, 0.41, 0.18,
		0.43, 0.13, 0.43, 0.17, 0.25, 0.23, 0.38, 0.17, 0.26, 0.1, 0.2, 0.27,
	}
	regression := func(text, noise string, mean ockham.Mean, tune ockham.Tuning) ockham.Model {
		return ockham.Model{Kernel: must(kernel.Parse(text)), Noise: must(kernel.ParseParam(noise)), Mean: mean, Tune: tune}
	}
	// Each wants the evidence, less n·log sd(y) under normalize_y, then the means
	// and return_std. scikit-learn tuned with 20 restarts, or had optimizer=None.
	for _, c := range []struct {
		peer  string
		data  ockham.Data
		model ockham.Model
		want  []float64
	}{
		{"ConstantKernel(1) * RBF(1)", plain,
			regression("rbf(length=1, scale=1)", "fixed(1e-5)", ockham.MeanZero, ockham.TuneNone),
			[]float64{-480.6655166, 6.840614233, 4.591247374, 0.08352203147, 0.8520904022}},
		{"ConstantKernel(4) * RBF([1, 2]), alpha=0.09", plain,
			regression("rbf(length=[1, 2], scale=2)", "fixed(0.3)", ockham.MeanZero, ockham.TuneNone),
			[]float64{-37.70395985, 7.514377014, 3.628383637, 0.2639856483, 1.636444302}},
		{"RBF(1.5), alpha=0.09", plain,
			regression("rbf(length=1.5, scale=fixed(1))", "fixed(0.3)", ockham.MeanZero, ockham.TuneNone),
			[]float64{-120.4962987, 6.876144843, 3.274780468, 0.2067168288, 0.7605000257}},
		{"Matern(1.5, nu=0.5), alpha=0.09", plain,
			regression("matern12(length=1.5, scale=fixed(1))", "fixed(0.3)", ockham.MeanZero, ockham.TuneNone),
			[]float64{-97.17447421, 6.340472086, 1.956580082, 0.6583291427, 0.9264509247}},
		{"Matern(1.5, nu=1.5), alpha=0.09", plain,
			regression("matern32(length=1.5, scale=fixed(1))", "fixed(0.3)", ockham.MeanZero, ockham.TuneNone),
			[]float64{-95.83384225, 6.733325576, 2.267915933, 0.410111196, 0.8791813477}},
		{"Matern(1.5, nu=2.5), alpha=0.09", plain,
			regression("matern52(length=1.5, scale=fixed(1))", "fixed(0.3)", ockham.MeanZero, ockham.TuneNone),
			[]float64{-99.65080109, 6.833042767, 2.539395538, 0.320239474, 0.8506699119}},
		{"RationalQuadratic(1.5, alpha=0.7), alpha=0.09", plain,
			regression("rq(length=1.5, alpha=0.7, scale=fixed(1))", "fixed(0.3)", ockham.MeanZero, ockham.TuneNone),
			[]float64{-98.90105304, 6.787219906, 3.590974596, 0.266599386, 0.7350283054}},
		{"DotProduct(2), alpha=0.09", plain,
			regression("linear(offset=2, scale=fixed(1))", "fixed(0.3)", ockham.MeanZero, ockham.TuneNone),
			[]float64{-303.9559219, 5.900221305, 1.565771982, 0.0870882229, 0.1874135393}},
		{"DotProduct(2) ** 3, alpha=0.09", plain,
			regression("polynomial(degree=3, offset=2, scale=fixed(1))", "fixed(0.3)", ockham.MeanZero, ockham.TuneNone),
			[]float64{-57.03157576, 6.844305866, 18.32391422, 0.2152147339, 2.450298431}},
		{"ConstantKernel(4) + RBF(1), alpha=0.09", plain,
			regression("constant(scale=2) + rbf(length=1, scale=fixed(1))", "fixed(0.3)", ockham.MeanZero, ockham.TuneNone),
			[]float64{-45.9571346, 6.923516687, 5.691387707, 0.3303860527, 1.002819831}},
		{"ExpSineSquared(1.2, periodicity=3), alpha=0.09", line,
			regression("periodic(period=3, length=1.2, scale=fixed(1))", "fixed(0.3)", ockham.MeanZero, ockham.TuneNone),
			[]float64{-225.1394534, 7.183650296, 5.486208813, 0.1740611497, 0.2255466134}},
		{"RBF(1), alpha=sd**2", known,
			regression("rbf(length=1, scale=fixed(1))", "fixed(0)", ockham.MeanZero, ockham.TuneNone),
			[]float64{-111.0222634, 6.772259179, 1.833337884, 0.3739216088, 0.9309170067}},
		{"RBF(1) + WhiteKernel(0.09)", plain,
			regression("rbf(length=1, scale=fixed(1))", "0.3", ockham.MeanZero, ockham.TuneNone),
			[]float64{-109.2540597, 6.882876674, 1.643412512, 0.4462535033, 0.9844312485}},
		{"ConstantKernel(4) * RBF(1), alpha=0.09, normalize_y=True", plain,
			regression("rbf(length=1, scale=4.2288818459)", "fixed(0.63433227689)", ockham.MeanAverage, ockham.TuneNone),
			[]float64{-39.10968951, 7.076703938, 5.666288093, 1.042182861, 3.888659269}},
		{"RBF(1), alpha=sd**2", known,
			regression("rbf(length=1, scale=fixed(1))", "fixed(0)", ockham.MeanZero, ockham.TuneEvidence),
			[]float64{-110.1766237, 6.851579306, 2.252534345, 0.3405356003, 0.9031130965}},
		{"RBF(1), alpha=0.09, normalize_y=True", plain,
			regression("rbf(length=1, scale=fixed(2.114440923))", "fixed(0.63433227689)", ockham.MeanAverage, ockham.TuneEvidence),
			[]float64{-34.58149656, 6.929737447, 5.497702221, 0.6508840523, 1.947104102}},
		{"RBF(1), alpha=0.09", plain,
			regression("rbf(length=1, scale=fixed(1))", "fixed(0.3)", ockham.MeanZero, ockham.TuneEvidence),
			[]float64{-107.0457068, 6.962374923, 2.257295603, 0.2788528323, 0.892090421}},
		{"ConstantKernel() * RBF(1, 'fixed') + WhiteKernel()", plain,
			regression("rbf(length=fixed(1))", "auto", ockham.MeanZero, ockham.TuneEvidence),
			[]float64{-38.07051215, 6.958309242, 2.398125007, 0.6961291162, 3.298154485}},
		{"ConstantKernel() * RBF([1, 1]) + WhiteKernel(), normalize_y=True", plain,
			regression("rbf", "auto", ockham.MeanAverage, ockham.TuneEvidence),
			[]float64{-20.9330836, 7.43072742, 6.606918358, 0.2608328246, 1.950736131}},
	} {
		p := must(ockham.Fit(t.Context(), c.model, c.data, ockham.Options{Restarts: 5}))
		out := must(p.Predict(t.Context(), at.Slice(0, 2, 0, len(p.Inputs())), ockham.PredictOptions{}))
		sd, tolerance := out.LatentSD, 1e-8
		if strings.Contains(c.peer, "WhiteKernel") {
			sd = out.SD
		}
		if c.model.Tune == ockham.TuneEvidence {
			tolerance = 1e-4 // the two optimizers stop at different points
		}
		near(t, c.peer, []float64{p.Summary().LogEvidence, out.Mean[0], out.Mean[1], sd[0], sd[1]}, c.want, tolerance)
	}

	p := must(ockham.Fit(t.Context(), regression("rbf(length=1, scale=1)", "fixed(0.3)", ockham.MeanZero, ockham.TuneNone), plain, ockham.Options{}))
	near(t, "return_cov", mat.Row(nil, 0, must(p.Joint(t.Context(), at)).Covariance()), []float64{0.1091421891, -0.00488119094}, 1e-8)
}

func TestClassifierEqualsScikitLearns(t *testing.T) {
	data, at := scikitRows()
	// The kernel is ConstantKernel(4) * RBF(1). Each wants the evidence, summed over
	// three classes, then the probabilities of a, which scikit-learn approximates.
	for _, c := range []struct {
		labels string
		engine ockham.Engine
		tune   ockham.Tuning
		want   []float64
	}{
		{"abbbaabbbbabbabaaabaaaba", "laplace", ockham.TuneNone, []float64{-13.63012025, 0.1894612985, 0.4739587978}},
		{"abbbaabbbbabbabaaabaaaba", "laplace", ockham.TuneEvidence, []float64{-12.10554968, 0.2049809689, 0.4262932789}},
		{"bccbabccccabcacaabbababb", "one-vs-rest(over=laplace)", ockham.TuneNone, []float64{-39.00148168, 0.1273528377, 0.3437364233}},
	} {
		model := ockham.Model{Kernel: must(kernel.Parse("rbf(length=1, scale=2)")), Mean: ockham.MeanZero, Likelihood: ockham.Logistic, Engine: c.engine, Tune: c.tune}
		p := must(ockham.Fit(t.Context(), model, ockham.Data{X: data.X, Labels: strings.Split(c.labels, "")}, ockham.Options{}))
		near(t, "evidence", []float64{p.Summary().LogEvidence}, c.want[:1], 1e-7)
		near(t, "predict_proba", mat.Col(nil, 0, must(p.Predict(t.Context(), at, ockham.PredictOptions{})).Probabilities), c.want[1:], 1e-4)
	}
}

func TestLinearModelsEqualScikitLearns(t *testing.T) {
	data, at := scikitRows()
	centred := func(x mat.Matrix) *mat.Dense {
		var out mat.Dense
		out.Apply(func(_, j int, v float64) float64 { return v - stat.Mean(mat.Col(nil, j, data.X), nil) }, x)
		return &out
	}
	// Each wants the predictions without an intercept, and with one.
	for _, c := range []struct {
		peer, prior   string
		tolerance     float64
		without, with []float64
	}{
		{"LinearRegression()", "flat", 1e-08, []float64{4.796851795, 2.333475836}, []float64{5.91253939, 1.548936771}},
		{"Ridge(alpha=2)", "ridge(lambda=2)", 1e-08, []float64{4.714632423, 2.469723515}, []float64{5.850915265, 1.763515414}},
		{"Lasso(alpha=0.25, tol=1e-14)", "lasso(lambda=12)", 1e-08, []float64{4.726434804, 2.138933603}, []float64{5.61941772, 2.462772638}},
		{"BayesianRidge(tol=1e-12)", "normal(sd=1)", 0.001, []float64{4.693900106, 2.502279241}, []float64{5.81531083, 1.888447691}},
		{"ARDRegression(tol=1e-12)", "normal(sd=[1, 1])", 0.001, []float64{4.916903676, 1.389740376}, []float64{5.731003315, 2.073858228}},
	} {
		predict := func(mean ockham.Mean, x, at mat.Matrix) []float64 {
			model := ockham.Model{Basis: must(basis.Parse("linear(constant=no)")), Prior: must(basis.ParsePrior(c.prior)), Mean: mean}
			if strings.HasPrefix(c.prior, "normal") {
				model.Tune = ockham.TuneEvidence
			}
			p := must(ockham.Fit(t.Context(), model, ockham.Data{X: x, Y: data.Y}, ockham.Options{}))
			return must(p.Predict(t.Context(), at, ockham.PredictOptions{})).Mean
		}
		near(t, c.peer+" without an intercept", predict("", data.X, at), c.without, c.tolerance)
		near(t, c.peer, predict(ockham.MeanAverage, centred(data.X), centred(at)), c.with, c.tolerance)
	}
}

// The figures are the root mean square errors of cross_validate(LinearRegression()).
func TestValidationEqualsScikitLearns(t *testing.T) {
	data, _ := scikitRows()
	model := ockham.Model{Basis: basis.Linear(), Prior: basis.Flat()}
	each := must(ockham.CrossValidate(t.Context(), model, data, ockham.Folds{LeaveOneOut: true}, ockham.Options{}))
	near(t, "LeaveOneOut()", []float64{each.RMSE}, []float64{1.746221221}, 1e-8)

	times := mat.NewDense(len(data.Y), 1, nil)
	times.Apply(func(i, _ int, _ float64) float64 { return float64(i) }, times)
	rolling := must(ockham.Backtest(t.Context(), model, ockham.Data{X: times, Y: data.Y}, ockham.Origins{Count: 3, Horizon: 4}, ockham.Options{}))
	near(t, "TimeSeriesSplit(3, test_size=4)", []float64{rolling.RMSE}, []float64{2.2395847}, 1e-8)
}
