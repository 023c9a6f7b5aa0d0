//go:build !purego

#include "textflag.h"

DATA stops<>+0(SB)/1, $0x22
DATA stops<>+1(SB)/1, $0x5c
DATA stops<>+2(SB)/1, $0x1f
GLOBL stops<>(SB), RODATA|NOPTR, $3

// func stringStopAVX2(data []byte) (n int, ascii bool)
// There are at least 32 bytes. The last block overlaps the one before it.
TEXT ·stringStopAVX2(SB), NOSPLIT, $0-33
	MOVQ         data_base+0(FP), SI
	MOVQ         data_len+8(FP), CX
	SUBQ         $32, CX            // where the last block starts
	XORL         DI, DI             // where this block starts
	XORL         DX, DX             // the top bits of the bytes passed
	VPBROADCASTB stops<>+0(SB), Y0
	VPBROADCASTB stops<>+1(SB), Y1
	VPBROADCASTB stops<>+2(SB), Y2

block:
	VMOVDQU   (SI)(DI*1), Y3
	VPCMPEQB  Y3, Y0, Y4
	VPCMPEQB  Y3, Y1, Y5
	VPMINUB   Y3, Y2, Y6
	VPCMPEQB  Y3, Y6, Y6
	VPOR      Y4, Y5, Y4
	VPOR      Y4, Y6, Y4
	VPMOVMSKB Y4, AX
	VPMOVMSKB Y3, BX
	TESTL     AX, AX
	JNZ       found
	ORL       BX, DX
	CMPQ      DI, CX
	LEAQ      32(DI), DI
	JEQ       done
	CMPQ      DI, CX
	CMOVQGT   CX, DI
	JMP       block

found:
	LEAL -1(AX), CX
	XORL AX, CX     // the bytes through the first stop
	ANDL CX, BX
	ORL  BX, DX
	BSFL AX, AX
	ADDQ AX, DI

done:
	MOVQ  DI, n+24(FP)
	TESTL DX, DX
	SETEQ ascii+32(FP)
	VZEROUPPER
	RET
