package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const dotRows = 16

// twoColumns reads two neighbouring elements from each of four rows, and returns
// them as a vector for each column.
func twoColumns(row func(i int) Mem) group {
	even, odd := YMM(), YMM()
	for i, v := range []reg.VecVirtual{even, odd} {
		VBROADCASTF128(row(i), v)
		VINSERTF128(U8(1), row(i+2), v, v)
	}
	return append(apply(VUNPCKLPD, group{odd}, group{even}), apply(VUNPCKHPD, group{odd}, group{even})...)
}

// subtractDots gives each row a lane, and transposes a as it reads it. It takes an
// even number of columns, a cache line at a time, because rows a multiple of 4 KiB
// apart evict each other.
func subtractDots() {
	begin("subtractDotsAVX2", "func(y, a *float64, stride int, x []float64)")
	y := span{index: zero(), size: dotRows / vectorLanes}
	sums, x, left, one := y.load(integer("y")), base("x"), length("x"), stride("stride")
	three, quarters := address(indexed(one, one, 2)), []reg.Register{integer("a")}
	for q := range len(sums) - 1 {
		quarters = append(quarters, address(indexed(quarters[q], one, 4)))
	}
	for _, cols := range []int{8, 2} {
		countDown(fmt.Sprintf("by%d", cols), left, cols, func() {
			var factors group
			for k := range cols {
				factors = append(factors, broadcast(at(x).Offset(8*k))...)
			}
			for q, a := range quarters {
				rows := []Mem{at(a), indexed(a, one, 1), indexed(a, one, 2), indexed(a, three, 1)}
				for k := 0; k < cols; k += 2 {
					for j, column := range twoColumns(func(i int) Mem { return rows[i].Offset(8 * k) }) {
						VFNMADD231PD(column, factors[k+j], sums[q])
					}
				}
				ADDQ(U8(8*cols), a)
			}
			ADDQ(U8(8*cols), x)
		})
	}
	y.store(sums, integer("y"))
	end()
}
