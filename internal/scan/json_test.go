package scan

import (
	"bytes"
	"testing"
)

func TestStringStop(t *testing.T) {
	for size := 1; size <= 70; size++ {
		for at := range size {
			for b := range 256 {
				for _, high := range []int{0, size / 2, size - 1} {
					data := bytes.Repeat([]byte("#"), size)
					data[high], data[at] = 0xa2, byte(b)
					want := size
					if b < ' ' || b == '"' || b == '\\' {
						want = at
					}
					wantASCII := (high >= want || high == at) && b < 0x80
					n, ascii := StringStop(data)
					plainN, plainASCII := stringStopPlain(data)
					if n != want || plainN != want || ascii != wantASCII || plainASCII != wantASCII {
						t.Fatalf("%q: got %d, %t and in plain Go %d, %t; want %d, %t", data, n, ascii, plainN, plainASCII, want, wantASCII)
					}
				}
			}
		}
	}
}
