//go:build unix

package main

import (
	"context"
	"encoding/binary"
	"math"
	"os"
	"runtime"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/basis"
	"github.com/ockham-gp/ockham/kernel"
)

// fitInALoop times a tuned Matérn 5/2 fit from one start: FILE.
func fitInALoop(ctx context.Context, args []string) figures {
	data := readData(ctx, args[0])
	model := ockham.Model{Kernel: kernel.Matern52(kernel.Radial{}), Tune: ockham.TuneEvidence}
	var p *ockham.Posterior
	seconds := fastest(20, func() { p = must(ockham.Fit(ctx, model, data, ockham.Options{Restarts: -1})) })
	return figures{"seconds": seconds, "evidence": p.Summary().LogEvidence}
}

func untuned(ctx context.Context, path string) (*ockham.Posterior, *mat.Dense) {
	data := readData(ctx, path)
	model := ockham.Model{
		Kernel: kernel.Matern52(kernel.Radial{Length: kernel.Start(2), Scale: kernel.Start(1)}),
		Noise:  kernel.Start(0.3), Tune: ockham.TuneNone,
	}
	return must(ockham.Fit(ctx, model, data, ockham.Options{})), mat.DenseCopyOf(data.X)
}

// predictOne times a prediction at each training row in turn: FILE.
func predictOne(ctx context.Context, args []string) figures {
	p, x := untuned(ctx, args[0])
	rows, _ := x.Dims()
	each := func() {
		for i := range rows {
			must(p.PredictOne(x.RawRowView(i)))
		}
	}
	seconds := fastest(5, each) / float64(rows)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	each()
	runtime.ReadMemStats(&after)
	return figures{"seconds": seconds, "allocations": float64((after.Mallocs - before.Mallocs) / uint64(rows))}
}

// predictMany times one call on so many points between training rows: FILE COUNT.
func predictMany(ctx context.Context, args []string) figures {
	p, x := untuned(ctx, args[0])
	rows, columns := x.Dims()
	points := mat.NewDense(must(strconv.Atoi(args[1])), columns, nil)
	points.Apply(func(i, d int, _ float64) float64 { return (x.At(i%rows, d) + x.At(i/rows%rows, d)) / 2 }, points)
	return figures{"seconds": fastest(2, func() { must(p.Predict(ctx, points, ockham.PredictOptions{})) })}
}

// linear times ockham.Fit of a linear basis on rows in memory: FILE COLUMNS PRIOR.
// The file holds little-endian doubles by row, the target last.
func linear(ctx context.Context, args []string) figures {
	raw, columns := must(os.ReadFile(args[0])), must(strconv.Atoi(args[1]))
	numbers := make([]float64, len(raw)/8)
	for i := range numbers {
		numbers[i] = math.Float64frombits(binary.LittleEndian.Uint64(raw[8*i:]))
	}
	rows := len(numbers) / (columns + 1)
	table := mat.NewDense(rows, columns+1, numbers)
	data := ockham.Data{X: table.Slice(0, rows, 0, columns), Y: mat.Col(nil, columns, table)}
	model := ockham.Model{Basis: basis.Linear(), Prior: must(basis.ParsePrior(args[2]))}
	var p *ockham.Posterior
	once := func() float64 {
		runtime.GC()
		return fastest(1, func() { p = must(ockham.Fit(ctx, model, data, ockham.Options{})) })
	}
	// The first fit pays for new pages of memory. After a collection the others reuse them, whatever their size.
	first, again := once(), min(once(), once())
	return figures{"first": first, "seconds": again, "slope": p.Summary().Weights[1].Mean}
}
