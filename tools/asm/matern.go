package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const maternSignature = "func(value, root, decay, q []float64, c1, c2 float64)"

// repeated is inRegister for vectors of either width.
func repeated(v float64) group { return broadcast(constant(v)[0].(Mem)) }

// decayParts returns two integers whose sum has the bits of exp(−a), if that is a normal number.
func decayParts(a func() group) (mantissa, exponent group) {
	shifted := scaleAndAdd(a(), repeated(-math.Log2E), repeated(rounder))
	k, r := apply(VSUBPD, repeated(rounder), shifted), a()
	each(VFMSUB231PD, repeated(-ln2High), k, r)
	addProduct(r, k, repeated(-ln2Low))
	return horner("expSeries", 14, r), apply(VPSLLQ, immediate(52), shifted)
}

func maternValue(a, decay group) group {
	slope := scaleAndAdd(apply(VMOVUPD, a), scalar("c2"), scalar("c1"))
	return apply(VMULPD, decay, scaleAndAdd(slope, a, repeated(1)))
}

// maternAVX2 keeps the divider, which takes the roots, and the multipliers busy at once.
func maternAVX2() {
	begin("maternAVX2", maternSignature)
	value, root, decay, q := base("value"), base("root"), base("decay"), base("q")
	sweep(length("value"), []int{4, 1}, func(s span) {
		s.store(apply(VSQRTPD, s.operand(q)), root)
		mantissa, exponent := decayParts(func() group { return s.load(root) })
		y := apply(VPADDQ, mantissa, exponent)
		for i := range y {
			one := s.vector(i)
			a := one.load(root)
			zeroOrNaN := apply(VMINPD, a, repeated(0))
			e := choose(compare(a, notLessOrEqual, 1022*math.Ln2), zeroOrNaN, y[i:i+1])
			one.store(e, decay)
			one.store(maternValue(a, e), value)
		}
	})
	end()
}

// maternAVX512 takes a multiple of four vectors.
func maternAVX512() {
	const size, lessOrEqual = 4, 0x12
	vector = ZMM
	defer func() { vector = YMM }()
	begin("maternAVX512", maternSignature)
	value, root, decay, q, index := base("value"), base("root"), base("decay"), base("q"), zero()
	span := func(pointer reg.Register) (g group) {
		for i := range size {
			g = append(g, indexed(pointer, index, 8).Offset(2*i*vectorBytes))
		}
		return g
	}
	countDown("spans", length("value"), 2*size*vectorLanes, func() {
		a := apply(VSQRTPD, span(q))
		mantissa, exponent := decayParts(func() group { return apply(VMOVUPD, a) })
		e, limit := apply(VMINPD, a, repeated(0)), repeated(1022*math.Ln2)
		for i := range e {
			normal := K()
			VCMPPD(U8(lessOrEqual), limit[0], a[i], normal)
			VPADDQ(mantissa[i], exponent[i], normal, e[i])
		}
		each(VMOVUPD, a, span(root))
		each(VMOVUPD, e, span(decay))
		each(VMOVUPD, maternValue(a, e), span(value))
		ADDQ(U8(2*size*vectorLanes), index)
	})
	end()
}
