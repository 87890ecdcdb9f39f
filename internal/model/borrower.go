package model

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/model/catalog"
	"github.com/ockham-gp/ockham/internal/num/linalg"
	"github.com/ockham-gp/ockham/internal/obs"
)

// borrower is one target's view of a joint. It stands in a Member for an engine's posterior, and is a
// Regressor, Meaner, Joint and LeaveOneOut. Its points are the stack's; see Member.seen.
type borrower struct {
	*joint
	target         int
	othersEvidence float64
}

// member returns the target's own member with this function, and with its noise.
func (b *borrower) member(m Member) *Member {
	variance := make([]float64, 1)
	b.noise.Diagonal(variance, b.X.Pick(b.Values[b.target][:1]))
	m.Likelihood = obs.WithNoise(m.Likelihood, math.Sqrt(variance[0]))
	m.Hyper, m.Posterior, m.Engine = engine.NewHyper(m.Hyper.Kernel, m.Likelihood, 0), b, catalog.Exact
	return &m
}

func (m *Member) borrows() bool {
	_, ok := m.Posterior.(*borrower)
	return ok
}

// seen returns the points as the member's posterior takes them.
func (m *Member) seen(x, encoded frame.Points) frame.Points {
	if b, ok := m.Posterior.(*borrower); ok {
		return b.points(x, b.target)
	}
	return encoded
}

func errBorrows(what string) error {
	return fmt.Errorf("a target that learns from others has no %s of its own; fit it alone", what)
}

// Report has the evidence of this target given the others.
func (b *borrower) Report() engine.Report {
	report := b.report
	report.LogEvidence -= b.othersEvidence
	return report
}

// State is nil, since a Family saves its kernels and conditions anew.
func (*borrower) State() engine.State { return nil }

func (b *borrower) Latent(ctx context.Context, x frame.Points, mean, variance []float64) {
	b.function.Latent(ctx, x, mean, variance)
}

func (b *borrower) Mean(ctx context.Context, x frame.Points, mean []float64) {
	b.function.Mean(ctx, x, mean)
}

func (b *borrower) Joint(ctx context.Context, x frame.Points, mean []float64, covariance linalg.Matrix) {
	b.function.Joint(ctx, x, mean, covariance)
}

// LeaveOneOut leaves out a whole row of the table, as a new row has no target measured. With
// P = K⁻¹ and G that row's values, their errors are (P_GG)⁻¹α_G with the covariance (P_GG)⁻¹.
func (b *borrower) LeaveOneOut(ctx context.Context, mean, variance []float64) {
	precision, numbers, together := b.function.Factor.Clone(), b.X[b.RowColumn()], map[float64][]int{}
	linalg.InverseFromCholesky(ctx, precision)
	for i, number := range numbers {
		together[number] = append(together[number], i)
	}
	for i, row := range b.Values[b.target] {
		group := together[numbers[row]]
		block, own := linalg.New(len(group), len(group)), slices.Index(group, row)
		for j := range group {
			for k := range j + 1 {
				block.Set(j, k, precision.At(group[j], group[k]))
			}
		}
		if linalg.Cholesky(ctx, block) != nil { // the row's values are one and the same, to rounding
			group, own, block = []int{row}, 0, linalg.View([]float64{math.Sqrt(precision.At(row, row))}, 1, 1)
		}
		line := make([]float64, len(group))
		line[own] = 1
		linalg.SolveCholesky(block, line)
		mean[i], variance[i] = b.Rows.Y[row]-floats.Dot(line, frame.Pick(b.function.Alpha, group)), line[own]
	}
}

// Correlation is that of a target with another. The root package documents it.
type Correlation struct {
	Target          string
	Function, Noise float64
}

// Correlations are with each other target, if this one borrows.
func (p *Posterior) Correlations(ctx context.Context) (all []Correlation) {
	const sampled = 128
	b, ok := p.Best().Posterior.(*borrower)
	if !ok {
		return nil
	}
	rows := b.X.Pick(frame.Spaced(b.X.Len(), sampled))
	at := func(target int) frame.Points {
		x := slices.Clone(rows)
		x[b.TargetColumn()] = slices.Repeat([]float64{float64(target)}, rows.Len())
		return x
	}
	// This is the covariance to expect of two functions over the rows, each less its average.
	covariance := func(k *cov.Function, t, u int) float64 {
		n := rows.Len()
		cross := linalg.New(n, n)
		k.Cross(ctx, cross, at(t), at(u))
		return mat.Trace(mat.NewDense(n, n, cross.Data)) - floats.Sum(cross.Data)/float64(n)
	}
	correlation := func(k *cov.Function, other int) float64 {
		r := covariance(k, b.target, other) / math.Sqrt(covariance(k, b.target, b.target)) / math.Sqrt(covariance(k, other, other))
		if !frame.Finite(r) {
			return 0
		}
		return min(max(r, -1), 1)
	}
	shared := b.hyper.Kernel.Part(frame.All(len(b.Values))) // without the means, whose priors are wide
	for other, name := range p.Family.Names() {
		if other != b.target {
			all = append(all, Correlation{name, correlation(shared, other), correlation(b.noise, other)})
		}
	}
	return all
}
