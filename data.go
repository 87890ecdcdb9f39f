package ockham

import (
	"slices"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/model"
)

// Data is a set of observations; see [dataset.Data] for its fields.
type Data = dataset.Data

// Align returns the data in the model's terms, so that its X can go to Predict
// and the other methods that take a bare matrix. Methods that take Data align it
// themselves. No target is needed.
//
// Each [dataset.Series] and each table numbers its own levels and counts from its
// own first date. Align finds the model's inputs among data.Inputs by name, in
// any order and case, drops the others, and recodes levels and dates. A lone date
// matches a lone date whatever its name. If data.Inputs is nil, X is taken to be
// in the model's terms already.
//
// It fails if an input is absent, or is of another kind or unit than in training.
func (p *Posterior) Align(data Data) (Data, error) {
	x, err := model.Of(p).Data.Aligned(data)
	if err != nil {
		return Data{}, err
	}
	data.X, data.Inputs = x.Matrix(), p.Inputs()
	return data, nil
}

// Inputs describes the columns that the model predicts from, in order.
func (p *Posterior) Inputs() []dataset.Column { return model.Of(p).Data.Inputs() }

// Classes returns a classifier's labels in order, and nil for any other model.
func (p *Posterior) Classes() []string { return slices.Clone(model.Of(p).Data.Classes) }

// Training returns a copy of the training rows. An engine that does not need
// them to predict keeps a sample of at most 5,000.
func (p *Posterior) Training() Data { return model.Of(p).Data.Copy() }

// HeldOut returns a copy of the rows that Options.Holdout kept back, or of a
// sample of 5,000 of them, and whether there are any.
func (p *Posterior) HeldOut() (Data, bool) {
	if rows := model.Of(p).HeldOut; rows != nil {
		return rows.Copy(), true
	}
	return Data{}, false
}

// TakesGaps reports whether an input may be NaN in the rows to predict or to add. The
// band of such a row is wider by what the gap hides. See [Model.IsAutomatic].
//
//	layout := table.Layout{Inputs: p.Inputs(), Gaps: p.TakesGaps()}
func (p *Posterior) TakesGaps() bool { return model.Of(p).Data.Gaps }
