package trend

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestSeason(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for want, shape := range map[int]func(i float64) float64{
		12: func(i float64) float64 { return i + 10*math.Sin(2*math.Pi*i/12) },
		24: func(i float64) float64 { return 30 * math.Sin(2*math.Pi*i/24) },
		7:  func(i float64) float64 { return math.Mod(i, 7) },
		1:  func(i float64) float64 { return i * i / 50 },
	} {
		var times, y []float64
		for i := range 200 {
			times, y = append(times, float64(i)/4), append(y, shape(float64(i))+0.2*random.NormFloat64())
		}
		if got := Season(times, y, 0.25); got != want {
			t.Errorf("found a season of %d, want %d", got, want)
		}
	}
}

func TestRepeatStepsOverGaps(t *testing.T) {
	times, y := []float64{1, 2, 3, 4, 6}, []float64{10, 20, 30, 40, 60}
	for time, want := range map[float64]float64{7: 40, 8: 20, 9: 60, 13: 40} {
		if got := Repeat(times, y, time, 3, 1); got != want {
			t.Errorf("at %v got %v, want %v", time, got, want)
		}
	}
}
