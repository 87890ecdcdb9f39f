package ockham

import (
	"encoding/json"

	"gonum.org/v1/gonum/mat"
)

// predictionJSON spells out the matrix, which by itself would encode as {}.
type predictionJSON struct {
	Times         []float64   `json:"times,omitempty"`
	Mean          []float64   `json:"mean,omitempty"`
	SD            []float64   `json:"sd,omitempty"`
	Lower         []float64   `json:"lower,omitempty"`
	Upper         []float64   `json:"upper,omitempty"`
	LatentMean    []float64   `json:"latent_mean,omitempty"`
	LatentSD      []float64   `json:"latent_sd,omitempty"`
	Class         []string    `json:"class,omitempty"`
	Probabilities [][]float64 `json:"probabilities,omitempty"`
	Warnings      []string    `json:"warnings,omitempty"`
}

func (out *Prediction) forJSON() predictionJSON {
	if out == nil {
		return predictionJSON{}
	}
	j := predictionJSON{Mean: out.Mean, SD: out.SD, Lower: out.Lower, Upper: out.Upper, LatentMean: out.LatentMean, LatentSD: out.LatentSD, Class: out.Class}
	for i := 0; out.Probabilities != nil && i < len(out.Class); i++ {
		j.Probabilities = append(j.Probabilities, mat.Row(nil, i, out.Probabilities))
	}
	return j
}

// MarshalJSON writes the fields that apply, named as in latent_sd, with the
// probabilities as a list for each row.
func (out *Prediction) MarshalJSON() ([]byte, error) { return json.Marshal(out.forJSON()) }

// MarshalJSON writes the Prediction's fields, with times and any warnings.
func (f Forecast) MarshalJSON() ([]byte, error) {
	j := f.forJSON()
	j.Times, j.Warnings = f.Times, f.Warnings
	return json.Marshal(j)
}
