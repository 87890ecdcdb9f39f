//go:build unix

package main

import (
	"context"
	"strconv"

	"github.com/ockham-gp/ockham/internal/engine"
	"github.com/ockham-gp/ockham/internal/engine/statespace"
	"github.com/ockham-gp/ockham/internal/kern/cov"
	"github.com/ockham-gp/ockham/internal/kern/frame"
)

func init() {
	jobs["statespace"] = stateSpace
	jobs["statespace-gradient"] = func(ctx context.Context, args []string) figures { return evidence(ctx, statespace.Engine{}, args) }
}

// stateSpace times the evidence alone, from the rows on: FILE KERNEL NOISE.
func stateSpace(ctx context.Context, args []string) figures {
	rows := readRows(ctx, args[0])
	k := must(cov.Compile(must(cov.Parse(args[1], cov.Known{})), frame.New(rows.X, nil), 1))
	h := engine.Hyper{Kernel: k.Start(), Noise: must(strconv.ParseFloat(args[2], 64))}
	var value float64
	seconds := fastest(3, func() { value = must(statespace.Engine{}.Objective(rows)(ctx, h, nil)) })
	return figures{"seconds": seconds, "evidence": value}
}
