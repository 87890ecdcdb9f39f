package ockham_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/basis"
)

var leastSquaresLine = ockham.Model{Basis: basis.Linear(), Prior: basis.Flat()}

// The line is 2x + 0.2, and the training average 6.2.
func TestScoresComeWithR2AndTheTrainingAverage(t *testing.T) {
	p := fitted(t, leastSquaresLine, ockham.Data{X: column(1, 2, 3, 4, 5), Y: []float64{2, 4, 7, 8, 10}})
	s := must(p.Score(t.Context(), ockham.Data{X: column(6, 7), Y: []float64{12, 20}}))
	near(t, "r2, baseline", []float64{*s.R2, s.Baseline.RMSE, s.Baseline.MAE}, []float64{1 - (0.04+5.8*5.8)/32, math.Sqrt((5.8*5.8 + 13.8*13.8) / 2), 9.8}, 1e-12)
	level := must(p.Score(t.Context(), ockham.Data{X: column(6, 7, 8), Y: []float64{0.1, 0.1, 0.1}}))
	if text := string(must(json.Marshal(level))); level.R2 != nil || level.AUC != nil || strings.Contains(text, "season") || strings.Contains(text, "brier") {
		t.Errorf("a constant target has the scores %s", text)
	}
}

func TestABaselineHasNotSeenItsRow(t *testing.T) {
	data, model := waves(9, 1, 1), asGiven("rbf", 0.1, ockham.MeanZero)
	want := stat.PopStdDev(data.Y, nil) * 9 / 8
	for _, folds := range []ockham.Folds{{LeaveOneOut: true}, {Count: 9}} {
		v := must(ockham.CrossValidate(t.Context(), model, data, folds, ockham.Options{}))
		near(t, "baseline", []float64{v.Baseline.RMSE, v.Scores.Baseline.RMSE}, []float64{want, want}, 1e-12)
	}
}

func TestAUCIsTheAreaUnderTheCurve(t *testing.T) {
	for _, classes := range []int{2, 3} {
		random, data, x := rand.New(rand.NewPCG(1, 2)), ockham.Data{}, make([]float64, 60)
		for i := range x {
			class := min(i/10, classes-1)
			x[i], data.Labels = math.Round(float64(class)+random.NormFloat64()), append(data.Labels, strconv.Itoa(class)) // with ties
		}
		data.X = column(x...)
		p := fitted(t, ockham.Model{Basis: basis.Linear()}, data)
		var area, entropy, gini float64
		for c, name := range p.Classes() {
			probabilities, own, share := mat.Col(nil, c, predicted(t, p, data.X).Probabilities), make([]bool, len(x)), 0.0
			for i, label := range data.Labels {
				if own[i] = label == name; own[i] {
					share += 1.0 / 60
				}
			}
			stat.SortWeightedLabeled(probabilities, own, nil)
			hits, alarms, _ := stat.ROC(nil, probabilities, own, nil)
			area, entropy, gini = area+integrate.Trapezoidal(alarms, hits)/float64(classes), entropy-share*math.Log(share), gini+share*(1-share)
		}
		if classes == 2 {
			gini /= 2
		}
		s := must(p.Score(t.Context(), data))
		near(t, "auc, baseline", []float64{*s.AUC, s.Baseline.ErrorRate, s.Baseline.LogLoss, s.Baseline.Brier}, []float64{area, float64(classes-1) / 6, entropy, gini}, 1e-12)
		if one := must(p.Score(t.Context(), ockham.Data{X: column(0, 1), Labels: []string{"0", "0"}})); one.AUC != nil || one.R2 != nil {
			t.Errorf("rows of one class have the scores %s", must(json.Marshal(one)))
		}
	}
}

func TestAGroupIsPredictedFromTheOthers(t *testing.T) {
	data := waves(21, 1, 1)
	for size := 1; size <= 6; size++ {
		data.Groups = append(data.Groups, slices.Repeat([]string{strconv.Itoa(size)}, size)...)
	}
	var mae float64
	for from, to := 0, 1; to <= 21; from, to = to, 2*to-from+1 {
		others := ockham.Data{X: column(slices.Delete(mat.Col(nil, 0, data.X), from, to)...), Y: slices.Delete(slices.Clone(data.Y), from, to)}
		mae += must(fitted(t, leastSquaresLine, others).Score(t.Context(), rowsOf(data, from, to))).MAE * float64(to-from) / 21
	}
	validate := func(folds ockham.Folds) (*ockham.Validation, error) {
		return ockham.CrossValidate(t.Context(), leastSquaresLine, data, folds, ockham.Options{})
	}
	for _, folds := range []ockham.Folds{{}, {LeaveOneOut: true}} {
		v := must(validate(folds))
		near(t, "mae, groups, folds", []float64{v.MAE, float64(v.Groups), float64(len(v.Folds))}, []float64{mae, 6, 6}, 1e-12)
	}
	for _, fold := range must(validate(ockham.Folds{Count: 3})).Folds {
		if fold.Rows != 7 {
			t.Errorf("a fold has %d rows, want 7", fold.Rows)
		}
	}
	for words, groups := range map[string][]string{"6 groups into 7 folds": data.Groups, "2 values for 21 rows": {"a", "b"}, "every row": make([]string, 21)} {
		data.Groups = groups
		_, err := validate(ockham.Folds{Count: 7})
		refused(t, err, words)
	}
}

func TestFoldsOfGroupsAreStratified(t *testing.T) {
	iris := example(t, "iris.csv")
	for i := range iris.Labels {
		iris.Groups = append(iris.Groups, strconv.Itoa(i/5))
	}
	for _, fold := range must(ockham.CrossValidate(t.Context(), ockham.Model{Engine: "generative"}, iris, ockham.Folds{Count: 5}, ockham.Options{})).Folds {
		for class, decisions := range fold.Confusion {
			if total := decisions[0] + decisions[1] + decisions[2]; total != 10 {
				t.Errorf("a fold has %d of class %d, want 10", total, class)
			}
		}
	}
}
