//go:build !purego && !race && !asan && !msan

package shorttext

import "unsafe"

// Peek returns the 16 bytes at the start of text, whatever its length, or nil if
// they cannot be read. Memory is mapped in whole pages, so most can.
func Peek[T string | []byte](text T) *[Size]byte {
	const leastPage = 4096
	// Strings and slices both start with their address. The first byte of a page is left out with the last, since nil is one.
	if start := *(*unsafe.Pointer)(unsafe.Pointer(&text)); (uintptr(start)-1)%leastPage < leastPage-Size { //nolint:gosec // see above
		return (*[Size]byte)(start)
	}
	return nil
}
