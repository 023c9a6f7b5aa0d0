//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// The bytes 0 to 63.
DATA counting<>+0(SB)/8, $0x0706050403020100
DATA counting<>+8(SB)/8, $0x0f0e0d0c0b0a0908
DATA counting<>+16(SB)/8, $0x1716151413121110
DATA counting<>+24(SB)/8, $0x1f1e1d1c1b1a1918
DATA counting<>+32(SB)/8, $0x2726252423222120
DATA counting<>+40(SB)/8, $0x2f2e2d2c2b2a2928
DATA counting<>+48(SB)/8, $0x3736353433323130
DATA counting<>+56(SB)/8, $0x3f3e3d3c3b3a3938
GLOBL counting<>(SB), RODATA|NOPTR, $64

#define FILL(with, vector) MOVL with, AX; VPBROADCASTB AX, vector

// APPEND adds to a list the place of each bit in mask, plus base. It writes 16 entries
// at a time; the next mask overwrites the spare ones. Z1 is cleared so that it does not
// wait for its last use.
#define APPEND(mask, base, list, length, more) \
	KMOVQ        mask, K1             \
	VPXOR        X1, X1, X1           \
	VPCOMPRESSB  Z0, K1, Z1           \
	VPBROADCASTD base, Z2             \
	POPCNTQ      mask, mask           \
	LEAQ         (list)(length*4), DX \
	ADDQ         mask, length         \
more:                                 \
	VPMOVZXBD    X1, Z3               \
	VPADDD       Z2, Z3, Z3           \
	VMOVDQU32    Z3, (DX)             \
	VALIGND      $4, Z1, Z1, Z1       \
	ADDQ         $64, DX              \
	SUBQ         $16, mask            \
	JG           more

// func indexAVX512(cellEnds, rowEnds []uint32, piece []byte, c *carry, quoting, oneLine uint64, offset uint32, delimiter byte) (cells, rows int, ok bool)
TEXT ·indexAVX512(SB), NOSPLIT, $0-121
	MOVQ         cellEnds_base+0(FP), R8
	MOVQ         cellEnds_len+8(FP), R10
	MOVQ         rowEnds_base+24(FP), R9
	MOVQ         rowEnds_len+32(FP), R11
	MOVQ         piece_base+48(FP), SI
	MOVQ         piece_len+56(FP), CX
	MOVQ         c+72(FP), R14
	MOVL         offset+96(FP), R12
	MOVBLZX      delimiter+100(FP), AX
	VPBROADCASTB AX, Z4
	FILL($'"', Z5)
	FILL($'\n', Z6)
	FILL($'\r', Z7)
	FILL($0xff, Z8)
	VMOVDQU64    counting<>(SB), Z0
	KXNORQ       K7, K7, K7 // which bytes of a block are in the piece

block:
	CMPQ  CX, $64
	JAE   whole
	MOVQ  $-1, AX
	BZHIQ CX, AX, AX
	KMOVQ AX, K7

whole:
	VMOVDQU8.Z (SI), K7, Z9
	VPCMPEQB   Z9, Z4, K2
	VPCMPEQB   Z9, Z5, K3
	VPCMPEQB   Z9, Z6, K4
	VPCMPEQB   Z9, Z7, K5
	KORQ       K4, K5, K4
	KMOVQ      K4, BX // breaks
	KMOVQ      K2, AX
	ORQ        BX, AX // ends
	KMOVQ      K3, DI
	ANDQ       quoting+80(FP), DI // quotes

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
	MOVQ  oneLine+88(FP), DX
	ANDQ  BX, DX
	ORQ   DX, DI
	TESTQ R13, DI
	JNZ   stop

	ANDNQ AX, R13, AX // the bytes that end a cell
	PEXTQ AX, BX, BX  // which of those cells end a row
	LEAQ  1(R10), R13
	APPEND(BX, R13, R9, R11, moreRows)
	APPEND(AX, R12, R8, R10, moreCells)
	ADDQ  $64, SI
	ADDL  $64, R12
	SUBQ  $64, CX
	JG    block

stop:
	VZEROUPPER
	MOVQ  R10, cells+104(FP)
	MOVQ  R11, rows+112(FP)
	TESTQ CX, CX
	SETLE ok+120(FP)
	RET
