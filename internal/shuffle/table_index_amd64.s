//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func hashWords(hashes *uint32, seeds *[2]uint64, n int, buckets *bucket, shift uint, slots *uint64, slotSize int)
TEXT ·hashWords(SB), NOSPLIT, $0-56
	MOVQ hashes+0(FP), DI
	MOVQ seeds+8(FP), SI
	MOVQ n+16(FP), BX
	MOVQ buckets+24(FP), R9
	MOVQ shift+32(FP), CX
	MOVQ slots+40(FP), R10
	MOVQ slotSize+48(FP), R11
	MOVQ 8(SI), R8
	MOVQ (SI), SI
	MOVQ $0x9e3779b97f4a7c15, R13
	LEAQ (DI)(BX*4), DI
	NEGQ BX
	XORL R12, R12

slot:
	MOVQ       (R10), AX
	MOVQ       8(R10), DX
	ANDQ       $~const_vacantMark, DX
	TESTB      $const_longMark, DX
	CMOVQNE    R12, DX
	XORQ       SI, AX
	XORQ       R8, DX
	MULQ       DX
	XORQ       DX, AX
	IMULQ      R13, AX
	SHRQ       $32, AX
	MOVL       AX, (DI)(BX*4)
	SHRQ       CX, AX
	SHLQ       $5, AX
	PREFETCHT0 (R9)(AX*1)
	ADDQ       R11, R10
	INCQ       BX
	JNZ        slot
	RET

// func guessSlots(guesses, hashes *uint32, n int, buckets *bucket, shift uint, slots *uint64, slotSize int)
TEXT ·guessSlots(SB), NOSPLIT, $0-56
	MOVQ guesses+0(FP), DI
	MOVQ hashes+8(FP), SI
	MOVQ n+16(FP), BX
	MOVQ buckets+24(FP), R9
	MOVQ shift+32(FP), CX
	MOVQ slots+40(FP), R10
	MOVQ slotSize+48(FP), R11
	LEAQ -8(R10)(R11*1), R12
	MOVQ $0x0101010101010101, R13
	LEAQ (DI)(BX*4), DI
	LEAQ (SI)(BX*4), SI
	NEGQ BX

hash:
	MOVL     (SI)(BX*4), DX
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
	MOVL     AX, (DI)(BX*4)

	IMULQ      R11, AX
	PREFETCHT0 (R10)(AX*1)
	PREFETCHT0 (R12)(AX*1)
	INCQ       BX
	JNZ        hash
	RET
