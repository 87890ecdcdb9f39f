// Package vecchia is nearest-neighbour Gaussian process regression: Vecchia
// (1988), with the maximin ordering of Guinness (2018) and the length-scaled
// metric of Katzfuss, Guinness and Lawrence (2022).
//
// The evidence is Π p(yᵢ | the rows before i). Each factor is approximated by
// conditioning on only the m nearest of those rows, so time is O(nm³) and memory
// O(nm). It suits rough functions, where near rows screen off the far ones.
package vecchia

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/common/nearest"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/num/par"
	"github.com/ockham-gp/ockham/internal/num/simd"
)

// DefaultNeighbors is how many neighbours a row has unless told.
const DefaultNeighbors = 30

// Engine is Vecchia's approximation. It is exact once every row is a neighbour.
type Engine struct {
	// Neighbors is m; zero means DefaultNeighbors.
	Neighbors int
	// Sample, unless zero, is the most factors that are evaluated, their sum scaled
	// up to stand for all. Their neighbours still come from every row, so unlike a
	// subset of the rows a sample sees the finest detail. Its order is random, and
	// the same for any kernel, so that kernels are compared on the same rows.
	Sample int
}

func (e Engine) neighbors(rows int) int { return min(cmp.Or(e.Neighbors, DefaultNeighbors), rows) }

// Memory implements engine.Engine.
func (e Engine) Memory(_ *cov.Function, rows engine.Rows) int64 {
	const perRow, localMatrices = 4, 4
	n, m := int64(len(rows.Y)), int64(e.predictors(len(rows.Y)))
	return 4*n*int64(e.neighbors(len(rows.Y))+1) + 8*(n*int64(len(rows.X)+perRow)+localMatrices*m*m)
}

// metric measures each input in its length. One that only other kernels read
// has none, and counts as much as the least of those that have.
func metric(k *cov.Function) []nearest.Axis {
	lengths, columns := k.Lengths(), k.Kernel.Columns
	read, longest := make([]bool, len(columns)), 1.0 // in spreads
	for _, leaf := range k.Root.Leaves() {
		for _, d := range leaf.Columns {
			if read[d] = true; !math.IsInf(lengths[d], 1) {
				longest = max(longest, lengths[d]/columns[d].Spread)
			}
		}
	}
	var axes []nearest.Axis
	for d, c := range columns {
		if read[d] || !slices.Contains(read, true) {
			axes = append(axes, nearest.Axis{Column: d, Length: min(lengths[d], longest*c.Spread), Category: c.IsCategory()})
		}
	}
	return axes
}

// Cells parts the rows into sets of at most size that are near one another, as a kernel sees them.
func Cells(k *cov.Function, x frame.Points, size int) [][]int {
	return nearest.NewTree(x, metric(k)).Cells(size)
}

// factorsPerTask fixes the order of summation, whatever the number of cores.
const factorsPerTask = 128

// factors are the conditionals to multiply.
type factors struct {
	tree   *nearest.Tree
	rows   engine.Rows
	places []int // of their rows in the tree
	m      int
	held   [][]int32 // by task, what members returned; nil to keep none
}

func (e Engine) newFactors(ctx context.Context, k *cov.Function, rows engine.Rows) (*factors, error) {
	n := len(rows.Y)
	f := &factors{tree: nearest.NewTree(rows.X, metric(k)), rows: rows, m: e.neighbors(n - 1)}
	if e.Sample == 0 || e.Sample >= n {
		f.places = frame.All(n)
		return f, f.tree.Order(ctx)
	}
	ranks := rand.New(rand.NewPCG(0, 0)).Perm(n)
	f.tree.Impose(ranks)
	for place, row := range f.tree.Rows() {
		if rank := ranks[row]; (rank+1)*e.Sample/n > rank*e.Sample/n { // evenly spaced ranks
			f.places = append(f.places, place)
		}
	}
	return f, ctx.Err()
}

func (f *factors) tasks() int { return (len(f.places) + factorsPerTask - 1) / factorsPerTask }

// members lists a task's factors, each as its size, its neighbours' rows and
// its own.
func (f *factors) members(task int) []int32 {
	if f.held != nil && f.held[task] != nil {
		return f.held[task]
	}
	places := f.places[task*factorsPerTask : min(len(f.places), (task+1)*factorsPerTask)]
	s, list := f.tree.NewSearcher(), make([]int32, 0, len(places)*(f.m+2))
	for _, place := range places {
		var neighbours []int
		if f.m > 0 {
			neighbours = s.Earlier(place, f.m)
		}
		list = append(list, int32(len(neighbours)+1))
		for _, row := range neighbours {
			list = append(list, int32(row))
		}
		list = append(list, int32(f.tree.Rows()[place]))
	}
	if f.held != nil {
		f.held[task] = list
	}
	return list
}

// each shows visit every stride'th factor of each task, on spare cores.
func (f *factors) each(ctx context.Context, h engine.Hyper, stride int, visit func(task int, l *local)) error {
	least := h.LeastJitter(f.rows)
	return par.Try(ctx, f.tasks(), func(task int) error {
		l := newLocal(h, f.rows, f.m+1, least)
		for k, list := 0, f.members(task); len(list) > 0; k, list = k+1, list[1+list[0]:] {
			if k%stride != 0 {
				continue
			}
			gather(l, list[1:1+list[0]])
			if err := l.factor(ctx); err != nil {
				return err
			}
			visit(task, l)
		}
		return nil
	})
}

// sum returns the log of the product, and the most jitter that a factor needed.
func (f *factors) sum(ctx context.Context, h engine.Hyper, grad []float64) (evidence, jitter float64, err error) {
	tasks := f.tasks()
	values, jitters, partial := make([]float64, tasks), make([]float64, tasks), linalg.New(tasks, len(grad))
	err = f.each(ctx, h, 1, func(task int, l *local) {
		values[task] += l.conditional()
		jitters[task] = max(jitters[task], l.jitter)
		if z := l.standardError(); grad != nil {
			l.contract(ctx, partial.Row(task), z, z*z-1)
		}
	})
	weight := float64(len(f.rows.Y)) / float64(len(f.places))
	clear(grad)
	for task := range tasks {
		simd.Axpy(grad, weight, partial.Row(task))
	}
	if evidence = weight * simd.Sum(values); err == nil && !frame.Finite(evidence) {
		err = engine.ErrNumerical
	}
	return evidence, slices.Max(jitters), cmp.Or(ctx.Err(), err)
}

// information is Fisher's, Σ ∂μ∂μᵀ/s² + 2 ∂log s ∂log sᵀ over the conditionals N(μ, s²).
// It only steers a climb, so a sample of the factors is enough.
func (f *factors) information(ctx context.Context, h engine.Hyper) linalg.Matrix {
	const leastFactors, factorsPerSlot = 512, 16
	p := h.NoiseIndex() + 1
	stride := min(max(1, len(f.places)/max(leastFactors, factorsPerSlot*p)), factorsPerTask)
	each := 2 * ((factorsPerTask + stride - 1) / stride)
	slopes, filled, information := linalg.New(f.tasks()*each, p), make([]int, f.tasks()), linalg.New(p, p)
	_ = f.each(ctx, h, stride, func(task int, l *local) { // the objective has factored them all
		row := task*each + 2*filled[task]
		l.contract(ctx, slopes.Row(row), 1, 0)
		l.contract(ctx, slopes.Row(row+1), 0, math.Sqrt2)
		filled[task]++
	})
	count := 0
	for _, own := range filled {
		count += own
	}
	linalg.Product(ctx, information, float64(len(f.rows.Y))/float64(max(1, count)), slopes, linalg.Transposed, slopes, linalg.Plain, 0)
	return information
}

// Objective implements engine.Engine. The order and the neighbours are chosen at
// its first call, and held.
func (e Engine) Objective(rows engine.Rows) engine.Objective {
	objective, _ := e.InformedObjective(rows, 0)
	return objective
}

// InformedObjective implements engine.Informed.
func (e Engine) InformedObjective(rows engine.Rows, _ float64) (engine.Objective, engine.Information) {
	var f *factors
	var latest engine.Hyper
	objective := func(ctx context.Context, h engine.Hyper, grad []float64) (float64, error) {
		if f == nil {
			chosen, err := e.newFactors(ctx, h.Kernel, rows)
			if err != nil {
				return 0, err
			}
			f, chosen.held = chosen, make([][]int32, chosen.tasks())
		}
		if grad != nil {
			latest = h
		}
		evidence, _, err := f.sum(ctx, h, grad)
		return evidence, err
	}
	return objective, func(ctx context.Context) linalg.Matrix { return f.information(ctx, latest) }
}
