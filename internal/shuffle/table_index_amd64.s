//go:build !purego

#include "textflag.h"

// func guessSlots(guesses, hashes, coming *uint32, n int, buckets *bucket, shift uint, slots *uint64, slotSize int)
TEXT ·guessSlots(SB), NOSPLIT, $0-64
	MOVQ guesses+0(FP), DI
	MOVQ hashes+8(FP), SI
	MOVQ coming+16(FP), R8
	MOVQ n+24(FP), BX
	MOVQ buckets+32(FP), R9
	MOVQ shift+40(FP), CX
	MOVQ slots+48(FP), R10
	MOVQ slotSize+56(FP), R11
	LEAQ -8(R10)(R11*1), R12
	MOVQ $0x0101010101010101, R13

hash:
	MOVL       -4(R8)(BX*4), AX
	SHRQ       CX, AX
	SHLQ       $5, AX
	PREFETCHT0 (R9)(AX*1)

	MOVL     -4(SI)(BX*4), DX
	MOVBLZX  DX, AX
	SHRQ     CX, DX
	SHLQ     $5, DX
	ADDQ     R9, DX
	IMULQ    R13, AX
	MOVQ     AX, X0
	PCMPEQB  (DX), X0
	PMOVMSKB X0, AX
	ORL      $0x20, AX
	TZCNTL   AX, AX          // runs as BSF where it is lacking, with the same result
	MOVL     8(DX)(AX*4), AX
	MOVL     AX, -4(DI)(BX*4)

	IMULQ      R11, AX
	PREFETCHT0 (R10)(AX*1)
	PREFETCHT0 (R12)(AX*1)
	DECQ       BX
	JNZ        hash
	RET
