package keyfield

import (
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"example.com/tuskless/internal/shuffle/ordered"
)

// repairBuffers holds a *[]byte for each key that is being repaired.
var repairBuffers = sync.Pool{New: func() any { return new([]byte) }}

// Partition returns the reducer of a key. It is safe for concurrent use.
func (s Spec) Partition(key []byte, reducers int) int {
	if !utf8.Valid(key) {
		buffer := repairBuffers.Get().(*[]byte)
		defer repairBuffers.Put(buffer)
		*buffer = appendRepaired((*buffer)[:0], key)
		key = *buffer
	}
	var hash int32
	if len(s.Parts) == 0 {
		hash = hashUTF16(key)
	}
	for i := range s.Parts {
		if start, end, found := s.Parts[i].locate(key, s.Separator); found && start < end {
			for _, b := range key[start:end] {
				hash = 31*hash + int32(int8(b))
			}
		}
	}
	return ordered.Partition(hash, reducers)
}

// hashUTF16 is Java's hash of a string.
func hashUTF16(text []byte) (hash int32) {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if size == utf8.UTFMax {
			high, low := utf16.EncodeRune(r)
			hash, r = 31*hash+high, low
		}
		hash, text = 31*hash+r, text[size:]
	}
	return hash
}

// appendRepaired puts U+FFFD for what is not UTF-8, as often as Java does.
func appendRepaired(dst, text []byte) []byte {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			size = invalidLength(text)
		}
		dst, text = utf8.AppendRune(dst, r), text[size:]
	}
	return dst
}

// invalidLength measures the start of a character that is cut short, or a surrogate.
func invalidLength(text []byte) int {
	length := 1
	for length < min(len(text), 3) && !utf8.RuneStart(text[length]) &&
		(text[0] == 0xed || !utf8.FullRune(text[:length+1])) {
		length++
	}
	return length
}
