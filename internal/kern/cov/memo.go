package cov

import (
	"context"
	"sync"

	"github.com/ockham-gp/ockham/internal/base/memory"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// mostRemembered bytes hold one term's distances among 4,096 rows. With more rows a
// factorisation costs far more than the distances do.
const mostRemembered = 8 << 24

// memo keeps the distances among one set of points, for the terms that have many
// inputs and one length. Tuning such a term only rescales them.
type memo struct {
	x     frame.Points
	lock  sync.Mutex
	terms map[*Term]linalg.Matrix
}

// Remembering returns the same kernel, with room to keep distances among x from
// one θ to the next. It recognises x by its storage, which must not change.
func (k *Kernel) Remembering(x frame.Points) *Kernel {
	with := *k
	with.memo = nil
	if len(x) < wideInputs {
		return &with
	}
	// The engines' estimates of their memory leave these out, so they must stay small.
	n, terms := int64(x.Len()), int64(len(k.Start().rescaled))
	if 8*n*n*terms <= min(mostRemembered, memory.Limit()/16) {
		with.memo = &memo{x: x, terms: map[*Term]linalg.Matrix{}}
	}
	return &with
}

// recall returns, by node, the distances among x that f can use; or nil.
func (f *Function) recall(ctx context.Context, x frame.Points) []linalg.Matrix {
	m := f.Kernel.memo
	if m == nil || f.rescaled == nil || x.Len() != m.x.Len() || &x[0] != &m.x[0] {
		return nil
	}
	m.lock.Lock()
	defer m.lock.Unlock()
	byNode := make([]linalg.Matrix, f.nodes)
	for _, r := range f.rescaled {
		if byNode[r.node] = m.terms[r.term]; byNode[r.node].Rows > 0 {
			continue
		}
		if byNode[r.node] = f.unitDistances(ctx, r.term, x); ctx.Err() == nil {
			m.terms[r.term] = byNode[r.node]
		}
	}
	return byNode
}

// unitDistances is the whole matrix of a term's squared distances at a length of
// 1, over its numeric inputs.
func (f *Function) unitDistances(ctx context.Context, t *Term, x frame.Points) linalg.Matrix {
	unit := &Function{Kernel: &Kernel{Columns: f.Kernel.Columns}, Theta: make([]float64, len(f.Theta)), nodes: 1}
	unit.Theta[t.Slots[length.name][0]] = 1
	r := radialShape(squared{})(unit, t).(*radial)
	r.categories, unit.top = axes{}, &node{shape: r, variance: 1}
	distances := linalg.New(x.Len(), x.Len())
	unit.Gram(ctx, distances, x)
	distances.Mirror()
	return distances
}

// squared is the profile r² itself. It is no kernel, and is never differentiated.
type squared struct{ profile }

func (squared) constant() float64 { return 1 }

func (squared) value(_ *tile, _ *kept, q []float64) []float64 { return q }

// rescale fills q with the tile's part of the remembered distances.
func (r *radial) rescale(t *tile, q []float64, distances linalg.Matrix) {
	for i := range t.rows {
		simd.Affine(t.line(q, i), distances.Row(t.row + i)[t.column:], 0, r.unitWeight)
	}
}
