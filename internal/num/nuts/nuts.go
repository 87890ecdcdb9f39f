// Package nuts draws from a smooth density of a vector with the No-U-Turn
// Sampler (Hoffman and Gelman 2014), in its multinomial form (Betancourt 2017),
// and judges whether chains have mixed.
package nuts

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// LogDensity returns the log of the density at x, up to a constant, and fills
// grad with its gradient. It must neither change nor keep x. A value or gradient
// that is not finite is a divergence. An error ends the chain.
type LogDensity func(x, grad []float64) (float64, error)

// Settings describe one chain. The zero value works.
type Settings struct {
	// Warmup iterations tune the sampler and are thrown away; Draws are kept.
	// Zero means 500 of either.
	Warmup, Draws int
	// Seed and Stream decide the random numbers. Give the chains of one run the
	// same seed and different streams.
	Seed, Stream uint64
	// Progress, if not nil, is called after every iteration, warm-up included.
	Progress func()
}

// Chain is the outcome of Sample.
type Chain struct {
	Draws [][]float64
	// Divergences counts the draws whose trajectory broke down. Each is a sign
	// of a region that the chain may be visiting too rarely.
	Divergences int
}

// ErrBadStart reports that the log density or its gradient is not finite at the start.
var ErrBadStart = errors.New("the log density is not finite at the starting point")

const defaultIterations = 500

// Sample runs one chain from start. An iteration calls f at most 1,023 times,
// and typically 3 to 15 times once a roughly normal density has been learnt.
func Sample(f LogDensity, start []float64, s Settings) (Chain, error) {
	if s.Warmup < 0 || s.Draws < 0 {
		return Chain{}, fmt.Errorf("nuts: cannot make %d warm-up iterations and %d draws; neither may be negative", s.Warmup, s.Draws)
	}
	if len(start) == 0 {
		return Chain{}, errors.New("nuts: there are no coordinates to sample")
	}
	if s.Progress == nil {
		s.Progress = func() {}
	}
	c := &sampler{
		f:      f,
		rng:    rand.New(rand.NewPCG(s.Seed, s.Stream)),
		metric: metric{scale: slices.Repeat([]float64{1}, len(start))},
		step:   1,
	}
	var err error
	if c.here, err = c.evaluate(slices.Clone(start)); err != nil {
		return Chain{}, err
	}
	if math.IsInf(c.here.logDensity, -1) {
		return Chain{}, ErrBadStart
	}
	if err := c.warmUp(cmp.Or(s.Warmup, defaultIterations), s.Progress); err != nil {
		return Chain{}, err
	}
	var chain Chain
	for range cmp.Or(s.Draws, defaultIterations) {
		t, err := c.transition(maxDepth)
		if err != nil {
			return Chain{}, err
		}
		if t.diverged {
			chain.Divergences++
		}
		chain.Draws = append(chain.Draws, slices.Clone(c.here.x))
		s.Progress()
	}
	return chain, nil
}
