package typed

import (
	"fmt"

	"example.com/tuskless/input"
)

// QuoteKey returns the start of a key, for an error.
func QuoteKey(key any) string {
	switch key.(type) {
	case string, []byte:
		return fmt.Sprintf("%.200q", key)
	}
	return KeyText(key)
}

// KeyText returns the start of a key, unquoted.
func KeyText(key any) string { return fmt.Sprintf("%.200s", appendText(nil, key)) }

// recordText leaves out a key that only repeats the offset, so that a line stays as it was.
func recordText(at input.Position, key, value any) []byte {
	var text []byte
	if key != at.Offset {
		text = appendText(text, key)
	}
	valueText := appendText(nil, value)
	if len(text) > 0 && len(valueText) > 0 {
		text = append(text, '\t')
	}
	return append(text, valueText...)
}

func appendText(dst []byte, v any) []byte {
	if data, ok := v.([]byte); ok {
		return append(dst, data...)
	}
	return fmt.Appendf(dst, "%+v", v)
}
