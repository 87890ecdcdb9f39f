package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

const (
	rounder = 3 << 51
	ln2High = 0x1.62e42fee00000p-1
	ln2Low  = math.Ln2 - ln2High
	signBit = 1 << 63

	// Predicates of VCMPPD. Those that begin with "not" hold for NaN.
	equal          = 0x00
	notEqual       = 0x04
	less           = 0x11
	notLessOrEqual = 0x16

	nearestEven = 8 // for VROUNDPD
)

// horner evaluates one of the tables of package simd, which has so many terms.
func horner(series string, terms int, x group) group {
	coefficient := func(i int) Mem { return NewDataAddr(Symbol{Name: "·" + series}, 8*i) }
	p := vectors(len(x))
	each(VBROADCASTSD, group{coefficient(terms - 1)}, p)
	for i := terms - 2; i >= 0; i-- {
		scaleAndAdd(p, x, broadcast(coefficient(i)))
	}
	return p
}

func compare(x group, predicate uint8, limit float64) group {
	return apply(VCMPPD, immediate(predicate), constant(limit), x)
}

func exp() {
	begin("expAVX2", "func(dst, x []float64)")
	source := base("x")
	fill(4, func(s span) group {
		shifted := scaleAndAdd(s.load(source), inRegister(math.Log2E), constant(rounder))
		k := apply(VSUBPD, constant(rounder), shifted)
		r := addProduct(addProduct(s.load(source), k, constant(-ln2High)), k, constant(-ln2Low))
		y := apply(VPADDQ, horner("expSeries", 14, r), apply(VPSLLQ, immediate(52), shifted))
		for i := range y {
			x := s.vector(i).load(source)
			flushed := apply(VANDNPD, y[i:i+1], compare(x, less, -1022*math.Ln2))
			y[i] = choose(compare(x, notLessOrEqual, 1024*math.Ln2), apply(VADDPD, constant(math.Inf(1)), x), flushed)[0]
		}
		return y
	})
}

func log() {
	begin("logAVX2", "func(dst, x []float64)")
	source := base("x")
	fill(2, func(s span) group {
		x := s.load(source)
		tiny := compare(x, less, 0x1p-1022)
		x = choose(tiny, apply(VMULPD, apply(VANDPD, constant(0x1p52), tiny), x), x)

		// The exponent is biased to be positive, as AVX2 has no signed shift of this width.
		one, lowest := math.Float64bits(1), math.Float64bits(math.Sqrt2/2)
		shifted := apply(VPADDQ, bits(one-lowest), x)
		k := apply(VORPD, constant(rounder), apply(VPSRLQ, immediate(52), shifted))
		k = apply(VADDPD, apply(VANDPD, constant(-52), tiny), apply(VSUBPD, constant(rounder+1023), k))
		f := apply(VSUBPD, constant(1), apply(VPADDQ, bits(lowest), apply(VANDPD, bits(1<<52-1), shifted)))

		ratio := apply(VDIVPD, apply(VADDPD, constant(2), f), f)
		z := apply(VMULPD, ratio, ratio)
		p := horner("logSeries", 10, z)
		each(VFMSUB213PD, f, z, p)
		tail := scaleAndAdd(p, ratio, apply(VMULPD, constant(ln2Low), k))
		y := addProduct(apply(VADDPD, tail, f), k, constant(ln2High))

		x = s.load(source)
		y = choose(compare(x, notLessOrEqual, math.MaxFloat64), x, y)
		y = choose(compare(x, equal, 0), constant(math.Inf(-1)), y)
		return choose(compare(x, less, 0), constant(math.NaN()), y)
	})
}

func sinCosPi() {
	begin("sinCosPiAVX2", "func(sin, cos, x []float64)")
	sines, cosines, source := base("sin"), base("cos"), base("x")
	sweep(length("sin"), []int{2, 1}, func(s span) {
		x := s.load(source)
		turns := apply(func(o ...Op) { VROUNDPD(U8(nearestEven), o[0], o[1]) }, apply(VMULPD, constant(0.5), x))
		addProduct(x, turns, constant(-2))
		quadrant := scaleAndAdd(apply(VMOVAPD, x), inRegister(2), constant(rounder))
		r := addProduct(x, apply(VSUBPD, constant(rounder), quadrant), constant(-0.5))
		z := apply(VMULPD, r, r)
		sin := addProduct(apply(VMULPD, horner("sinSeries", 9, z), r), r, constant(math.Pi))
		cos := horner("cosSeries", 9, z)

		odd := apply(VPSLLQ, immediate(63), quadrant)
		sin, cos = choose(odd, cos, sin), choose(odd, apply(VXORPD, bits(signBit), sin), cos)
		sign := apply(VANDPD, bits(signBit), apply(VPSLLQ, immediate(62), quadrant))
		s.store(apply(VXORPD, sign, sin), sines)
		s.store(apply(VXORPD, sign, cos), cosines)
	})
	end()
}
