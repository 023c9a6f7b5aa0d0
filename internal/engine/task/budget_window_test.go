package task

import (
	"strings"
	"testing"

	"example.com/tuskless/codec"
)

func TestLargestZstdWindowFitsA16GiBMachine(t *testing.T) {
	need := codecNeed{codec.Zstd{Window: 2 << 30}.Info().ReaderMemory, "reading RC.zst"}
	const usable = 15 << 30 // the system keeps the rest
	if b, err := newBudget(8, usable/3, need); err != nil || b.threads != 1 {
		t.Errorf("got %+v, %v", b, err)
	}
	if _, err := newBudget(8, 4<<30, need); err == nil || !strings.Contains(err.Error(), "RC.zst") {
		t.Errorf("with too little memory: %v", err)
	}
}
