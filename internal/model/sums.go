package model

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

	"github.com/ockham-gp/ockham/internal/base/fault"
	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/common/design"
	"github.com/ockham-gp/ockham/internal/engine/sparse"
	"github.com/ockham-gp/ockham/internal/engine/weights"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model/catalog"
	"github.com/ockham-gp/ockham/internal/model/checked"
)

// Sums is all that one model needs to know of any number of rows. Its fields are
// exported for gob's sake.
type Sums struct {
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

// Sums reduces rows at this model's hyperparameters, mean and inducing points.
func (p *Posterior) Sums(ctx context.Context, o *checked.Observations) (Sums, error) {
	m := p.Best()
	approximation, isSparse := m.Posterior.(sparsePosterior)
	if len(p.Members) > 1 || !isSparse && !m.Engine.Is(catalog.Weights) {
		return Sums{}, errors.New("only a single model of the weights or sparse engine has sums; fit one kernel or basis with either")
	}
	if err := m.checkFurther(o); err != nil {
		return Sums{}, err
	}
	share := m.forRows(ctx, o, p.findWild(ctx, o))
	rows, err := share.Rows(o)
	if err != nil {
		return Sums{}, err
	}
	t := Sums{Model: p.fingerprint(), Rows: len(o.Y), LogJacobian: m.Transform.LogJacobian(o.Y) + share.LogRatio - m.LogRatio, Recent: recent(o)}
	for d, column := range o.X {
		if column = frame.Known(column); len(column) == 0 {
			column = []float64{o.Columns[d].Mean}
		}
		t.Min, t.Max = append(t.Min, slices.Min(column)), append(t.Max, slices.Max(column))
	}
	if isSparse {
		t.Sparse, err = approximation.Summarise(ctx, rows)
	} else {
		t.Linear, err = weights.Engine{}.Summarize(ctx, m.Hyper, rows)
	}
	return t, err
}

// fingerprint covers all that sums depend on besides their rows.
func (p *Posterior) fingerprint() [sha256.Size]byte {
	m := p.Best()
	text := fmt.Appendln(nil, m.Engine.Name(), m.Kernel.String(), m.Terms.String(), m.saved().Parameters, m.Transform.Name, m.Transform.Shift, m.Limits, m.Encoding, m.LogNoise, m.Effects, m.Offset, m.Moving, m.Posterior.State()["inducing"])
	for _, c := range p.Data.Columns {
		text = fmt.Appendf(text, "%q %q %s\n", c.Name, c.Levels, c.Format(0))
	}
	return sha256.Sum256(text)
}

func recent(o *checked.Observations) []seriesRow {
	if len(o.X) > 1 {
		return nil
	}
	rows := make([]seriesRow, len(o.Y))
	for i, y := range o.Y {
		if rows[i] = (seriesRow{X: o.X[0][i], Y: y}); o.NoiseSD != nil {
			rows[i].NoiseSD = o.NoiseSD[i]
		}
	}
	return latest(rows)
}

// latest sorts the rows, and copies out the last of them.
func latest(rows []seriesRow) []seriesRow {
	slices.SortFunc(rows, func(a, b seriesRow) int {
		return cmp.Or(cmp.Compare(a.X, b.X), cmp.Compare(a.Y, b.Y), cmp.Compare(a.NoiseSD, b.NoiseSD))
	})
	return slices.Clone(rows[max(0, len(rows)-checked.RecentRows):])
}

// Merge returns the sums of both sets of rows.
func (a Sums) Merge(b Sums) (Sums, error) {
	switch {
	case a.Rows == 0:
		return b, nil
	case b.Rows == 0:
		return a, nil
	case a.Model != b.Model:
		return Sums{}, errOtherModel
	}
	t := Sums{
		Model: a.Model, Rows: a.Rows + b.Rows, LogJacobian: a.LogJacobian + b.LogJacobian,
		Recent: latest(slices.Concat(a.Recent, b.Recent)), Sparse: a.Sparse.Merge(b.Sparse), Linear: a.Linear.Merge(b.Linear),
	}
	for d := range a.Min {
		t.Min, t.Max = append(t.Min, min(a.Min[d], b.Min[d])), append(t.Max, max(a.Max[d], b.Max[d]))
	}
	return t, nil
}

// Encode writes the sums exactly, with a checksum.
func (a Sums) Encode() ([]byte, error) {
	var encoded bytes.Buffer
	err := gob.NewEncoder(&encoded).Encode(a)
	return binary.LittleEndian.AppendUint32(encoded.Bytes(), crc32.ChecksumIEEE(encoded.Bytes())), err
}

// DecodeSums reads what Encode wrote.
func DecodeSums(data []byte) (t Sums, err error) {
	end := len(data) - crc32.Size
	if end < 0 || binary.LittleEndian.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]) || gob.NewDecoder(bytes.NewReader(data[:end])).Decode(&t) != nil {
		return Sums{}, fault.Data("the sums are damaged or from another version; sum the rows again")
	}
	return t, nil
}

// WithSums returns the model given the rows of the sums in place of its own.
func (p *Posterior) WithSums(ctx context.Context, t Sums) (next *Posterior, warnings []string, err error) {
	m := p.Best().forRows(ctx, nil, wildRows{})
	m.LogRatio = 0 // the sums have it
	if t.Rows < len(p.Data.Y) {
		return nil, nil, fmt.Errorf("the sums are of %d rows, and the model holds %d; sum every row, those of the sample too", t.Rows, len(p.Data.Y))
	}
	if t.Model != p.fingerprint() || len(p.Members) > 1 {
		return nil, nil, errOtherModel
	}
	if approximation, isSparse := m.Posterior.(sparsePosterior); isSparse {
		m.Posterior, err = approximation.Condition(ctx, t.Sparse)
	} else {
		state := m.Posterior.State() // which has the prior
		maps.Copy(state, t.Linear.State())
		m.Posterior, err = m.Method.Restore(ctx, m.Hyper, engine.Rows{}, state)
	}
	if err != nil {
		return nil, nil, Advise(err)
	}
	next = &Posterior{Data: standingFor(p.Data, t), Rows: t.Rows, Members: []*Member{m}}
	for d, c := range p.Data.Columns {
		if c.Min == c.Max && t.Min[d] < t.Max[d] {
			warnings = append(warnings, fmt.Sprintf("column %s varies, but not in the sample, so its effect was not tuned; take a larger sample", c.Name))
		}
	}
	return next, warnings, nil
}

// standingFor returns a sample with the ranges of all the rows and, for a
// series, with their end in place of its own.
func standingFor(o *checked.Observations, t Sums) *checked.Observations {
	sample := *o
	if len(t.Recent) > 0 && t.Rows > len(o.Y) {
		earlier := slices.DeleteFunc(frame.All(len(o.Y)), func(i int) bool { return o.X[0][i] >= t.Recent[0].X })
		sample.X, sample.Y, sample.NoiseSD = o.X.Pick(earlier), frame.Pick(o.Y, earlier), frame.Pick(o.NoiseSD, earlier)
		for _, row := range t.Recent {
			if sample.X[0], sample.Y = append(sample.X[0], row.X), append(sample.Y, row.Y); o.NoiseSD != nil {
				sample.NoiseSD = append(sample.NoiseSD, row.NoiseSD)
			}
		}
	}
	sample.Columns = slices.Clone(o.Columns)
	for d := range sample.Columns {
		sample.Columns[d].Min, sample.Columns[d].Max = t.Min[d], t.Max[d]
	}
	return sample.Sample()
}
