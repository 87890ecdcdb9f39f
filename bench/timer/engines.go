//go:build unix

package main

import (
	"context"
	"math"
	"strconv"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/statespace"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
)

// readProblem reads the arguments FILE KERNEL NOISE.
func readProblem(ctx context.Context, args []string) (engine.Hyper, engine.Rows) {
	data := readData(ctx, args[0])
	rows := engine.Rows{X: frame.FromMatrix(data.X), Y: data.Y}
	k := must(cov.Compile(must(cov.Parse(args[1], cov.Known{})), frame.New(rows.X, nil), 1))
	return engine.Hyper{Kernel: k.Start(), Noise: must(strconv.ParseFloat(args[2], 64))}, rows
}

// gradient times an engine's objective with its gradient.
func gradient(e engine.Engine) func(context.Context, []string) figures {
	return func(ctx context.Context, args []string) figures {
		h, rows := readProblem(ctx, args)
		objective, grad := e.Objective(rows), make([]float64, h.NoiseIndex()+1)
		var value float64
		seconds := fastest(3, func() { value = must(objective(ctx, h, grad)) })
		return figures{"seconds": seconds, "evidence": value}
	}
}

// stateSpace times the evidence alone, from the rows on.
func stateSpace(ctx context.Context, args []string) figures {
	h, rows := readProblem(ctx, args)
	var value float64
	seconds := fastest(3, func() { value = must(statespace.Engine{}.Objective(rows)(ctx, h, nil)) })
	return figures{"seconds": seconds, "evidence": value}
}

// cholesky times the factorisation in place: ROWS.
func cholesky(ctx context.Context, args []string) figures {
	n := must(strconv.Atoi(args[0]))
	a, best := linalg.New(n, n), math.Inf(1)
	for range 6 {
		for i := range n {
			for j := range i {
				a.Set(i, j, 0.5)
			}
			a.Set(i, i, 1.5)
		}
		best = min(best, fastest(1, func() { check(linalg.Cholesky(ctx, a)) }))
	}
	return figures{"seconds": best}
}
