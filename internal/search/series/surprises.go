package series

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// surprise is an account of some rows that the model does not expect: an episode, which
// ends before the row numbered to, or else a lasting shift of the level.
type surprise struct {
	from, to int
	lasts    bool
	gain     float64 // in nats, less the price of the account
}

// typical is the standard deviation of the ordinary ones among some standard scores.
func typical(scores []float64) float64 {
	const share = 0.85
	sizes := make([]float64, len(scores))
	for i, z := range scores {
		sizes[i] = math.Abs(z)
	}
	slices.Sort(sizes)
	sizes = sizes[:int(math.Ceil(share*float64(len(sizes))))]
	edge := distuv.UnitNormal.Quantile((1 + share) / 2)
	return math.Sqrt(simd.Dot(sizes, sizes) / float64(len(sizes)) / (1 - 2*edge*distuv.UnitNormal.Prob(edge)/share))
}

// scale is the size of an ordinary standard score. It is below 1 where surprises have
// passed for noise.
func (f *fit) scale() float64 {
	if 10*len(f.censored) > f.kept { // then most of the scores are our own
		return 1
	}
	return max(typical(kept(f.errors, f.aside)), leastScale)
}

// tailScale is what scale would be if the large errors were normal too. Where they are many, as
// in the busy hours of every day, it takes more to surprise.
func (f *fit) tailScale() float64 {
	sizes := kept(f.errors, f.aside)
	slices.SortFunc(sizes, func(a, b float64) int { return cmp.Compare(math.Abs(b), math.Abs(a)) })
	larger := min(4+len(sizes)/66, len(sizes)/3)
	return max(f.scale(), math.Abs(sizes[larger])/distuv.UnitNormal.Quantile(1-(float64(larger)+0.5)/float64(2*len(sizes))))
}

// surprisal is the most that row t surprises by, in any way.
func (s smoothed) surprisal(t int) float64 {
	if s.aside[t] {
		return 0
	}
	return max(math.Abs(s.errors[t]), math.Abs(s.spikes[t].score()), math.Abs(s.shifts[t].score()))
}

// surprises accounts for the rows whose standard scores pass the least. They are apart from one
// another, and the best first.
func (s smoothed) surprises(ctx context.Context, least, scale float64) (found []surprise) {
	const margin, mostWeighed = 2, 60
	var starts []int
	for t := range s.z {
		if s.surprisal(t) > least {
			starts = append(starts, t)
		}
	}
	slices.SortStableFunc(starts, func(a, b int) int { return cmp.Compare(s.surprisal(b), s.surprisal(a)) })
	var accounts []surprise
	for _, t := range starts[:min(len(starts), mostWeighed)] {
		accounts = append(accounts, s.episode(ctx, t, scale), s.shift(t, scale))
	}
	slices.SortStableFunc(accounts, func(a, b surprise) int { return cmp.Compare(b.gain, a.gain) })
	for _, a := range accounts {
		if a.gain > 0 && !slices.ContainsFunc(found, func(b surprise) bool { return a.from < b.to+margin && b.from < a.to+margin }) {
			found = append(found, a)
		}
	}
	return found
}

// price is that of a surprise's place, and of a size that is so many standard deviations.
func (s smoothed) price(score float64) float64 {
	return math.Log(float64(s.kept)) + math.Log(1+math.Abs(score))
}

func (s smoothed) shift(t int, scale float64) surprise {
	z := s.shifts[t].score() / scale
	if len(kept(s.z[:t], s.aside)) < 3 || len(s.z)-t < s.lasting() || !s.holds(t) {
		z = 0
	}
	return surprise{t, t + 1, true, z*z/2 - s.price(z) - shiftPrice}
}

// holds reports whether the rows long after t differ from those long before it as the shift there
// would have them. A sharp end to a slow fall is no shift.
func (s smoothed) holds(t int) bool {
	reach, residual := max(2*s.lasting(), len(s.z)/20), s.residual()
	median := func(from, to int) float64 {
		var values []float64
		for i := max(from, 0); i < min(to, len(s.z)); i++ {
			if !s.aside[i] {
				values = append(values, simd.Dot(residual, s.columns.Row(i)))
			}
		}
		if slices.Sort(values); values == nil {
			return math.NaN()
		}
		return values[len(values)/2]
	}
	return (median(t, t+reach)-median(t-reach, t))/s.shifts[t].size() > 0.5
}

// episode finds the run of rows from t whose loss gains most. The gains of all lengths come
// from one Cholesky factor, of a block of K⁻¹.
func (s smoothed) episode(ctx context.Context, t int, scale float64) surprise {
	n, best := len(s.z), surprise{}
	end := min(n, t+min(longestEpisode, max(2, s.kept/5)))
	factor := s.inverse(ctx, t, end)
	if linalg.Cholesky(ctx, factor) != nil {
		return best
	}
	pulls := make([]float64, end-t)
	for i := range pulls {
		pulls[i] = s.spikes[t+i].pull / scale
	}
	linalg.SolveVec(factor, linalg.Plain, pulls)
	var gain, logPrecision, rows float64
	for length := 1; t+length <= end; length++ {
		if s.aside[t+length-1] {
			continue
		}
		gain, logPrecision, rows = gain+pulls[length-1]*pulls[length-1]/2, logPrecision+math.Log(factor.At(length-1, length-1)), rows+1
		if gain <= best.gain || t+length == n && length >= s.lasting() {
			continue
		}
		departures := slices.Clone(pulls[:length])
		linalg.SolveVec(factor.Slice(0, length, 0, length), linalg.Transposed, departures)
		// Its rows are then drawn from a normal as wide as their departures.
		width := logPrecision + rows*(1+math.Log(simd.Dot(departures, departures)/rows))/2
		net := gain - max(width, 0) - s.price(0) - 2*math.Log(rows) - episodePrice
		if net > best.gain && s.departs(t, departures) {
			best = surprise{t, t + length, false, net}
		}
	}
	return best
}

// departs reports whether a run of rows from t strays to one side: its ends, and most of the rest.
// Otherwise two surprises would take the ordinary rows between them along.
func (s smoothed) departs(t int, departures []float64) bool {
	side, largest := math.Copysign(1, departures[0]), max(slices.Max(departures), -slices.Min(departures))
	far := func(i int) bool {
		return side*departures[i] > max(largest/20, 2/math.Sqrt(s.pass.precision[max(t-1, 0)]))
	}
	near := 0
	for i := range departures {
		if !far(i) {
			near++
		}
	}
	return len(departures) == 1 || far(0) && far(len(departures)-1) && 3*near <= len(departures)
}

// lasting is how many rows a new level must hold for, before it is believed.
func (f *fit) lasting() int {
	const least, mostInCycle = 3, 48
	if i := f.find(season); i >= 0 && f.axis.Dated && f.blocks[i].cycle.Period < 0.5 && f.blocks[i].cycle.Customary {
		return min(mostInCycle, int(math.Round(f.blocks[i].cycle.Period/f.step)))
	}
	return least
}
