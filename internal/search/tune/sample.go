package tune

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/ockham-gp/ockham/internal/num/nuts"
	"github.com/ockham-gp/ockham/internal/num/par"
)

// Draws are samples of θ from its posterior.
type Draws struct {
	Theta       [][]float64 // chain after chain
	Free        []int       // the slots that were sampled
	RHat, ESS   []float64   // for each of those
	Divergences int
}

// Sample runs NUTS chains side by side. They take turns to start near each of
// the optima that could hold real mass, so that R-hat notices if those differ.
func Sample(ctx context.Context, p Problem, optima []Optimum, chains int, settings nuts.Settings) (Draws, error) {
	const negligible = 3 // nats below the best
	for optima[len(optima)-1].Score < optima[0].Score-negligible {
		optima = optima[:len(optima)-1]
	}
	s := p.space()
	results := make([]nuts.Chain, chains)
	err := par.Try(ctx, chains, func(c int) (err error) {
		own := settings
		own.Stream = uint64(c)
		random := rand.New(rand.NewPCG(settings.Seed, ^own.Stream))
		start := s.unbounded(s.position(optima[c%len(optima)].Theta))
		for j := range start {
			start[j] += 0.1 * random.NormFloat64()
		}
		results[c], err = nuts.Sample(s.onWholeLine(p.density(ctx, s, p.Engine.Objective(p.Rows))), start, own)
		return err
	})
	if err != nil {
		return Draws{}, err
	}
	draws := Draws{Free: s.free}
	draws.RHat, draws.ESS = nuts.Diagnose(results)
	for _, chain := range results {
		draws.Divergences += chain.Divergences
		for _, z := range chain.Draws {
			draws.Theta = append(draws.Theta, s.theta(s.bounded(z)))
		}
	}
	return draws, nil
}

// A wall would reflect nothing and make trajectories diverge, so the sampler
// walks z, with position = middle + half·tanh(z/half) for each bounded interval.

func (s space) interval(j int) (middle, half float64) {
	return (s.upper[j] + s.lower[j]) / 2, (s.upper[j] - s.lower[j]) / 2
}

func (s space) bounded(z []float64) []float64 {
	position := make([]float64, len(z))
	for j := range z {
		middle, half := s.interval(j)
		position[j] = middle + half*math.Tanh(z[j]/half)
	}
	return position
}

func (s space) unbounded(position []float64) []float64 {
	const inside = 0.9999
	z := make([]float64, len(position))
	for j := range z {
		middle, half := s.interval(j)
		z[j] = half * math.Atanh(max(-inside, min(inside, (position[j]-middle)/half)))
	}
	return z
}

// onWholeLine is f as a density of z, with the Jacobian.
func (s space) onWholeLine(f density) nuts.LogDensity {
	return func(z, grad []float64) (float64, error) {
		value, err := f(s.bounded(z), grad)
		for j := range z {
			_, half := s.interval(j)
			tanh, cosh := math.Tanh(z[j]/half), math.Cosh(z[j]/half)
			value -= 2 * math.Log(cosh)
			grad[j] = grad[j]/(cosh*cosh) - 2*tanh/half
		}
		return value, err
	}
}
