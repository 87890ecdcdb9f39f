package fit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/exact"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/model"
	"github.com/ockham-gp/ockham/internal/num/optim"
	"github.com/ockham-gp/ockham/internal/obs"
	"github.com/ockham-gp/ockham/internal/search/tune"
)

// coregion is the problem of tuning several targets together. Each brings a function with the
// kernel of its own model, and the targets after it in some order take a multiple of that function:
//
//	fₜ = uₜ + Σ wₜₛ uₛ over s before t.
//
// The noises in one row are joined in the same way. With every w at zero these are the
// targets' own models, and that is where tuning starts.
type coregion struct {
	tune.Problem
	family *model.Family
	stack  *model.Stack
	// spreads are those of the targets, as the stack holds them.
	spreads []float64
}

// join settles which of the targets borrow, and under what kernels.
func (j job) join(ctx context.Context, f *model.Family) error {
	const evaluations = 100
	c, err := j.coregion(f)
	if err != nil {
		return err
	}
	settings := optim.Settings{Tolerance: tolerancePerSlot * float64(len(c.spreads)), MaxEvaluations: evaluations}
	apart, err := tune.Climb(ctx, c.inOrder(nil), param.Starts(c.Slots()), settings)
	if err != nil {
		return err
	}
	best, err := c.climb(ctx, apart.Theta, settings)
	if err != nil {
		return err
	}
	least := sharingGain + gainPerTarget*float64(len(f.Alone)-1)
	for t, p := range f.Alone {
		others, othersErr := c.stack.Evidence(ctx, c.Hyper(best.Theta), c.stack.Others(t))
		alone, aloneErr := c.stack.Evidence(ctx, c.Hyper(apart.Theta), c.stack.Values[t])
		if err := cmp.Or(othersErr, aloneErr); err != nil {
			return err
		}
		// The first gain is the target's own, but may have cost the others as much.
		f.Borrows[t] = mayBorrow(p, len(f.Alone)) && min(best.Objective-others-alone, best.Objective-apart.Objective) > least
	}
	if !slices.Contains(f.Borrows, true) {
		return nil
	}
	thetas := [][]float64{best.Theta}
	if n := len(slices.Concat(f.Numbers...)); j.isAutomatic() && n <= mostAveragedRows {
		thetas = append(thetas, c.draws(ctx, best, j.Seed)...)
	}
	for _, theta := range thetas {
		f.Kernels = append(f.Kernels, c.Kernel.At(theta).Tree())
	}
	return nil
}

func mayBorrow(p *model.Posterior, targets int) bool {
	return p.Rows <= model.StackedRows/targets && !p.Data.ConstantTarget()
}

func (j job) coregion(f *model.Family) (c *coregion, err error) {
	c = &coregion{family: f}
	if c.stack, err = f.Stack(stackedTuningRows, f.Borrows); err != nil {
		return nil, err
	}
	for _, rows := range c.stack.Values {
		_, spread := frame.Moments(frame.Pick(c.stack.Rows.Y, rows))
		c.spreads = append(c.spreads, cmp.Or(spread, 1))
	}
	c.Problem = tune.Problem{Engine: exact.Engine{}, Likelihood: obs.Gaussian{}, Rows: c.stack.Rows, Weak: true, Coupled: true, Progress: j.stage("correlating", 0)}
	c.Own = []param.Slot{param.NoiseSlot(1).With(param.FixedAt(0))} // the kernel has the noise
	if c.Kernel, err = cov.Compile(c.tree(j.noise().Kind == param.Fixed), c.stack.Frame, 1); err != nil {
		return nil, err
	}
	c.setPriors()
	return c, nil
}

// tree has a summand for each target's function, then for each one's level, and last for each one's noise.
func (c *coregion) tree(knownNoise bool) cov.Tree {
	var functions, levels, noises []cov.Tree
	s := c.stack
	for t, p := range c.family.Alone {
		loadings := func(takes func(other int) bool) cov.Tree {
			weights := slices.Repeat([]param.Value{param.FixedAt(0)}, len(c.spreads))
			for other := range weights {
				if takes(other) && !p.Data.ConstantTarget() && !c.family.Alone[other].Data.ConstantTarget() {
					weights[other].Kind = param.Start
				}
			}
			weights[t] = param.FixedAt(1)
			return cov.Tree{Name: cov.LoadingsName, On: references(s.Frame, []int{s.TargetColumn()})}.Set("weights", weights...)
		}
		m, inputs := p.Best(), references(s.Frame, s.Inputs[t])
		summands, own := frame.All(len(m.Hyper.Kernel.Kernel.Summands())), len(m.Kernel.Operands(cov.SumName))
		functions = append(functions, cov.Product(m.Hyper.Kernel.Part(summands[:own]).TreeOn(inputs), loadings(func(int) bool { return true })))
		// Targets that were measured in different places have averages that do not correspond.
		level := cov.Leaf("constant").Set("scale", param.FixedAt(c.spreads[t]))
		if own < len(summands) {
			level = m.Hyper.Kernel.Part(summands[own:]).TreeOn(inputs)
		}
		if !m.Mean.Is(model.MeanZero) {
			levels = append(levels, cov.Product(level, loadings(func(int) bool { return false })))
		}
		size := param.Value{Kind: param.Start, Number: m.Noise()}
		if knownNoise {
			size.Kind = param.Fixed
		}
		sameRow := cov.Tree{Name: "linear", On: references(s.Frame, []int{s.RowColumn()})}.Set("offset", param.FixedAt(0)).Set("scale", size)
		noises = append(noises, cov.Product(sameRow, loadings(func(other int) bool { return other > t && !knownNoise })))
	}
	return cov.Sum(slices.Concat(functions, levels, noises)...)
}

// weightSlots returns the slots of the multiples of a summand, by target.
func weightSlots(summand *cov.Term) []int {
	return summand.Terms[len(summand.Terms)-1].Slots["weights"]
}

// setPriors puts the bounds and the priors of the scales and the weights in each target's own units.
func (c *coregion) setPriors() {
	const reach = 1e3
	slots, summands := c.Kernel.Slots, c.Kernel.Summands()
	for i := range slots {
		if s := &slots[i]; s.Role == param.Amplitude && !s.Fixed {
			s.Lower, s.Upper, s.Weak = s.Start/reach, s.Start*reach, param.Prior{Family: param.LogNormal, A: s.Start, B: sharedScaleSigma}
		}
	}
	expect := func(slot int, size float64) {
		s := &slots[slot]
		s.Lower, s.Upper, s.Weak.B = -reach*size, reach*size, size
	}
	for t, p := range c.family.Alone {
		for other, q := range c.family.Alone {
			expect(weightSlots(summands[t])[other], c.spreads[other]/c.spreads[t])
			if slot := weightSlots(summands[len(summands)-len(c.spreads)+t])[other]; p.Best().Noise() > 0 && q.Best().Noise() > 0 {
				expect(slot, q.Best().Noise()/p.Best().Noise())
			} else {
				slots[slot].Fixed = true
			}
		}
	}
}

// inOrder is the problem in which a target takes only from the functions of those before it in the order, and with no order takes nothing.
// Were two free to take from each other, many weights would give one model.
func (c *coregion) inOrder(order []int) tune.Problem {
	p, k := c.Problem, *c.Kernel
	p.Kernel, k.Slots = &k, slices.Clone(k.Slots)
	for giver, summand := range k.Summands() {
		for taker, slot := range weightSlots(summand) {
			if order == nil || slices.Index(order, taker) < slices.Index(order, giver) {
				k.Slots[slot].Fixed = true
			}
		}
	}
	return p
}

type ordered struct {
	tune.Optimum
	problem tune.Problem
}

// climb puts the best measured target first, and then last: a dear measurement may be a cheap
// one and more, or the cheap one may be the dear one and a bias.
func (c *coregion) climb(ctx context.Context, theta []float64, settings optim.Settings) (ordered, error) {
	order := frame.All(len(c.spreads))
	slices.SortStableFunc(order, func(a, b int) int { return c.family.Alone[b].Rows - c.family.Alone[a].Rows })
	reversed := slices.Clone(order)
	slices.Reverse(reversed)
	optima, err := tune.Each(ctx, [][]int{order, reversed}, func(order []int) (ordered, error) {
		problem := c.inOrder(order)
		optimum, err := tune.Climb(ctx, problem, c.start(ctx, theta, order), settings)
		return ordered{optimum, problem}, err
	})
	if len(optima) == 0 {
		return ordered{}, cmp.Or(err, engine.ErrNumerical)
	}
	return slices.MaxFunc(optima, func(a, b ordered) int { return cmp.Compare(a.Score, b.Score) }), nil
}

// start lets each target take what a line in the fitted function of an earlier one explains best, and shrinks
// its own function by as much. From zero, that would keep all that it has learned.
func (c *coregion) start(ctx context.Context, theta []float64, order []int) []float64 {
	const leastLeft = 0.1
	theta, summands := slices.Clone(theta), c.Kernel.Summands()
	for k, t := range order {
		x, y := c.stack.X.Pick(c.stack.Values[t]), frame.Pick(c.Rows.Y, c.stack.Values[t])
		giver, slope, explained := -1, 0.0, 0.0
		for _, other := range order[:k] {
			fitted := make([]float64, len(y))
			c.family.Alone[other].Best().Posterior.(engine.Regressor).Latent(ctx, frame.Pick(x, c.stack.Inputs[other]), fitted, make([]float64, len(y)))
			if r := stat.Correlation(fitted, y, nil); r*r > explained && frame.Finite(r) {
				_, slope = stat.LinearRegression(fitted, y, nil, false)
				giver, explained = other, r*r
			}
		}
		if giver < 0 {
			continue
		}
		for _, source := range order[:k] { // the giver's function is a sum of these
			theta[weightSlots(summands[source])[t]] = slope * theta[weightSlots(summands[source])[giver]]
		}
		for _, leaf := range summands[t].Leaves() {
			for _, i := range slices.Compact(slices.Clone(leaf.Slots["scale"])) {
				theta[i] *= math.Sqrt(max(1-explained, leastLeft*leastLeft))
			}
		}
	}
	return theta
}

// draws are tune.Around's. The posterior of a scale that has all but vanished is far from normal,
// so a draw that costs more evidence than a normal's would is moved in.
func (c *coregion) draws(ctx context.Context, best ordered, seed uint64) [][]float64 {
	slots := best.problem.Slots()
	usual := float64(len(slices.DeleteFunc(slices.Clone(slots), func(s param.Slot) bool { return s.Fixed }))) / 2
	draws := tune.Around(ctx, best.problem, best.Theta, averagedPairs, seed)
	for _, theta := range draws {
		evidence, err := c.stack.Evidence(ctx, c.Hyper(theta), frame.All(len(c.Rows.Y)))
		if err != nil {
			copy(theta, best.Theta)
		}
		for i, slot := range slots {
			if cost := best.Objective - evidence; cost > usual && !slot.Fixed {
				centre := slot.Position(best.Theta[i])
				theta[i] = slot.At(centre + (slot.Position(theta[i])-centre)*math.Sqrt(usual/cost))
			}
		}
	}
	return draws
}
