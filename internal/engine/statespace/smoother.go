package statespace

import (
	"context"

	"github.com/ockham-gp/ockham/internal/num/linalg"
)

// smoothed has the filter's state before each block of rows and the smoother's
// after it. A point is predicted by replaying its block.
type smoothed struct {
	run
	adjoints linalg.Matrix
}

// shortStride makes blocks as short as their checkpoints allow, since short ones
// predict quickly.
func (r *run) shortStride() int {
	const shortestBlock, checkpointNumbers = 16, 1 << 21
	return min(max(len(r.series.x)*r.stateSize()/checkpointNumbers, shortestBlock), longestBlock)
}

// newSmoothed leaves garbage once the context is done.
func newSmoothed(ctx context.Context, r *run) *smoothed {
	s := &smoothed{run: *r}
	if stride := r.shortStride(); stride < r.stride {
		s.cut(stride)
		b, f := s.newFilter()
		defer b.table.release()
		copy(s.checkpoints.Row(0), r.checkpoints.Row(0))
		for index := 1; index < s.blocks() && ctx.Err() == nil; index++ {
			s.rewind(ctx, b, index-1, s.checkpoint(index))
			f.forward(s.checkpoint(index), false)
		}
	}
	s.adjoints = linalg.New(s.blocks(), s.checkpoints.Cols)
	s.backward(ctx, nil, func(b *block, adjoint stateMatrix) {
		if b.from > 0 {
			copy(s.adjoints.Row(b.from/s.stride-1), adjoint.data)
		}
	})
	return s
}

// replay runs through the blocks that sorted queries fall in, forwards and then
// backwards, with the queries slipped in between the rows.
func (s *smoothed) replay(ctx context.Context, h *hops, queries []query) {
	f, z := newGeneral(newBlock(s.model, s.stride)), s.newState()
	defer f.table.release()
	for len(queries) > 0 && ctx.Err() == nil {
		index, count := queries[0].next/s.stride, 0
		s.rewind(ctx, f.block, index, z)
		f.transitions.set(f.gaps)
		for t := range f.n {
			for ; count < len(queries) && queries[count].next == f.from+t; count++ {
				h.fromEarlier(&queries[count], z)
			}
			f.transitions.predict(z, t)
			f.observe(z, t)
		}
		copy(z.data, s.adjoints.Row(index))
		for t, left := f.n-1, count; left > 0; t-- {
			f.absorb(z, t)
			for ; left > 0 && queries[left-1].next == f.from+t; left-- {
				h.fromLater(&queries[left-1], z)
			}
			f.transitions.sandwich(z, t, linalg.Transposed)
		}
		queries = queries[count:]
	}
}
