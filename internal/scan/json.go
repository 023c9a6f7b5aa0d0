package scan

import (
	"encoding/binary"
	"math/bits"
)

// StringStop returns the index of the first quote, backslash or control character
// in data, or len(data). Those end a run of plain text in a JSON string. The run is
// known to be ASCII if ascii is true.
func StringStop(data []byte) (n int, ascii bool) { return stringStop(data) }

// StringStops sets the top bit of the first byte of eight at which [StringStop] stops.
// Before it, only bytes that are not ASCII may have theirs set. Other bits mean nothing.
func StringStops(eight uint64) uint64 {
	const each = 0x0101010101010101
	// The XOR with 2 turns a quote into a space, and keeps control characters below it.
	return ((eight ^ 2*each) - 0x21*each) | ((eight ^ '\\'*each) - each)
}

func stringStopPlain(data []byte) (n int, ascii bool) {
	var seen uint64
	for ; n+8 <= len(data); n += 8 {
		eight := binary.LittleEndian.Uint64(data[n:])
		if stops := StringStops(eight) &^ eight & 0x8080808080808080; stops != 0 {
			seen |= eight & (stops&-stops - 1)
			return n + bits.TrailingZeros64(stops)/8, seen&0x8080808080808080 == 0
		}
		seen |= eight
	}
	for ; n < len(data) && data[n] >= ' ' && data[n] != '"' && data[n] != '\\'; n++ {
		seen |= uint64(data[n])
	}
	return n, seen&0x8080808080808080 == 0
}
