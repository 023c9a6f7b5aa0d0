//go:build purego || race || asan || msan

package shuffle

func peek(key []byte) *[16]byte {
	if cap(key) < 16 {
		return nil
	}
	return (*[16]byte)(key[:16])
}
