package row

import (
	"encoding/binary"
	"fmt"
	"math"

	"example.com/tuskless/internal/shuffle/ordered"
)

// A Comparison is a way to order values, and to tell which are equal.
type Comparison uint8

const (
	// ByType compares numbers of all kinds exactly, times by time, and text by its
	// bytes. Unlike types come in the order bool, number, time, clock, text, bytes,
	// list, object.
	ByType Comparison = iota
	// ByText compares the values' spellings, so that the cell 7 equals the integer 7. A
	// number that is not text has its shortest spelling, with no exponent.
	ByText
	// ByNumber is ByType, but reads text as a number, and refuses all that is none.
	ByNumber
)

// A key starts with one of these.
const (
	boolKey byte = 1 + iota
	minusInfinityKey
	negativeKey
	zeroKey
	positiveKey
	infinityKey
	nanKey
	timeKey
	clockKey
	textKey
	bytesKey
	listKey
	objectKey

	// NullKey is the whole key of Null, Absent and an empty [Cell]. It follows all others.
	NullKey byte = 0xFF
)

// AppendKey appends bytes that compare as v does, also with another key after them. If
// reversed, they compare the other way round, but nulls are still last.
func AppendKey(dst []byte, v Value, by Comparison, reversed bool) ([]byte, error) {
	start := len(dst)
	switch isNumber := v.Kind >= Int && v.Kind <= Number; {
	case v.IsNull() || v.isBlank():
		return append(dst, NullKey), nil
	case by == ByText:
		dst = endText(appendShortest(append(dst, textKey), v), start+1)
	case by == ByNumber || isNumber:
		var ok bool
		if dst, ok = appendNumberKey(dst, v); !ok {
			return dst, fmt.Errorf("%.100q is not a number", v.String())
		}
	default:
		dst = appendTypedKey(dst, v)
	}
	if reversed {
		ordered.Invert(dst[start:])
	}
	return dst, nil
}

func appendTypedKey(dst []byte, v Value) []byte {
	start, class := len(dst), textKey
	switch v.Kind {
	case Bool:
		return append(dst, boolKey, byte(v.Int))
	case Clock:
		return appendOrdered(append(dst, clockKey), v.Int)
	case Date:
		v.Int *= secondsInDay
		fallthrough
	case Time:
		return binary.BigEndian.AppendUint32(appendOrdered(append(dst, timeKey), v.Int), uint32(v.Nanos))
	case List, Object:
		return endText(AppendText(append(dst, listKey+byte(v.Kind-List)), v), start+1)
	case Bytes:
		class = bytesKey
	default:
	}
	return endText(append(append(dst, class), v.Data...), start+1)
}

func appendOrdered(dst []byte, n int64) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(n)^1<<63)
}

// endText ends the text in dst[start:] with a zero. Its own bytes 0 and 1 become 1 1 and 1 2.
func endText(dst []byte, start int) []byte {
	low := 0
	for _, c := range dst[start:] {
		if c <= 1 {
			low++
		}
	}
	from := len(dst) - 1
	for dst = append(dst, make([]byte, low)...); low > 0; from-- {
		if dst[from+low] = dst[from]; dst[from] <= 1 {
			dst[from+low]++
			low--
			dst[from+low] = 1
		}
	}
	return append(dst, 0)
}

func appendShortest(dst []byte, v Value) []byte {
	switch v.Kind {
	case Text, Cell:
		return append(dst, v.Data...)
	case Float, Float32, Number:
		var buffer [32]byte
		if d, ok := digitsOf(v, buffer[:0]); ok && d.whole()+d.scale() <= maxDigits {
			return d.appendFixed(dst, d.scale())
		}
	default:
	}
	return AppendText(dst, v)
}

// appendNumberKey appends the sign, the place of the point, and the digits two to a byte.
func appendNumberKey(dst []byte, v Value) (_ []byte, ok bool) {
	var buffer [32]byte
	d, ok := digitsOf(v, buffer[:0])
	switch {
	case !ok:
		f, ok := nearestFloat(v, 64)
		return append(dst, unboundedKey(f)), ok && f != 0 // or else its exponent is too long
	case d.count() == 0:
		return append(dst, zeroKey), true
	}
	dst = append(dst, positiveKey)
	start := len(dst)
	switch {
	case d.point <= math.MinInt8:
		dst = appendOrdered(append(dst, 0), int64(d.point))
	case d.point >= math.MaxInt8:
		dst = appendOrdered(append(dst, 0xFF), int64(d.point))
	default:
		dst = append(dst, byte(d.point-math.MinInt8))
	}
	// Each digit counts one more, so that a zero can end them.
	i := 0
	for ; i+1 < d.count(); i += 2 {
		dst = append(dst, (d.at(i)-'0'+1)<<4|(d.at(i+1)-'0'+1))
	}
	if dst = append(dst, 0); i < d.count() {
		dst[len(dst)-1] = (d.at(i) - '0' + 1) << 4
	}
	if d.negative {
		dst[start-1] = negativeKey
		ordered.Invert(dst[start:])
	}
	return dst, true
}

func unboundedKey(f float64) byte {
	switch {
	case f < 0:
		return minusInfinityKey
	case f > 0:
		return infinityKey
	}
	return nanKey
}
