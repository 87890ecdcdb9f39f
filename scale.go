package ockham

import "context"

func scalableEngines() []engineKind { return nil }

// fitRegression settles the engine of a Gaussian recipe, and fits it.
func (j job) fitRegression(ctx context.Context, r recipe) (*Posterior, error) {
	if r.engine.name() == "" {
		r.engine = EngineExact
	}
	return j.fit(ctx, r)
}
