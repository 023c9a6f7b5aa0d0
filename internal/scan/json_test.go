package scan

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestMarkStringStops(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var window, plain Window
	for round := range 8 * (WindowSize + 1) {
		size := round / 8
		data := bytes.Repeat([]byte("#"), size)
		for range min(size, 1<<(round%8)) {
			data[random.IntN(size)] = byte(random.IntN(256))
		}
		ascii, plainASCII := window.MarkStringStops(data), markStringStopsPlain(&plain, data)
		plain[size/8] |= 1 << (size % 8)
		wantASCII := true
		for i, c := range append(data, 0) {
			want := c < ' ' || c == '"' || c == '\\'
			if got, gotPlain := window.Word(i/64)>>(i%64)&1 == 1, plain.Word(i/64)>>(i%64)&1 == 1; got != want || gotPlain != want {
				t.Fatalf("%q at %d: got %t, and in plain Go %t", data, i, got, gotPlain)
			}
			wantASCII = wantASCII && c < 0x80
		}
		if ascii != wantASCII || plainASCII != wantASCII {
			t.Fatalf("%q: ASCII is %t, and in plain Go %t", data, ascii, plainASCII)
		}
	}
}
