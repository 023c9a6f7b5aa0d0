package writable

import "math/bits"

// MaxVintSize is the most bytes that a vint takes.
const MaxVintSize = 9

// A first byte below smallest is no value: it counts the big-endian bytes that
// follow, down from smallest or, for a complemented value, from negative.
const smallest, negative = -112, -120

// AppendVint appends n in Hadoop's variable-length form, which is not protobuf's.
func AppendVint(dst []byte, n int64) []byte {
	if smallest <= n && n <= 127 {
		return append(dst, byte(n))
	}
	first := smallest
	if n < 0 {
		first, n = negative, ^n
	}
	size := (bits.Len64(uint64(n)) + 7) / 8
	return appendFixed(append(dst, byte(first-size)), n, size)
}

// Vint decodes the vint that starts data. The size is zero if data is too short.
func Vint(data []byte) (n int64, size int) {
	if len(data) == 0 {
		return 0, 0
	}
	first := int(int8(data[0]))
	if first >= smallest {
		return int64(first), 1
	}
	size, flip := 1+smallest-first, int64(0)
	if first < negative {
		size, flip = 1+negative-first, -1
	}
	if len(data) < size {
		return 0, 0
	}
	for _, b := range data[1:size] {
		n = n<<8 | int64(b)
	}
	return n ^ flip, size
}

// appendFixed appends the low bytes of n, the highest first.
func appendFixed(dst []byte, n int64, size int) []byte {
	for shift := 8 * (size - 1); shift >= 0; shift -= 8 {
		dst = append(dst, byte(n>>shift))
	}
	return dst
}

// fixed decodes a signed big-endian integer of at least one byte.
func fixed(data []byte) int64 {
	n := int64(int8(data[0]))
	for _, b := range data[1:] {
		n = n<<8 | int64(b)
	}
	return n
}

// TextSize returns the size of text as Hadoop's Text, with its length in front.
func TextSize(text []byte) int64 {
	if len(text) < 128 {
		return int64(1 + len(text))
	}
	return int64(1 + (bits.Len(uint(len(text)))+7)/8 + len(text))
}
