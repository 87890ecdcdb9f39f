package fit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/model/catalog"
	"github.com/ockham-gp/ockham/internal/model/linear"
	"github.com/ockham-gp/ockham/internal/num/optim"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/search/tune"
)

// A trial fits a recipe exactly, to rows that are few enough, and predicts each from
// the others. Those predictions score the recipe. They also revise all that an engine
// cannot tune: what stands in for a censored or a wild row, the variance that a gap
// hides, and the shape of the noise.
type trial struct {
	recipe
	job
	rows []int // of all the job's
	wild []int // of these rows
	// thorough asks for a climb to the very top, which a first one always has.
	thorough bool

	tuned    plan
	member   *model.Member
	cavities []obs.Component
	density  []float64
	score    float64
}

func (t *trial) optimum() tune.Optimum { return t.tuned.optima[0] }

// trials is what the trials of one fit share.
type trials struct {
	job
	obs.Wildness
	findsWild bool
	distinct  []int // the rows that are no copies
	// Targets up to highestStray are wild whatever a model says.
	highestStray float64
}

func (j job) newTrials(findsWild bool, copies []int) *trials {
	return &trials{j, obs.NewWildness(j.Data.Y), findsWild, frame.Others(len(j.Data.Y), copies), math.Inf(-1)}
}

// sample draws count rows. It takes them all rather than leave out a few.
func (ts *trials) sample(count int) []int {
	if 4*len(ts.distinct) <= 5*count {
		return ts.distinct
	}
	return frame.Pick(ts.distinct, frame.Subset(len(ts.distinct), count, ts.Seed))
}

// first tries a recipe from nothing.
func (ts *trials) first(ctx context.Context, r recipe, rows []int) (*trial, error) {
	t := &trial{recipe: r, job: ts.job, rows: rows, thorough: len(rows) < leastHastyRows}
	t.Data, t.job.Engine, t.Engine = ts.Data.Pick(rows), catalog.Exact, catalog.Exact
	if ts.findsWild {
		obvious := ts.Obvious(t.Data.Y)
		t.wild = slices.DeleteFunc(frame.All(len(rows)), func(i int) bool { return !ts.isStray(t.Data.Y[i]) && !slices.Contains(obvious, i) })
	}
	return t, ts.settle(ctx, t, mostSweeps, always)
}

// vary tries a changed copy of a trial, from where that ended.
func (ts *trials) vary(ctx context.Context, from *trial, sweeps int, wanted float64, change func(*trial)) (*trial, error) {
	t := *from
	change(&t)
	return &t, ts.settle(ctx, &t, sweeps, wanted)
}

// settle tunes, scores and revises by turns, until the score stops moving or is hopelessly
// short of the wanted one.
func (ts *trials) settle(ctx context.Context, t *trial, sweeps int, wanted float64) error {
	const still, reach = 0.5, 10 // nats
	if err := t.voidWild(); err != nil {
		return err
	}
	for sweep := 0; ; sweep++ {
		before := t.score
		if err := t.fit(ctx, sweep%2 == 0 || t.settled && sweep == 1); err != nil {
			return err
		}
		t.density, t.score = make([]float64, len(t.rows)), 0
		for i, y := range t.Data.Y {
			if t.density[i] = obs.Mixture(t.cavities[i : i+1]).LogDensity(y); !ts.findsWild {
				t.score += t.density[i]
				continue
			}
			if ts.isStray(y) {
				t.density[i] = math.Inf(-1)
			}
			t.score += max(t.density[i], ts.LogDensity(y))
		}
		moved := math.Abs(t.score - before)
		if sweep+1 >= sweeps || sweep > 0 && (moved < still || t.score+2*moved+reach < wanted) || !ts.revise(ctx, t) {
			return ctx.Err()
		}
	}
}

// fit conditions the recipe, after tuning it or at the values that it had.
func (t *trial) fit(ctx context.Context, tunes bool) error {
	d, err := t.draft(t.recipe)
	if err != nil {
		return err
	}
	d.Coupled, d.Progress = len(d.Slots()) <= mostCoupledSlots, t.stage("choosing", 0)
	switch {
	case !t.tunes() || t.tuned.draft == nil && (t.Encoding == nil || t.thorough):
		t.tuned, err = t.maximize(ctx, d, d.Rows)
	case t.tuned.draft == nil:
		var optima []tune.Optimum
		optima, err = tune.Maximize(ctx, d.Problem, tune.Settings{Restarts: t.Restarts, Seed: t.Seed, Search: t.effort(d)})
		t.tuned = plan{draft: d, optima: optima}
	default:
		optimum := t.optimum()
		if optimum.Theta = carry(t.tuned.draft, optimum.Theta, d); tunes {
			optimum, err = tune.Climb(ctx, d.Problem, optimum.Theta, t.effort(d))
		}
		t.tuned = plan{draft: d, optima: []tune.Optimum{optimum}}
	}
	if err != nil {
		return err
	}
	t.member = d.at(t.tuned.optima[0].Theta)
	if err := t.member.Condition(ctx, t.Data); err != nil {
		return err
	}
	t.recipe.Likelihood, t.cavities = t.member.Likelihood, t.member.Cavities(ctx, t.Data)
	return nil
}

// effort bounds a climb. What it leaves ungained is shared among the rows, so more rows may leave more.
func (t *trial) effort(d *draft) optim.Settings {
	slots := float64(len(d.Slots()))
	if t.thorough || t.tuned.draft == nil {
		return optim.Settings{Tolerance: finerPerSlot * slots, MaxEvaluations: thoroughEvaluations}
	}
	return optim.Settings{Tolerance: tolerancePerSlot * slots * max(1, float64(len(t.rows))/choosingRows), MaxEvaluations: choosingEvaluations}
}

// choosingRestarts are for where the evidence has several hills: on few rows, and on so few inputs
// that the rows can resolve a far shorter length.
func (j job) choosingRestarts() int {
	switch n := min(len(j.Data.Y), choosingRows); {
	case n < leastHastyRows:
		return 2
	case math.Pow(4, float64(len(j.Data.X))) < float64(n):
		return 1
	}
	return -1
}

// carry moves θ to another draft of the same inputs, as multiples of the slots' starts.
// Where the kernels differ in size they share their surface, which starts smoother and
// smaller than it was: it has learned all that the new parts could, and would keep it.
func carry(from *draft, theta []float64, to *draft) []float64 {
	old, slots := from.Slots(), to.Slots()
	carried, shared := param.Starts(slots), len(from.Kernel.Slots)
	if shared != len(to.Kernel.Slots) {
		shared = from.Kernel.Summands()[0].Slots["scale"][0] + 1
	}
	move := func(i, j int) {
		if !slots[j].Fixed && old[i].Role == param.Location {
			carried[j] = theta[i]
		} else if !slots[j].Fixed {
			carried[j] = min(max(theta[i]*cmp.Or(slots[j].Typical, 1)/cmp.Or(old[i].Typical, 1), slots[j].Lower), slots[j].Upper)
		}
	}
	for i := range shared {
		move(i, i)
	}
	if shared != len(to.Kernel.Slots) {
		floats.Scale(2, carried[:shared-1])
		carried[shared-1] *= 0.3
	}
	if from.Noise() != nil {
		move(len(from.Kernel.Slots), len(to.Kernel.Slots))
	}
	return carried
}

// revise updates a trial's recipe from its cavities, and reports whether there was
// anything to update.
func (ts *trials) revise(ctx context.Context, t *trial) (revised bool) {
	y := t.Data.Y
	hadWild := len(t.wild) > 0
	t.wild = slices.DeleteFunc(slices.Clone(t.wild), func(i int) bool { return t.density[i] > ts.LogDensity(y[i]) })
	cavities := slices.Clone(t.cavities)
	revised = t.reviseHidden(ctx, cavities)
	if t.varies {
		revised = t.reviseVarying(ctx, cavities) || revised
	}
	if _, heavy := t.recipe.Likelihood.(obs.HeavyTailed); heavy && t.tunes() {
		t.reviseTails(cavities)
	}
	if !hadWild && !model.NeedsStandIns(t.Model, y) {
		t.StandIns, t.LogRatio = nil, 0
		return revised
	}
	older := t.StandIns
	t.StandIns, t.LogRatio = ts.standIns(t, cavities, y, t.wild, nil)
	for i := range older {
		if t.Limits.Reached(y[i]) {
			t.StandIns[i] = damp(older[i], t.StandIns[i], obs.Noise(t.recipe.Likelihood), cavities[i].Known)
		}
	}
	return true
}

// damp goes most of the way from one stand-in to the next. Rows on a limit all move at
// once, and would overshoot.
func damp(older, newer obs.StandIn, noise, known float64) obs.StandIn {
	const step = 0.8
	floor := noise*noise + known
	a, b := (1-step)/(floor+older.Variance), step/(floor+newer.Variance)
	if !frame.Finite(a, b) {
		return newer
	}
	return obs.StandIn{Value: (a*older.Value + b*newer.Value) / (a + b), Variance: max(0, 1/(a+b)-floor)}
}

// standIns returns one for each row, and their model.LogRatio.
func (ts *trials) standIns(t *trial, cavities []obs.Component, y []float64, wild, copies []int) (all []obs.StandIn, logRatio float64) {
	_, spread := obs.Gaussian{}.Typical(t.tuned.draft.Rows.Y, 0)
	for i, c := range cavities {
		s, density := obs.Void(c.Function.Mean, spread), 0.0
		if _, found := slices.BinarySearch(wild, i); found {
			density = ts.LogDensity(y[i])
		} else if _, found := slices.BinarySearch(copies, i); !found {
			s, density = c.StandIn(y[i]), obs.Mixture(cavities[i:i+1]).LogDensity(y[i])
		}
		if all = append(all, s); s.Variance > 0 {
			logRatio += model.LogRatio(c, y[i], density, s)
		}
	}
	return all, logRatio
}

// extend moves a trial to other rows, among which may be copies. Those that it has
// not seen are judged by its predictions.
func (ts *trials) extend(ctx context.Context, t *trial, rows []int) {
	data, cavities := ts.Data.Pick(rows), make([]obs.Component, len(rows))
	var unseen, wild, copies []int
	for k, row := range rows {
		if i, seen := slices.BinarySearch(t.rows, row); !seen {
			unseen = append(unseen, k)
		} else if cavities[k] = t.cavities[i]; slices.Contains(t.wild, i) {
			wild = append(wild, k)
		}
		if _, distinct := slices.BinarySearch(ts.distinct, row); !distinct {
			copies = append(copies, k)
		}
	}
	if unseen == nil && len(rows) == len(t.rows) {
		return
	}
	for i, c := range ts.foresee(ctx, t, data.Pick(unseen)) {
		k := unseen[i]
		if cavities[k] = c; ts.findsWild && (ts.isStray(data.Y[k]) || ts.Explains(c, data.Y[k])) {
			wild = append(wild, k)
		}
	}
	slices.Sort(wild)
	if t.StandIns, t.LogRatio = nil, 0; wild != nil || copies != nil || model.NeedsStandIns(t.Model, data.Y) {
		t.StandIns, t.LogRatio = ts.standIns(t, cavities, data.Y, wild, copies)
	}
	t.Data, t.rows, t.wild, t.cavities = data, rows, wild, cavities
}

func (j job) needsRefining(r recipe) bool {
	return !j.Prior.IsPoint() && (r.varies || model.NeedsStandIns(r.Model, j.Data.Y))
}

// refine settles the noise and the stand-ins of a recipe that the caller named.
func (j job) refine(ctx context.Context, r recipe) (recipe, []string, error) {
	_, heavy := r.Likelihood.(obs.HeavyTailed)
	if j.Tune != TuneNone {
		j.Tune = TuneAuto
	}
	j.Prior = linear.Prior{} // the kernel has all of it that the exact engine can use
	ts := j.newTrials(heavy, nil)
	t, err := ts.first(ctx, r, ts.sample(refiningRows))
	if err != nil {
		return r, nil, err
	}
	ts.extend(ctx, t, frame.All(len(j.Data.Y)))
	t.Engine = r.Engine
	return t.recipe, t.wildWarnings(), nil
}
