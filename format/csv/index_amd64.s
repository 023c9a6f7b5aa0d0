//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define FILL(with, x, y) MOVL with, AX; VMOVD AX, x; VPBROADCASTB x, y

// MASK joins the top bits of Y2 and Y3.
#define MASK(mask) \
	VPMOVMSKB Y2, mask \
	VPMOVMSKB Y3, DX   \
	SHLQ      $32, DX  \
	ORQ       DX, mask

// APPEND adds to a list the place of each bit in the mask's lowest byte, plus base, and moves
// both on by a byte. It writes eight entries; the next call overwrites the spare ones.
#define APPEND(mask, base, list, length) \
	MOVBLZX   mask, DX            \
	SHRQ      $8, mask            \
	VPMOVZXBD (R12)(DX*8), Y2     \
	VPADDD    base, Y2, Y2        \
	VMOVDQU   Y2, (list)(length*4) \
	POPCNTL   DX, DX              \
	ADDQ      DX, length          \
	VPADDD    Y10, base, base

#define APPEND_ROWS APPEND(BX, Y12, R9, R11)
#define APPEND_CELLS APPEND(AX, Y11, R8, R10); APPEND(AX, Y11, R8, R10)

// func indexAVX2(cellEnds, rowEnds []uint32, piece []byte, c *carry, places *[256][8]byte, quoting, oneLine uint64, offset uint32, delimiter byte) (cells, rows int, ok bool)
TEXT ·indexAVX2(SB), NOSPLIT, $0-129
	MOVQ         cellEnds_base+0(FP), R8
	MOVQ         cellEnds_len+8(FP), R10
	MOVQ         rowEnds_base+24(FP), R9
	MOVQ         rowEnds_len+32(FP), R11
	MOVQ         piece_base+48(FP), SI
	MOVQ         piece_len+56(FP), CX
	MOVQ         c+72(FP), R14
	MOVQ         places+80(FP), R12
	MOVL         offset+104(FP), AX
	VMOVD        AX, X11
	VPBROADCASTD X11, Y11
	MOVL         $8, AX
	VMOVD        AX, X10
	VPBROADCASTD X10, Y10
	MOVBLZX      delimiter+108(FP), DX
	FILL(DX, X4, Y4)
	FILL($'"', X5, Y5)
	FILL($'\n', X6, Y6)
	FILL($'\r', X7, Y7)
	FILL($0xff, X8, Y8)

block:
	VMOVDQU  (SI), Y0
	VMOVDQU  32(SI), Y1
	VPCMPEQB Y0, Y6, Y2
	VPCMPEQB Y0, Y7, Y9
	VPOR     Y9, Y2, Y2
	VPCMPEQB Y1, Y6, Y3
	VPCMPEQB Y1, Y7, Y9
	VPOR     Y9, Y3, Y3
	MASK(BX)                    // breaks
	VPCMPEQB Y0, Y4, Y2
	VPCMPEQB Y1, Y4, Y3
	MASK(AX)
	ORQ      BX, AX             // ends
	VPCMPEQB Y0, Y5, Y2
	VPCMPEQB Y1, Y5, Y3
	MASK(DI)
	ANDQ     quoting+88(FP), DI // quotes

	// A carry-less product with all ones is oddSoFar.
	VMOVQ      DI, X9
	VPCLMULQDQ $0, X8, X9, X9
	VMOVQ      X9, R13
	XORQ       carry_inside(R14), R13 // inside
	MOVQ       R13, DX
	SARQ       $63, DX
	MOVQ       DX, carry_inside(R14)

	// Only an end or a quote may follow a closing quote.
	ANDNQ DI, R13, R15 // closing
	LEAQ  (R15)(R15*1), DX
	ORQ   carry_closed(R14), DX
	ANDNQ DX, AX, DX
	ANDNQ DX, DI, DX
	JNZ   stop
	MOVQ  R15, DX
	SHRQ  $63, DX
	MOVQ  DX, carry_closed(R14)

	// Only an end or a closing quote may come before an opening quote.
	ORQ   AX, R15
	LEAQ  (R15)(R15*1), DX
	ORQ   carry_mayOpen(R14), DX
	ANDNQ DI, DX, DI
	SHRQ  $63, R15
	MOVQ  R15, carry_mayOpen(R14)
	MOVQ  oneLine+96(FP), DX
	ANDQ  BX, DX
	ORQ   DX, DI
	TESTQ R13, DI
	JNZ   stop

	ANDNQ AX, R13, AX // the bytes that end a cell
	PEXTQ AX, BX, BX  // which of those cells end a row
	LEAQ  1(R10), R13
	VMOVD R13, X12
	VPBROADCASTD X12, Y12
	APPEND_CELLS
	APPEND_CELLS
	APPEND_CELLS
	APPEND_CELLS

moreRows:
	APPEND_ROWS
	APPEND_ROWS
	TESTQ BX, BX
	JNZ   moreRows
	ADDQ  $64, SI
	SUBQ  $64, CX
	JG    block

stop:
	VZEROUPPER
	MOVQ  R10, cells+112(FP)
	MOVQ  R11, rows+120(FP)
	TESTQ CX, CX
	SETLE ok+128(FP)
	RET
