package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// copyRows moves rows of five to eight elements as two vectors, which may overlap.
func copyRows(cols int) {
	begin(fmt.Sprintf("copy%dAVX2", cols), "func(dst *float64, dstStride int, src *float64, srcStride, rows int)")
	dst, dstStride, src, srcStride := integer("dst"), stride("dstStride"), integer("src"), stride("srcStride")
	ends := func(row reg.Register) group { return group{at(row), at(row).Offset(8*cols - vectorBytes)} }
	countDown("row", integer("rows"), 1, func() {
		each(VMOVUPD, apply(VMOVUPD, ends(src)), ends(dst))
		// Callers move to the right, and the processor cannot foresee so many rows.
		PREFETCHT1(at(src).Offset(2 * tileBytes))
		ADDQ(srcStride, src)
		ADDQ(dstStride, dst)
	})
	end()
}

// byFours emits body for 0, 4, 8, … below count, which is at least 4. The last
// four are moved back to end at count, so there is never a remainder.
func byFours(count string, body func(i reg.Register)) {
	i, last := zero(), integer(count)
	SUBQ(U8(4), last)
	Label(count)
	CMPQ(i, last)
	CMOVQGT(last, i)
	body(i)
	CMPQ(i, last)
	LEAQ(at(i).Offset(4), i)
	JLT(LabelRef(count))
}

func transpose() {
	begin("transposeAVX2", "func(dst *float64, dstStride int, src *float64, srcStride, rows, cols int)")
	dstStride, srcStride := stride("dstStride"), stride("srcStride")
	corner := func(array string, stride, i, j reg.Register) sixRows {
		offset := clone(i)
		IMULQ(stride, offset)
		ADDQ(integer(array), offset)
		return rowsFrom(address(indexed(offset, j, 8)), stride)
	}
	byFours("cols", func(j reg.Register) {
		byFours("rows", func(i reg.Register) {
			src, dst := corner("src", srcStride, i, j), corner("dst", dstStride, j, i)
			for pair := range 2 {
				columns := twoColumns(func(row int) Mem { return src.row(row).Offset(16 * pair) })
				each(VMOVUPD, columns, group{dst.row(2 * pair), dst.row(2*pair + 1)})
			}
		})
	})
	end()
}
