package series

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/simd"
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
// the number of rows.
func (c *chooser) temperature() float64 {
	return max(1, math.Sqrt(min(float64(c.best.kept), c.horizon))*P("temperature", 0.25))
}

func (c *chooser) logWeight(r rival) float64 { return r.logOdds + r.score/c.temperature() }

// rivals weighs each kind of trend under each transform. Only one transform has every kind tuned,
// and the others borrow the differences that it shows.
func (c *chooser) rivals(ctx context.Context) ([]rival, error) {
	kinds := outlooks(c.pace())
	all, err := c.transformed(ctx, kinds[0])
	if err != nil {
		return nil, err
	}
	full := c.weigh(all, len(all))
	var planned []rival
	for _, o := range kinds[1:] {
		if !c.canTune() || float64(len(c.y)) > P("outlookRows", 400) {
			break
		}
		f, err := c.tune(ctx, newFit(full[0].under(o), full[0].target.clone()))
		if err != nil {
			return nil, err
		}
		for _, r := range full {
			borrowed := &fit{model: f.model.moved(full[0].model, r.model), target: r.target, score: f.score + r.score - full[0].score, converged: f.converged}
			if r.fit == full[0].fit {
				borrowed = f
			}
			planned = append(planned, rival{fit: borrowed, name: o.name, logOdds: o.logOdds + c.transformOdds(borrowed)})
		}
	}
	all = c.weigh(append(all, planned...), int(P("members", 8)))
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
	horizon := P("horizon", 100)
	for _, cycle := range c.best.seasons() {
		horizon = max(horizon, P("horizonCycles", 2)*cycle.Period/c.step)
	}
	if float64(len(c.y)) > 4*horizon && c.best.censored == nil && c.canTune() {
		c.horizon = horizon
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
	least := first.evidence + first.logRatio + c.temperature()*(all[0].logOdds-P("reach", 4))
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
	const least = 0.03 // of the best's weight
	all = slices.Clone(all)
	slices.SortStableFunc(all, func(a, b rival) int { return cmp.Compare(c.logWeight(b), c.logWeight(a)) })
	var total float64
	for i := range all {
		if all[i].weight = math.Exp(c.logWeight(all[i]) - c.logWeight(all[0])); i == most || all[i].weight < least {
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
	switch {
	case f.transform == obs.None:
		return P("oNone", 0) + min(0, c.pace())*P("oNonePace", 0)
	case !f.transform.Multiplies:
		return 0
	}
	z, third := kept(f.z, f.aside), max(1, f.kept/3)
	later, _ := frame.Moments(z[len(z)-third:])
	earlier, _ := frame.Moments(z[max(0, len(z)-2*third):][:third])
	growth := max(0, f.spread*(later-earlier)/float64(third)) * f.ahead()
	return P("oLog", 0) + min(0, c.pace())*P("oLogPace", 0) - P("explode", 2)*f.doubt() - P("compound", 2)*min(growth, 2)*growth
}

// ahead is as many steps as a forecast may well take.
func (f *fit) ahead() float64 { return min(float64(f.kept), 24*math.Exp(max(0, f.pace()))) }

// doubt is the variance of the transformed trend's change over those steps.
func (f *fit) doubt() float64 {
	d := f.dynamics(f.step)
	u := f.ahead() / d.lengths[shortfall]
	return f.spread * f.spread * (d.walk*f.ahead() + 2*d.variances[shortfall]*(u+math.Expm1(-u)))
}

// unrest is the factor by which the latest errors are larger than those of all the rows.
func (f *fit) unrest() float64 {
	if f.censored != nil || f.given.Given || f.known != nil {
		return 1
	}
	memory := P("recentBase", 10) + P("recentShare", 0.2)*f.heeded
	recent, rows := P("recentPrior", 10), P("recentPrior", 10)
	usual := 1e-300 + simd.Dot(f.errors, f.errors)/f.heeded
	for i, e := range f.errors {
		if weight := math.Exp(float64(i-len(f.errors)) / memory); !f.aside[i] {
			recent, rows = recent+weight*e*e/usual, rows+weight*f.heed[i]
		}
	}
	return math.Sqrt(recent/rows) * P("inflate", 1)
}

// result writes out the rivals, with what no fit to the past can show.
func (c *chooser) result(ctx context.Context, rivals []rival, y []float64) Result {
	r := Result{Episodes: c.episodes(ctx)}
	for _, rival := range rivals {
		r.Candidates = append(r.Candidates, rival.candidate(y, rival.unrest()))
	}
	if i := slices.IndexFunc(rivals, func(r rival) bool { return r.walk.present() }); i >= 0 && !c.Noise.Given() && c.known == nil && rivals[i].censored == nil {
		restless := *rivals[i].fit
		restless.walk.log += P("restlessWalk", 0.3)
		restless.slope.log += P("restlessSlope", 0.3)
		magnification := P("restless", 2) + P("restlessFast", 0.4)*max(0, c.pace()-1.5)
		if restless.transform.Multiplies {
			magnification = 1 + (magnification-1)/(1+2*restless.doubt()*P("restlessLog", 2))
		}
		weight := P("restlessLeast", 0.13) + P("restlessWeight", 2)/(10+float64(restless.kept))
		var wandering float64
		for _, rival := range rivals {
			if rival.walk.present() {
				wandering += rival.weight
			}
		}
		weight *= wandering
		r.blend(rival{fit: &restless, name: "more restless " + rivals[i].name, weight: weight}.candidate(y, magnification*restless.unrest()))
	}
	if c.stop < len(c.y) {
		r.Candidates = r.Candidates[:1]
		r.Candidates[0].Weight = 1
		r.blend(c.stopped(r.Candidates[0], y))
		slices.Reverse(r.Candidates)
	}
	return r
}

// blend makes room for a further candidate's weight.
func (r *Result) blend(further Candidate) {
	for i := range r.Candidates {
		r.Candidates[i].Weight *= 1 - further.Weight
	}
	r.Candidates = append(r.Candidates, further)
}
