package ep

import (
	"cmp"
	"context"
	"math"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/common/site"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
	"github.com/ockham-gp/ockham/internal/obs"
)

// cavities are the rows' latent distributions given the other rows' sites, with the
// weights α of the posterior mean and the rows' variances under the prior.
type cavities struct{ mean, variance, alpha, prior []float64 }

func newCavities(n int) cavities {
	return cavities{make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)}
}

// carry suits the sites of labels to a kernel of another size. A cavity much wider
// than the sigmoid sees only a step, which has no scale of its own, so its site
// stretches with the prior. That of a narrow cavity stays as it is.
func (c cavities) carry(sites site.Sites, k linalg.Matrix) {
	const sigmoidVariance = math.Pi * math.Pi / 3 // the logistic's
	for i, v := range c.variance {
		if stretch := (sigmoidVariance + v*k.At(i, i)/c.prior[i]) / (sigmoidVariance + v); stretch > 0 && !math.IsInf(stretch, 0) {
			sites.Precision[i] /= stretch
			sites.Shift[i] /= math.Sqrt(stretch)
		}
	}
}

// stretch is site.Outcome's: the share of a probit's variance that is the cavity's,
// averaged by each row's leverage.
func (c cavities) stretch(sites site.Sites) float64 {
	const most = 0.99 // with no curvature left, a search would run the scale out to its bound for nothing
	var sum, total float64
	for i, v := range c.variance {
		leverage := 1 - 1/(1+sites.Precision[i]*v)
		sum, total = sum+leverage*v/(1+v), total+leverage
	}
	return min(most, sum/max(total, site.LeastPrecision))
}

// sensitivity counts the rows by what their mismatch costs a search. Where cavities are wide
// the evidence is nearly flat in the kernel's scale, so sites that lag mislead it further.
func (c cavities) sensitivity() (rows float64) {
	const most = 8
	for _, v := range c.variance {
		rows += min((1+v)*(1+v), most)
	}
	return rows
}

// A prior is K, or what stands in for it.
type prior interface {
	// cavities fills them in under some sites, and returns log det B.
	cavities(ctx context.Context, sites site.Sites, c cavities) (logDet float64, err error)
}

type dense struct{ *site.System }

func (d dense) cavities(ctx context.Context, sites site.Sites, c cavities) (float64, error) {
	if err := d.Solve(ctx, sites); err != nil {
		return 0, err
	}
	logDet := linalg.LogDet(d.L)
	d.Cavities(ctx, c.mean, c.variance)
	copy(c.alpha, d.Alpha)
	return logDet, nil
}

// iteration is the search for the sites' fixed point.
type iteration struct {
	likelihood obs.Site
	offset     float64
	rows       engine.Rows
	sites      site.Sites
	cavities
}

// A test reports whether sites have settled. The mismatch is as for Engine.Tolerance.
type test func(mismatch, evidence float64) bool

// run sweeps until the sites have settled. It leaves s and the cavities as the last sweep
// found them, and the sites a step further on.
func (it iteration) run(ctx context.Context, s *site.System, settled test) (site.Outcome, error) {
	const mostSweeps = 200
	for i := range it.prior {
		it.prior[i] = s.K.At(i, i)
	}
	if it.sites.Blank() {
		it.start(ctx, s.K)
	}
	return it.sweep(ctx, dense{s}, mostSweeps, settled)
}

// start finds the sites under a prior of low rank, from those of rows that are each alone.
// If that fails it leaves those.
func (it iteration) start(ctx context.Context, k linalg.Matrix) {
	const mostSweeps, closeEnough = 20, 0.03
	alone := func() {
		for i, v := range it.prior {
			it.sites.Precision[i], it.sites.Shift[i], _ = site.Match(it.tilted(i, 0, v), 0, v)
		}
	}
	alone()
	if rough, err := newLowRank(ctx, k); err == nil {
		outcome, _ := it.sweep(ctx, rough, mostSweeps, func(mismatch, _ float64) bool { return mismatch < closeEnough })
		if !outcome.Converged {
			alone()
		}
	}
}

func (it iteration) tilted(i int, mean, variance float64) obs.Expansion {
	return it.rows.Site(it.likelihood, i).Tilted(it.rows.Y[i], it.offset+mean, variance)
}

// propose sets the tilted distributions and their sites, for cavities with the given means.
func (it iteration) propose(ctx context.Context, mean []float64, tilts []obs.Expansion, proposed site.Sites) {
	engine.Blocks(ctx, len(mean), func(from, to int) {
		for i := from; i < to; i++ {
			tilts[i] = it.tilted(i, mean[i], it.variance[i])
			proposed.Precision[i], proposed.Shift[i], _ = site.Match(tilts[i], mean[i], it.variance[i])
		}
	})
}

func (it iteration) sweep(ctx context.Context, p prior, most int, settled test) (outcome site.Outcome, _ error) {
	const near = 0.2 // a mismatch within which the last factor still holds the sites' precisions
	n := len(it.rows.Y)
	mean, variance := make([]float64, n), make([]float64, n) // of the marginals
	pull := make([]float64, n)                               // what each site's slope lacks at its marginal's mean
	mixer, tilts, proposed := site.NewMixer(), make([]obs.Expansion, n), site.New(n)
	for sweep := 0; sweep < most && !outcome.Converged; sweep++ {
		logDet, err := p.cavities(ctx, it.sites, it.cavities)
		if err != nil {
			return outcome, err
		}
		it.propose(ctx, it.mean, tilts, proposed)
		// Equation 3.65, in which everything but these terms cancels.
		evidence := -logDet / 2
		for i, m := range it.mean {
			v, tau, alpha := it.variance[i], it.sites.Precision[i], it.alpha[i]
			evidence += tilts[i].Log + (math.Log1p(tau*v)-m*alpha)/2
			pull[i] = (tilts[i].Slope - alpha) * (1 + tau*v)
			mean[i], variance[i] = m+v*alpha, v/(1+tau*v)
		}
		outcome = site.Outcome{LogEvidence: evidence}
		if err := cmp.Or(ctx.Err(), outcome.Check()); err != nil {
			return outcome, err
		}
		by := site.NewMetric(it.sites, mean, variance)
		var ofMeans, ofVariances float64
		for i, reach := range by.Reach {
			change := proposed.Precision[i] - it.sites.Precision[i]
			ofMeans, ofVariances = ofMeans+pull[i]*pull[i]*reach, ofVariances+change*change*variance[i]*reach/2
		}
		if d, ok := p.(dense); ok && ofMeans+ofVariances < near*near*float64(n) {
			var next []float64
			if next, ofMeans = it.nextMeans(d, pull); ofMeans < near*near*float64(n) {
				it.propose(ctx, next, tilts, proposed)
			}
		}
		mismatch := math.Sqrt((ofMeans + ofVariances) / float64(n))
		outcome.Converged = settled(mismatch, evidence)
		mixer.Move(it.sites, proposed, by)
	}
	return outcome, nil
}

// nextMeans foresees the cavities' means in the next sweep, in O(n²). With their variances v
// held they solve m = (K − v)α, where α is the tilted slope at m, and this is a step of
// Newton's method on that. Sites proposed from there settle in half as many sweeps.
// It also returns the pull's squared length under the posterior covariance.
func (it iteration) nextMeans(d dense, pull []float64) (means []float64, length float64) {
	step, means := make([]float64, len(pull)), make([]float64, len(pull))
	d.WeighAfterCavities(step, pull)
	linalg.SymmetricMulVec(means, d.K, step)
	length = math.Abs(simd.Dot(pull, means))
	for i, v := range it.variance {
		means[i] += it.mean[i] - v*step[i]
	}
	return means, length
}
