package scan

import "encoding/binary"

// A Window has a bit for each of up to WindowSize bytes: byte i's is bit i%8 of element
// i/8. It has a word to spare, for the mark of the end.
type Window [WindowSize/8 + 8]byte

// WindowSize is how many bytes a [Window] covers.
const WindowSize = 256

// MarkStringStops marks the bytes of data that end a run of plain text in a JSON string:
// quotes, backslashes and control characters. It also marks the end of data, which must
// fit the window; later bits mean nothing. It reports whether all of data is ASCII.
func (w *Window) MarkStringStops(data []byte) (ascii bool) {
	ascii = markStringStops(w, data)
	w[len(data)/8] |= 1 << (len(data) % 8)
	return ascii
}

// Word returns the marks of the 64 bytes from 64×i on.
func (w *Window) Word(i int) uint64 { return binary.LittleEndian.Uint64(w[8*i:]) }

func markStringStopsPlain(w *Window, data []byte) (ascii bool) {
	const (
		each   = 0x0101010101010101
		low    = 0x7f * each
		gather = 0x0102040810204080 // moves each byte's lowest bit into the top byte
	)
	var seen uint64
	for i := 0; i < len(data); i += 8 {
		var eight uint64
		if rest := data[i:]; len(rest) >= 8 {
			eight = binary.LittleEndian.Uint64(rest)
		} else {
			for n, c := range rest {
				eight |= uint64(c) << (8 * n)
			}
		}
		// The XOR with 2 turns a quote into a space, and keeps control characters below it.
		x, y := (eight^2*each)&low, (eight^'\\'*each)&low
		plain := (x+(0x80-0x21)*each)&(y+low) | eight // in each byte's top bit
		w[i/8] = byte((^plain >> 7 & each) * gather >> 56)
		seen |= eight
	}
	return seen&^low == 0
}
