package design

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// Summary is all that a linear model needs to know of its rows, in O(p²)
// numbers. Each row has been divided by the root of its variance.
type Summary struct {
	Triangle
	Count       int     // of rows
	LogVariance float64 // summed over them
}

// ErrNoNoise reports a row without noise, which would have infinite weight.
var ErrNoNoise = errors.New("a linear model in weight space needs some noise on every row; give a noise above zero, or use a normal prior and the exact engine")

// A block of rows stays in cache while it is reflected. A chunk of blocks is one
// core's task, and a wave of chunks bounds the memory. None depends on the
// number of cores, so no digit does.
const (
	blockRows  = 256
	chunkRows  = 32 * blockRows
	waveChunks = 16
)

// Summarize reduces the rows, in 2np² flops. Variance gives a row's variance,
// and nil stands for ones.
func Summarize(ctx context.Context, features *cov.Features, rows engine.Rows, variance func(i int) float64) (Summary, error) {
	all, n := Summary{Triangle: NewTriangle(len(features.SD))}, len(rows.Y)
	for start := 0; start < n; start += waveChunks * chunkRows {
		parts := make([]Summary, min(waveChunks, (n-start+chunkRows-1)/chunkRows))
		par.For(ctx, len(parts), func(i int) {
			from := start + i*chunkRows
			parts[i] = summarizeChunk(ctx, features, rows, variance, from, min(n, from+chunkRows))
		})
		if err := ctx.Err(); err != nil {
			return Summary{}, err
		}
		for _, part := range parts {
			all = all.Merge(part)
		}
	}
	if math.IsInf(all.LogVariance, -1) {
		return Summary{}, ErrNoNoise
	}
	for j, described := range features.Describe() {
		if column := all.Column(j); !(simd.Dot(column, column) <= math.MaxFloat64) {
			return Summary{}, fmt.Errorf("the basis function %s is too large, or no number, on some row; rescale the inputs or lower the degree", described.Name)
		}
	}
	return all, nil
}

func summarizeChunk(ctx context.Context, features *cov.Features, rows engine.Rows, variance func(int) float64, from, to int) Summary {
	p := len(features.SD)
	s := Summary{Triangle: NewTriangle(p), Count: to - from}
	store, release := engine.Scratch(p+2, blockRows)
	defer release()
	for ; from < to && ctx.Err() == nil; from += blockRows {
		count := min(blockRows, to-from)
		block, weights := Columns(store.Slice(0, p+1, 0, count)), store.Row(p + 1)[:count]
		features.Fill(block, rows.X.Slice(from, from+count))
		copy(block[p], rows.Y[from:])
		if variance != nil {
			for i := range weights {
				v := variance(from + i)
				weights[i] = 1 / math.Sqrt(v)
				s.LogVariance += math.Log(v)
			}
			for _, column := range block {
				simd.Mul(column, column, weights)
			}
		}
		s.Absorb(block)
	}
	return s
}

// Merge returns the summary of both sets of rows, in 2p³/3 flops. Up to
// rounding, neither the order nor the grouping of merges matters.
func (s Summary) Merge(other Summary) Summary {
	if s.Count == 0 {
		return other
	}
	return Summary{s.Join(other.Triangle), s.Count + other.Count, s.LogVariance + other.LogVariance}
}

// Noisier returns the summary with every row's standard deviation multiplied by
// the factor.
func (s Summary) Noisier(factor float64) Summary {
	scaled := s.Scaled(slices.Repeat([]float64{1 / factor}, s.Size()+1))
	return Summary{scaled, s.Count, s.LogVariance + 2*float64(s.Count)*math.Log(factor)}
}

// State gives the summary's numbers for saving or sending.
func (s Summary) State() engine.State {
	return engine.State{"triangle": s.Lower(), "rows": {float64(s.Count), s.LogVariance}}
}

// RestoreSummary is the inverse of State, for p weights.
func RestoreSummary(state engine.State, p int) (Summary, error) {
	packed, errTriangle := state.Take("triangle", (p+1)*(p+2)/2)
	totals, errRows := state.Take("rows", 2)
	if err := cmp.Or(errTriangle, errRows); err != nil {
		return Summary{}, err
	}
	s := Summary{NewTriangle(p), int(totals[0]), totals[1]}
	if s.Count < 0 || float64(s.Count) != totals[0] {
		return Summary{}, fmt.Errorf("%g is not a number of rows", totals[0])
	}
	s.SetLower(packed)
	for j := range p + 1 {
		if !(s.At(j, j) >= 0) {
			return Summary{}, errors.New("triangle has a negative diagonal")
		}
	}
	return s, nil
}

// Memory estimates the bytes needed to summarize rows and solve for p weights.
func Memory(p, rows int) int64 {
	const copies = 6
	return 8 * int64(p+1) * int64(p+1) * int64(copies+min(waveChunks, rows/chunkRows))
}
