package ockham_test

import (
	"encoding/json"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
)

func TestJSONHasWhatApplies(t *testing.T) {
	numbers := &ockham.Prediction{Mean: []float64{1}, SD: []float64{2}, Lower: []float64{3}, Upper: []float64{4}, LatentMean: []float64{5}, LatentSD: []float64{6}}
	scores := ockham.Scores{Rows: 2, RegressionScores: ockham.RegressionScores{MAE: 1}}
	const scored = `"rows":2,"rmse":0,"mae":1,"nlpd":0,"coverage95":0`
	for want, value := range map[string]any{
		`{"class":["b"],"probabilities":[[0.25,0.75]]}`:                                                                &ockham.Prediction{Class: []string{"b"}, Probabilities: mat.NewDense(1, 2, []float64{0.25, 0.75})},
		`{"times":[9],"mean":[1],"sd":[2],"lower":[3],"upper":[4],"latent_mean":[5],"latent_sd":[6],"warnings":["w"]}`: ockham.Forecast{Times: []float64{9}, Prediction: numbers, Warnings: []string{"w"}},
		`{` + scored + `,"method":"backtest","folds":[{` + scored + `}],"horizon":3,"baseline":{"season":4,"rmse":0,"mae":0},"warnings":[]}`: ockham.Validation{
			Scores: scores, Method: "backtest", Folds: []ockham.Scores{scores}, Horizon: 3, Baseline: &ockham.Baseline{Season: 4}, Warnings: []string{},
		},
	} {
		if got := string(must(json.Marshal(value))); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
