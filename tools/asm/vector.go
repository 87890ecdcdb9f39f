package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// fill sets the parameter dst to value, size vectors at a time, and returns.
func fill(size int, value func(s span) group) {
	dst := base("dst")
	sweep(length("dst"), []int{size, 1}, func(s span) { s.store(value(s), dst) })
	end()
}

func arithmetic() {
	binary := func(name string, instruction func(...Op)) {
		begin(name, "func(dst, a, b []float64)")
		a, b := base("a"), base("b")
		fill(4, func(s span) group { return apply(instruction, s.operand(b), s.load(a)) })
	}
	binary("mulAVX2", VMULPD)
	binary("divAVX2", VDIVPD)

	begin("mulAddAVX2", "func(dst, a, b []float64)")
	dst, a, b := base("dst"), base("a"), base("b")
	fill(4, func(s span) group { return addProduct(s.load(dst), s.load(a), s.operand(b)) })

	begin("axpyAVX2", "func(dst, x []float64, a float64)")
	dst, x, factor := base("dst"), base("x"), scalar("a")
	fill(4, func(s span) group { return addProduct(s.load(dst), factor, s.operand(x)) })

	begin("affineAVX2", "func(dst, x []float64, c0, c1 float64)")
	x, c0, c1 := base("x"), scalar("c0"), scalar("c1")
	fill(4, func(s span) group { return scaleAndAdd(s.load(x), c1, c0) })

	begin("quadraticAVX2", "func(dst, x []float64, c0, c1, c2 float64)")
	x, c0, c1, c2 := base("x"), scalar("c0"), scalar("c1"), scalar("c2")
	fill(4, func(s span) group { return scaleAndAdd(s.load(x), scaleAndAdd(s.load(x), c2, c1), c0) })

	begin("sqrtAVX2", "func(dst, x []float64)")
	x = base("x")
	fill(4, func(s span) group { return apply(VSQRTPD, s.operand(x)) })
}

// addProduct sets sum += a·b. Only b may be in memory.
func addProduct(sum, a, b group) group {
	each(VFMADD231PD, b, a, sum)
	return sum
}

// scaleAndAdd sets x = x·a + b. Only b may be in memory.
func scaleAndAdd(x, a, b group) group {
	each(VFMADD213PD, b, a, x)
	return x
}

func reductions() {
	begin("dotAVX2", "func(a, b []float64) float64")
	a, b, sums := base("a"), base("b"), zeros(sumVectors)
	sweep(length("a"), []int{sumVectors}, func(s span) { addProduct(sums, s.load(a), s.operand(b)) })
	returnTotal(sums)

	begin("sumAVX2", "func(x []float64) float64")
	x, sums := base("x"), zeros(sumVectors)
	sweep(length("x"), []int{sumVectors}, func(s span) { each(VADDPD, s.operand(x), sums, sums) })
	returnTotal(sums)
}

// addWeightedSquare sets sum += (weight·gap)·gap for gap = a − b.
func addWeightedSquare(sums, weight, a, b group) {
	for i := range sums {
		gap := apply(VSUBPD, group{b[i]}, a)
		addProduct(group{sums[i]}, apply(VMULPD, group{weight[i%len(weight)]}, gap), gap)
	}
}

// eachRow emits body for rows 0 to rows−1, of which there is at least one.
func eachRow(s span, rows func() reg.Register, body func(i reg.Register, label string)) {
	label := fmt.Sprintf("row_of%d", s.size*vectorLanes)
	if s.masks != nil {
		label = "masked_row"
	}
	i := zero()
	Label(label)
	body(i, label)
	INCQ(i)
	CMPQ(i, rows())
	JLT(LabelRef(label))
}

// squaredDistances keeps a span of one row in registers through all coordinates.
func squaredDistances() {
	const sliceHeader = 24
	begin("squaredDistancesAVX2", "func(dst []float64, a, b [][]float64, weights []float64, rows, cols int)")
	a, b, weights, dimensions := base("a"), base("b"), base("weights"), length("a")
	sweep(integer("cols"), []int{2 * sumVectors, sumVectors}, func(s span) {
		dst := base("dst")
		eachRow(s, func() reg.Register { return integer("rows") }, func(i reg.Register, label string) {
			sums, d, header, column := zeros(s.size), zero(), zero(), GP64()
			Label(label + "_coordinate")
			MOVQ(indexed(a, header, 1), column)
			point := broadcast(indexed(column, i, 8))
			MOVQ(indexed(b, header, 1), column)
			addWeightedSquare(sums, broadcast(indexed(weights, d, 8)), point, s.operand(column))
			ADDQ(U8(sliceHeader), header)
			INCQ(d)
			CMPQ(d, dimensions)
			JLT(LabelRef(label + "_coordinate"))
			s.store(sums, dst)
			ADDQ(stride("cols"), dst)
		})
	})
	end()
}

// weightedSquares keeps a span of b in registers through all rows.
func weightedSquares() {
	begin("weightedSquaresAVX2", "func(g, a, b []float64) float64")
	a, b, rows, rowBytes, sums := base("a"), base("b"), length("a"), length("b"), zeros(sumVectors)
	SHLQ(U8(3), rowBytes)
	sweep(length("b"), []int{sumVectors}, func(s span) {
		g, points := base("g"), s.load(b)
		eachRow(s, func() reg.Register { return rows }, func(i reg.Register, _ string) {
			point := broadcast(indexed(a, i, 8))
			for v := range sums {
				addWeightedSquare(sums[v:v+1], s.vector(v).operand(g), point, points[v:v+1])
			}
			ADDQ(rowBytes, g)
		})
	})
	returnTotal(sums)
}

// rowwise keeps a span of one vector in registers through all the rows of a matrix.
func rowwise() {
	routine := func(name string, row func(s span, kept group, a reg.Register, multiple group), finish func(s span, kept group, y reg.Register)) {
		begin(name, "func(y []float64, a *float64, x []float64)")
		y, x, rows, rowBytes := base("y"), base("x"), length("x"), length("y")
		SHLQ(U8(3), rowBytes)
		sweep(length("y"), []int{2 * sumVectors, sumVectors, 2, 1}, func(s span) {
			a, kept := integer("a"), s.load(y)
			eachRow(s, func() reg.Register { return rows }, func(i reg.Register, _ string) {
				row(s, kept, a, broadcast(indexed(x, i, 8)))
				ADDQ(rowBytes, a)
			})
			finish(s, kept, y)
		})
		end()
	}
	routine("addRowsAVX2", func(s span, sums group, a reg.Register, multiple group) { addProduct(sums, multiple, s.operand(a)) }, span.store)
	routine("addOuterAVX2", func(s span, y group, a reg.Register, multiple group) {
		for v := range y {
			s.vector(v).store(addProduct(s.vector(v).load(a), multiple, y[v:v+1]), a)
		}
	}, func(span, group, reg.Register) {})
}

// recur keeps a span of the sums and of y in registers through all the rows.
func recur() {
	begin("recurAVX2", "func(sums []float64, a *float64, x []float64, y, left, right, h *float64)")
	x, left, right, h, rowBytes := base("x"), integer("left"), integer("right"), integer("h"), length("sums")
	SHLQ(U8(3), rowBytes)
	sweep(length("sums"), []int{sumVectors, 2, 1}, func(s span) {
		a, sums, y := integer("a"), s.load(base("sums")), s.load(integer("y"))
		eachRow(s, func() reg.Register { return length("x") }, func(i reg.Register, _ string) {
			multiple, scale, share := broadcast(indexed(x, i, 8)), broadcast(indexed(left, i, 8)), broadcast(indexed(h, i, 8))
			for v := range sums {
				one := s.vector(v)
				row := apply(VMULPD, one.operand(right), apply(VMULPD, scale, addProduct(one.load(a), multiple, y[v:v+1])))
				one.store(row, a)
				addProduct(sums[v:v+1], share, row)
			}
			ADDQ(rowBytes, a)
		})
		s.store(sums, base("sums"))
	})
	end()
}
