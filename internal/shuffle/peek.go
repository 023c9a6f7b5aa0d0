//go:build !purego && !race && !asan && !msan

package shuffle

import "unsafe"

// peek returns the 16 bytes at the start of key, whatever its length, and whether they
// can be read. Memory is mapped in whole pages, so most can.
func peek[K string | []byte](key K) (*[16]byte, bool) {
	const leastPage = 4096
	start := *(*unsafe.Pointer)(unsafe.Pointer(&key)) //nolint:gosec // both kinds start with their address
	// The first byte of a page is left out with the last, since nil is one.
	return (*[16]byte)(start), (uintptr(start)-1)%leastPage < leastPage-16
}
