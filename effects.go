package ockham

import (
	"context"

	"github.com/ockham-gp/ockham/internal/model"
)

// Effect is one term of the fitted function.
type Effect struct {
	// Term is an input's name, or a pair's as "a:b", in the order of the inputs.
	Term string `json:"term"`
	// Share is the term's part of the function's variance, from 0 to 1.
	Share float64 `json:"share"`
}

// Effects splits the variance of the fitted function among the inputs and their pairs,
// the largest share first. An input's term is the function averaged over the training rows
// with that input set to each of its values. A pair's is what the two do together beyond
// that. What the shares leave of 1 is due to interactions that are not listed: those of
// three inputs or more, and pairs beyond the twelve inputs that interact most.
//
// The function is in the target's units, with no noise: a rate for counts, and the
// probabilities for classes. Under limits or varying noise it is the mean of a row.
// Inputs vary as in training, gaps too, but each by itself, so
// correlated ones meet in combinations that no row has. The shares are exact for a small
// full factorial, and otherwise estimates, from fewer rows the larger the model. They are
// all 0 for a constant function.
func (p *Posterior) Effects(ctx context.Context) ([]Effect, error) {
	effects, err := model.Of(p).Effects(ctx)
	return convert(effects, func(e model.Effect) Effect { return Effect(e) }), failed(err)
}
