package model

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/obs"
)

// Total is the predictive distribution of a sum of new observations.
type Total struct {
	// Mean is the sum of the rows' own.
	Mean float64
	// Draws are equally likely values, in order. Function has as many without the noise.
	// To add totals that move together, pair their draws by rank.
	Draws, Function []float64
}

// Moments returns the mean and the standard deviation.
func (t Total) Moments() (mean, sd float64) {
	_, sd = frame.Moments(t.Draws)
	return t.Mean, sd
}

// Quantile returns the least draw that is not exceeded with probability p.
func (t Total) Quantile(p float64) float64 { return t.Draws[int(p*float64(len(t.Draws)))] }

// Below returns the probability of less than y.
func (t Total) Below(y float64) float64 {
	count, _ := slices.BinarySearch(t.Draws, y)
	return float64(count) / float64(len(t.Draws))
}

// Above returns the probability of more than y.
func (t Total) Above(y float64) float64 {
	others, _ := slices.BinarySearch(t.Draws, math.Nextafter(y, math.Inf(1)))
	return float64(len(t.Draws)-others) / float64(len(t.Draws))
}

// DescribeTotals has a row for each total. The request has its Level.
func DescribeTotals(totals []Total, r Request) (*Prediction, error) {
	fields := frame.NewPoints(len(totals), 7)
	out := &Prediction{Mean: fields[0], SD: fields[1], Lower: fields[2], Upper: fields[3], Median: fields[4], LatentMean: fields[5], LatentSD: fields[6]}
	out.makeTails(len(totals), r.Tails)
	for i, t := range totals {
		point := describePoint(t, r.Level)
		out.Mean[i], out.SD[i], out.Lower[i], out.Upper[i], out.Median[i] = point.Mean, point.SD, point.Lower, point.Upper, point.Median
		out.LatentMean[i], out.LatentSD[i] = frame.Moments(t.Function)
		if err := errors.Join(checkOverflow("total", i, point.Mean, point.SD, out.LatentSD[i]), out.setTails(i, t, r.Tails)); err != nil {
			return nil, err
		}
	}
	return out, nil
}

// Totals predicts the sum of each period's rows of x.
func (p *Posterior) Totals(ctx context.Context, x frame.Points, periods []Period, r Request) (*Prediction, error) {
	if err := p.settle(&r, x.Len()); err != nil {
		return nil, err
	}
	totals := make([]Total, len(periods))
	err := par.Try(ctx, len(periods), func(k int) (err error) {
		own, rows := r, periods[k].Rows
		own.NoiseSD, own.Size = frame.Pick(r.NoiseSD, rows), frame.Pick(r.Size, rows)
		totals[k], err = p.Total(ctx, x.Pick(rows), own, 0)
		return err
	})
	if err != nil {
		return nil, err
	}
	return DescribeTotals(totals, r)
}

// Total draws the sum of new observations at the points.
func (p *Posterior) Total(ctx context.Context, x frame.Points, r Request, seed uint64) (t Total, err error) {
	if p.Data.Classes != nil {
		return t, errors.New("this model predicts classes, which have no total; leave the totals out")
	}
	if err := p.settle(&r, x.Len()); err != nil {
		return t, err
	}
	members, count := p.weighted(), cmp.Or(r.Draws, p.totalDraws(x.Len()))
	if err := p.checkJointSize(x, count); err != nil {
		return t, err
	}
	rows := make([][]obs.Component, len(members))
	err = p.mix(ctx, x.Len(), latentAt(ctx, x), func(i int, y obs.Mixture) error {
		r.adapt(i, y)
		for k, c := range y {
			rows[k] = append(rows[k], c)
		}
		mean, _ := y.Moments()
		t.Mean += mean
		return nil
	})
	random, weight := rand.New(rand.NewPCG(seed, 0)), 0.0
	for k := 0; k < len(members) && err == nil; k++ {
		weight += members[k].Weight
		if own := int(math.Round(weight*float64(count))) - len(t.Draws); own > 0 {
			err = t.add(ctx, members[k], x, rows[k], own, random)
		}
	}
	slices.Sort(t.Draws)
	return t, err
}

// totalDraws is few where the total is linear in what is normal, as stratifying then leaves
// nothing to chance. Otherwise it is more, though a sum of many rows is nearly linear.
func (p *Posterior) totalDraws(rows int) int {
	const least, most, values = 4000, 20_000, 2_000_000
	if slices.ContainsFunc(p.weighted(), func(m *Member) bool { return !isNormal(m.Likelihood) || m.Transform != obs.None || m.Limits != nil }) {
		return min(max(values/rows, least), most)
	}
	return least
}

func isNormal(l obs.Likelihood) bool {
	_, normal := l.(obs.Gaussian)
	return normal
}

// add appends draws of a member's total, given its prediction of each row.
//
// To first order the total is a weighted sum of the function and the normal noise, which is
// itself normal. Each draw is moved, along the regression on that sum, into its own slice of the
// sum's distribution. That leaves chance only what is not linear, and other kinds of noise.
func (t *Total) add(ctx context.Context, m *Member, x frame.Points, rows []obs.Component, count int, random *rand.Rand) error {
	mean, covariance, rounding, err := m.jointWithGaps(ctx, x)
	if err != nil {
		return err
	}
	n := len(rows)
	draws, err := draw(ctx, make([]float64, n), covariance, rounding, count, random.Uint64())
	if err != nil {
		return err
	}
	slopes, noiseSD, noise, scales := make([]float64, n), make([]float64, n), make([]float64, n), make([]obs.Model, n)
	for i := range rows {
		c := &rows[i]
		if noiseSD[i] = math.Sqrt(c.Known); isNormal(c.Likelihood) {
			noiseSD[i], c.Likelihood = math.Hypot(noiseSD[i], obs.Noise(c.Likelihood)), obs.Gaussian{}
		}
		scales[i] = obs.Model{Transform: c.Scale(), Limits: c.Limits}
		if sd := math.Sqrt(c.Function.Variance + noiseSD[i]*noiseSD[i]); sd > 0 {
			slopes[i] = (scales[i].Function(mean[i]+sd) - scales[i].Function(mean[i]-sd)) / (2 * sd)
		}
	}
	// The covariances of the function and of the noise with the weighted sum.
	withFunction, withNoise := make([]float64, n), floats.MulTo(make([]float64, n), noiseSD, noiseSD)
	mat.NewVecDense(n, withFunction).MulVec(covariance, mat.NewVecDense(n, slopes))
	floats.Mul(withNoise, slopes)
	variance := floats.Dot(slopes, withFunction) + floats.Dot(slopes, withNoise)
	for k := range count {
		f := draws.RawRowView(k)
		for i, sd := range noiseSD {
			noise[i] = sd * random.NormFloat64()
		}
		if variance > 0 {
			want := math.Sqrt(variance) * distuv.UnitNormal.Quantile((float64(k)+random.Float64())/float64(count))
			shift := (want - floats.Dot(slopes, f) - floats.Dot(slopes, noise)) / variance
			floats.AddScaled(f, shift, withFunction)
			floats.AddScaled(noise, shift, withNoise)
		}
		var sum, function float64
		for i := range rows {
			sum, function = sum+rows[i].Observe(mean[i]+f[i]+noise[i], random), function+scales[i].Function(mean[i]+f[i])
		}
		t.Draws, t.Function = append(t.Draws, sum), append(t.Function, function)
	}
	return ctx.Err()
}
