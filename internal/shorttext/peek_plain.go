//go:build purego || race || asan || msan

package shorttext

// Peek returns the 16 bytes at the start of text, if it has room for them.
func Peek[T string | []byte](text T) (*[Size]byte, bool) {
	if all, ok := any(text).([]byte); ok && cap(all) >= Size {
		return (*[Size]byte)(all[:Size]), true
	}
	return nil, false
}
