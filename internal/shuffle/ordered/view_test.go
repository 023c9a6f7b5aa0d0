//go:build !purego

package ordered

import (
	"math/big"
	"testing"
	"time"
	"unsafe"

	"example.com/tuskless/exact"
)

func TestStringKeysAreNotCopied(t *testing.T) {
	type word string
	const text = "elephant"
	for _, got := range [][]byte{KeyEncoder[string]()(text), KeyEncoder[word]()(text)} {
		if string(got) != text || cap(got) != len(text) || &got[0] != unsafe.StringData(text) {
			t.Errorf("got %q at %p, with room for %d", got, got, cap(got))
		}
	}
}

func checkAllocations[T any](t *testing.T, value T) {
	t.Helper()
	encode, decode := Encoder[T](), OwningDecoder[T]()
	if n := testing.AllocsPerRun(1, func() {
		for range 1000 {
			decode(encode(value))
		}
	}); n > 50 {
		t.Errorf("1000 of %T take %v allocations", value, n)
	}
}

func TestRecordsShareAllocations(t *testing.T) {
	checkAllocations(t, "text")
	checkAllocations(t, []byte("text"))
	checkAllocations(t, int32(1000))
	checkAllocations(t, []int32{1, 1000})
	checkAllocations(t, []node{1, 1000})
	checkAllocations(t, []sale{{"shop", 1000, 1.5}})
	checkAllocations(t, new(1000))
	checkAllocations(t, exact.Of(0.1))
	checkAllocations(t, big.NewInt(-1000))
	checkAllocations(t, day(time.Unix(0, 0).In(time.FixedZone("", 19800))))
}
