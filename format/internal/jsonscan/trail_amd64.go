//go:build !purego

package jsonscan

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// follow also reports whether the fields are known to be UTF-8.
func (s *Scanner) follow(from *Place, text []byte, i int, found []Field) (n int, checked bool) {
	// The assembly loads whole vectors. What it reads past the end must be in the same page.
	const page = 4096
	if cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && uintptr(unsafe.Pointer(&text[len(text)-1]))%page < page-stepText {
		return followAVX2(from, text, i, found)
	}
	return s.followPlain(from, text, i, found), true
}

//go:noescape
func followAVX2(from *Place, text []byte, i int, found []Field) (n int, ascii bool)
