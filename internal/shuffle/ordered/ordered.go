// Package ordered encodes Go values as bytes that compare as the values do, so
// that the shuffle needs one sorter and no comparison callback.
//
// The functions that it returns keep buffers, and are each for one goroutine.
// They panic for a type that [Check] refuses.
package ordered

import (
	"fmt"
	"reflect"
	"slices"
)

// Check returns an error if T has no encoding.
func Check[T any]() error { return check[T](false) }

// CheckKey also refuses what can only be a value.
func CheckKey[T any]() error { return check[T](true) }

func check[T any](key bool) error {
	style := newStyle()
	style.key = key
	if _, err := bind(reflect.ValueOf(new(T)).Elem(), style); err != nil {
		return refusal[T](err)
	}
	return nil
}

func refusal[T any](cause error) error {
	return fmt.Errorf("%v cannot be a key or value: %w", reflect.TypeFor[T](), cause)
}

// Appender returns a function that appends a value's encoding. Only a key's is sure to sort.
func Appender[T any]() func(dst []byte, value T) []byte { return appender[T](false) }

// KeyAppender is like [Appender], but gives equal values the same bytes: it
// drops the sign of a zero, turns times into UTC, and makes empty maps nil.
func KeyAppender[T any]() func(dst []byte, key T) []byte { return appender[T](true) }

func appender[T any](key bool) func([]byte, T) []byte {
	float := appendNumber[float64]
	if key {
		float = appendKeyNumber[float64]
	}
	if direct, ok := pick[func([]byte, T) []byte](
		appendNumber[int], appendNumber[int32], appendNumber[int64], appendNumber[uint32], appendNumber[uint64], float,
		appendText[string], appendText[[]byte],
	); ok {
		return direct
	}
	style := newStyle()
	style.key = key
	variable, field := bindNew[T](style)
	return func(dst []byte, value T) []byte {
		*variable = value
		return field.put(dst)
	}
}

// Encoder returns a function whose result is valid until its next call.
func Encoder[T any]() func(T) []byte { return encoder(Appender[T]()) }

// KeyEncoder is to [KeyAppender] as [Encoder] is to [Appender]. Its results must
// not be changed: that for a string is the string's own memory.
func KeyEncoder[T any]() func(T) []byte {
	if direct, ok := pick[func(T) []byte](View[string]); ok {
		return direct
	}
	if t := reflect.TypeFor[T](); t.Kind() == reflect.String && !marshals(t) {
		variable := new(T)
		text := pointer[string](reflect.ValueOf(variable).Elem())
		return func(key T) []byte { *variable = key; return View(*text) }
	}
	return encoder(KeyAppender[T]())
}

func encoder[T any](appendValue func([]byte, T) []byte) func(T) []byte {
	if direct, ok := pick[func(T) []byte](same); ok {
		return direct
	}
	var buffer []byte
	return func(value T) []byte {
		buffer = appendValue(buffer[:0], value)
		return buffer
	}
}

// Decoder returns a function whose result may borrow byte slices from its
// argument, or until its next call.
func Decoder[T any]() func([]byte) T { return decoder[T](false) }

// OwningDecoder is like [Decoder], but its results borrow nothing.
func OwningDecoder[T any]() func([]byte) T { return decoder[T](true) }

func decoder[T any](owned bool) func([]byte) T {
	style := newStyle()
	style.owned = owned
	if direct, ok := pick[func([]byte) T](
		wholeNumber[int], wholeNumber[int32], wholeNumber[int64], wholeNumber[uint32], wholeNumber[uint64], floatFrom,
		style.strings.clone, style.keepBytes(),
	); ok {
		return direct
	}
	variable, field := bindNew[T](style)
	mirror := style.mirror
	return func(encoded []byte) T {
		if mirror.needed {
			mirror.load(encoded)
		}
		field.get(encoded)
		return *variable
	}
}

// Cloner returns a function that makes deep copies.
func Cloner[T any]() func(T) T {
	encode, decode := Encoder[T](), OwningDecoder[T]()
	return func(value T) T { return decode(encode(value)) }
}

// pick returns the function that is an F, if one is. The commonest types are
// coded by such functions, and not through a variable.
func pick[F any](functions ...any) (f F, found bool) {
	for _, function := range functions {
		if f, found = function.(F); found {
			break
		}
	}
	return f, found
}

func bindNew[T any](style style) (*T, field) {
	variable := new(T)
	field, err := bind(reflect.ValueOf(variable).Elem(), style)
	if err != nil {
		panic(refusal[T](err))
	}
	return variable, field
}

func same(b []byte) []byte { return b }

// clipped keeps a caller's append away from the record that follows.
func clipped(b []byte) []byte { return slices.Clip(b) }

func appendText[T string | []byte](dst []byte, text T) []byte { return append(dst, text...) }
