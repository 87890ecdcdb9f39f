package figure_test

import (
	"errors"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/figure"
	"github.com/ockham-gp/ockham/gaussian"
	"github.com/ockham-gp/ockham/kernel"
)

// This package is the only one that can reach every function that takes a matrix.
func TestEveryEntryRefusesANilMatrix(t *testing.T) {
	ctx, line, y := t.Context(), mat.NewVecDense(4, []float64{1, 2, 3, 4}), []float64{1, 3, 2, 4}
	k, err := kernel.Parse("rbf")
	model, options := ockham.Model{Kernel: k, Tune: ockham.TuneNone}, ockham.Options{}
	p, fitErr := ockham.Fit(ctx, model, ockham.Data{X: line, Y: y}, options)
	classifier, classifyErr := ockham.Fit(ctx, model, ockham.Data{X: line, Labels: []string{"a", "a", "b", "b"}}, options)
	if err := errors.Join(err, fitErr, classifyErr); err != nil {
		t.Fatal(err)
	}
	failure := func(_ any, err error) error { return err }
	for _, x := range []mat.Matrix{
		nil, (*mat.Dense)(nil), (*mat.VecDense)(nil), (*mat.SymDense)(nil), (*mat.DiagDense)(nil), (*mat.TriDense)(nil),
		(*mat.SymBandDense)(nil), (*mat.Cholesky)(nil), (*mat.Dense)(nil).T(), (*mat.VecDense)(nil).TVec(), &mat.VecDense{}, &mat.SymDense{},
	} {
		data := ockham.Data{X: x, Y: y}
		covariance, _ := x.(mat.Symmetric)
		results := map[string]error{
			"Fit":                failure(ockham.Fit(ctx, model, data, options)),
			"Compare":            failure(ockham.Compare(ctx, []ockham.Model{model, {}}, data, options)),
			"CrossValidate":      failure(ockham.CrossValidate(ctx, model, data, ockham.Folds{}, options)),
			"Backtest":           failure(ockham.Backtest(ctx, model, data, ockham.Origins{Horizon: 1}, options)),
			"RegularizationPath": failure(ockham.RegularizationPath(ctx, ockham.Model{}, data, nil, options)),
			"DrawPrior":          failure(ockham.DrawPrior(ctx, k, x, ockham.DrawOptions{})),
			"Align":              failure(p.Align(data)),
			"Score":              failure(p.Score(ctx, data)),
			"Sums":               failure(p.Sums(ctx, data)),
			"Update":             failure(p.Update(ctx, data)),
			"Predict":            failure(p.Predict(ctx, x, ockham.PredictOptions{})),
			"Joint":              failure(p.Joint(ctx, x)),
			"Draw":               failure(p.Draw(ctx, x, ockham.DrawOptions{})),
			"Components":         failure(p.Components(ctx, x)),
			"Slopes":             failure(p.Slopes(ctx, x)),
			"Kernel.Matrix":      failure(k.Matrix(x)),
			"gaussian.New":       failure(gaussian.New(y, covariance)),
			"figure.New":         failure(figure.New(ctx, p, figure.Options{Test: &data})),
		}
		if x != nil { // which leaves the loss out
			results["Loss"] = failure(classifier.Predict(ctx, line, ockham.PredictOptions{Loss: x}))
		}
		for entry, err := range results {
			if err == nil {
				t.Errorf("%s accepted %T", entry, x)
			}
		}
	}
}
