//go:build !purego && !race && !asan && !msan

package shorttext

import "unsafe"

// Peek returns the 16 bytes at the start of text, whatever its length, and whether they
// can be read. Memory is mapped in whole pages, so most can.
func Peek[T string | []byte](text T) (*[Size]byte, bool) {
	const leastPage = 4096
	start := *(*unsafe.Pointer)(unsafe.Pointer(&text)) //nolint:gosec // both kinds start with their address
	// The first byte of a page is left out with the last, since nil is one.
	return (*[Size]byte)(start), (uintptr(start)-1)%leastPage < leastPage-Size
}
