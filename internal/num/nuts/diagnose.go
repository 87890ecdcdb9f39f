package nuts

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// worstRHat stands for infinity, so that a report can always be printed and saved.
const worstRHat = 100

// Diagnose returns, for each coordinate, the rank-normalised split R̂ (the worse
// of location and spread) and the bulk effective sample size, following Vehtari,
// Gelman, Simpson, Carpenter and Bürkner (2021). Chains have mixed when R̂ is
// below about 1.01 and the size above about 100 for each chain.
//
// Chains are cut to the length of the shortest. If that is under 4, or no chain
// moves, R̂ is 100 and the size is 1. With no draws, both results are nil.
func Diagnose(chains []Chain) (rhat, ess []float64) {
	if len(chains) == 0 {
		return nil, nil
	}
	length := len(chains[0].Draws)
	for _, c := range chains {
		length = min(length, len(c.Draws))
	}
	if length == 0 {
		return nil, nil
	}
	half := length / 2
	for i := range chains[0].Draws[0] {
		var values []float64
		for _, c := range chains {
			for _, draw := range slices.Concat(c.Draws[:half], c.Draws[length-half:length]) {
				values = append(values, draw[i])
			}
		}
		r, size := diagnoseHalves(values, half)
		rhat, ess = append(rhat, r), append(ess, size)
	}
	return rhat, ess
}

// diagnoseHalves judges half-chains of the given length, laid end to end.
func diagnoseHalves(values []float64, length int) (rhat, ess float64) {
	if length < 2 {
		return worstRHat, 1
	}
	bulk := analyse(normalScores(values), length)
	if bulk.within == 0 {
		return worstRHat, 1
	}
	sorted := slices.Sorted(slices.Values(values))
	median := (sorted[len(sorted)/2-1] + sorted[len(sorted)/2]) / 2
	folded := make([]float64, len(values))
	for k, v := range values {
		folded[k] = math.Abs(v - median)
	}
	ratio := bulk.total / bulk.within
	if tails := analyse(normalScores(folded), length); tails.within > 0 {
		ratio = max(ratio, tails.total/tails.within)
	}
	return min(math.Sqrt(ratio), worstRHat), bulk.effectiveSize()
}

// normalScores replaces each value with the normal quantile of its rank. Ties share their mean rank.
func normalScores(values []float64) []float64 {
	sorted := slices.Sorted(slices.Values(values))
	scores := make([]float64, len(values))
	for k, v := range values {
		below := sort.SearchFloat64s(sorted, v)
		through := sort.Search(len(sorted), func(j int) bool { return sorted[j] > v })
		rank := float64(below+through+1) / 2
		scores[k] = distuv.UnitNormal.Quantile((rank - 0.375) / (float64(len(values)) + 0.25))
	}
	return scores
}

// An analysis splits the variance of several sequences of one length.
type analysis struct {
	centred [][]float64
	within  float64 // W, the mean variance of a sequence
	total   float64 // var⁺, which adds the variance between their means
}

// analyse centres the sequences in place.
func analyse(values []float64, length int) analysis {
	a := analysis{centred: slices.Collect(slices.Chunk(values, length))}
	var means []float64
	for _, sequence := range a.centred {
		// Measuring from the first value leaves a constant sequence exactly zero.
		first := sequence[0]
		floats.AddConst(-first, sequence)
		mean := stat.Mean(sequence, nil)
		floats.AddConst(-mean, sequence)
		means = append(means, first+mean)
	}
	n := float64(length)
	a.within = a.autocovariance(0) * n / (n - 1)
	a.total = a.autocovariance(0) + stat.Variance(means, nil)
	return a
}

func (a analysis) autocovariance(lag int) float64 {
	sum := 0.0
	for _, sequence := range a.centred {
		sum += floats.Dot(sequence[lag:], sequence[:len(sequence)-lag])
	}
	return sum / float64(len(a.centred)*len(a.centred[0]))
}

// effectiveSize sums autocorrelations in pairs for as long as these are
// positive, forcing them to fall (Geyer's initial monotone sequence).
func (a analysis) effectiveSize() float64 {
	correlation := func(lag int) float64 {
		if lag == 0 {
			return 1
		}
		return 1 - (a.within-a.autocovariance(lag))/a.total
	}
	length := len(a.centred[0])
	time, pair := -1.0, math.Inf(1)
	for lag := 0; lag+1 < length; lag += 2 {
		if pair = min(pair, correlation(lag)+correlation(lag+1)); pair <= 0 {
			break
		}
		time += 2 * pair
	}
	// An antithetic chain beats independent draws, but noise must not make that unbounded.
	count := float64(len(a.centred) * length)
	return count / max(time, 1/math.Log10(count))
}
