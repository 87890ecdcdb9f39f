//go:build unix

package main

import (
	"context"
	"encoding/binary"
	"math"
	"os"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/ockham-gp/ockham"
	"github.com/ockham-gp/ockham/basis"
)

func init() { jobs["linear"] = linear }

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
	seconds := fastest(3, func() { p = must(ockham.Fit(ctx, model, data, ockham.Options{})) })
	return figures{"seconds": seconds, "slope": p.Summary().Weights[1].Mean}
}
