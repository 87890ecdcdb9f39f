package model

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/ockham-gp/ockham/dataset"
	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/exact"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model/catalog"
)

// StackedRows are shared out evenly among the targets. One that has more than its share
// lends a sample, and has enough to do without the others.
const StackedRows = 4000

// Stack has a row for each value of each target, as the target's own engine sees it. Its
// inputs are those of the table as each target encodes them, then the target and the row's number.
type Stack struct {
	frame.Frame
	Rows engine.Rows
	// Inputs has the columns of each target's encoding.
	Inputs [][]int
	// Values has the rows of each target, in its own order.
	Values [][]int

	alone []*Posterior
}

// TargetColumn is the category that tells the targets apart.
func (s *Stack) TargetColumn() int { return len(s.Columns) - 2 }

// RowColumn is the category in which the values of one row of the table agree.
func (s *Stack) RowColumn() int { return len(s.Columns) - 1 }

// Others lists the rows of all the targets but one.
func (s *Stack) Others(t int) []int { return frame.Others(len(s.Rows.Y), s.Values[t]) }

// Stack gives each target its share of so many rows, and all of its own if it is whole.
func (f *Family) Stack(count int, whole []bool) (*Stack, error) {
	s, rank := &Stack{alone: f.Alone}, f.ranks()
	for t, p := range f.Alone {
		rows, err := p.Best().Rows(p.Data)
		if err != nil {
			return nil, err
		}
		kept := frame.All(len(rows.Y))
		if share := count / len(f.Alone); len(kept) > share && !whole[t] {
			slices.SortFunc(kept, func(a, b int) int { return cmp.Compare(rank[f.Numbers[t][a]], rank[f.Numbers[t][b]]) })
			kept = slices.Sorted(slices.Values(kept[:share]))
		}
		rows = rows.Pick(kept)
		rows.X = s.points(p.Data.X.Pick(kept), t)
		rows.X[len(rows.X)-1] = frame.Pick(f.Numbers[t], kept)
		if t > 0 {
			rows = s.Rows.Join(rows)
		}
		s.Rows, s.Values = rows, append(s.Values, frame.All(len(rows.Y))[len(s.Rows.Y):])
	}
	var described []dataset.Column
	var flags []int
	for _, p := range f.Alone {
		var own []int
		for _, c := range p.Best().Encoding.Columns(p.Data.Columns) {
			if c.Name = p.Data.Target + "." + c.Name; c.Flag {
				flags = append(flags, len(described))
			}
			own, described = append(own, len(described)), append(described, c.Column)
		}
		s.Inputs = append(s.Inputs, own)
	}
	s.Frame = frame.New(s.Rows.X, append(described, dataset.Column{Name: "target", Levels: f.Names()}, dataset.Column{Name: "row", Levels: []string{}}))
	for _, d := range flags {
		s.Columns[d].Flag = true
	}
	return s, nil
}

// ranks orders the table's rows for a sample. Those of the scarcest target come first, so that
// the others are seen where it is.
func (f *Family) ranks() map[float64]int {
	rank, random := map[float64]int{}, rand.New(rand.NewPCG(0, 0))
	for _, numbers := range slices.SortedStableFunc(slices.Values(f.Numbers), func(a, b []float64) int { return len(a) - len(b) }) {
		for _, i := range random.Perm(len(numbers)) {
			if _, seen := rank[numbers[i]]; !seen {
				rank[numbers[i]] = len(rank)
			}
		}
	}
	return rank
}

// points are those of a target at the table's inputs x, each in a row of its own that the
// table does not have.
func (s *Stack) points(x frame.Points, target int) (stacked frame.Points) {
	for _, p := range s.alone {
		stacked = append(stacked, p.Best().encode(x)...)
	}
	labels := frame.NewPoints(x.Len(), 2)
	for i := range x.Len() {
		labels[0][i], labels[1][i] = float64(target), float64(-1-i)
	}
	return append(stacked, labels...)
}

// Evidence is that of some of the rows.
func (s *Stack) Evidence(ctx context.Context, h engine.Hyper, rows []int) (float64, error) {
	return exact.Engine{}.Objective(s.Rows.Pick(rows))(ctx, h, nil)
}

// joint is a Stack conditioned under one kernel.
type joint struct {
	*Stack
	hyper  engine.Hyper
	report engine.Report
	// function is the posterior of all but the noise.
	function *engine.Dual
	noise    *cov.Function
}

func (s *Stack) condition(ctx context.Context, tree cov.Tree) (*joint, error) {
	k, err := cov.Compile(tree, s.Frame, 1)
	if err != nil {
		return nil, err
	}
	j := &joint{Stack: s, hyper: engine.Hyper{Kernel: k.Start()}}
	if err := catalog.Exact.CheckMemory(exact.Engine{}, j.hyper.Kernel, s.Rows); err != nil {
		return nil, err
	}
	posterior, err := exact.Engine{}.Condition(ctx, j.hyper, s.Rows)
	if err != nil {
		return nil, err
	}
	if j.report = posterior.Report(); j.report.Jitter <= engine.NoiselessJitter {
		j.report.Jitter = 0 // the engine adds that much because it takes the noise for a term of the kernel
	}
	all, summands := posterior.(interface{ AsDual() *engine.Dual }).AsDual(), frame.All(len(k.Summands()))
	firstNoise := len(summands) - len(s.Values)
	j.function = &engine.Dual{Kernel: all.Kernel.Part(summands[:firstNoise]), X: all.X, Alpha: all.Alpha, Factor: all.Factor}
	j.noise = all.Kernel.Part(summands[firstNoise:])
	return j, nil
}
