//go:build !purego

package row

import "unsafe"

// asString shares the memory of text, which must not change while the string is in use.
func asString(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }
