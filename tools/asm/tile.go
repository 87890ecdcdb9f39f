package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	tileRows  = 6
	tileCols  = 8
	tileBytes = 8 * tileCols // of one row

	productSignature = "func(c *float64, cRow, cPanel, panels int, a *float64, aRow, aCol, rows, depth int, b *float64, bPanel int)"
)

// sixRows addresses up to six rows with two pointers and a stride.
type sixRows struct{ upper, lower, stride reg.Register }

func rowsFrom(first, stride reg.Register) sixRows {
	lower := address(indexed(first, stride, 2))
	ADDQ(stride, lower)
	return sixRows{first, lower, stride}
}

func (r sixRows) row(i int) Mem {
	pointer := []reg.Register{r.upper, r.lower}[i/3]
	if i%3 == 0 {
		return at(pointer)
	}
	return indexed(pointer, r.stride, uint8(i%3))
}

func (r sixRows) advance(by Op) {
	ADDQ(by, r.upper)
	ADDQ(by, r.lower)
}

// halves returns the two vectors of a tile's row.
func halves(row Mem) group { return group{row, row.Offset(vectorBytes)} }

// A microKernel is the block of c that stays in registers while a·b is subtracted.
type microKernel struct {
	rows, panels int
	vector       func() reg.VecVirtual
	split        func(row Mem) group // into vectors
	unroll       int
}

func subtractProductAVX2() {
	begin("subtractProductAVX2", productSignature)
	for rows := tileRows; rows > 0; rows-- {
		skip := fmt.Sprintf("under%d", rows)
		if rows > 1 {
			CMPQ(integer("rows"), U8(rows))
			JLT(LabelRef(skip))
		}
		kernel := microKernel{rows: rows, panels: 1, vector: YMM, split: halves, unroll: 1}
		if rows == tileRows {
			kernel.unroll = 4
		}
		kernel.emit()
		if rows > 1 {
			Label(skip)
		}
	}
}

// subtractProductAVX512 takes whole slivers, and panels in threes.
func subtractProductAVX512() {
	begin("subtractProductAVX512", productSignature)
	microKernel{rows: tileRows, panels: 3, vector: ZMM, split: func(row Mem) group { return group{row} }, unroll: 2}.emit()
}

// across returns the vectors of one row of the block, given the first panel's.
func (m microKernel) across(row Mem, panelStride reg.Register) group {
	g := m.split(row)
	for p := 1; p < m.panels; p++ {
		g = append(g, m.split(row.Idx(panelStride, uint8(p)))...)
	}
	return g
}

func (m microKernel) load(memory group) group {
	g := make(group, len(memory))
	for i := range g {
		g[i] = m.vector()
	}
	each(VMOVUPD, memory, g)
	return g
}

// eachRow visits the rows of the block of c that starts at the given panel. It
// returns a pointer to the row below them.
func (m microKernel) eachRow(panel reg.Register, visit func(i int, memory group)) reg.Register {
	cPanel, cRow := stride("cPanel"), stride("cRow")
	c := clone(cPanel)
	IMULQ(panel, c)
	ADDQ(integer("c"), c)
	for i := range m.rows {
		visit(i, m.across(at(c), cPanel))
		ADDQ(cRow, c)
	}
	return c
}

// emit writes the loop over panels. Callers go down a matrix sliver by sliver,
// so it also asks for the next sliver's rows of a, one with each panel, and of c.
func (m microKernel) emit() {
	label := fmt.Sprintf("rows%d", m.rows)
	panel, aRow, aCol := zero(), stride("aRow"), stride("aCol")
	Label(label)
	sums := make([]group, m.rows)
	below := m.eachRow(panel, func(i int, memory group) { sums[i] = m.load(memory) })
	if m.rows == tileRows {
		cPanel, cRow := stride("cPanel"), stride("cRow")
		for range tileRows {
			each(func(o ...Op) { PREFETCHT1(o[0]) }, m.across(at(below), cPanel)[:m.panels])
			ADDQ(cRow, below)
		}
	}

	bPanel, a, depth := stride("bPanel"), rowsFrom(integer("a"), aRow), integer("depth")
	b, ahead := clone(bPanel), address(at(panel).Offset(tileRows))
	IMULQ(panel, b)
	ADDQ(integer("b"), b)
	IMULQ(aRow, ahead)
	steps := func(n int) {
		for k := range n {
			row := m.load(m.across(at(b).Offset(k*tileBytes), bPanel))
			for i := range sums {
				factor := m.vector()
				VBROADCASTSD(a.row(i), factor)
				each(VFNMADD231PD, row, group{factor}, sums[i])
			}
			a.advance(aCol)
		}
		ADDQ(U32(n*tileBytes), b)
	}
	if m.unroll > 1 {
		countDown(label+"_unrolled", depth, m.unroll, func() {
			next := address(indexed(a.upper, ahead, 1))
			each(func(o ...Op) { PREFETCHT1(o[0]) }, m.across(at(next), aRow)[:m.panels])
			steps(m.unroll)
		})
	}
	countDown(label+"_step", depth, 1, func() { steps(1) })

	m.eachRow(panel, func(i int, memory group) { each(VMOVUPD, sums[i], memory) })
	ADDQ(U8(m.panels), panel)
	CMPQ(panel, integer("panels"))
	JLT(LabelRef(label))
	end()
}

// substitute keeps the solved rows of a tile in registers.
func substitute() {
	begin("substituteAVX2", "func(c *float64, cRow, cPanel, panels int, t *float64, tRow, tCol, rows int)")
	rows, tRow, tCol := integer("rows"), stride("tRow"), stride("tCol")
	stopAfter := func(i int, label string) {
		if i < tileRows-1 {
			CMPQ(rows, U8(i+1))
			JEQ(LabelRef(label))
		}
	}

	reciprocals, diagonal, one := AllocLocal(8*tileRows), integer("t"), XMM()
	VMOVSD(constant(1)[0], one)
	for i := range tileRows {
		reciprocal := XMM()
		VDIVSD(at(diagonal), one, reciprocal)
		VMOVSD(reciprocal, reciprocals.Offset(8*i))
		ADDQ(tRow, diagonal)
		ADDQ(tCol, diagonal)
		stopAfter(i, "inverted")
	}
	Label("inverted")

	c, cPanel := rowsFrom(integer("c"), stride("cRow")), stride("cPanel")
	countDown("panel", integer("panels"), 1, func() {
		t := rowsFrom(integer("t"), tCol) // steps along a row of t
		var solved []group
		for i := range tileRows {
			x := apply(VMOVUPD, halves(c.row(i)))
			for k, known := range solved {
				each(VFNMADD231PD, known, broadcast(t.row(k)), x)
			}
			each(VMULPD, broadcast(reciprocals.Offset(8*i)), x, x)
			each(VMOVUPD, x, halves(c.row(i)))
			solved = append(solved, x)
			t.advance(tRow)
			stopAfter(i, "solved")
		}
		Label("solved")
		c.advance(cPanel)
	})
	end()
}
