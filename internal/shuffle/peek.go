//go:build !purego && !race && !asan && !msan

package shuffle

import "unsafe"

// peek returns the 16 bytes at the start of key, whatever its length, or nil if
// they cannot be read. Memory is mapped in whole pages, so most can.
func peek[K string | []byte](key K) *[16]byte {
	const leastPage = 4096
	// The first byte of a page is left out with the last, since nil is one.
	if start := startOf(key); (uintptr(start)-1)%leastPage < leastPage-16 { //nolint:gosec // see above
		return (*[16]byte)(start)
	}
	return nil
}

// startOf relies on strings and slices both starting with their address.
func startOf[K string | []byte](key K) unsafe.Pointer {
	return *(*unsafe.Pointer)(unsafe.Pointer(&key))
} //nolint:gosec // see above
