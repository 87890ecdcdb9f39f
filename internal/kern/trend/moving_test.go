package trend

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

func TestMovingAverageByHand(t *testing.T) {
	times, y := []float64{3, 1, 2, 5, 4}, []float64{9, 3, 0, 4, 6}
	m := Fit(times, y, 3)
	want := []float64{1.5, 4, 5, 19.0 / 3, 5}
	if !floats.EqualApprox(m.Levels, want, 1e-14) || m.At(1.5) != 2.75 || m.Covariance(2, 2) != 0 {
		t.Fatalf("levels are %v with %v between the first two, want %v and 2.75", m.Levels, m.At(1.5), want)
	}
	intercept, slope := stat.LinearRegression(m.Times, want, nil, false)
	var squares float64
	for i, level := range want {
		residual := level - intercept - slope*m.Times[i]
		squares += residual * residual
	}
	if math.Abs(m.At(8)-intercept-8*slope) > 1e-13 || math.Abs(m.Covariance(8, 8)-squares/3*(1+0.2+2.5)) > 1e-13 {
		t.Errorf("past the data it gives %v with variance %v, unlike least squares", m.At(8), m.Covariance(8, 8))
	}
	if even := Fit(times, y, 2).Levels[2]; even != (0+2*9+6)/4.0 {
		t.Errorf("an even window gives %v, want 6", even)
	}
}

// Slow swings about a line make far fewer independent levels than rows.
func TestTheLinesErrorIsHonestUnderSlowSwings(t *testing.T) {
	const n, ahead, trials = 120, 160, 400
	random := rand.New(rand.NewPCG(1, 2))
	var missed, claimed float64
	for range trials {
		times, y, swing := make([]float64, ahead), make([]float64, ahead), 2.3*random.NormFloat64()
		for i := range y {
			swing = 0.9*swing + random.NormFloat64()
			times[i], y[i] = float64(i), 0.1*float64(i)+swing
		}
		m, at := Fit(times[:n], y[:n], 9), times[ahead-5]
		miss := m.At(at) - Fit(times, y, 9).At(at)
		missed, claimed = missed+miss*miss, claimed+m.Covariance(at, at)
	}
	if ratio := math.Sqrt(missed / claimed); ratio < 0.75 || ratio > 1.15 {
		t.Errorf("errors are %v times the stated standard deviation", ratio)
	}
}
