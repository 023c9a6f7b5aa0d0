package shuffle

import (
	"encoding/binary"
	"math/bits"

	"example.com/tuskless/internal/shorttext"
)

// firstWords returns a key's first 16 bytes, padded with zeros, as two
// big-endian words, which compare as the bytes do.
func firstWords(key []byte) (hi, lo uint64) {
	window, ok := shorttext.Peek(key)
	if !ok {
		window = new([16]byte)
		copy(window[:], key)
	}
	return maskedWords(window, min(len(key), 16))
}

// maskedWords keeps a window's first n bytes. That spares a branch on n, which no processor can predict.
func maskedWords(window *[16]byte, n int) (hi, lo uint64) {
	return binary.BigEndian.Uint64(window[:]) & wordMasks[n][0], binary.BigEndian.Uint64(window[8:]) & wordMasks[n][1]
}

const ones = 1<<64 - 1

// wordMasks[n] keeps the first n bytes of two big-endian words.
var wordMasks = [17][2]uint64{
	{0, 0}, {ones &^ (ones >> 8), 0}, {ones &^ (ones >> 16), 0}, {ones &^ (ones >> 24), 0},
	{ones &^ (ones >> 32), 0}, {ones &^ (ones >> 40), 0}, {ones &^ (ones >> 48), 0}, {ones &^ (ones >> 56), 0},
	{ones, 0}, {ones, ones &^ (ones >> 8)}, {ones, ones &^ (ones >> 16)}, {ones, ones &^ (ones >> 24)},
	{ones, ones &^ (ones >> 32)}, {ones, ones &^ (ones >> 40)}, {ones, ones &^ (ones >> 48)}, {ones, ones &^ (ones >> 56)},
	{ones, ones},
}

// sharedPrefix returns how many leading bytes a and b have in common.
func sharedPrefix(a, b []byte) int {
	n, i := min(len(a), len(b)), 0
	for ; i+8 <= n; i += 8 {
		if diff := binary.LittleEndian.Uint64(a[i:]) ^ binary.LittleEndian.Uint64(b[i:]); diff != 0 {
			return i + bits.TrailingZeros64(diff)/8
		}
	}
	for i < n && a[i] == b[i] {
		i++
	}
	return i
}
