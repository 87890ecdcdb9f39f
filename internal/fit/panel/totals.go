package panel

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ockham-gp/ockham/internal/fit"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model"
)

// totalDraws is the same for every series, so that their draws can be added.
const totalDraws = 4000

// Totals has a row for each period of each series, and then one for each period of them all.
type Totals struct {
	// Keys is nil in the rows of all the series.
	Keys     [][]string
	Periods  []model.Period
	Sums     *model.Prediction
	Warnings []string
}

// periodTotal is one series' total over one period, with the errors that its model would have
// made of such a total in the past.
type periodTotal struct {
	model.Period
	start, end float64
	model.Total
	sum    *model.Prediction
	errors model.PastErrors
}

// Totals predicts the sums of each series' future by period, and then across the series.
func (p *Panel) Totals(ctx context.Context, horizon int, per string, request model.Request, progress Progress) (*Totals, error) {
	if err := cmp.Or(p.checkHorizon(horizon), model.CheckPeriods(per)); err != nil {
		return nil, err
	}
	request.Level, request.Draws = cmp.Or(request.Level, model.DefaultLevel), totalDraws
	t, across := &Totals{Sums: new(model.Prediction)}, map[string]*crossTotal{}
	var shortfalls tally
	var measured bool
	var series int
	whole := strings.EqualFold(per, "all")
	warnings, err := each(ctx, p, p.fitted(), progress, "totalling", func(i int, r *fit.Result) ([]periodTotal, error) {
		return totalsOf(ctx, r, horizon, per, request, uint64(i))
	}, func(i int, totals []periodTotal) {
		series++
		for k, own := range totals {
			t.Keys, t.Periods = append(t.Keys, p.Series[i].Key), append(t.Periods, own.Period)
			if t.Sums.Append(own.sum); own.Shortfall != "" {
				shortfalls.add(p.Series[i], own.Shortfall)
			}
			name := own.Name
			if whole {
				name = ""
			}
			if across[name] == nil {
				across[name] = newCrossTotal(own)
			}
			across[name].add(own, rand.New(rand.NewPCG(uint64(i), uint64(k))))
			measured = measured || own.errors.Origins != nil
		}
	})
	if err != nil {
		return nil, err
	}
	t.Warnings = append(warnings, shortfalls.lines()...)
	if !measured {
		t.Warnings = append(t.Warnings, "these models cannot show how the series move together, so the total of them all takes them to be independent, and may be too sure")
	}
	var sums []model.Total
	var incomplete []string
	for _, c := range slices.SortedFunc(maps.Values(across), func(a, b *crossTotal) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.Name, b.Name)) }) {
		if whole {
			c.Name = p.Time().Format(c.start) + ".." + p.Time().Format(c.end)
		}
		if c.series < series {
			incomplete = append(incomplete, fmt.Sprintf("%s (%d)", c.Name, c.series))
		}
		t.Keys, t.Periods, sums = append(t.Keys, nil), append(t.Periods, c.Period), append(sums, c.total())
	}
	if incomplete != nil {
		t.Warnings = append(t.Warnings, fmt.Sprintf("the total across series has fewer than all %d of them in %s", series, some(incomplete)))
	}
	all, err := model.DescribeTotals(sums, request)
	if err != nil {
		return nil, err
	}
	t.Sums.Append(all)
	return t, nil
}

func totalsOf(ctx context.Context, r *fit.Result, horizon int, per string, request model.Request, seed uint64) ([]periodTotal, error) {
	x, err := future(r, horizon)
	if err != nil {
		return nil, err
	}
	periods, err := r.Periods(x, per)
	if err != nil {
		return nil, err
	}
	totals, past := make([]periodTotal, len(periods)), r.Past(ctx)
	for k, period := range periods {
		t := &totals[k]
		t.start, t.end = x[0][period.Rows[0]], x[0][period.Rows[len(period.Rows)-1]]
		t.Period, t.errors = period, past.Errors(period.Rows[0], len(period.Rows))
		if t.Total, err = r.Total(ctx, x.Pick(period.Rows), request, seed); err != nil {
			return nil, err
		}
		if t.sum, err = model.DescribeTotals([]model.Total{t.Total}, request); err != nil {
			return nil, err
		}
		slices.Sort(t.Function)
	}
	return totals, nil
}

// crossTotal adds up one period's totals over the series.
//
// Only one number about their correlations matters to the variance of a sum: their average ρ,
// weighted by the series' standard deviations. It is measured on past errors, as the excess of the
// variance of their sum over the sum of their variances. The series' draws are added both at random
// and by rank, and the two sums are mixed in the proportions 1 − ρ and ρ.
type crossTotal struct {
	model.Period
	start, end, mean float64
	series           int
	draws, function  pairedSums
	origins          map[float64]*origin
	// overlap is how many origins share a row's error.
	overlap int
}

// origin has sums over the series, of errors e in standard deviations, and of those deviations w.
type origin struct{ we, we2, w, w2 float64 }

type pairedSums struct{ atRandom, byRank []float64 }

func newCrossTotal(first periodTotal) *crossTotal {
	sums := frame.NewPoints(totalDraws, 4)
	return &crossTotal{Period: first.Period, start: first.start, end: first.end, draws: pairedSums{sums[0], sums[1]}, function: pairedSums{sums[2], sums[3]}, origins: map[float64]*origin{}}
}

func (c *crossTotal) add(t periodTotal, random *rand.Rand) {
	c.mean, c.overlap, c.Shortfall = c.mean+t.Mean, max(c.overlap, t.errors.Steps), cmp.Or(c.Shortfall, t.Shortfall)
	c.start, c.end, c.series = min(c.start, t.start), max(c.end, t.end), c.series+1
	floats.Add(c.draws.byRank, t.Draws)
	floats.Add(c.function.byRank, t.Function)
	for k, j := range random.Perm(totalDraws) {
		c.draws.atRandom[k] += t.Draws[j]
		c.function.atRandom[k] += t.Function[j]
	}
	w := t.sum.SD[0]
	for k, time := range t.errors.Origins {
		o, we := cmp.Or(c.origins[time], new(origin)), w*t.errors.Scores[k]
		c.origins[time] = &origin{o.we + we, o.we2 + we*we, o.w + w, o.w2 + w*w}
	}
}

// correlation returns ρ, which is never taken to be negative, and how many independent origins it rests on.
func (c *crossTotal) correlation() (rho, freedom float64) {
	var sum origin
	for _, time := range slices.Sorted(maps.Keys(c.origins)) {
		o := c.origins[time]
		sum = origin{sum.we + o.we*o.we, sum.we2 + o.we2, sum.w + o.w*o.w, sum.w2 + o.w2}
	}
	if rho = (sum.we/sum.we2 - 1) / (sum.w/sum.w2 - 1); !frame.Finite(rho) {
		return 0, 0
	}
	return min(max(rho, 0), 1), float64(len(c.origins)) / float64(c.overlap)
}

func (c *crossTotal) total() model.Total {
	const leastFreedom = 5
	rho, freedom := c.correlation()
	// ρ is itself uncertain, which gives the common part the tails of Student's t.
	doubt := distuv.ChiSquared{K: max(leastFreedom, freedom), Src: rand.NewPCG(0, 0)}
	common := make([]float64, totalDraws)
	for k := range common {
		common[k] = math.Sqrt(rho * (rho + (1-rho)*doubt.K/doubt.Rand()))
	}
	mix := func(s pairedSums) []float64 {
		mean, mixed := stat.Mean(s.byRank, nil), make([]float64, totalDraws)
		for k := range mixed { // no sum is below that of the series' least draws
			mixed[k] = max(s.byRank[0], mean+math.Sqrt(1-rho)*(s.atRandom[k]-mean)+common[k]*(s.byRank[k]-mean))
		}
		slices.Sort(mixed)
		return mixed
	}
	return model.Total{Mean: c.mean, Draws: mix(c.draws), Function: mix(c.function)}
}
