package typed

import (
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"time"

	"example.com/tuskless/input"
)

// QuoteKey returns the start of a key or a record, for an error.
func QuoteKey(key any) string {
	switch key.(type) {
	case string, []byte:
		return fmt.Sprintf("%.200q", key)
	}
	return KeyText(key)
}

// KeyText returns the start of a key, unquoted.
func KeyText(key any) string { return fmt.Sprintf("%.200s", appendReadable(nil, reflect.ValueOf(key))) }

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

// appendReadable is like %+v, but it follows pointers, and spells out bytes, times and big
// numbers of any name. It stops after the start of a value that is large or holds itself.
func appendReadable(dst []byte, v reflect.Value) []byte {
	const enough = 1000 // bytes
	if !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		return append(dst, "<nil>"...)
	} else if len(dst) > enough {
		return dst
	} else if text, ok := ownText(v); ok {
		return append(dst, text...)
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return appendReadable(dst, v.Elem())
	case reflect.Struct:
		dst = append(dst, '{')
		for i := range v.NumField() {
			dst = appendReadable(fmt.Appendf(dst, "%s%s:", " "[:min(i, 1)], v.Type().Field(i).Name), v.Field(i))
		}
		return append(dst, '}')
	case reflect.Slice, reflect.Array:
		if v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8 {
			return append(dst, v.Bytes()...)
		}
		dst = append(dst, '[')
		for i := range min(v.Len(), enough) {
			dst = appendReadable(append(dst, " "[:min(i, 1)]...), v.Index(i))
		}
		return append(dst, ']')
	case reflect.Map:
		dst = append(dst, "map["...)
		var entries []string
		for key, value := range v.Seq2() {
			entry := appendReadable(append(appendReadable(dst, key), ':'), value)
			entries = append(entries, string(entry[len(dst):]))
		}
		slices.Sort(entries)
		return append(dst, strings.Join(entries, " ")+"]"...)
	}
	return fmt.Appendf(dst, "%+v", v)
}

// ownText returns what a value's String method does, or that of the time or big.Int that it is defined as.
func ownText(v reflect.Value) (string, bool) {
	if !v.CanInterface() {
		return "", false
	}
	for _, t := range []reflect.Type{v.Type(), reflect.TypeFor[time.Time](), reflect.TypeFor[big.Int]()} {
		if pointer := reflect.New(t); v.CanConvert(t) {
			pointer.Elem().Set(v.Convert(t))
			if stringer, ok := reflect.TypeAssert[fmt.Stringer](pointer); ok {
				return fmt.Sprint(stringer), true
			}
		}
	}
	return "", false
}
