package tune

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/param"
	"github.com/ockham-gp/ockham/internal/num/optim"
	"github.com/ockham-gp/ockham/internal/num/par"
)

// Settings bound the effort of Maximize.
type Settings struct {
	// Restarts is how many starts to climb from besides the slots' own.
	Restarts int
	// Starts are values of θ that compete with the driver's guesses to be those.
	Starts [][]float64
	Seed   uint64
	Search optim.Settings
}

// Optimum is the end of one climb. Its last step may be unevaluated, so its heights are good only to
// the tolerance; one that is to be reported comes from [Problem.Evaluate].
type Optimum struct {
	Theta     []float64
	Objective float64 // the engine's: the log evidence, as a rule
	Score     float64 // with the log prior
	Converged bool

	curvature *mat.SymDense // over positions, as the search saw it
}

// Steeper guesses the optimum's curvature on so many times the rows. They make the same hill
// steeper: in proportion for the noise, and far less for a length.
func (o Optimum) Steeper(times float64) *mat.SymDense {
	if o.curvature == nil {
		return nil
	}
	guess := mat.NewSymDense(o.curvature.SymmetricDim(), nil)
	guess.ScaleSym(math.Sqrt(times), o.curvature)
	return guess
}

// exploredRows is the most rows on which every start is climbed. More rows are
// explored on a subset, and only the best start is refined on them all.
const exploredRows = 640

// sameHeight is the gap, in nats, within which two optima count as one.
const sameHeight = 0.02

// Maximize returns the distinct optima that it found, the best first. The
// result does not depend on the number of cores.
func Maximize(ctx context.Context, p Problem, settings Settings) ([]Optimum, error) {
	p.Kernel = p.Kernel.Remembering(p.Rows.X)
	s := p.space()
	starts := append([][]float64{param.Starts(s.slots)}, settings.Starts...)
	if n := len(p.Rows.Y); n > exploredRows && len(s.free) > 0 {
		// What a subset cannot see, the pure evidence switches off so far that no
		// gradient is left to bring it back. The weak priors keep it in reach.
		subset := p
		subset.Weak = true
		subset.Rows = p.Rows.Sample(max(exploredRows*3/4, n/4), settings.Seed)
		rough := settings
		rough.Search.Tolerance = max(settings.Search.Tolerance, sameHeight/2) // it yields only a start
		optima, err := Maximize(ctx, subset, rough)
		if err != nil {
			return nil, err
		}
		// The subset's optima go first, since an approximate engine settles its
		// inducing points or neighbours at the first θ that it sees. The others stay
		// in, because a subset is blind to what varies between its rows.
		var found [][]float64
		for _, optimum := range optima[:min(3, len(optima))] {
			found = append(found, optimum.Theta)
		}
		starts = slices.Concat(found, starts, p.shorterLengths(s))
		f := p.logPosterior(ctx, s, settings.Search.Tolerance)
		f.density = expecting(f.density, s.position(starts[0]))
		if starts, err = rank(f.density, s, starts); err != nil {
			return nil, err
		}
		if slices.Equal(starts[0], optima[0].Theta) {
			settings.Search.Guess = optima[0].Steeper(float64(n) / float64(len(subset.Rows.Y)))
		}
		best, err := p.climb(f, s, starts[0], settings.Search)
		return []Optimum{best}, err
	}
	if settings.Restarts > 0 && len(s.free) > 0 {
		guesses, err := rank(p.logPosterior(ctx, s, settings.Search.Tolerance).density, s, slices.Concat(settings.Starts, p.shorterLengths(s), fromTheData(s)))
		if err != nil {
			return nil, err
		}
		// Guesses that rank alike tend to climb the same hill, so chance gets a share.
		guessed := min(len(guesses), (settings.Restarts+1)/2+min(len(settings.Starts), settings.Restarts/2))
		starts = slices.Concat(starts[:1], guesses[:guessed], scattered(s, settings.Restarts-guessed, settings.Seed))
	} else {
		starts = starts[:1]
	}
	return p.climbAll(ctx, s, starts, settings.Search)
}

// Climb is one local search from the given θ, on all the rows.
func Climb(ctx context.Context, p Problem, start []float64, settings optim.Settings) (Optimum, error) {
	p.Kernel = p.Kernel.Remembering(p.Rows.X)
	s := p.space()
	return p.climb(p.logPosterior(ctx, s, settings.Tolerance), s, start, settings)
}

func (p Problem) climbAll(ctx context.Context, s space, starts [][]float64, settings optim.Settings) ([]Optimum, error) {
	optima, err := Each(ctx, starts, func(start []float64) (Optimum, error) {
		return p.climb(p.logPosterior(ctx, s, settings.Tolerance), s, start, settings)
	})
	if len(optima) == 0 {
		return nil, cmp.Or(err, engine.ErrNumerical)
	}
	return distinct(optima), nil
}

// Each fits the starts side by side, and leaves out those at which double precision
// gives out.
func Each[S, T any](ctx context.Context, starts []S, fit func(S) (T, error)) ([]T, error) {
	results := make([][]T, len(starts))
	err := par.Try(ctx, len(starts), func(i int) error {
		result, err := fit(starts[i])
		if errors.Is(err, engine.ErrNumerical) {
			return nil
		}
		results[i] = []T{result}
		return err
	})
	if err != nil {
		return nil, err
	}
	return slices.Concat(results...), nil
}

func (p Problem) climb(f logPosterior, s space, start []float64, settings optim.Settings) (Optimum, error) {
	result := optim.Result{Converged: true}
	var err error
	if len(s.free) == 0 {
		result.Value, err = f.density(nil, nil)
		result.Value = -result.Value
	} else {
		settings.Curvature, settings.Roughness, settings.Sharpen = f.curvature, f.roughness, f.sharpen
		result, err = optim.Minimize(func(position, grad []float64) (float64, error) {
			value, err := f.density(position, grad)
			for j := range grad {
				grad[j] = -grad[j]
			}
			return -value, err
		}, s.position(start), s.lower, s.upper, settings)
	}
	if errors.Is(err, optim.ErrBadStart) || err == nil && math.IsInf(result.Value, 0) {
		err = engine.ErrNumerical
	}
	if err != nil {
		return Optimum{}, err
	}
	theta := s.theta(result.X)
	return Optimum{theta, -result.Value - p.logPrior(s, theta, nil), -result.Value, result.Converged, result.Model}, nil
}

// distinct sorts optima and drops repeats. Optima are told apart by height,
// because along a flat ridge equal models have very different parameters.
// Heights within rounding keep the order of their starts, so that a change of
// units cannot change the winner.
func distinct(optima []Optimum) []Optimum {
	var kept []Optimum
	for _, optimum := range optima {
		i := slices.IndexFunc(kept, func(k Optimum) bool { return math.Abs(k.Score-optimum.Score) < sameHeight })
		if i < 0 {
			kept = append(kept, optimum)
		} else if optimum.Score > kept[i].Score+sameHeight/10 || optimum.Converged && !kept[i].Converged {
			kept[i] = optimum
		}
	}
	slices.SortStableFunc(kept, func(a, b Optimum) int { return cmp.Compare(b.Score, a.Score) })
	return kept
}
