//go:build !purego

#include "textflag.h"

DATA special<>+0(SB)/3, $"\"\n\r"
GLOBL special<>(SB), RODATA|NOPTR, $3

// func countAVX2(text []byte, delimiter byte) int
TEXT ·countAVX2(SB), NOSPLIT, $0-40
	MOVQ         text_base+0(FP), SI
	MOVQ         text_len+8(FP), CX
	LEAQ         delimiter+24(FP), DI
	VPBROADCASTB (DI), Y4
	VPBROADCASTB special<>+0(SB), Y5
	VPBROADCASTB special<>+1(SB), Y6
	VPBROADCASTB special<>+2(SB), Y7
	XORL         AX, AX

vector:
	VMOVDQU   (SI), Y0
	VPCMPEQB  Y0, Y4, Y1
	VPCMPEQB  Y0, Y5, Y2
	VPCMPEQB  Y0, Y6, Y3
	VPCMPEQB  Y0, Y7, Y0
	VPOR      Y1, Y2, Y1
	VPOR      Y3, Y0, Y0
	VPOR      Y1, Y0, Y0
	VPMOVMSKB Y0, BX
	CMPQ      CX, $32
	JBE       last
	POPCNTL   BX, BX
	ADDQ      BX, AX
	ADDQ      $32, SI
	SUBQ      $32, CX
	JMP       vector

last:
	BZHIL   CX, BX, BX
	POPCNTL BX, BX
	ADDQ    BX, AX
	VZEROUPPER
	MOVQ    AX, ret+32(FP)
	RET
