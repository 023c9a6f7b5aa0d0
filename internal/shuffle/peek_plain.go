//go:build purego || race || asan || msan

package shuffle

func peek[K string | []byte](key K) (*[16]byte, bool) {
	if all, ok := any(key).([]byte); ok && cap(all) >= 16 {
		return (*[16]byte)(all[:16]), true
	}
	return nil, false
}
