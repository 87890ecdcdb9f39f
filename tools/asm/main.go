// Command asm generates the assembly of internal/num/simd. Run it with
// `go generate ./internal/num/simd`.
//
// Each routine mirrors a Go twin in that package, which explains the method.
// Operands are in Go's order, with the destination last.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("amd64,!purego")
	arithmetic()
	reductions()
	exp()
	maternAVX2()
	maternAVX512()
	log()
	sinCosPi()
	squaredDistances()
	weightedSquares()
	addUnlike()
	sumUnlike()
	rowwise()
	recur()
	subtractProductAVX2()
	subtractProductAVX512()
	substitute()
	subtractDots()
	mirrorPair()
	subtractColumns()
	copyRows(tileRows)
	copyRows(tileCols)
	transpose()
	Generate()
}

func begin(name, signature string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
}

func end() {
	VZEROUPPER()
	RET()
}

func integer(name string) reg.Register { return Load(Param(name), GP64()) }

func base(slice string) reg.Register { return Load(Param(slice).Base(), GP64()) }

func length(slice string) reg.Register { return Load(Param(slice).Len(), GP64()) }

// stride loads a count of elements as a count of bytes.
func stride(name string) reg.Register {
	r := integer(name)
	SHLQ(U8(3), r)
	return r
}

func clone(r reg.Register) reg.Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

func zero() reg.Register {
	r := GP64()
	XORQ(r, r)
	return r
}

func at(pointer reg.Register) Mem { return Mem{Base: pointer} }

func indexed(pointer, index reg.Register, scale uint8) Mem {
	return Mem{Base: pointer, Index: index, Scale: scale}
}

func address(m Mem) reg.Register {
	r := GP64()
	LEAQ(m, r)
	return r
}

// countDown emits body in a loop that takes step from count for as long as
// that much is left.
func countDown(label string, count reg.Register, step int, body func()) {
	CMPQ(count, U8(step))
	JLT(LabelRef(label + "_done"))
	Label(label)
	body()
	SUBQ(U8(step), count)
	CMPQ(count, U8(step))
	JGE(LabelRef(label))
	Label(label + "_done")
}
