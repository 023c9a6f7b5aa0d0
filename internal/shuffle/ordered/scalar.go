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

type number interface {
	int | int8 | int16 | int32 | int64 | ~uint | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

// isFloat is a constant in the code that is compiled for each T.
func isFloat[T number]() bool { return T(1)/2 != 0 }

func appendNumber[T number](dst []byte, value T) []byte {
	switch signed, unsigned := int64(value), uint64(value); {
	case isFloat[T]():
		return appendFloat(dst, float64(value))
	case value >= 0 && unsigned > lastSmall-zero:
		size := byteLen(unsigned)
		return appendLow(dst, byte(lastSmall+size), unsigned, size)
	case signed < firstSmall-zero:
		size := byteLen(^unsigned)
		return appendLow(dst, byte(firstSmall-size), unsigned, size)
	default:
		return append(dst, byte(zero+signed))
	}
}

func appendKeyNumber[T number](dst []byte, value T) []byte {
	return appendNumber(dst, canonical(value, true))
}

// canonical returns value, but 0.0 for -0.0 in a key.
func canonical[T number](value T, key bool) T {
	if isFloat[T]() && key && value == 0 {
		return 0
	}
	return value
}

func byteLen(value uint64) int { return (bits.Len64(value) + 7) / 8 }

// appendLow appends first and the low size bytes of value. One store writes all but the
// longest, since a load of the whole word would have to wait for two.
func appendLow(dst []byte, first byte, value uint64, size int) []byte {
	if size == 8 {
		return binary.BigEndian.AppendUint64(append(dst, first), value)
	}
	return binary.BigEndian.AppendUint64(dst, uint64(first)<<56|value<<((64-8*size)&63)>>8)[:len(dst)+1+size]
}

func cutNumber[T number](src []byte) (value T, rest []byte) {
	if isFloat[T]() {
		return T(floatFrom(src)), src[8:]
	}
	var word uint64
	var size int
	switch first := int(src[0]); {
	case first > lastSmall:
		size = first - lastSmall
	case first < firstSmall:
		size, word = firstSmall-first, math.MaxUint64
	default:
		return T(first - zero), src[1:]
	}
	if len(src) > 8 { // one load, and no branch on the size
		return T(word<<(8*uint(size)) | binary.BigEndian.Uint64(src[1:])>>(64-8*uint(size))), src[1+size:]
	}
	for _, b := range src[1 : 1+size] {
		word = word<<8 | uint64(b)
	}
	return T(word), src[1+size:]
}

func wholeNumber[T number](encoded []byte) T {
	value, _ := cutNumber[T](encoded)
	return value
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

func floatFrom(src []byte) float64 {
	word := binary.BigEndian.Uint64(src)
	if word&signBit == 0 {
		return math.Float64frombits(^word)
	}
	return math.Float64frombits(word &^ signBit)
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
