package obs

import (
	"math"
	"math/rand/v2"
	"testing"
)

// Components may be alike, or so far apart that the density between them is 0.
func TestQuantilesOfNormalMixturesInvertTheCDF(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 3000 {
		m, apart := make(Mixture, 2+trial%7), math.Pow(10, float64(trial%5-2))
		for k := range m {
			model := Model{Likelihood: Gaussian{0.1}, Transform: []*Transform{None, Root, Log.Shifted(1e-300)}[trial%3]}
			m[k] = Component{Model: model, Weight: 1 / float64(len(m)), Function: Normal{apart * random.Float64(), math.Exp(2 * random.NormFloat64() / 3)}}
			if model.Transform == Root {
				m[k].Function.Mean += 40
			}
		}
		for _, p := range []float64{1e-6, 0.025, 0.5, 0.975} {
			if got := m.CDF(m.Quantile(p)); !(math.Abs(got-p) < 1e-10*p) {
				t.Fatalf("trial %d: the quantile at %g has %g below it", trial, p, got)
			}
		}
	}
}

func TestATrimmedLogNormalHasTheMeanOfOneCutOff(t *testing.T) {
	for _, sd := range []float64{0.3, 1, 2, 5, 30, 500} {
		m := Mixture{{Model: Model{Likelihood: Gaussian{}, Transform: Log, Trimmed: true}, Weight: 1, Function: Normal{0, sd * sd}}}
		mean, spread := m.Moments()
		top := min(1.959963984540054*sd+math.Log(100), math.Log(LargestValue))
		want := math.Exp(sd*sd/2+logNormalCDF(top/sd-sd).Log) + math.Exp(top)*normalCDF(-top/sd)
		if !(math.Abs(mean/want-1) < 1e-3 && spread <= LargestValue && m.Quantile(0.975) <= LargestValue) {
			t.Errorf("at an sd of %g the mean is %g, want %g; the sd is %g", sd, mean, want, spread)
		}
		if whole := math.Exp(sd * sd / 2); sd <= 1 && math.Abs(mean/whole-1) > 1e-7 {
			t.Errorf("at an sd of %g the mean moves from %g to %g", sd, whole, mean)
		}
	}
}

func TestDoubtAloneTakesNoMeanFarAboveTheHighestRow(t *testing.T) {
	const highest = 10
	for _, f := range []Normal{{0, 0.01}, {0, 25}, {5, 0.01}, {5, 4}} {
		mean, _ := Mixture{{Model: Model{Likelihood: Gaussian{}, Transform: Log, Trimmed: true, Highest: highest}, Weight: 1, Function: f}}.Moments()
		sd, top := math.Sqrt(f.Variance), max(highest, 2*math.Exp(f.Mean))
		z := (math.Log(top) - f.Mean) / sd
		if want := math.Exp(f.Mean+f.Variance/2)*normalCDF(z-sd) + top*normalCDF(-z); !(math.Abs(mean/want-1) < 1e-6) {
			t.Errorf("at %v the mean is %g, want %g", f, mean, want)
		}
	}
}
