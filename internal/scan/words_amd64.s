//go:build !purego

#include "textflag.h"

// Each space stands where its low half points, so only a space equals what it looks up.
DATA spaces<>+0(SB)/8, $0x0000000000000020
DATA spaces<>+8(SB)/8, $0x00000d0c000a0900
GLOBL spaces<>(SB), RODATA|NOPTR, $16

// EIGHT stores eight places, of which it keeps those of the edges in the low byte of AX.
#define EIGHT \
	MOVBLZX   AX, DX          \
	VPMOVZXBD (R8)(DX*8), Y3  \
	VPADDD    Y1, Y3, Y3      \
	VMOVDQU   Y3, (DI)(BX*4)  \
	VPADDD    Y2, Y1, Y1      \
	POPCNTL   DX, DX          \
	ADDQ      DX, BX          \
	SHRL      $8, AX

// func listEdgesAVX2(spans *Span, edges int, text []byte, base int, places *[256][8]byte) int
TEXT ·listEdgesAVX2(SB), NOSPLIT, $0-64
	MOVQ           spans+0(FP), DI
	MOVQ           edges+8(FP), BX
	MOVQ           text_base+16(FP), SI
	MOVQ           text_len+24(FP), CX
	MOVQ           base+40(FP), AX
	MOVQ           places+48(FP), R8
	VBROADCASTI128 spaces<>(SB), Y0
	VMOVD          AX, X1
	VPBROADCASTD   X1, Y1
	MOVL           $8, AX
	VMOVD          AX, X2
	VPBROADCASTD   X2, Y2
	MOVL           BX, R9            // whether the byte before is a space
	NOTL           R9
	ANDL           $1, R9

step:
	VMOVDQU   (SI), Y3
	VPSHUFB   Y3, Y0, Y4
	VPCMPEQB  Y3, Y4, Y4
	VPMOVMSKB Y4, DX
	LEAL      (R9)(DX*2), AX
	XORL      DX, AX
	SHRL      $31, DX
	MOVL      DX, R9
	EIGHT
	EIGHT
	EIGHT
	EIGHT
	ADDQ      $32, SI
	SUBQ      $32, CX
	JNZ       step
	VZEROUPPER
	MOVQ      BX, ret+56(FP)
	RET
