//go:build !purego

package ordered

import (
	"reflect"
	"unsafe"
)

// View returns the bytes of text, which must not be changed.
func View[T string | []byte](text T) []byte {
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&text)), len(text)) // both kinds start with their address
}

// slicePointer returns the address of a slice whose elements have the underlying
// type T, as that of a []T. It returns nil if it cannot.
func slicePointer[T number](v reflect.Value) *[]T { return (*[]T)(v.Addr().UnsafePointer()) }

// setSlice sets v to chunk[start:start+n:start+n], for an n above 0. Reflection would allocate.
func setSlice(v, chunk reflect.Value, start, n int) {
	first := (*struct{})(chunk.Index(start).Addr().UnsafePointer())
	*(*[]struct{})(v.Addr().UnsafePointer()) = unsafe.Slice(first, n)
}

// appendPacked appends numbers in little-endian order, which all our processors have.
func appendPacked[T number](dst []byte, list []T) []byte { return append(dst, bytesOf(list)...) }

// unpack fills list from what appendPacked wrote, and returns how many bytes that took.
func unpack[T number](list []T, src []byte) int { return copy(bytesOf(list), src) }

func bytesOf[T number](list []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(list))), len(list)*int(unsafe.Sizeof(T(0))))
}
