package ockham

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/common/design"
	"github.com/ockham-gp/ockham/internal/engine/sparse"
	"github.com/ockham-gp/ockham/internal/engine/weights"
	"github.com/ockham-gp/ockham/internal/kern/frame"
)

// Sums is all that one model needs to know of any number of rows, in a size that
// does not grow with them. It lets a model tuned on a sample learn from rows on
// many machines: take [Posterior.Sums] of each share, [Sums.Merge] the results,
// and give the whole to [Posterior.WithSums].
//
// It is immutable, and the zero value stands for no rows.
type Sums struct{ of totals }

// totals has exported fields for gob's sake.
type totals struct {
	Model       [sha256.Size]byte
	Rows        int
	LogJacobian float64
	Min, Max    []float64 // of each input
	// Recent are the last rows along a lone input, from which a forecast goes on.
	Recent []seriesRow
	// One of these is set, by the engine.
	Sparse sparse.Sums
	Linear design.Summary
}

type seriesRow struct{ X, Y, NoiseSD float64 }

// sparsePosterior is what the sparse engine's posterior offers.
type sparsePosterior interface {
	Summarise(context.Context, engine.Rows) (sparse.Sums, error)
	Condition(context.Context, sparse.Sums) (engine.Posterior, error)
}

var errOtherModel = errors.New("the sums were made by different models; sum every share of the rows with the same one")

// Sums reduces rows to their sums at this model's hyperparameters, mean and
// inducing points. With m weights or inducing points a row costs 2m² flops. It
// fails unless this is one model, not a mixture, of the weights or sparse engine.
// The data is matched to the model as by [Posterior.Update].
func (p *Posterior) Sums(ctx context.Context, data Data) (Sums, error) {
	m := p.best()
	approximation, isSparse := m.posterior.(sparsePosterior)
	if len(p.members) > 1 || !isSparse && Engine(m.engine.name()) != EngineWeights {
		return Sums{}, errors.New("only a single model of the weights or sparse engine has sums; fit one kernel or basis with either")
	}
	o, err := p.data.further(data)
	if err != nil {
		return Sums{}, err
	}
	rows, err := m.rows(o)
	if err != nil {
		return Sums{}, err
	}
	t := totals{Model: p.fingerprint(), Rows: len(o.y), LogJacobian: m.logJacobian(o), Recent: o.recent()}
	for _, column := range o.X {
		t.Min, t.Max = append(t.Min, slices.Min(column)), append(t.Max, slices.Max(column))
	}
	if isSparse {
		t.Sparse, err = approximation.Summarise(ctx, rows)
	} else {
		t.Linear, err = weights.Engine{}.Summarize(ctx, m.hyper, rows)
	}
	if err != nil {
		return Sums{}, err
	}
	return Sums{t}, nil
}

// fingerprint covers all that sums depend on besides their rows.
func (p *Posterior) fingerprint() [sha256.Size]byte {
	m := p.best()
	text := fmt.Appendln(nil, m.engine.name(), m.kernel.String(), m.terms.String(), m.noise, m.log, m.offset, m.moving, m.posterior.State()["inducing"])
	for _, c := range p.data.Columns {
		text = fmt.Appendf(text, "%q %q %s\n", c.Name, c.Levels, c.Format(0))
	}
	return sha256.Sum256(text)
}

func (o *observations) recent() []seriesRow {
	if len(o.X) > 1 {
		return nil
	}
	rows := make([]seriesRow, len(o.y))
	for i, y := range o.y {
		if rows[i] = (seriesRow{X: o.X[0][i], Y: y}); o.noiseSD != nil {
			rows[i].NoiseSD = o.noiseSD[i]
		}
	}
	return latest(rows)
}

// latest sorts the rows, and copies out the last of them.
func latest(rows []seriesRow) []seriesRow {
	slices.SortFunc(rows, func(a, b seriesRow) int {
		return cmp.Or(cmp.Compare(a.X, b.X), cmp.Compare(a.Y, b.Y), cmp.Compare(a.NoiseSD, b.NoiseSD))
	})
	return slices.Clone(rows[max(0, len(rows)-recentRows):])
}

// Merge returns the sums of both sets of rows, in O(m²) time for m inducing
// points and O(m³) for m weights. The order and grouping of merges affect only
// rounding. It fails if different models made the two.
func (s Sums) Merge(other Sums) (Sums, error) {
	a, b := s.of, other.of
	switch {
	case a.Rows == 0:
		return other, nil
	case b.Rows == 0:
		return s, nil
	case a.Model != b.Model:
		return Sums{}, errOtherModel
	}
	t := totals{
		Model: a.Model, Rows: a.Rows + b.Rows, LogJacobian: a.LogJacobian + b.LogJacobian,
		Recent: latest(slices.Concat(a.Recent, b.Recent)), Sparse: a.Sparse.Merge(b.Sparse), Linear: a.Linear.Merge(b.Linear),
	}
	for d := range a.Min {
		t.Min, t.Max = append(t.Min, min(a.Min[d], b.Min[d])), append(t.Max, max(a.Max[d], b.Max[d]))
	}
	return Sums{t}, nil
}

// MarshalBinary encodes the sums exactly, for another process of the same
// version. To keep a result, save the model instead.
func (s Sums) MarshalBinary() ([]byte, error) {
	var encoded bytes.Buffer
	err := gob.NewEncoder(&encoded).Encode(s.of)
	return binary.LittleEndian.AppendUint32(encoded.Bytes(), crc32.ChecksumIEEE(encoded.Bytes())), err
}

// UnmarshalBinary reads what MarshalBinary wrote, and fails if it is damaged.
func (s *Sums) UnmarshalBinary(data []byte) error {
	var t totals
	end := len(data) - crc32.Size
	if end < 0 || binary.LittleEndian.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]) || gob.NewDecoder(bytes.NewReader(data[:end])).Decode(&t) != nil {
		return errors.New("the sums are damaged or from another version; sum the rows again")
	}
	s.of = t
	return nil
}

// WithSums returns the model given the rows of the sums in place of its own, at
// the same hyperparameters, mean and inducing points, in O(m³) time. The receiver
// is unchanged. Its rows must be among those summed, since they stay on as the
// sample for pictures.
func (p *Posterior) WithSums(ctx context.Context, sums Sums) (*Posterior, error) {
	t, m := sums.of, *p.best()
	if t.Rows < len(p.data.y) {
		return nil, fmt.Errorf("the sums are of %d rows, and the model holds %d; sum every row, those of the sample too", t.Rows, len(p.data.y))
	}
	if t.Model != p.fingerprint() || len(p.members) > 1 {
		return nil, errOtherModel
	}
	var err error
	if approximation, isSparse := m.posterior.(sparsePosterior); isSparse {
		m.posterior, err = approximation.Condition(ctx, t.Sparse)
	} else {
		state := m.posterior.State() // which has the prior
		maps.Copy(state, t.Linear.State())
		m.method, m.preset = weights.Engine{}, nil // the fit's own engine stands for the sample
		m.posterior, err = m.method.Restore(ctx, m.hyper, engine.Rows{}, state)
	}
	if err != nil {
		return nil, explainNumerical(err)
	}
	next := &Posterior{data: p.data.standingFor(t), members: []*member{&m}, summary: p.Summary()}
	s := &next.summary
	s.Rows, s.Holdout, s.Optima, s.Warnings = t.Rows, nil, nil, next.data.warnings()
	if t.Rows > p.summary.Rows {
		s.Notes = []string{fmt.Sprintf("conditioned on all %d rows, with the hyperparameters and mean of a sample of %d", t.Rows, p.summary.Rows)}
	}
	for d, c := range p.data.Columns {
		if c.Min == c.Max && t.Min[d] < t.Max[d] {
			s.Warnings = append(s.Warnings, fmt.Sprintf("column %s varies, but not in the sample, so its effect was not tuned; take a larger sample", c.Name))
		}
	}
	if err := next.describe(ctx, t.LogJacobian); err != nil {
		return nil, err
	}
	return next, nil
}

// standingFor returns a sample with the ranges of all the rows and, for a
// series, with their end in place of its own.
func (o *observations) standingFor(t totals) *observations {
	sample := *o
	if len(t.Recent) > 0 && t.Rows > len(o.y) {
		earlier := slices.DeleteFunc(frame.Spaced(len(o.y), len(o.y)), func(i int) bool { return o.X[0][i] >= t.Recent[0].X })
		sample.X, sample.y, sample.noiseSD = o.X.Pick(earlier), frame.Pick(o.y, earlier), frame.Pick(o.noiseSD, earlier)
		for _, row := range t.Recent {
			if sample.X[0], sample.y = append(sample.X[0], row.X), append(sample.y, row.Y); o.noiseSD != nil {
				sample.noiseSD = append(sample.noiseSD, row.NoiseSD)
			}
		}
	}
	sample.Columns = slices.Clone(o.Columns)
	for d := range sample.Columns {
		sample.Columns[d].Min, sample.Columns[d].Max = t.Min[d], t.Max[d]
	}
	return sample.sample()
}
