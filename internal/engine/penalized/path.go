package penalized

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/common/design"
	"github.com/ockham-gp/ockham/internal/kern/feature"
	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// penalty is (λ/2) Σ |w[j]/units[j]|^q. A unit of 0 holds its weight at zero, and
// one of −1, which only the first may have, leaves it free.
type penalty struct {
	q, lambda float64
	units     []float64
}

const unpenalized = -1

// penalty is on the weights as they are when λ is given. Otherwise it is on those
// of features scaled to unit variance, and spares the constant.
func (e Engine) penalty(s design.Summary, described []feature.Feature) penalty {
	p := penalty{e.Q, e.Lambda, slices.Repeat([]float64{1}, len(described))}
	if e.Lambda > 0 || e.Q == 0 {
		return p
	}
	first := 0
	if described[0].Kind == feature.One {
		first, p.units[0] = 1, unpenalized
	}
	for j := first; j < len(p.units); j++ {
		// Below the constant's row, R is that of the centred columns.
		length := floats.Norm(s.Column(j)[first:], 2)
		if p.units[j] = 0; length > dependent*floats.Norm(s.Column(j), 2) {
			p.units[j] = math.Sqrt(float64(s.Count)) / length
		}
	}
	return p
}

// reduce returns the problem in the penalized weights alone, in their units.
func (p penalty) reduce(t design.Triangle) design.Triangle {
	if p.units[0] == unpenalized {
		return design.Triangle{Matrix: t.Slice(1, t.Rows, 1, t.Rows)}.Scaled(p.units[1:])
	}
	return t.Scaled(p.units)
}

// restore is the inverse of reduce, for weights.
func (p penalty) restore(t design.Triangle, reduced []float64) []float64 {
	w, first := make([]float64, len(p.units)), len(p.units)-len(reduced)
	for j, v := range reduced {
		w[first+j] = v*p.units[first+j] + 0 // adding zero clears the sign of −0
	}
	if first == 1 {
		w[0] = t.Residual(w)[0] / t.At(0, 0)
	}
	return w
}

// lambdas runs from where the penalty leaves next to nothing of any weight down to
// where it changes next to nothing.
func (p penalty) lambdas(t design.Triangle) []float64 {
	const weakest, perDecade, most = 1e-8, 6, 100
	t = p.reduce(t)
	var slope, weight float64 // of the column that alone would gain most
	for j := range t.Size() {
		column := t.Column(j)
		if g := math.Abs(simd.Dot(column, t.Row(t.Size()))); g > slope {
			slope, weight = g, g/simd.Dot(column, column)
		}
	}
	if slope == 0 {
		return []float64{1} // every λ gives zeros
	}
	balanced := 2 * slope / (p.q * math.Pow(weight, p.q-1))
	high, low := balanced*max(1, math.Pow(1e3, p.q-1)), balanced*weakest
	count := min(most, 1+int(math.Round(perDecade*math.Log10(high/low))))
	return floats.LogSpan(make([]float64, count), high, low)
}

// Step is the estimate at one λ.
type Step struct {
	Lambda  float64
	Weights []float64 // of the features
	// Fitted and Validated are root mean square errors: on the rows fitted, and
	// on those held out in cross-validation.
	Fitted, Validated float64
}

// Path returns the estimates at each λ, under the penalty that Condition would
// use. With no λ given it covers all that matter, the strongest first.
func (e Engine) Path(ctx context.Context, h engine.Hyper, rows engine.Rows, lambdas []float64) ([]Step, error) {
	f, err := e.start(ctx, h, rows)
	if err != nil {
		return nil, err
	}
	return f.path(ctx, rows, lambdas, e.Seed)
}

// path reads each row once, into the summary of its fold. The fits and their
// errors then come from the summaries, at a cost that does not depend on n.
func (f *fit) path(ctx context.Context, rows engine.Rows, lambdas []float64, seed uint64) ([]Step, error) {
	n := len(rows.Y)
	if n < 3 {
		return nil, errors.New("cross-validation needs at least 3 rows; give lambda, or more rows")
	}
	folds, err := f.summarizeFolds(ctx, rows, seed)
	if err != nil {
		return nil, err
	}
	spans := len(lambdas) == 0
	if spans {
		lambdas = f.lambdas(f.summary.Triangle)
	}
	// The last task holds out nothing.
	steps, errs := make([]Step, len(lambdas)), make([][]float64, len(folds))
	par.For(ctx, len(folds)+1, func(held int) {
		var train design.Summary
		for k, fold := range folds {
			if k != held {
				train = train.Merge(fold)
			}
		}
		s := newSolver(f.reduce(train.Triangle), f.q)
		for i := 0; i < len(lambdas) && ctx.Err() == nil; i++ {
			// The sum of squares shrinks with the rows, and λ must keep pace.
			reduced, _ := s.solve(ctx, lambdas[i]*float64(train.Count)/float64(n))
			if w := f.restore(train.Triangle, reduced); held < len(folds) {
				errs[held] = append(errs[held], folds[held].Squares(w))
			} else {
				steps[i] = Step{Lambda: lambdas[i], Weights: w, Fitted: math.Sqrt(train.Squares(w) / float64(n))}
			}
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for i := range steps {
		var sum float64
		for _, squares := range errs {
			sum += squares[i]
		}
		steps[i].Validated = math.Sqrt(sum / float64(n))
		// With a weight for every row, a sparse fit leaves nothing to measure the noise by.
		if spans && f.q <= 1 && i > 0 && floats.Count(func(w float64) bool { return w != 0 }, steps[i].Weights) >= n {
			return steps[:i], nil
		}
	}
	return steps, nil
}

// summarizeFolds deals the rows into ten folds, or one each if they are few.
func (f *fit) summarizeFolds(ctx context.Context, rows engine.Rows, seed uint64) ([]design.Summary, error) {
	n, count := len(rows.Y), 10
	if n < 2*count {
		count = n
	}
	order, folds := rand.New(rand.NewPCG(seed, 0)).Perm(n), make([]design.Summary, count)
	for k := range folds {
		members := order[k*n/count : (k+1)*n/count]
		slices.Sort(members)
		var err error
		if folds[k], err = f.summarize(ctx, rows.Pick(members)); err != nil {
			return nil, err
		}
	}
	return folds, nil
}

// Best returns the step that validated best. Of steps that tie to within
// rounding it is the first, so that a change of units cannot change it.
func Best(steps []Step) int {
	best := 0
	for i, step := range steps {
		if step.Validated < steps[best].Validated*(1-1e-9) {
			best = i
		}
	}
	return best
}
