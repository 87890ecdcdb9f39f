package ockham

import (
	"context"
	"fmt"

	"github.com/ockham-gp/ockham/internal/model"
)

// Sums is all that one model needs to know of any number of rows, in a size that
// does not grow with them. It lets a model tuned on a sample learn from rows on
// many machines: take [Posterior.Sums] of each share, [Sums.Merge] the results,
// and give the whole to [Posterior.WithSums].
//
// It is immutable, and the zero value stands for no rows.
type Sums struct{ of model.Sums }

// Sums reduces rows to their sums at this model's hyperparameters, mean and
// inducing points. With m weights or inducing points a row costs 2m² flops. It
// fails unless this is one model, not a mixture, of the weights or sparse engine;
// an automatic one is so with Options.Summable, and its wild rows add nothing.
// The data is matched to the model as by [Posterior.Update].
func (p *Posterior) Sums(ctx context.Context, data Data) (Sums, error) {
	rows, err := model.Of(p).Data.Further(data)
	if err != nil {
		return Sums{}, err
	}
	sums, err := model.Of(p).Sums(ctx, rows)
	return result(Sums{sums}, err)
}

// Merge returns the sums of both sets of rows, in O(m²) time for m inducing
// points and O(m³) for m weights. The order and grouping of merges affect only
// rounding. It fails if different models made the two.
func (s Sums) Merge(other Sums) (Sums, error) {
	both, err := s.of.Merge(other.of)
	return result(Sums{both}, err)
}

// MarshalBinary encodes the sums exactly, for another process of the same
// version. To keep a result, save the model instead.
func (s Sums) MarshalBinary() ([]byte, error) { return s.of.Encode() }

// UnmarshalBinary reads what MarshalBinary wrote, and fails if it is damaged.
func (s *Sums) UnmarshalBinary(data []byte) error {
	decoded, err := model.DecodeSums(data)
	if err == nil {
		s.of = decoded
	}
	return err
}

// WithSums returns the model given the rows of the sums in place of its own, at
// the same hyperparameters, mean and inducing points, in O(m³) time. The receiver
// is unchanged. Its rows must be among those summed, since they stay on as the
// sample for pictures.
func (p *Posterior) WithSums(ctx context.Context, sums Sums) (*Posterior, error) {
	next, warnings, err := model.Of(p).WithSums(ctx, sums.of)
	if err != nil {
		return nil, failed(err)
	}
	s := p.Summary()
	if s.Optima, s.Warnings = nil, warnings; next.Rows > s.Rows {
		s.Notes = []string{fmt.Sprintf("conditioned on all %d rows, with the hyperparameters and mean of a sample of %d", next.Rows, s.Rows)}
	}
	return result(s.describe(ctx, next, sums.of.LogJacobian))
}
