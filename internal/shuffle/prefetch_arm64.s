//go:build !purego

#include "textflag.h"

// func prefetch(p *byte, size int)
TEXT ·prefetch(SB), NOSPLIT, $0-16
	MOVD p+0(FP), R0
	MOVD size+8(FP), R1
	ADD  R0, R1, R2
	SUB  $1, R2
	PRFM (R2), PLDL1KEEP

line:
	PRFM (R0), PLDL1KEEP
	ADD  $64, R0
	SUBS $64, R1
	BGT  line
	RET

// func prefetchEach(array *uint64, elementSize int, indexes []uint32)
TEXT ·prefetchEach(SB), NOSPLIT, $0-40
	MOVD array+0(FP), R0
	MOVD elementSize+8(FP), R1
	MOVD indexes_base+16(FP), R2
	MOVD indexes_len+24(FP), R3
	SUB  $8, R1, R4
	B    more

element:
	MOVWU.P 4(R2), R5
	MADD    R1, R0, R5, R5
	PRFM    (R5), PLDL1KEEP
	ADD     R4, R5
	PRFM    (R5), PLDL1KEEP

more:
	SUBS $1, R3
	BGE  element
	RET
