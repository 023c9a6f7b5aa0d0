//go:build purego

package ordered

import (
	"encoding/binary"
	"math"
	"reflect"
)

// View returns the bytes of text.
func View[T string | []byte](text T) []byte { return []byte(text) }

func slicePointer[T number](v reflect.Value) *[]T {
	if v.Type().Elem() != reflect.TypeFor[T]() {
		return nil
	}
	return pointer[[]T](v)
}

func setSlice(v, chunk reflect.Value, start, n int) { v.Set(chunk.Slice3(start, start+n, start+n)) }

func appendPacked[T number](dst []byte, list []T) []byte {
	size := reflect.TypeFor[T]().Bits() / 8
	for _, value := range list {
		word := uint64(value)
		if isFloat[T]() && size == 4 {
			word = uint64(math.Float32bits(float32(value)))
		} else if isFloat[T]() {
			word = math.Float64bits(float64(value))
		}
		dst = binary.LittleEndian.AppendUint64(dst, word)[:len(dst)+size]
	}
	return dst
}

func unpack[T number](list []T, src []byte) int {
	size := reflect.TypeFor[T]().Bits() / 8
	for i := range list {
		var padded [8]byte
		copy(padded[:], src[i*size:][:size])
		word := binary.LittleEndian.Uint64(padded[:])
		if list[i] = T(word); isFloat[T]() && size == 4 {
			list[i] = T(math.Float32frombits(uint32(word)))
		} else if isFloat[T]() {
			list[i] = T(math.Float64frombits(word))
		}
	}
	return len(list) * size
}
