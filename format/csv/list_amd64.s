//go:build !purego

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

// APPEND adds to a list the place of each bit in mask, plus base. It writes 16 entries
// at a time; the next mask overwrites the spare ones. Z1 is cleared so that it does not
// wait for its last use.
#define APPEND(mask, base, list, length, more) \
	KMOVQ         mask, K1             \
	VPXOR         X1, X1, X1           \
	VPCOMPRESSB   Z0, K1, Z1           \
	VPBROADCASTD  base, Z2             \
	POPCNTQ       mask, mask           \
	LEAQ          (list)(length*4), DX \
	ADDQ          mask, length         \
more:                                  \
	VPMOVZXBD     X1, Z3               \
	VPADDD        Z2, Z3, Z3           \
	VMOVDQU32     Z3, (DX)             \
	VALIGND       $4, Z1, Z1, Z1       \
	ADDQ          $64, DX              \
	SUBQ          $16, mask            \
	JG            more

// func listAVX512(cellEnds, rowEnds []uint32, delimiters, breaks []uint64, offset uint32) (cells, rows int)
TEXT ·listAVX512(SB), NOSPLIT, $0-120
	MOVQ      cellEnds_base+0(FP), R8
	MOVQ      cellEnds_len+8(FP), R10
	MOVQ      rowEnds_base+24(FP), R9
	MOVQ      rowEnds_len+32(FP), R11
	MOVQ      delimiters_base+48(FP), SI
	MOVQ      breaks_base+72(FP), DI
	MOVQ      breaks_len+80(FP), CX
	MOVL      offset+96(FP), R12
	VMOVDQU64 counting<>(SB), Z0
	TESTQ     CX, CX
	JZ        done

block:
	MOVQ  (DI), BX
	MOVQ  (SI), AX
	ORQ   BX, AX     // the bytes that end a cell
	PEXTQ AX, BX, BX // which of those cells end a row
	LEAQ  1(R10), R13
	APPEND(BX, R13, R9, R11, moreRows)
	APPEND(AX, R12, R8, R10, moreCells)
	ADDQ  $8, SI
	ADDQ  $8, DI
	ADDL  $64, R12
	DECQ  CX
	JNZ   block

done:
	VZEROUPPER
	MOVQ R10, cells+104(FP)
	MOVQ R11, rows+112(FP)
	RET
