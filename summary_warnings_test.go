package ockham_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/basis"
	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/kernel"
)

// ramp is a line of slope 3 with noise of about 0.7, on inputs from origin on.
func ramp(origin float64) ockham.Data {
	data := waves(40, 1, 1)
	x := mat.Col(nil, 0, data.X)
	for i := range x {
		x[i], data.Y[i] = origin+float64(i)/4, data.Y[i]+0.75*float64(i)
	}
	return ockham.Data{X: column(x...), Y: data.Y}
}

func TestATrendKernelFindsALineFarFromItsCenter(t *testing.T) {
	for text, origins := range map[string][]float64{"linear": {100, 2000, 1e6, 1.7e9}, "polynomial(degree=2)": {100, 2000}, "linear + matern12": {2000}} {
		for _, origin := range origins {
			p := fitted(t, ockham.Model{Kernel: parsed(text)}, ramp(origin))
			near(t, text+" beyond the data", predicted(t, p, column(origin+15)).Mean, []float64{45}, 0.05)
		}
	}
}

func TestWarningsSayWhatIsWrong(t *testing.T) {
	slip, marker, level, rare := waves(40, 1, 1), waves(40, 2, 1), ramp(0), waves(2000, 3, 1)
	slip.Y[7] = 1e6
	for i := range 3 {
		marker.X.(*mat.Dense).Set(i, 1, -999)
	}
	for i := range level.Y {
		level.Y[i] += 1e9
	}
	rare.X.(*mat.Dense).SetCol(2, make([]float64, 2000))
	rare.X.(*mat.Dense).Set(1, 2, 1)
	rare.Y[1] += 5
	line := ockham.Model{Basis: basis.Linear()}
	for name, c := range map[string]struct {
		model ockham.Model
		data  ockham.Data
		words string // none for no warning at all
	}{
		"a slip":            {line, slip, "y is 1e+06 in 1 of 40 rows"},
		"a marker":          {line, marker, "x2 is -999 in 3 of 40 rows"},
		"no exact fit":      {ockham.Model{Basis: basis.Linear(), Noise: kernel.Fixed(0)}, ramp(0), "cannot pass through every row"},
		"a level unreached": {ockham.Model{Kernel: parsed("rbf(scale=fixed(1))"), Mean: ockham.MeanZero}, level, "far worse than its plain average"},
		"a distant origin":  {ockham.Model{Kernel: parsed("polynomial")}, ramp(1e9), "far from column x1"},
		"a column unread":   {ockham.Model{Kernel: parsed("rbf(on=[x1])")}, waves(40, 2, 1), "column x2 is in no term"},
		"a length given":    {asGiven("rbf(length=[1, 1000], scale=1)", 0.1, ""), waves(40, 2, 1), ""},
		"a rare indicator":  {line, rare, ""},
	} {
		got := fitted(t, c.model, c.data).Summary().Warnings
		if c.words == "" && len(got) > 0 || !warns(got, c.words) {
			t.Errorf("%s: got %q, want %q", name, got, c.words)
		}
	}
	if v := must(ockham.CrossValidate(t.Context(), line, slip, ockham.Folds{Count: 4}, ockham.Options{})); !slices.Contains(v.Warnings, fitted(t, line, slip).Summary().Warnings[0]) {
		t.Errorf("cross-validation warns %q, and not of the slip", v.Warnings)
	}
}

func TestAPeriodInYearsOnAFewDaysIsQueried(t *testing.T) {
	days, y := make([]time.Time, 28), make([]float64, 28)
	for i := range days {
		days[i], y[i] = time.Date(2024, 3, 1+i, 0, 0, 0, 0, time.UTC), float64(i%7)
	}
	for period, queried := range map[string]bool{"7": true, "7d": false} {
		model := ockham.Model{Kernel: parsed("periodic(period=" + period + ")"), Tune: ockham.TuneNone}
		warnings := fitted(t, model, dataset.Series(days, y)).Summary().Warnings
		if warns(warnings, "write days as in 7d") != queried {
			t.Errorf("a period of %s gives the warnings %q", period, warnings)
		}
	}
}

func TestAnApproximationThatDoesNotSettleHasNotConverged(t *testing.T) {
	data := ramp(1e4)
	for i := range data.Y {
		data.Y[i] = float64(i % 3 % 2)
	}
	model := ockham.Model{Kernel: parsed("linear(scale=1000)"), Likelihood: ockham.Probit, Engine: ockham.EngineEP, Tune: ockham.TuneNone}
	if s := fitted(t, model, data).Summary(); s.Converged || !warns(s.Warnings, "did not settle") || warns(s.Warnings, "tuning") {
		t.Errorf("converged is %v, with the warnings %q", s.Converged, s.Warnings)
	}
}

// withInput adds a named input to rows whose other inputs have no names.
func withInput(data ockham.Data, name string, at func(row int) float64) ockham.Data {
	rows, columns := data.X.Dims()
	x := mat.DenseCopyOf(data.X).Grow(0, 1).(*mat.Dense)
	for i := range rows {
		x.Set(i, columns, at(i))
	}
	data.X, data.Inputs = x, append(make([]dataset.Column, columns), dataset.Column{Name: name})
	return data
}

func TestWarningsNameALeakAndACounter(t *testing.T) {
	const leak, counter = "column z alone gives y", "column z only counts the rows"
	random, data := rand.New(rand.NewPCG(1, 2)), waves(120, 2, 1)
	y, classes, dominated, growing := data.Y, data, data, data
	classes.Y, dominated.Y, growing.Y = nil, make([]float64, len(y)), make([]float64, len(y))
	cause := make([]float64, len(y))
	for i := range y {
		classes.Labels, cause[i] = append(classes.Labels, strconv.FormatBool(y[i] > 1)), random.Float64()
		dominated.Y[i], growing.Y[i] = y[i]+150*cause[i], math.Exp(float64(i)/30)
	}
	either := func(i int, yes, no float64) float64 { return map[bool]float64{true: yes, false: no}[y[i] > 1] }
	byLevel := withInput(classes, "z", func(i int) float64 { return either(i, 1, 0) + float64(i%3*2) })
	byLevel.Inputs[2].Levels = strings.Split("abcdef", "")
	for name, c := range map[string]struct {
		data  ockham.Data
		words string // none for neither warning
	}{
		"a multiple":           {withInput(data, "z", func(i int) float64 { return 7 - 1.19*y[i] }), leak},
		"a rounded copy":       {withInput(data, "z", func(i int) float64 { return math.Round(10 * y[i]) }), leak},
		"an exponential":       {withInput(data, "z", func(i int) float64 { return math.Exp(3 * y[i]) }), leak},
		"a copy with slips":    {withInput(data, "z", func(i int) float64 { return y[i] + 50*float64(i%30/29) }), leak},
		"a class's amount":     {withInput(classes, "z", func(i int) float64 { return either(i, 1+cause[i], 0) }), leak},
		"a class's subclass":   {byLevel, leak},
		"a counter":            {withInput(data, "z", func(i int) float64 { return float64(i + 1) }), counter},
		"a counter with skips": {withInput(data, "z", func(i int) float64 { return float64(5000 + i + i/9) }), counter},
		"a noisy measure":      {withInput(data, "z", func(i int) float64 { return y[i] + 0.15*random.NormFloat64() }), ""},
		"a sign of the class":  {withInput(classes, "z", func(i int) float64 { return y[i] + 0.3*random.NormFloat64() }), ""},
		"a dominant cause":     {withInput(dominated, "z", func(i int) float64 { return cause[i] }), ""},
		"a clock":              {withInput(growing, "week_no", func(i int) float64 { return float64(i) }), ""},
		"years":                {withInput(growing, "z", func(i int) float64 { return float64(1900 + i) }), ""},
		"two growing series":   {withInput(growing, "z", func(i int) float64 { return math.Sqrt(float64(i)) }), ""},
		"a lone counter":       {ockham.Data{X: column(floats.Span(make([]float64, len(y)), 1, 120)...), Y: y}, ""},
	} {
		got := fitted(t, ockham.Model{Basis: basis.Linear()}, c.data).Summary().Warnings
		if warns(got, "alone gives") != (c.words == leak) || warns(got, "counts the rows") != (c.words == counter) || !warns(got, c.words) {
			t.Errorf("%s: got %q, want %q", name, got, c.words)
		}
	}
}

func TestNoEffectIsSaidOnlyOfAnIdleColumn(t *testing.T) {
	for name, c := range map[string]struct {
		effect func(z float64) float64
		idle   bool
	}{
		"idle":              {func(float64) float64 { return 0 }, true},
		"small but certain": {func(z float64) float64 { return 0.03 * z }, false},
		"not a line":        {func(z float64) float64 { return 0.3 * z * z }, false},
	} {
		// Each row comes with z and with −z, so a line in z finds nothing but an odd effect.
		random, x, y := rand.New(rand.NewPCG(3, 4)), mat.NewDense(2000, 2, nil), make([]float64, 2000)
		for i := 0; i < len(y); i += 2 {
			u, z, noise := random.Float64(), 2*random.Float64()-1, 0.1*random.NormFloat64()
			x.SetRow(i, []float64{u, z})
			x.SetRow(i+1, []float64{u, -z})
			y[i], y[i+1] = 30*u+c.effect(z)+noise, 30*u+c.effect(-z)+noise
		}
		if got := fitted(t, ockham.Model{Basis: basis.Linear()}, ockham.Data{X: x, Y: y}).Summary().Warnings; warns(got, "x2 has no effect") != c.idle {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestALowBoundOnTheEvidenceIsNotALackOfPattern(t *testing.T) {
	model := ockham.Model{Kernel: parsed("matern12(length=fixed(2), scale=fixed(3))"), Engine: "sparse(inducing=12)"}
	data := waves(300, 1, 1)
	s := fitted(t, model, data).Summary()
	if ofNoise := -150 * (math.Log(2*math.Pi*stat.PopVariance(data.Y, nil)) + 1); s.LogEvidence > ofNoise || warns(s.Warnings, "no pattern") {
		t.Errorf("a bound of %g, against %g for noise, gives %q", s.LogEvidence, ofNoise, s.Warnings)
	}
	data.X = waves(300, 1, 2).X
	for _, engine := range []ockham.Engine{ockham.EngineExact, model.Engine} {
		if got := fitted(t, ockham.Model{Engine: engine}, data).Summary().Warnings; !warns(got, "no pattern") {
			t.Errorf("under %s, noise gives %q", engine, got)
		}
	}
}

func TestAPredictionFarOutsideTheDataSaysSo(t *testing.T) {
	p := fitted(t, ockham.Model{}, ramp(0))
	if got := predicted(t, p, column(-2, 5, 14)).Warnings; got != nil {
		t.Errorf("near the data: %q", got)
	}
	if got := predicted(t, p, column(5, -20, 50)).Warnings; len(got) != 1 || !warns(got, "row 2 is the first with x1 far outside the training data (-20, against 0 to 9.75)") {
		t.Errorf("far from the data: %q", got)
	}
	if got := must(p.PredictData(t.Context(), ockham.Data{X: column(50), Lines: []int{7}}, ockham.PredictOptions{})).Warnings; !warns(got, "line 7") {
		t.Errorf("from a file: %q", got)
	}
	if f := must(p.Forecast(t.Context(), 100, ockham.PredictOptions{})); warns(append(f.Warnings, f.Prediction.Warnings...), "outside") {
		t.Errorf("a forecast warns %q", f.Prediction.Warnings)
	}
}
