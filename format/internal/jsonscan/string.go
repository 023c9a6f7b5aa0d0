package jsonscan

import (
	"bytes"
	"fmt"
	"math/bits"
	"unicode/utf16"
	"unicode/utf8"

	"example.com/tuskless/internal/scan"
)

// String passes over the string whose opening quote is at i, and reports whether it
// has escapes.
func (s *Scanner) String(text []byte, i int) (end int, escaped bool) {
	for i++; ; escaped = true {
		// Most runs of plain text are short and ASCII, and need no call.
		if n := asciiRun(Word(text, i)); n < 8 {
			i += n
		} else {
			i += 8 + asciiRun(Word(text, i+8))
		}
		if i < len(text) && text[i] == '"' {
			return i + 1, escaped
		}
		if i < len(text) && text[i] != '\\' {
			n, ascii := scan.StringStop(text[i:])
			if !ascii && !utf8.Valid(text[i:i+n]) {
				return s.notUTF8(text, i), false
			}
			i += n
		}
		switch {
		case i >= len(text):
			return s.Fail(i, "it ends inside a string"), false
		case text[i] == '"':
			return i + 1, escaped
		case text[i] != '\\':
			return s.Fail(i, fmt.Sprintf("a string has the control character %q, which must be escaped", text[i])), false
		}
		for i < len(text) && text[i] == '\\' {
			_, size := escape(text[i:])
			if size == 0 {
				return s.badEscape(text, i), false
			}
			i += size
		}
	}
}

// asciiRun counts the leading bytes of eight that are ASCII and stand for themselves.
func asciiRun(eight uint64) int {
	return bits.TrailingZeros64((scan.StringStops(eight)|eight)&(0x80*each)) / 8
}

func (s *Scanner) notUTF8(text []byte, i int) int {
	for {
		r, size := utf8.DecodeRune(text[i:])
		if r == utf8.RuneError && size == 1 {
			return s.Fail(i, fmt.Sprintf("the byte 0x%02X is not UTF-8; convert the file, as with iconv", text[i]))
		}
		i += size
	}
}

func (s *Scanner) badEscape(text []byte, i int) int {
	if utf16.IsSurrogate(codeUnit(text[i:])) {
		return s.Fail(i, fmt.Sprintf("%s is half of a surrogate pair, which is no character", text[i:i+6]))
	}
	return s.Expected(text, i, `an escape such as \\, \n or \u00e9`)
}

var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// escape decodes the escape that text starts with. Its size is 0 if it is not valid.
func escape(text []byte) (r rune, size int) {
	if len(text) >= 2 && shortEscapes[text[1]] != 0 {
		return rune(shortEscapes[text[1]]), 2
	}
	switch r = codeUnit(text); {
	case r < 0:
		return 0, 0
	case !utf16.IsSurrogate(r):
		return r, 6
	}
	if r = utf16.DecodeRune(r, codeUnit(text[6:])); r == utf8.RuneError {
		return 0, 0
	}
	return r, 12
}

// hexDigits has each digit's value plus one.
var hexDigits = [256]byte{
	'0': 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
	'A': 11, 12, 13, 14, 15, 16,
	'a': 11, 12, 13, 14, 15, 16,
}

// codeUnit returns the number in the \uXXXX that text starts with, or a negative one.
func codeUnit(text []byte) rune {
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return -1
	}
	digit := func(i int) rune { return rune(hexDigits[text[i]]) - 1 }
	return digit(2)<<12 | digit(3)<<8 | digit(4)<<4 | digit(5)
}

// AppendUnescaped appends the text that the inside of a valid string stands for.
func AppendUnescaped(dst, inside []byte) []byte {
	for {
		n := bytes.IndexByte(inside, '\\')
		if n < 0 {
			return append(dst, inside...)
		}
		r, size := escape(inside[n:])
		dst = utf8.AppendRune(append(dst, inside[:n]...), r)
		inside = inside[n+size:]
	}
}
