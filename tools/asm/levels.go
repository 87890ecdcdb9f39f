package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// addIfUnlike adds the terms to the sums in the lanes where a is not b.
func addIfUnlike(sums, terms, a, b group) {
	for i := range sums {
		unlike := apply(VCMPPD, immediate(notEqual), group{b[i]}, a)
		each(VADDPD, apply(VANDPD, group{terms[i%len(terms)]}, unlike), sums[i:i+1], sums[i:i+1])
	}
}

// addUnlike keeps a span of one row in registers through all the categories.
func addUnlike() {
	const sliceHeader = 24
	begin("addUnlikeAVX2", "func(dst []float64, a, b [][]float64, weights []float64, rows, cols int)")
	a, b, weights, categories := base("a"), base("b"), base("weights"), length("a")
	sweep(integer("cols"), []int{2 * sumVectors, sumVectors}, func(s span) {
		dst := base("dst")
		eachRow(s, func() reg.Register { return integer("rows") }, func(i reg.Register, label string) {
			sums, d, header, column := s.load(dst), zero(), zero(), GP64()
			Label(label + "_category")
			MOVQ(indexed(a, header, 1), column)
			level := broadcast(indexed(column, i, 8))
			MOVQ(indexed(b, header, 1), column)
			weight := broadcast(indexed(weights, d, 8))
			for v := range sums {
				addIfUnlike(sums[v:v+1], weight, level, s.vector(v).operand(column))
			}
			ADDQ(U8(sliceHeader), header)
			INCQ(d)
			CMPQ(d, categories)
			JLT(LabelRef(label + "_category"))
			s.store(sums, dst)
			ADDQ(stride("cols"), dst)
		})
	})
	end()
}

// sumUnlike keeps a span of b in registers through all rows.
func sumUnlike() {
	begin("sumUnlikeAVX2", "func(g, a, b []float64) float64")
	a, b, rows, rowBytes, sums := base("a"), base("b"), length("a"), length("b"), zeros(sumVectors)
	SHLQ(U8(3), rowBytes)
	sweep(length("b"), []int{sumVectors}, func(s span) {
		g, levels := base("g"), s.load(b)
		eachRow(s, func() reg.Register { return rows }, func(i reg.Register, _ string) {
			level := broadcast(indexed(a, i, 8))
			for v := range sums {
				addIfUnlike(sums[v:v+1], s.vector(v).operand(g), level, levels[v:v+1])
			}
			ADDQ(rowBytes, g)
		})
	})
	returnTotal(sums)
}
