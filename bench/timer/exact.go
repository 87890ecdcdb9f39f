//go:build unix

package main

import (
	"context"
	"math"
	"strconv"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/exact"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
	"github.com/ockham-gp/ockham/internal/num/linalg"
)

func init() {
	jobs["evidence"] = func(ctx context.Context, args []string) figures { return evidence(ctx, exact.Engine{}, args) }
	jobs["cholesky"] = cholesky
}

// evidence times an engine's objective with its gradient: FILE KERNEL NOISE.
func evidence(ctx context.Context, e engine.Engine, args []string) figures {
	rows := readRows(ctx, args[0])
	k := must(cov.Compile(must(cov.Parse(args[1], cov.Known{})), frame.New(rows.X, nil), 1))
	h := engine.Hyper{Kernel: k.Start(), Noise: must(strconv.ParseFloat(args[2], 64))}
	objective, grad := e.Objective(rows), make([]float64, len(k.Slots)+1)
	var value float64
	seconds := fastest(3, func() { value = must(objective(ctx, h, grad)) })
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
