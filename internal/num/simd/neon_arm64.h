// Go's assembler knows no floating-point vector arithmetic but VFMLA and VFMLS, so
// the rest is encoded here, from the Arm Architecture Reference Manual. Operands are
// the numbers of vector registers, each holding two float64s, in Go's order: the
// result d = n ∘ m comes last.

#define ENCODE(opcode, m, n, d) WORD $(opcode | (m)<<16 | (n)<<5 | (d))

#define ADD2(m, n, d)     ENCODE(0x4e60d400, m, n, d) // FADD
#define SUB2(m, n, d)     ENCODE(0x4ee0d400, m, n, d) // FSUB
#define MUL2(m, n, d)     ENCODE(0x6e60dc00, m, n, d) // FMUL
#define ATLEAST2(m, n, d) ENCODE(0x6e60e400, m, n, d) // FCMGE: all ones where n ≥ m
#define SQRT2(n, d)       ENCODE(0x6ee1f800, 0, n, d) // FSQRT

// The assembler knows these by register name; by number they fit the macros below.
#define MULADD2(m, n, d) ENCODE(0x4e60cc00, m, n, d) // FMLA: d += n·m
#define MULSUB2(m, n, d) ENCODE(0x4ee0cc00, m, n, d) // FMLS: d −= n·m
#define ZERO2(d)         ENCODE(0x6f00e400, 0, 0, d) // MOVI

// FOUR applies an instruction to runs of four registers, which hold eight elements.
#define FOUR(op, m, n, d) op(m, n, d); op(m+1, n+1, d+1); op(m+2, n+2, d+2); op(m+3, n+3, d+3)

// FOURBY is FOUR with one register m for all.
#define FOURBY(op, m, n, d) op(m, n, d); op(m, n+1, d+1); op(m, n+2, d+2); op(m, n+3, d+3)
