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
		wantASCII, run := true, 0
		for i := size - 1; i >= 0; i-- {
			c := data[i]
			if run++; c < ' ' || c == '"' || c == '\\' {
				run = 0
			}
			if want := min(run, 56); window.Run(i) != want || plain.Run(i) != want {
				t.Fatalf("%q at %d: got %d, and in plain Go %d; want %d", data, i, window.Run(i), plain.Run(i), want)
			}
			wantASCII = wantASCII && c < 0x80
		}
		if ascii != wantASCII || plainASCII != wantASCII {
			t.Fatalf("%q: ASCII is %t, and in plain Go %t", data, ascii, plainASCII)
		}
	}
}
