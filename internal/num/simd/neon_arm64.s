//go:build !purego

// Each routine mirrors a Go twin, which explains the method. Those with a result
// take whole groups of elements only, and return how many elements that was.

#include "textflag.h"
#include "neon_arm64.h"

// WHOLE rounds the length in R3 down to a multiple of size, makes that the result,
// and jumps to done if it is 0.
#define WHOLE(size, result) \
	AND  $~(size-1), R3; \
	MOVD R3, result;     \
	CBZ  R3, done

// REPEAT counts size elements off R3, and goes round again if any are left.
#define REPEAT(size) \
	SUBS $size, R3; \
	BNE  loop

// BROADCAST copies an argument into both lanes of a vector.
#define BROADCAST(argument, v) \
	MOVD argument, R4; \
	VDUP R4, v.D2

// LOW is V0 to V3, and HIGH is V4 to V7.
#define LOW  [V0.D2, V1.D2, V2.D2, V3.D2]
#define HIGH [V4.D2, V5.D2, V6.D2, V7.D2]

// func mulNEON(dst, a, b []float64) int
TEXT ·mulNEON(SB), NOSPLIT, $0-80
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD a_base+24(FP), R1
	MOVD b_base+48(FP), R2
	WHOLE(8, ret+72(FP))

loop:
	VLD1.P 64(R1), LOW
	VLD1.P 64(R2), HIGH
	FOUR(MUL2, 4, 0, 0)
	VST1.P LOW, 64(R0)
	REPEAT(8)

done:
	RET

// func axpyNEON(dst, x []float64, a float64) int
TEXT ·axpyNEON(SB), NOSPLIT, $0-64
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD x_base+24(FP), R1
	BROADCAST(a+48(FP), V8)
	WHOLE(8, ret+56(FP))

loop:
	VLD1   (R0), LOW
	VLD1.P 64(R1), HIGH
	FOURBY(MULADD2, 8, 4, 0)
	VST1.P LOW, 64(R0)
	REPEAT(8)

done:
	RET

// func affineNEON(dst, x []float64, c0, c1 float64) int
TEXT ·affineNEON(SB), NOSPLIT, $0-72
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD x_base+24(FP), R1
	BROADCAST(c0+48(FP), V8)
	BROADCAST(c1+56(FP), V9)
	WHOLE(8, ret+64(FP))

loop:
	VLD1.P 64(R1), HIGH
	VMOV   V8.B16, V0.B16
	VMOV   V8.B16, V1.B16
	VMOV   V8.B16, V2.B16
	VMOV   V8.B16, V3.B16
	FOURBY(MULADD2, 9, 4, 0)
	VST1.P LOW, 64(R0)
	REPEAT(8)

done:
	RET

// func sqrtNEON(dst, x []float64) int
TEXT ·sqrtNEON(SB), NOSPLIT, $0-56
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD x_base+24(FP), R1
	WHOLE(8, ret+48(FP))

loop:
	VLD1.P 64(R1), LOW
	SQRT2(0, 0); SQRT2(1, 1); SQRT2(2, 2); SQRT2(3, 3)
	VST1.P LOW, 64(R0)
	REPEAT(8)

done:
	RET

// The sixteen partial sums of a reduction are V16 to V23. R0 points to them.
#define LOADSUMS \
	ADD  $64, R0, R4;                            \
	VLD1 (R0), [V16.D2, V17.D2, V18.D2, V19.D2]; \
	VLD1 (R4), [V20.D2, V21.D2, V22.D2, V23.D2]

#define STORESUMS \
	VST1 [V16.D2, V17.D2, V18.D2, V19.D2], (R0); \
	VST1 [V20.D2, V21.D2, V22.D2, V23.D2], (R4)

// func dotNEON(partial *[16]float64, a, b []float64) int
TEXT ·dotNEON(SB), NOSPLIT, $0-64
	MOVD partial+0(FP), R0
	MOVD a_base+8(FP), R1
	MOVD a_len+16(FP), R3
	MOVD b_base+32(FP), R2
	WHOLE(16, ret+56(FP))
	LOADSUMS

loop:
	VLD1.P 64(R1), LOW
	VLD1.P 64(R2), HIGH
	FOUR(MULADD2, 4, 0, 16)
	VLD1.P 64(R1), LOW
	VLD1.P 64(R2), HIGH
	FOUR(MULADD2, 4, 0, 20)
	REPEAT(16)
	STORESUMS

done:
	RET

// ADDSQUARES adds (g·gap)·gap to four sums, for the next eight elements of g and the
// gaps between the point in V8 and four vectors of b.
#define ADDSQUARES(b, sums) \
	VLD1.P 64(R8), LOW;    \
	FOURBY(SUB2, 8, b, 4); \
	FOUR(MUL2, 4, 0, 0);   \
	FOUR(MULADD2, 4, 0, sums)

// func weightedSquaresNEON(partial *[16]float64, g, a, b []float64) int
TEXT ·weightedSquaresNEON(SB), NOSPLIT, $0-88
	MOVD partial+0(FP), R0
	MOVD g_base+8(FP), R1
	MOVD b_base+56(FP), R2
	MOVD b_len+64(FP), R3
	LSL  $3, R3, R5
	SUB  $128, R5 // bytes from the end of a span of g to its start in the next row
	WHOLE(16, ret+80(FP))
	LOADSUMS

loop:
	VLD1.P 64(R2), [V24.D2, V25.D2, V26.D2, V27.D2]
	VLD1.P 64(R2), [V28.D2, V29.D2, V30.D2, V31.D2]
	MOVD   a_base+32(FP), R6
	MOVD   a_len+40(FP), R7
	MOVD   R1, R8

row:
	VLD1R.P 8(R6), [V8.D2]
	ADDSQUARES(24, 16)
	ADDSQUARES(28, 20)
	ADD     R5, R8
	SUBS    $1, R7
	BNE     row

	ADD $128, R1
	REPEAT(16)
	STORESUMS

done:
	RET

// func squaredDistancesNEON(row []float64, a, b [][]float64, weights []float64, i int) int
TEXT ·squaredDistancesNEON(SB), NOSPLIT, $0-112
	MOVD row_base+0(FP), R0
	MOVD row_len+8(FP), R3
	MOVD i+96(FP), R1
	MOVD $0, R2 // the first point of b in this span
	WHOLE(8, ret+104(FP))

loop:
	ZERO2(16); ZERO2(17); ZERO2(18); ZERO2(19)
	MOVD a_base+24(FP), R5
	MOVD b_base+48(FP), R6
	MOVD weights_base+72(FP), R7
	MOVD weights_len+80(FP), R8

coordinate:
	MOVD.P  24(R5), R9 // slice headers are 24 bytes apart
	MOVD.P  24(R6), R10
	ADD     R1<<3, R9
	ADD     R2<<3, R10
	VLD1R   (R9), [V8.D2]
	VLD1R.P 8(R7), [V9.D2]
	VLD1    (R10), LOW
	FOURBY(SUB2, 8, 0, 0)   // gap, whose sign cancels
	FOURBY(MUL2, 9, 0, 4)   // weight·gap
	FOUR(MULADD2, 4, 0, 16)
	SUBS    $1, R8
	BNE     coordinate

	VST1.P [V16.D2, V17.D2, V18.D2, V19.D2], 64(R0)
	ADD    $8, R2
	REPEAT(8)

done:
	RET

// HORNER sets next = coefficient + p·r, for r in V3.
#define HORNER(coefficient, p, next) \
	VMOV  coefficient.B16, next.B16; \
	VFMLA V3.D2, p.D2, next.D2

// func expNEON(dst, x []float64) int
TEXT ·expNEON(SB), NOSPLIT, $0-56
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R3
	MOVD x_base+24(FP), R1
	WHOLE(2, ret+48(FP))

	MOVD    $·expConstants(SB), R2
	VLD4R.P 32(R2), [V8.D2, V9.D2, V10.D2, V11.D2] // rounder, log₂e, ln2High, ln2Low
	VLD3R   (R2), [V12.D2, V13.D2, V14.D2]         // expUnderflow, expOverflow, +Inf
	MOVD    $·expSeries(SB), R2
	VLD4R.P 32(R2), [V16.D2, V17.D2, V18.D2, V19.D2]
	VLD4R.P 32(R2), [V20.D2, V21.D2, V22.D2, V23.D2]
	VLD4R.P 32(R2), [V24.D2, V25.D2, V26.D2, V27.D2]
	VLD2R   (R2), [V28.D2, V29.D2]

loop:
	VLD1.P 16(R1), [V0.D2] // x
	VMOV   V8.B16, V1.B16
	MULADD2(9, 0, 1)       // shifted
	SUB2(8, 1, 2)          // k
	VMOV   V0.B16, V3.B16
	MULSUB2(10, 2, 3)
	MULSUB2(11, 2, 3)      // r

	HORNER(V28, V29, V4)
	HORNER(V27, V4, V5); HORNER(V26, V5, V4); HORNER(V25, V4, V5); HORNER(V24, V5, V4)
	HORNER(V23, V4, V5); HORNER(V22, V5, V4); HORNER(V21, V4, V5); HORNER(V20, V5, V4)
	HORNER(V19, V4, V5); HORNER(V18, V5, V4); HORNER(V17, V4, V5); HORNER(V16, V5, V4)
	VSHL $52, V1.D2, V1.D2
	VADD V1.D2, V4.D2, V4.D2

	ATLEAST2(12, 0, 5)
	VAND   V5.B16, V4.B16, V4.B16 // 0 below expUnderflow
	ATLEAST2(0, 13, 5)
	ADD2(14, 0, 0)
	VBSL   V0.B16, V4.B16, V5.B16 // x + Inf above expOverflow, or for NaN
	VST1.P [V5.D2], 16(R0)
	REPEAT(2)

done:
	RET

// EACHROW moves a tile of c, at R0, into or out of V8 to V31.
#define EACHROW(move) \
	MOVD R0, R7;              \
	move(V8, V9, V10, V11);   \
	move(V12, V13, V14, V15); \
	move(V16, V17, V18, V19); \
	move(V20, V21, V22, V23); \
	move(V24, V25, V26, V27); \
	move(V28, V29, V30, V31)

#define LOADROW(v0, v1, v2, v3)  VLD1 (R7), [v0.D2, v1.D2, v2.D2, v3.D2]; ADD R1<<3, R7
#define STOREROW(v0, v1, v2, v3) VST1 [v0.D2, v1.D2, v2.D2, v3.D2], (R7); ADD R1<<3, R7

// SUBTRACTROW takes the next element of one row of a, times the row of b in LOW,
// from a row of the tile.
#define SUBTRACTROW(a, tileRow) \
	VLD1R.P (a)(R4), [V4.D2]; \
	FOURBY(MULSUB2, 4, 0, tileRow)

// func subtractTileNEON(c *float64, cRow int, a *float64, aRow, aCol, depth int, b *float64)
TEXT ·subtractTileNEON(SB), NOSPLIT, $0-56
	MOVD c+0(FP), R0
	MOVD cRow+8(FP), R1
	MOVD a+16(FP), R8
	MOVD aRow+24(FP), R2
	MOVD aCol+32(FP), R4
	MOVD depth+40(FP), R3
	MOVD b+48(FP), R5
	LSL  $3, R4
	ADD  R2<<3, R8, R9
	ADD  R2<<3, R9, R10
	ADD  R2<<3, R10, R11
	ADD  R2<<3, R11, R12
	ADD  R2<<3, R12, R13
	EACHROW(LOADROW)

loop:
	VLD1.P 64(R5), LOW
	SUBTRACTROW(R8, 8)
	SUBTRACTROW(R9, 12)
	SUBTRACTROW(R10, 16)
	SUBTRACTROW(R11, 20)
	SUBTRACTROW(R12, 24)
	SUBTRACTROW(R13, 28)
	REPEAT(1)

	EACHROW(STOREROW)
	RET
