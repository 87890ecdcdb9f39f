package ockham_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/kernel"
	"github.com/ockham-gp/ockham/table"
)

func TestErrorsHaveOneKind(t *testing.T) {
	failure := func(_ any, err error) error { return err }
	fit := func(model ockham.Model, data ockham.Data) error {
		return failure(ockham.Fit(t.Context(), model, data, ockham.Options{}))
	}
	data, gap := waves(8, 1, 1), waves(8, 1, 1)
	gap.Y[4], gap.Target = math.NaN(), "yield"
	p := fitted(t, ockham.Model{}, data)
	negative := kernel.Custom(kernel.Definition{Name: "negative", Func: func(_, _, _ []float64) float64 { return -1 }}, kernel.Own{})
	kinds := []error{ockham.ErrBadData, ockham.ErrBadModel, ockham.ErrTooLarge, ockham.ErrNotConverged}
	for want, failures := range map[error][]error{
		ockham.ErrBadData: {
			fit(ockham.Model{}, gap), fit(ockham.Model{Likelihood: ockham.Poisson}, data),
			failure(p.Predict(t.Context(), mat.NewDense(1, 2, nil), ockham.PredictOptions{})), failure(p.Update(t.Context(), gap)),
			failure(table.Read(t.Context(), strings.NewReader(""), "empty", table.Options{})),
		},
		ockham.ErrBadModel: {
			fit(ockham.Model{Engine: "none"}, data), fit(ockham.Model{Kernel: parsed("rbf(on=[absent])")}, data), failure(p.Weights(t.Context())),
			failure(ockham.Read(t.Context(), strings.NewReader("ockham-model 99\n"), ockham.LoadOptions{})),
		},
		ockham.ErrTooLarge:     {failure(p.Draw(t.Context(), data.X, ockham.DrawOptions{Count: 1 << 50}))},
		ockham.ErrNotConverged: {fit(ockham.Model{Kernel: negative, Noise: kernel.Fixed(0.01), Tune: ockham.TuneNone}, data)},
	} {
		for _, err := range failures {
			e, ok := errors.AsType[ockham.Error](err)
			if !ok || !errors.Is(e.Kind(), want) || slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) != errors.Is(want, kind) }) {
				t.Errorf("%v is not %v alone", err, want)
			}
		}
	}
	e, _ := errors.AsType[ockham.Error](fit(ockham.Model{}, gap))
	if row, column := e.Place(); row != 5 || column != "yield" {
		t.Errorf("the gap is placed in row %d of %s", row, column)
	}
}
