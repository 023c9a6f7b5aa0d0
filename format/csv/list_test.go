package csv

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestListAgreesWithPlainGo(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	masks := func(n int) (all []uint64) {
		for range n {
			all = append(all, []uint64{0, ^uint64(0), random.Uint64(), random.Uint64() & random.Uint64() & random.Uint64()}[random.IntN(4)])
		}
		return all
	}
	for size := range 200 {
		delimiters, breaks := masks(size%9), masks(size%9)
		run := func(f func(_, _ []uint32, _, _ []uint64, _ uint32) (int, int)) [2][]uint32 {
			cellEnds, rowEnds := make([]uint32, 3, 3+64*(len(breaks)+1)), make([]uint32, 1, 1+64*(len(breaks)+1))
			cells, rows := f(cellEnds, rowEnds, delimiters, breaks, 1000)
			return [2][]uint32{cellEnds[:cells], rowEnds[:rows]}
		}
		if got, want := run(list), run(listPlain); !slices.Equal(got[0], want[0]) || !slices.Equal(got[1], want[1]) {
			t.Fatalf("for %x and %x: got %d, want %d", delimiters, breaks, got, want)
		}
	}
}
