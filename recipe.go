package ockham

import (
	"encoding/json"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/fit"
	"github.com/ockham-gp/ockham/internal/model/modelfile"
)

// recipe is what a model file keeps so that an update can fit a series as the first fit did.
type recipe struct {
	Model    Model           `json:"model"`
	Seed     uint64          `json:"seed,omitzero"`
	Restarts int             `json:"restarts,omitzero"`
	Budget   int             `json:"budget,omitzero"`
	Chains   int             `json:"chains,omitzero"`
	Draws    int             `json:"draws,omitzero"`
	Holidays string          `json:"holidays,omitzero"`
	Events   []dataset.Event `json:"events,omitzero"`
}

func writeRecipe(m Model, o Options) (json.RawMessage, error) {
	return json.Marshal(recipe{m, o.Seed, o.Restarts, o.Budget, o.Chains, o.Draws, o.Holidays, o.Events})
}

func readRecipe(text json.RawMessage) (fit.Spec, fit.Options, error) {
	var r recipe
	if err := modelfile.Decode(text, &r); err != nil {
		return fit.Spec{}, fit.Options{}, err
	}
	return r.Model.spec(), fit.Options{Seed: r.Seed, Restarts: r.Restarts, Budget: r.Budget, Chains: r.Chains, Draws: r.Draws, Holidays: r.Holidays, Events: r.Events}, nil
}
