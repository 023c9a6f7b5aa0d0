//go:build !purego

#include "textflag.h"

// func prefetch(p *byte, size int)
TEXT ·prefetch(SB), NOSPLIT, $0-16
	MOVQ p+0(FP), AX
	MOVQ size+8(FP), BX
	PREFETCHT0 -1(AX)(BX*1)

line:
	PREFETCHT0 (AX)
	ADDQ $64, AX
	SUBQ $64, BX
	JG   line
	RET

// func prefetchEach(array *uint64, elementSize int, indexes []uint32)
TEXT ·prefetchEach(SB), NOSPLIT, $0-40
	MOVQ array+0(FP), AX
	MOVQ elementSize+8(FP), BX
	MOVQ indexes_base+16(FP), SI
	MOVQ indexes_len+24(FP), CX
	LEAQ -8(AX)(BX*1), DI
	JMP  more

element:
	MOVL       (SI), DX
	IMULQ      BX, DX
	PREFETCHT0 (AX)(DX*1)
	PREFETCHT0 (DI)(DX*1)
	ADDQ       $4, SI

more:
	DECQ CX
	JGE  element
	RET
