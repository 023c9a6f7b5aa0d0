//go:build !purego

#include "textflag.h"

DATA stops<>+0(SB)/1, $0x22
DATA stops<>+1(SB)/1, $0x5c
DATA stops<>+2(SB)/1, $0x1f
GLOBL stops<>(SB), RODATA|NOPTR, $3

// STOPS leaves in AX the bits for the 32 bytes at from, and adds the bytes to Y7.
#define STOPS(from) \
	VMOVDQU   from, Y3   \
	VPCMPEQB  Y3, Y0, Y4 \
	VPCMPEQB  Y3, Y1, Y5 \
	VPMINUB   Y3, Y2, Y6 \
	VPCMPEQB  Y3, Y6, Y6 \
	VPOR      Y4, Y5, Y4 \
	VPOR      Y4, Y6, Y4 \
	VPOR      Y3, Y7, Y7 \
	VPMOVMSKB Y4, AX

// func markStringStopsAVX2(w *Window, data []byte) (ascii bool)
// There are at least 32 bytes. The last block overlaps the one before it.
TEXT ·markStringStopsAVX2(SB), NOSPLIT, $0-33
	MOVQ         w+0(FP), DI
	MOVQ         data_base+8(FP), SI
	MOVQ         data_len+16(FP), DX
	LEAQ         -32(SI)(DX*1), DX   // the last block
	VPBROADCASTB stops<>+0(SB), Y0
	VPBROADCASTB stops<>+1(SB), Y1
	VPBROADCASTB stops<>+2(SB), Y2
	VPXOR        Y7, Y7, Y7

block:
	STOPS((SI))
	MOVL AX, (DI)
	ADDQ $32, SI
	ADDQ $4, DI
	CMPQ SI, DX
	JLS  block

	STOPS((DX))
	MOVQ SI, CX
	SUBQ DX, CX   // the overlap, from 1 to 32
	SHRQ CX, AX
	MOVL AX, (DI)

	VPMOVMSKB Y7, AX
	TESTL     AX, AX
	SETEQ     ascii+32(FP)
	VZEROUPPER
	RET
