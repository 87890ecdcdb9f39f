//go:build (amd64 || arm64) && !purego

package simd

import (
	"slices"
	"testing"
)

type instructionSet struct {
	name string
	use  *bool
}

// requireTwins runs a routine on copies of out, with each instruction set that
// the processor has and with none. All of out must agree, margins included.
func requireTwins(t *testing.T, name string, out []float64, run func(out []float64)) {
	t.Helper()
	var present []instructionSet
	for _, set := range instructionSets {
		if *set.use {
			present = append(present, set)
			*set.use = false
			defer func() { *set.use = true }()
		}
	}
	if len(present) == 0 {
		t.Skip("this processor cannot run the assembly")
	}
	want := slices.Clone(out)
	run(want)
	for _, set := range present {
		*set.use = true
		got := slices.Clone(out)
		run(got)
		requireSame(t, name+" with "+set.name, got, want)
	}
}

func TestVectorTwins(t *testing.T) {
	rng := seeded()
	for _, routine := range vectorRoutines {
		for n := range 70 {
			a, b := uniform(rng, n, -3, 3), uniform(rng, n, -3, 3)
			requireTwins(t, routine.name, uniform(rng, n+9, -1, 1), func(out []float64) { routine.run(out[1:n+1], a, b) })
		}
		a, b := awkward(rng), awkward(rng)
		requireTwins(t, routine.name, awkward(rng), func(out []float64) { routine.run(out, a, b) })
	}
}

func TestReductionTwins(t *testing.T) {
	rng := seeded()
	for n := range 70 {
		a, b := uniform(rng, n+4, -3, 3)[:n], uniform(rng, n+4, -3, 3)
		requireTwins(t, "Dot and Sum", make([]float64, 2), func(out []float64) { out[0], out[1] = Dot(a, b), Sum(a) })
	}
}

func TestDistanceTwins(t *testing.T) {
	rng := seeded()
	for cols := range 70 {
		rows, dimensions := 1+cols%5, 1+cols%7
		a, b := points(rng, dimensions, rows), points(rng, dimensions, cols)
		weights, g := uniform(rng, dimensions, 0, 2), uniform(rng, rows*cols+17, -1, 1)
		requireTwins(t, "SquaredDistances", g, func(out []float64) { SquaredDistances(out, a, b, weights) })
		requireTwins(t, "WeightedSquares", weights, func(out []float64) { WeightedSquares(out, g, a, b) })
		for d := range b {
			copy(b[d], a[d]) // so that some levels are alike
		}
		requireTwins(t, "AddUnlike", g, func(out []float64) { AddUnlike(out, a, b, weights) })
		requireTwins(t, "SumUnlike", weights, func(out []float64) { SumUnlike(out, g, a, b) })
	}
}

func TestTileTwins(t *testing.T) {
	rng := seeded()
	data, b, out := uniform(rng, 200, 1, 2), uniform(rng, 1000, -1, 1), uniform(rng, 600, -1, 1)
	for rows := 1; rows <= TileRows; rows++ {
		for count := range 9 {
			for _, strides := range [][4]int{{13, 1, 83, 8}, {1, 13, 8, 56}} {
				a := Sliver{Data: data, Rows: rows, Cols: rows, RowStride: strides[0], ColStride: strides[1]}
				c := func(out []float64) *Panels {
					return &Panels{Data: out[1:], Count: count, RowStride: strides[2], PanelStride: strides[3]}
				}
				requireTwins(t, "SolveLower", out, func(out []float64) { SolveLower(c(out), &a) })
				requireTwins(t, "SolveUpper", out, func(out []float64) { SolveUpper(c(out), &a) })
				for a.Cols = range 11 {
					requireTwins(t, "SubtractProduct", out, func(out []float64) { SubtractProduct(c(out), &a, b, 96) })
				}
			}
		}
	}
}

func TestPackingTwins(t *testing.T) {
	src, out := uniform(seeded(), 300, 0, 1), make([]float64, 300)
	for rows := range 14 {
		for cols := range 14 {
			requireTwins(t, "Copy", out, func(out []float64) { Copy(out[1:], 15, src, 17, rows, cols) })
			requireTwins(t, "Transpose", out, func(out []float64) { Transpose(out[1:], 15, src, 17, rows, cols) })
		}
	}
}

func TestDotsMatchTheirTwinAndTheProduct(t *testing.T) {
	const stride = 41
	rng := seeded()
	a, x, y := uniform(rng, DotRows*stride, -1, 1), uniform(rng, stride, -1, 1), uniform(rng, DotRows+2, -1, 1)
	panel := make([]float64, stride*TileCols)
	for k, v := range x {
		panel[k*TileCols] = v
	}
	for n := range stride {
		run := func(out []float64) { SubtractDots((*[DotRows]float64)(out[1:]), a, stride, x[:n]) }
		requireTwins(t, "SubtractDots", y, run)
		got := slices.Clone(y)
		run(got)
		for i := range DotRows {
			c := [TileCols]float64{y[1+i]}
			SubtractProduct(&Panels{Data: c[:], Count: 1}, &Sliver{Data: a[i*stride:], Rows: 1, Cols: n, ColStride: 1}, panel, 0)
			requireSame(t, "SubtractDots", got[1+i:], c[:1])
		}
	}
}

func TestFusedRowsAndColumnsMatchTheirTwins(t *testing.T) {
	const size = 5 * TileCols
	rng := seeded()
	a, x, y := uniform(rng, size*TileCols, -1, 1), uniform(rng, size, -1, 1), uniform(rng, size+3, -1, 1)
	for n := range size + 1 {
		requireTwins(t, "MirrorPair", y, func(out []float64) { out[0], out[1] = MirrorPair(out[2:2+n], a, a[size+1:], x, 0.3, -1.7) })
		requireTwins(t, "SubtractColumns", y, func(out []float64) { SubtractColumns(out[1:1+n-n%TileCols], a, (*[TileCols]float64)(x)) })
	}
}
