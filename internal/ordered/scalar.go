package ordered

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
)

// An integer's first byte tells its size, so that short ones sort among long
// ones:
//
//	0x00…0x07  negative; 8…1 bytes follow
//	0x08…0xF7  the value itself, from -16 to 223
//	0xF8…0xFF  positive; 1…8 bytes follow
const (
	firstSmall = 0x08
	zero       = 0x18
	lastSmall  = 0xF7
)

func appendInt(dst []byte, value int64) []byte {
	switch {
	case value >= 0:
		return appendUint(dst, uint64(value))
	case value >= firstSmall-zero:
		return append(dst, byte(zero+value))
	}
	size := byteLen(uint64(^value))
	return appendLow(append(dst, byte(firstSmall-size)), uint64(value), size)
}

func appendUint(dst []byte, value uint64) []byte {
	if value <= lastSmall-zero {
		return append(dst, byte(zero+value))
	}
	size := byteLen(value)
	return appendLow(append(dst, byte(lastSmall+size)), value, size)
}

func byteLen(value uint64) int { return (bits.Len64(value) + 7) / 8 }

func appendLow(dst []byte, value uint64, size int) []byte {
	return binary.BigEndian.AppendUint64(dst, value<<(64-8*size))[:len(dst)+size]
}

// cutInt reads a signed or an unsigned integer.
func cutInt(src []byte) (value uint64, rest []byte) {
	var size int
	switch first := int(src[0]); {
	case first > lastSmall:
		size = first - lastSmall
	case first < firstSmall:
		size, value = firstSmall-first, math.MaxUint64
	default:
		return uint64(first - zero), src[1:]
	}
	for _, b := range src[1 : 1+size] {
		value = value<<8 | uint64(b)
	}
	return value, src[1+size:]
}

const (
	signBit = 1 << 63
	javaNaN = 0x7ff8 << 48 // Go's has its last bit set, and so another hash
)

// appendFloat orders floats as Java does: -0 before 0, and one NaN last.
func appendFloat(dst []byte, value float64) []byte {
	word := math.Float64bits(value)
	if math.IsNaN(value) {
		word = javaNaN
	}
	if word&signBit != 0 {
		return binary.BigEndian.AppendUint64(dst, ^word)
	}
	return binary.BigEndian.AppendUint64(dst, word|signBit)
}

func cutFloat(src []byte) (value float64, rest []byte) {
	word := binary.BigEndian.Uint64(src)
	if word&signBit == 0 {
		return math.Float64frombits(^word), src[8:]
	}
	return math.Float64frombits(word &^ signBit), src[8:]
}

// Text that something follows ends with a zero byte. Within it, the bytes 0 and
// 1 are written as 1 1 and 1 2, which keeps their order.
const (
	terminator = 0
	escape     = 1
)

// AppendTerminated appends text so that it sorts the same whatever follows.
func AppendTerminated[T string | []byte](dst []byte, text T) []byte {
	start := 0
	for i := range len(text) {
		if b := text[i]; b <= escape {
			dst = append(append(dst, text[start:i]...), escape, b+1)
			start = i + 1
		}
	}
	return append(append(dst, text[start:]...), terminator)
}

// SkipTerminated returns what follows the text that [AppendTerminated] wrote.
func SkipTerminated(src []byte) []byte { return src[bytes.IndexByte(src, terminator)+1:] }

// cutTerminated returns text from src, or in buffer if it had escapes.
func cutTerminated(src []byte, buffer *[]byte) (text, rest []byte) {
	end := bytes.IndexByte(src, terminator)
	text, rest = src[:end], src[end+1:]
	if bytes.IndexByte(text, escape) < 0 {
		return text, rest
	}
	plain := (*buffer)[:0]
	for i := 0; i < len(text); i++ {
		b := text[i]
		if b == escape {
			i++
			b = text[i] - 1
		}
		plain = append(plain, b)
	}
	*buffer = plain
	return plain, rest
}
