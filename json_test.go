package ockham_test

import (
	"encoding/json"
	"math"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/basis"
	"github.com/ockham-gp/ockham/kernel"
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

func TestResultsSurviveJSONByValueAndByPointer(t *testing.T) {
	ctx, data, x, none := t.Context(), waves(20, 1, 1), column(0.5, 1.5), ockham.Options{}
	model := asGiven("rbf(length=1, scale=1) + linear", 0.1, ockham.MeanZero)
	p, lasso := fitted(t, model, data), ockham.Model{Basis: basis.Linear(), Prior: basis.Lasso(basis.Penalty{})}
	labels := ockham.Data{X: column(1, 2, 3, 4), Labels: []string{"a", "a", "b", "b"}}
	classifier := fitted(t, ockham.Model{}, labels)
	surface := must(p.Surface(ctx, ockham.Axis{Name: "noise", Values: []float64{1, 2}}, ockham.Axis{Name: "rbf.length", Values: []float64{3}}))
	surface.LogEvidence.Set(1, 0, math.Inf(-1))
	forecast := must(p.Forecast(ctx, 2, ockham.PredictOptions{}))
	forecast.Data, forecast.Keys = ockham.Data{}, [][]string{{"a"}, {"b"}} // JSON leaves the Data out
	spelledAsInGo := regexp.MustCompile(`"\w*[A-Z]\w*":|\{\}`)
	for _, result := range []any{
		predicted(t, p, x), predicted(t, classifier, x), forecast, new(must(p.PredictOne([]float64{1}))),
		must(p.Slopes(ctx, x)), surface, &must(p.Components(ctx, x))[0], new(p.Summary()), new(fitted(t, lasso, data).Summary()),
		must(p.Score(ctx, data)), must(classifier.Score(ctx, labels)), must(ockham.RegularizationPath(ctx, lasso, data, []float64{1}, none)),
		must(ockham.CrossValidate(ctx, model, data, ockham.Folds{Count: 2}, none)), must(ockham.Backtest(ctx, model, data, ockham.Origins{}, none)),
		&lasso, &model, &ockham.Model{}, &ockham.Model{Basis: basis.Polynomial(2), Prior: basis.Normal(kernel.Fixed(1, 2, 3)), Noise: kernel.LogNormal(1, 2)},
	} {
		value, text := reflect.ValueOf(result).Elem(), must(json.Marshal(result))
		if byValue := must(json.Marshal(value.Interface())); string(byValue) != string(text) || spelledAsInGo.Match(text) && !value.IsZero() {
			t.Errorf("%T is %s, and by value %s", result, text, byValue)
		}
		read := reflect.New(value.Type()).Interface()
		if err := json.Unmarshal(text, read); err != nil || !reflect.DeepEqual(read, result) {
			t.Errorf("%s was read as\n%+v (%v), want\n%+v", text, read, err, result)
		}
	}
}

func TestJSONRefusesWhatItCannotRead(t *testing.T) {
	refused(t, json.Unmarshal([]byte(`{"mean":[[1,2],[3]]}`), new(ockham.Slopes)), "row 2")
	refused(t, json.Unmarshal([]byte(`{"probabilities":[[]]}`), new(ockham.Prediction)), "row 1")
	refused(t, json.Unmarshal([]byte(`{"kernel":"mine(width=2)"}`), new(ockham.Model)), `"mine"`)
}

func TestASummaryHasNoPlaceholders(t *testing.T) {
	squares := reloaded(t, fitted(t, ockham.Model{Basis: basis.Linear(), Prior: basis.Flat()}, waves(9, 1, 1))).Summary()
	text := string(must(json.Marshal(squares)))
	if squares.Engine != ockham.EngineLeastSquares || squares.EvidenceKind != ockham.EvidenceNone || !strings.Contains(text, `"log_evidence":null`) || strings.Count(text, "log_evidence") != 1 {
		t.Errorf("least squares has the summary %s", text)
	}
	if s := reloaded(t, fitted(t, ockham.Model{Engine: ockham.EngineGenerative}, example(t, "iris.csv"))).Summary(); s.Kernel != "" || len(s.Parameters) != 0 {
		t.Errorf("the generative engine has the kernel %q and the parameters %v", s.Kernel, s.Parameters)
	}
}
