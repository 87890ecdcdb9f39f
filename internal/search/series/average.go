package series

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/obs"
)

// rival is a tuned model with its weight in the average.
type rival struct {
	*fit
	name    string
	logOdds float64 // before the data
	weight  float64
}

// temperature divides the scores before they become weights. No candidate is the truth, and
// between wrong models the difference in evidence strays from its expectation as the root of
// the number of rows, up to those that a forecast mostly rests on.
func (c *chooser) temperature() float64 {
	return max(1, math.Sqrt(min(float64(c.best.kept), leastHorizon))/2)
}

func (c *chooser) logWeight(r rival) float64 { return r.logOdds + r.score/c.temperature() }

// rivals weighs each kind of trend under each transform. Only one transform has every kind tuned,
// and the others borrow the differences that it shows.
func (c *chooser) rivals(ctx context.Context) ([]rival, error) {
	all, err := c.transformed(ctx, outlooks[0])
	if err != nil {
		return nil, err
	}
	full := c.weigh(all, len(all))
	var planned []rival
	for _, o := range outlooks[1:] {
		if !c.canTune() || len(c.y) > mostOutlookRows {
			break
		}
		f := newFit(full[0].under(o), full[0].target.clone())
		if !o.walk && (f.rescale(ctx) != nil || full[0].evidence-f.evidence > hopeless+f.heeded/20) {
			continue
		}
		if _, err := c.tune(ctx, f); err != nil {
			return nil, err
		}
		for _, r := range full {
			borrowed := &fit{model: f.moved(full[0].model, r.model), target: r.target, score: f.score + r.score - full[0].score, converged: f.converged}
			if r.fit == full[0].fit {
				borrowed = f
			}
			planned = append(planned, rival{fit: borrowed, name: o.name, logOdds: o.logOdds + c.transformOdds(borrowed)})
		}
	}
	all = c.weigh(append(all, planned...), mostMembers)
	for i, r := range all {
		if r.errors == nil {
			all[i].fit = newFit(r.model, r.target)
			all[i].converged, err = r.converged, cmp.Or(err, all[i].rescale(ctx))
		}
	}
	return all, err
}

// transformed tunes the best model under each transform that contends. A long series may have
// changed its ways, so its latest rows then count most.
func (c *chooser) transformed(ctx context.Context, o outlook) ([]rival, error) {
	horizon := float64(leastHorizon)
	for _, cycle := range c.best.seasons() {
		horizon = max(horizon, 2*cycle.Period/c.step)
	}
	if float64(len(c.y)) > 4*horizon && c.best.censored == nil && c.canTune() {
		c.horizon = horizon
		c.best.holdEffects()
	}
	fits, err := c.retarget(ctx, c.best.model)
	if err != nil {
		return nil, err
	}
	first := c.best
	if c.horizon == horizon {
		if first, err = c.tune(ctx, slices.MaxFunc(fits, func(a, b *fit) int { return cmp.Compare(a.evidence+a.logRatio, b.evidence+b.logRatio) })); err != nil {
			return nil, err
		}
	}
	all := []rival{{fit: first, name: o.name, logOdds: c.transformOdds(first)}}
	least := first.evidence + first.logRatio + c.temperature()*(all[0].logOdds+math.Log(leastWeight))
	for _, f := range fits {
		if err == nil && c.canTune() && f.transform.Name != first.transform.Name && (f.censored != nil || f.evidence+f.logRatio > least) {
			_, err = c.tune(ctx, f)
			all = append(all, rival{fit: f, name: o.name, logOdds: c.transformOdds(f)})
		}
	}
	return all, err
}

// weigh returns the few that count, the best first.
func (c *chooser) weigh(all []rival, most int) []rival {
	all = slices.Clone(all)
	slices.SortStableFunc(all, func(a, b rival) int { return cmp.Compare(c.logWeight(b), c.logWeight(a)) })
	var total float64
	for i := range all {
		if all[i].weight = math.Exp(c.logWeight(all[i]) - c.logWeight(all[0])); i == most || all[i].weight < leastWeight {
			all = all[:i]
			break
		}
		total += all[i].weight
	}
	for i := range all {
		all[i].weight /= total
	}
	return all
}

// transformOdds counts against a transform that would soon compound: the recent growth, or the
// doubt, until the mean is owed to values that never occur.
func (c *chooser) transformOdds(f *fit) float64 {
	slowness := min(0, c.pace())
	switch {
	case f.transform == obs.None:
		return plainOdds - slowPlainOdds*slowness
	case !f.transform.Multiplies:
		return 0
	}
	z, third := kept(f.z, f.aside), max(1, f.kept/3)
	later, _ := frame.Moments(z[len(z)-third:])
	earlier, _ := frame.Moments(z[max(0, len(z)-2*third):][:third])
	growth := max(0, f.spread*(later-earlier)/float64(third)) * f.ahead()
	return logarithmOdds + slowLogarithmOdds*slowness - doubtPrice*f.doubt() - growthPrice*min(growth, mostSquaredGrowth)*growth
}

// ahead is as many steps as a forecast may well take.
func (f *fit) ahead() float64 { return min(float64(f.kept), 24*math.Exp(max(0, f.pace()))) }

// doubt is the variance of the transformed trend's change over those steps.
func (f *fit) doubt() float64 {
	d := f.dynamics(f.step)
	u := f.ahead() / d.lengths[shortfall]
	return f.spread * f.spread * (d.walk*f.ahead() + 2*d.variances[shortfall]*(u+math.Expm1(-u)))
}
