//go:build !purego

#include "textflag.h"

// How far ahead the loops ask for memory. The processor's own
// guesses stop at the end of each page.
#define AHEAD 1024

// The number of set bits in each value of four bits.
DATA nibbleCounts<>+0(SB)/8, $0x0302020102010100
DATA nibbleCounts<>+8(SB)/8, $0x0403030203020201
GLOBL nibbleCounts<>(SB), RODATA|NOPTR, $16

// The shuffle that reverses eight values.
DATA reversal<>+0(SB)/8, $0x09080b0a0d0c0f0e
DATA reversal<>+8(SB)/8, $0x0100030205040706
GLOBL reversal<>(SB), RODATA|NOPTR, $16

// COUNT replaces each byte of v with its number of set bits.
#define COUNT(v, scratch) \
	VPSRLW  $4, v, scratch        \
	VPAND   Y14, v, v             \
	VPAND   Y14, scratch, scratch \
	VPSHUFB v, Y13, v             \
	VPSHUFB scratch, Y13, scratch \
	VPADDB  scratch, v, v

// func countCommonAVX2(p, q *byte, n int) int
TEXT ·countCommonAVX2(SB), NOSPLIT, $0-32
	MOVQ           p+0(FP), SI
	MOVQ           q+8(FP), DX
	MOVQ           n+16(FP), CX
	VBROADCASTI128 nibbleCounts<>(SB), Y13
	MOVQ           $0x0f, AX
	VMOVQ          AX, X14
	VPBROADCASTB   X14, Y14
	VPXOR          Y12, Y12, Y12
	VPXOR          Y11, Y11, Y11           // the sums
	XORQ           AX, AX

line:
	PREFETCHT0 AHEAD(SI)(AX*1)
	PREFETCHT0 AHEAD(DX)(AX*1)
	VMOVDQU    (SI)(AX*1), Y0
	VMOVDQU    32(SI)(AX*1), Y1
	VPAND      (DX)(AX*1), Y0, Y0
	VPAND      32(DX)(AX*1), Y1, Y1
	COUNT(Y0, Y2)
	COUNT(Y1, Y3)
	VPADDB     Y1, Y0, Y0
	VPSADBW    Y12, Y0, Y0
	VPADDQ     Y0, Y11, Y11
	ADDQ       $64, AX
	CMPQ       AX, CX
	JB         line

	VEXTRACTI128 $1, Y11, X0
	VPADDQ       X0, X11, X0
	VPSRLDQ      $8, X0, X1
	VPADDQ       X1, X0, X0
	VMOVQ        X0, ret+24(FP)
	VZEROUPPER
	RET

// APPLY combines the 32 bytes at offset as a&left ^ b&(right ^ a&cross).
#define APPLY(offset) \
	VMOVDQU offset(SI)(AX*1), Y0     \
	VPAND   Y14, Y0, Y1              \
	VPAND   Y12, Y0, Y0              \
	VPXOR   Y13, Y1, Y1              \
	VPAND   offset(DX)(AX*1), Y1, Y1 \
	VPXOR   Y1, Y0, Y0               \
	VMOVDQU Y0, offset(DI)(AX*1)

// func applyAVX2(dst, a, b *byte, n int, left, right, cross uint64)
TEXT ·applyAVX2(SB), NOSPLIT, $0-56
	MOVQ         dst+0(FP), DI
	MOVQ         a+8(FP), SI
	MOVQ         b+16(FP), DX
	MOVQ         n+24(FP), CX
	VPBROADCASTQ left+32(FP), Y12
	VPBROADCASTQ right+40(FP), Y13
	VPBROADCASTQ cross+48(FP), Y14
	XORQ         AX, AX

line:
	PREFETCHT0 AHEAD(SI)(AX*1)
	PREFETCHT0 AHEAD(DX)(AX*1)
	APPLY(0)
	APPLY(32)
	ADDQ       $64, AX
	CMPQ       AX, CX
	JB         line
	VZEROUPPER
	RET

// GATHER adds a line of src to Y0 and Y1.
#define GATHER(src) \
	PREFETCHT0 AHEAD(src)(AX*1)     \
	VPOR       (src)(AX*1), Y0, Y0  \
	VPOR       32(src)(AX*1), Y1, Y1

// func orFourAVX2(dst, a, b, c, d *byte, n int)
TEXT ·orFourAVX2(SB), NOSPLIT, $0-48
	MOVQ dst+0(FP), DI
	MOVQ a+8(FP), R8
	MOVQ b+16(FP), R9
	MOVQ c+24(FP), R10
	MOVQ d+32(FP), R11
	MOVQ n+40(FP), CX
	XORQ AX, AX

line:
	VMOVDQU (DI)(AX*1), Y0
	VMOVDQU 32(DI)(AX*1), Y1
	GATHER(R8)
	GATHER(R9)
	GATHER(R10)
	GATHER(R11)
	VMOVDQU Y0, (DI)(AX*1)
	VMOVDQU Y1, 32(DI)(AX*1)
	ADDQ    $64, AX
	CMPQ    AX, CX
	JB      line
	VZEROUPPER
	RET

// SET sets the bit for the value at offset. R8 repeats its byte, so that rotating
// it by the whole value does the work of shifting by the lowest three bits.
#define SET(offset) \
	MOVWLZX offset(SI), CX \
	MOVL    R8, BX         \
	RORL    CX, BX         \
	SHRL    $3, CX         \
	ORB     BX, (DI)(CX*1)

// func markGroups(dst *block, a *byte, n int)
TEXT ·markGroups(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ a+8(FP), SI
	MOVQ n+16(FP), DX
	ADDQ SI, DX
	MOVL $0x80808080, R8

group:
	PREFETCHT0 AHEAD(SI)
	SET(0)
	SET(2)
	SET(4)
	SET(6)
	SET(8)
	SET(10)
	SET(12)
	SET(14)
	ADDQ       $16, SI
	CMPQ       SI, DX
	JB         group
	RET

// EXCHANGE is one round of a bitonic merge of X0 and X1. If X0 descends and X1
// ascends, four rounds leave all sixteen values in order.
#define EXCHANGE \
	VPMINUW    X1, X0, X2 \
	VPMAXUW    X1, X0, X3 \
	VPUNPCKLWD X3, X2, X0 \
	VPUNPCKHWD X3, X2, X1

// func interleaveAVX2(dst, a *byte, aLen int, b *byte, bLen int)
TEXT ·interleaveAVX2(SB), NOSPLIT, $0-40
	MOVQ    dst+0(FP), DI
	MOVQ    a+8(FP), SI
	MOVQ    aLen+16(FP), R8
	MOVQ    b+24(FP), DX
	MOVQ    bLen+32(FP), R9
	LEAQ    (R8)(R9*1), CX
	ADDQ    DI, CX
	ADDQ    SI, R8              // a stops here, at its padding
	ADDQ    DX, R9              // and b here
	VMOVDQU reversal<>(SB), X4
	VMOVDQU (SI), X1            // the eight values that are held back
	ADDQ    $16, SI
	CMPQ    SI, R8
	CMOVQHI R8, SI

group:
	// Take eight values from the input whose next one is lower.
	MOVWLZX (SI), AX
	MOVWLZX (DX), BX
	LEAQ    16(SI), R10
	CMPQ    R10, R8
	CMOVQHI R8, R10
	LEAQ    16(DX), R11
	CMPQ    R11, R9
	CMOVQHI R9, R11
	MOVQ    DX, R12
	CMPL    AX, BX
	CMOVQCS SI, R12
	CMOVQCS R10, SI
	CMOVQCC R11, DX
	VMOVDQU (R12), X0
	VPSHUFB X4, X0, X0
	EXCHANGE
	EXCHANGE
	EXCHANGE
	EXCHANGE
	VMOVDQU X0, (DI)
	ADDQ    $16, DI
	CMPQ    DI, CX
	JB      group
	RET

// func selectAVX2(dst, src *byte, n int, singles, pairs uint64, shuffles *[256][16]byte) int
TEXT ·selectAVX2(SB), NOSPLIT, $0-56
	MOVQ         dst+0(FP), DI
	MOVQ         src+8(FP), SI
	MOVQ         n+16(FP), CX
	VPBROADCASTQ singles+24(FP), X4
	VPBROADCASTQ pairs+32(FP), X5
	MOVQ         shuffles+40(FP), DX
	ADDQ         SI, CX

group:
	VMOVDQU   (SI), X0
	VPCMPEQW  2(SI), X0, X1     // the first of a pair
	VPCMPEQW  -2(SI), X0, X2    // the second
	VPOR      X1, X2, X2
	VPANDN    X4, X2, X2
	VPAND     X5, X1, X1
	VPOR      X2, X1, X1
	VPACKSSWB X1, X1, X1
	VPMOVMSKB X1, AX
	MOVBLZX   AX, AX            // a bit for each value to keep
	POPCNTL   AX, BX
	SHLL      $4, AX
	VPSHUFB   (DX)(AX*1), X0, X0
	VMOVDQU   X0, (DI)
	LEAQ      (DI)(BX*2), DI
	ADDQ      $16, SI
	CMPQ      SI, CX
	JB        group

	SUBQ dst+0(FP), DI
	MOVQ DI, ret+48(FP)
	RET
