package obs

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// Null is the distribution of the standard scores of ordinary rows: a scaled Student's t.
type Null struct{ scale, freedom float64 }

// StandardNull takes a model at its word.
var StandardNull = Null{1, normalFreedom}

const normalFreedom = 1e5

// FitNull finds the null from the bulk of some scores (Efron, 2004), by maximum likelihood with
// the tails cut off. So anomalies that have passed for noise do not hide themselves, and noise
// with heavy tails is not taken for anomalies. Its own tails allow for the error in its scale.
func FitNull(scores []float64) Null {
	const (
		normalMedian = 0.6745
		bulk         = 3.5  // robust standard deviations
		leastGain    = 2.5  // in nats, for tails that are not normal
		leastScale   = 0.05 // below which the scores are those of exact data
		mostUsed     = 2000
		fitted       = 4   // about the degrees of freedom that a model has used up
		efficiency   = 0.6 // of the scale, beside that from all the scores
	)
	sizes := make([]float64, len(scores))
	for i, z := range scores {
		sizes[i] = math.Abs(z)
	}
	slices.Sort(sizes)
	if len(sizes) < 2*fitted {
		return StandardNull
	}
	robust := max(sizes[len(sizes)/2]/normalMedian, leastScale)
	count, _ := slices.BinarySearch(sizes, bulk*robust)
	sizes = frame.Pick(sizes, frame.Spaced(count, mostUsed))
	best, highest := Null{}, math.Inf(-1)
	for _, freedom := range []float64{normalFreedom, 20, 10, 6, 4, 3} {
		null, height := fitScale(sizes, bulk*robust, robust, freedom)
		if height *= float64(count); freedom == normalFreedom {
			height += leastGain
		}
		if height > highest {
			best, highest = null, height
		}
	}
	best.freedom = 1 / (1/best.freedom + 1/(efficiency*float64(len(scores)-fitted)))
	return best
}

// fitScale searches near a guess. It returns the mean log density of the sizes, given that
// they are under the cut.
func fitScale(sizes []float64, cut, guess, freedom float64) (Null, float64) {
	height := func(scale float64) (sum float64) {
		for _, size := range sizes {
			sum += math.Log1p(size * size / (scale * scale * freedom))
		}
		t := distuv.StudentsT{Sigma: scale, Nu: freedom}
		return t.LogProb(0) - (freedom+1)/2*sum/float64(len(sizes)) - math.Log(1-2*t.Survival(cut))
	}
	low, high := guess/2, 2*guess
	for high > 1.005*low {
		if third := (high - low) / 3; height(low+third) < height(high-third) {
			low += third
		} else {
			high -= third
		}
	}
	return Null{high, freedom}, height(high)
}

// PValue is the chance of a score as far from zero.
func (n Null) PValue(z float64) float64 {
	return 2 * distuv.StudentsT{Sigma: n.scale, Nu: n.freedom}.Survival(math.Abs(z))
}

// Stretch is the factor by which the central interval of a probability is wider than a standard normal's.
func (n Null) Stretch(level float64) float64 {
	return distuv.StudentsT{Sigma: n.scale, Nu: n.freedom}.Quantile((1+level)/2) / distuv.UnitNormal.Quantile((1+level)/2)
}
