//go:build !purego

#include "textflag.h"

// A bucket is prefetched this many hashes before its use.
#define AHEAD 96

// func guessSlots(guesses *[maxBatch]uint32, hashes []uint32, buckets *bucket, shift uint, slots *uint64, slotSize int)
TEXT ·guessSlots(SB), NOSPLIT, $0-64
	MOVQ guesses+0(FP), DI
	MOVQ hashes_base+8(FP), SI
	MOVQ hashes_len+16(FP), R8
	MOVQ buckets+32(FP), R9
	MOVQ shift+40(FP), CX
	MOVQ slots+48(FP), R10
	MOVQ slotSize+56(FP), R11
	LEAQ -8(R10)(R11*1), R12
	MOVQ $0x0101010101010101, R13
	MOVQ $-AHEAD, BX
	JMP  more

hash:
	// Until its guess replaces it, guesses holds where a hash's bucket is.
	LEAQ       AHEAD(BX), DX
	CMPQ       DX, R8
	JGE        guess
	MOVL       (SI)(DX*4), AX
	SHRQ       CX, AX
	SHLQ       $5, AX
	PREFETCHT0 (R9)(AX*1)
	MOVL       AX, (DI)(DX*4)

guess:
	TESTQ      BX, BX
	JS         next
	MOVL       (DI)(BX*4), DX
	ADDQ       R9, DX
	MOVBLZX    (SI)(BX*4), AX
	IMULQ      R13, AX
	MOVQ       AX, X0
	MOVQ       (DX), X1
	PCMPEQB    X1, X0
	PMOVMSKB   X0, AX
	ORL        $0x20, AX
	TZCNTL     AX, AX            // runs as BSF where it is lacking, with the same result
	MOVL       8(DX)(AX*4), AX
	MOVL       AX, (DI)(BX*4)
	IMULQ      R11, AX
	PREFETCHT0 (R10)(AX*1)
	PREFETCHT0 (R12)(AX*1)

next:
	INCQ BX

more:
	CMPQ BX, R8
	JLT  hash
	RET
