package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	vectorLanes = 4
	vectorBytes = 32

	// sumVectors hold the partial sums of a reduction: simd.lanes in all.
	sumVectors = 4
)

// A group is several vectors that go through the same instructions in step,
// each hiding the latency of the others. A group of one is shared by all.
type group []Op

// vector makes a register of the width that the current routine uses.
var vector = YMM

func vectors(n int) group {
	g := make(group, n)
	for i := range g {
		g[i] = vector()
	}
	return g
}

// each emits an instruction once for every vector of its destination.
func each(instruction func(...Op), operands ...group) {
	for i := range operands[len(operands)-1] {
		ops := make([]Op, len(operands))
		for j, g := range operands {
			ops[j] = g[i%len(g)]
		}
		instruction(ops...)
	}
}

// apply is each with a new destination.
func apply(instruction func(...Op), sources ...group) group {
	n := 0
	for _, g := range sources {
		n = max(n, len(g))
	}
	result := vectors(n)
	each(instruction, append(sources, result)...)
	return result
}

// choose takes ifSet where the sign bit of mask is set, and otherwise ifClear.
func choose(mask, ifSet, ifClear group) group {
	return apply(func(o ...Op) { VBLENDVPD(o[0], o[1], o[2], o[3]) }, mask, ifSet, ifClear)
}

func zeros(n int) group {
	g := vectors(n)
	each(VXORPD, g, g, g)
	return g
}

func immediate(v uint8) group { return group{U8(v)} }

func broadcast(m Mem) group { return apply(VBROADCASTSD, group{m}) }

func scalar(name string) group {
	argument, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return broadcast(argument.Addr)
}

var tables = map[string]Mem{}

// table returns read-only data, defining it the first time.
func table(name string, words ...uint64) Mem {
	if _, ok := tables[name]; !ok {
		tables[name] = GLOBL(name, RODATA|NOPTR)
		for i, word := range words {
			DATA(8*i, U64(word))
		}
	}
	return tables[name]
}

// bits returns a memory operand with word in every lane.
func bits(word uint64) group {
	return group{table(fmt.Sprintf("x%016x", word), word, word, word, word)}
}

func constant(v float64) group { return bits(math.Float64bits(v)) }

// inRegister is constant for the operands that cannot be memory.
func inRegister(v float64) group { return apply(VMOVUPD, constant(v)) }

// A span is the vectors that one pass of a loop covers, from element index on.
type span struct {
	index reg.Register
	first int // vectors to skip
	size  int
	masks group // the lanes that exist; nil if all do
}

// vector narrows the span to one of its vectors.
func (s span) vector(i int) span {
	s.first, s.size = i, 1
	if s.masks != nil {
		s.masks = s.masks[i : i+1]
	}
	return s
}

// maskedSpan covers left elements, which must be no more than sumVectors hold.
func maskedSpan(index, left reg.Register, size int) span {
	const most = sumVectors * vectorLanes
	words := make([]uint64, 2*most)
	for i := range most {
		words[i] = math.MaxUint64
	}
	offset := clone(left)
	NEGQ(offset)
	window := span{index: offset, size: size}
	return span{index: index, size: size, masks: window.load(address(table("masks", words...).Offset(8 * most)))}
}

func (s span) memory(pointer reg.Register) group {
	g := make(group, s.size)
	for i := range g {
		g[i] = indexed(pointer, s.index, 8).Offset((s.first + i) * vectorBytes)
	}
	return g
}

func maskedMove(o ...Op) { VMASKMOVPD(o[0], o[1], o[2]) }

// load reads the span from an array; missing lanes are 0.
func (s span) load(pointer reg.Register) group {
	if s.masks != nil {
		return apply(maskedMove, s.memory(pointer), s.masks)
	}
	return apply(VMOVUPD, s.memory(pointer))
}

// operand is load for a value used once, which may then stay in memory.
func (s span) operand(pointer reg.Register) group {
	if s.masks != nil {
		return s.load(pointer)
	}
	return s.memory(pointer)
}

func (s span) store(g group, pointer reg.Register) {
	if s.masks != nil {
		each(maskedMove, g, s.masks, s.memory(pointer))
	} else {
		each(VMOVUPD, g, s.memory(pointer))
	}
}

// sweep covers left elements with whole spans of each size in turn, and then a
// masked one of the last size. The same body serves them all.
func sweep(left reg.Register, sizes []int, body func(s span)) {
	index := zero()
	for _, size := range sizes {
		countDown(fmt.Sprintf("by%d", size*vectorLanes), left, size*vectorLanes, func() {
			body(span{index: index, size: size})
			ADDQ(U8(size*vectorLanes), index)
		})
	}
	TESTQ(left, left)
	JZ(LabelRef("swept"))
	body(maskedSpan(index, left, sizes[len(sizes)-1]))
	Label("swept")
}

// fold mirrors simd.fold.
func fold(sums group) reg.Register {
	each(VADDPD, sums[2:], sums[:2], sums[:2])
	VADDPD(sums[1], sums[0], sums[0])
	total, upper := sums[0].(reg.VecVirtual), XMM()
	VEXTRACTF128(U8(1), total, upper)
	VADDPD(upper, total.AsX(), total.AsX())
	VHADDPD(total.AsX(), total.AsX(), total.AsX())
	return total.AsX()
}

func returnTotal(sums group) {
	total := fold(sums)
	VZEROUPPER()
	Store(total, ReturnIndex(0))
	RET()
}
