package acquire

import (
	"cmp"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/obs"
)

// logged is the logarithm of a quantity that depends on a normal variable, with its slopes
// in that variable's mean and standard deviation. Improvements underflow a short way from
// the best row, and their logarithms still show the way (Ament et al. 2023).
type logged struct{ value, byMean, bySD float64 }

// The orders of a partial moment, E[(t − f)ᵒʳᵈᵉʳ; f < t].
const (
	chance = 0
	gain   = 1
)

// below is the partial moment of a normal f.
func below(order int, t, mean, sd float64) logged {
	z := (t - mean) / sd
	cdf := obs.Probit{}.At(1, z)
	if order == chance {
		return logged{cdf.Log, -cdf.Slope / sd, -z * cdf.Slope / sd}
	}
	excess := z + cdf.Slope // in standard deviations, given that f < t
	if z < 0 {
		excess = cdf.Curvature / cdf.Slope // the same, without the cancellation
	}
	return logged{cdf.Log + math.Log(sd*excess), -1 / (sd * excess), cdf.Slope / (sd * excess)}
}

// plus is the log of a sum with a multiple of a smaller quantity.
func (a logged) plus(multiple float64, b logged) logged {
	const rounding = 1e-14
	share := multiple * math.Exp(b.value-a.value)
	sum := max(1+share, rounding)
	return logged{a.value + math.Log(sum), (a.byMean + share*b.byMean) / sum, (a.bySD + share*b.bySD) / sum}
}

// loss is a function of an outcome that is wanted small: sign·f or, if the sign is zero,
// |f − centre|.
type loss struct{ sign, centre float64 }

func (l loss) at(f float64) float64 {
	if l.sign == 0 {
		return math.Abs(f - l.centre)
	}
	return l.sign * f
}

// below is the partial moment of the loss of a normal f.
func (l loss) below(order int, t, mean, sd float64) (moment logged) {
	sign := l.sign
	if sign != 0 {
		moment = below(order, t, sign*mean, sd)
	} else { // by symmetry the mean is above the centre, where the first term is the largest
		sign = math.Copysign(1, mean-l.centre)
		miss := l.at(mean)
		if moment = below(order, t, miss, sd); order == chance {
			moment = moment.plus(-1, below(order, -t, miss, sd))
		} else {
			moment = moment.plus(1, below(order, -t, miss, sd)).plus(-2, below(order, 0, miss, sd))
		}
	}
	moment.byMean *= sign
	return moment
}

// box is a range of each goal's loss. A low end may be −Inf.
type box struct{ low, high []float64 }

// unbeaten cuts into boxes the losses, up to a ceiling, that none of some points matches
// in every goal. The volume that an outcome beats in them is its improvement of the front;
// with one goal that is one box, and the plain improvement.
func unbeaten(points [][]float64, ceiling []float64) (boxes []box) {
	if len(ceiling) == 0 {
		return make([]box, 1-min(1, len(points)))
	}
	points = slices.SortedFunc(slices.Values(points), func(a, b []float64) int { return cmp.Compare(a[0], b[0]) })
	var passed [][]float64
	low := math.Inf(-1)
	for _, point := range append(points, ceiling) {
		if point[0] > low {
			for _, rest := range unbeaten(passed, ceiling[1:]) {
				boxes = append(boxes, box{append([]float64{low}, rest.low...), append([]float64{point[0]}, rest.high...)})
			}
		}
		low, passed = point[0], append(passed, point[1:])
	}
	return boxes
}

// front returns those of the rows that no other beats: it is as good in every loss and
// better in one.
func front(rows []int, losses [][]float64) []int {
	return slices.DeleteFunc(slices.Clone(rows), func(i int) bool {
		return slices.ContainsFunc(rows, func(other int) bool {
			return matches(losses[other], losses[i]) && !slices.Equal(losses[i], losses[other])
		})
	})
}

// matches reports whether one row is as good as another in every loss.
func matches(one, another []float64) bool {
	for k, own := range one {
		if own > another[k] {
			return false
		}
	}
	return true
}
