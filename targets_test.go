package ockham_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/dataset"
)

// measured has a cheap target on all rows, and a dear one on the first few. Their noises correlate by 0.6.
func measured(rows, few int, seed uint64, dear func(x, noise float64) float64) ockham.Data {
	random := rand.New(rand.NewPCG(seed, 0))
	x, a, b := make([]float64, rows), make([]float64, rows), slices.Repeat([]float64{math.NaN()}, rows)
	for i := range x {
		noise := 0.05 * random.NormFloat64()
		x[i] = 10 * random.Float64()
		if a[i] = math.Sin(2*x[i]) + noise; i < few {
			b[i] = dear(x[i], 0.6*noise+0.04*random.NormFloat64())
		}
	}
	return ockham.Data{X: column(x...), Targets: []dataset.Target{{Name: "cheap", Y: a}, {Name: "dear", Y: b}}}
}

func opposed(x, noise float64) float64 { return -300 * (math.Sin(2*x) + x/10 + noise) }

// alone has the first rows of one target.
func alone(data ockham.Data, target, rows int) ockham.Data {
	return ockham.Data{X: data.X.(*mat.Dense).Slice(0, rows, 0, 1), Y: data.Targets[target].Y[:rows], Target: data.Targets[target].Name}
}

// cell is one value of one target.
type cell struct {
	x           float64
	target, row int
}

// denseTargets writes out the model of two targets with an rbf each, from its reported parameters.
type denseTargets struct {
	value map[string]float64
	cells []cell
	y     []float64 // less each target's average
	means [2]float64
}

func newDenseTargets(p *ockham.Posterior, data ...ockham.Data) (d denseTargets) {
	d.value = map[string]float64{}
	for _, parameter := range p.Summary().Parameters {
		d.value[parameter.Name] = parameter.Value
	}
	for target := range 2 {
		first := len(d.y)
		for k, part := range data {
			for i, y := range part.Targets[target].Y {
				if !math.IsNaN(y) {
					d.cells, d.y, d.means[target] = append(d.cells, cell{part.X.At(i, 0), target, 1000*k + i}), append(d.y, y), d.means[target]+y
				}
			}
		}
		d.means[target] /= float64(len(d.y) - first)
		for i := range d.y[first:] {
			d.y[first+i] -= d.means[target]
		}
	}
	return d
}

func (d denseTargets) covariance(a, b cell) (sum float64) {
	names := []string{"cheap", "dear"}
	term := func(scale, loadings string) float64 {
		return d.value[scale+".scale"] * d.value[scale+".scale"] * d.value[loadings+".weights["+names[a.target]+"]"] * d.value[loadings+".weights["+names[b.target]+"]"]
	}
	rbf := func(name string) float64 {
		r := (a.x - b.x) / d.value[name+".length"]
		return math.Exp(-r * r / 2)
	}
	sum = term("rbf", "loadings")*rbf("rbf") + term("rbf_2", "loadings_2")*rbf("rbf_2") + term("constant", "loadings_3") + term("constant_2", "loadings_4")
	if a.row == b.row {
		sum += term("linear", "loadings_5") + term("linear_2", "loadings_6")
	}
	return sum
}

// given returns the prediction at a cell from the cells that are kept, and their log density.
func (d denseTargets) given(at cell, keep func(cell) bool) (mean, sd, evidence float64) {
	var cells []cell
	var y, cross []float64
	for i, c := range d.cells {
		if keep(c) {
			cells, y, cross = append(cells, c), append(y, d.y[i]), append(cross, d.covariance(at, c))
		}
	}
	k := mat.NewDense(len(y), len(y), nil)
	k.Apply(func(i, j int, _ float64) float64 { return d.covariance(cells[i], cells[j]) }, k)
	var inverse mat.Dense
	must(0, inverse.Inverse(k))
	u, v := mat.NewVecDense(len(y), y), mat.NewVecDense(len(y), cross)
	logDet, _ := mat.LogDet(k)
	return d.means[at.target] + mat.Inner(v, &inverse, u), math.Sqrt(d.covariance(at, at) - mat.Inner(v, &inverse, v)),
		-(mat.Inner(u, &inverse, u) + logDet + float64(len(y))*math.Log(2*math.Pi)) / 2
}

func TestTargetsAreTheDenseModel(t *testing.T) {
	data, more := measured(30, 12, 1, opposed), measured(5, 2, 2, opposed)
	data.Targets[0].Y[3] = math.NaN()
	first := fitted(t, ockham.Model{Kernel: parsed("rbf")}, data)
	for p, rows := range map[*ockham.Posterior][]ockham.Data{first: {data}, reloaded(t, must(first.Update(t.Context(), more))): {data, more}} {
		d := newDenseTargets(first, rows...)
		for target, own := range p.Targets() {
			got, left := predicted(t, own, column(4.2)), must(own.LeaveOneOut(t.Context()))
			mean, sd, all := d.given(cell{4.2, target, -1}, func(cell) bool { return true })
			_, _, others := d.given(cell{}, func(c cell) bool { return c.target != target })
			near(t, "mean, sd and evidence", []float64{got.Mean[0], got.SD[0], own.Summary().LogEvidence}, []float64{mean, sd, all - others}, 1e-5)
			mean, sd, _ = d.given(cell{data.X.At(1, 0), target, -1}, func(c cell) bool { return c.row != 1 })
			near(t, "leaving a row out", []float64{left.Mean[1], left.SD[1]}, []float64{mean, sd}, 1e-5)
			near(t, "one point", []float64{must(own.PredictOne([]float64{4.2})).SD}, got.SD, 1e-12)
		}
	}
	if text := first.Summary().Kernel; parsed(text).String() != text {
		t.Errorf("%s does not read back", text)
	}
}

func TestACheapTargetInformsADearOne(t *testing.T) {
	skewed := func(x, noise float64) float64 { return 1e-6 * math.Exp(2*(math.Sin(2*x)+noise)) }
	for sign, dear := range map[float64]func(x, noise float64) float64{-1: opposed, 1: skewed} {
		data, test := measured(70, 9, 3, dear), measured(200, 200, 4, dear)
		p := fitted(t, ockham.Model{}, data).Targets()[1]
		got, without := must(p.Score(t.Context(), test)), must(fitted(t, ockham.Model{}, alone(data, 1, 9)).Score(t.Context(), test))
		if got.RMSE > without.RMSE/2 || got.NLPD > without.NLPD-0.5 || got.Coverage95 < 0.85 {
			t.Errorf("together %+v, and alone %+v", got.RegressionScores, without.RegressionScores)
		}
		if c := p.Summary().Correlations; len(c) != 1 || c[0].Target != "cheap" || c[0].Function*sign < 0.8 {
			t.Errorf("got the correlations %+v, want the sign %g", c, sign)
		}
		if loaded := reloaded(t, p); !reflect.DeepEqual(predicted(t, loaded, test.X), predicted(t, p, test.X)) || !bytes.Equal(written(t, loaded), written(t, p)) {
			t.Error("the loaded model differs")
		}
	}
}

func TestAnUnrelatedTargetIsAsIfAlone(t *testing.T) {
	data, random := measured(50, 15, 5, opposed), rand.New(rand.NewPCG(6, 0))
	other := make([]float64, 50)
	for i := range other {
		other[i] = math.Abs(data.X.At(i, 0)-4) + 0.2*random.NormFloat64()
	}
	data.Targets = append(data.Targets, dataset.Target{Name: "other", Y: other}, dataset.Target{Name: "flat", Y: slices.Repeat([]float64{7}, 50)})
	targets, x := fitted(t, ockham.Model{}, data).Targets(), column(1, 5, 9)
	for _, target := range []int{2, 3} {
		if !reflect.DeepEqual(predicted(t, targets[target], x), predicted(t, fitted(t, ockham.Model{}, alone(data, target, 50)), x)) {
			t.Errorf("%s differs from its own model", data.Targets[target].Name)
		}
	}
	if targets[1].Summary().Correlations == nil {
		t.Error("dear no longer learns from cheap")
	}
}

func TestTargetsHaveNoUnits(t *testing.T) {
	scaled := func(by float64) *ockham.Prediction {
		data := measured(70, 55, 7, func(x, noise float64) float64 { return by * opposed(x, noise) }) // fewer rows would be sampled, which magnifies rounding
		return predicted(t, fitted(t, ockham.Model{}, data).Targets()[1], column(1, 5, 9))
	}
	want, got := scaled(1), scaled(1e-30)
	for i := range got.Mean {
		near(t, "mean and sd", []float64{got.Mean[i] * 1e30, got.SD[i] * 1e30}, []float64{want.Mean[i], want.SD[i]}, 1e-4)
	}
}

func TestTargetsHoldOutWholeRows(t *testing.T) {
	data, model := measured(40, 20, 8, opposed), ockham.Model{Kernel: parsed("rbf")}
	targets := must(ockham.Fit(t.Context(), model, data, ockham.Options{Holdout: 0.25})).Targets()
	held, _ := targets[0].HeldOut()
	for _, x := range mat.Col(nil, 0, held.X) {
		if slices.Contains(mat.Col(nil, 0, targets[1].Training().X), x) {
			t.Errorf("the row at %g is held out of one target only", x)
		}
	}
	for _, folds := range []ockham.Folds{{Count: 3}, {LeaveOneOut: true}} {
		found := must(ockham.CrossValidateTargets(t.Context(), model, data, folds, ockham.Options{}))
		without := must(ockham.CrossValidate(t.Context(), model, alone(data, 1, 20), folds, ockham.Options{}))
		if len(found) != 2 || found[0].Rows != 40 || found[1].Rows != 20 || !(found[1].MAE < without.MAE) {
			t.Errorf("%+v: got %s, and alone an MAE of %g", folds, must(json.Marshal(found)), without.MAE)
		}
	}
}

func TestBadTargets(t *testing.T) {
	for words, spoil := range map[string]func(*ockham.Data){
		"name of its own":   func(d *ockham.Data) { d.Targets[1].Name = "cheap" },
		"3 values for 10":   func(d *ockham.Data) { d.Targets[1].Y = d.Targets[1].Y[:3] },
		"row 8 of dear":     func(d *ockham.Data) { d.Targets[1].Y[7] = math.Inf(1) },
		"no row has":        func(d *ockham.Data) { d.Targets[1].Y[0] = math.NaN() },
		"just one":          func(d *ockham.Data) { d.Y = d.Targets[0].Y },
		"one target's unit": func(d *ockham.Data) { d.NoiseSD = make([]float64, 10) },
	} {
		data := measured(10, 1, 9, opposed)
		spoil(&data)
		_, err := ockham.Fit(t.Context(), ockham.Model{}, data, ockham.Options{})
		if refused(t, err, words); !errors.Is(err, ockham.ErrBadData) {
			t.Errorf("%v is not bad data", err)
		}
	}
	_, err := ockham.CrossValidate(t.Context(), ockham.Model{}, measured(10, 5, 9, opposed), ockham.Folds{}, ockham.Options{})
	refused(t, err, "several targets")
}
