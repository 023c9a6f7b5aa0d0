// Package ordered encodes Go values as bytes that compare as the values do, so
// that the shuffle needs one sorter and no comparison callback.
//
// The functions that it returns keep buffers, and are each for one goroutine.
// They panic for a type that [Check] refuses.
package ordered

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
)

// Check returns an error if T has no encoding.
func Check[T any]() error {
	_, err := bind(reflect.ValueOf(new(T)).Elem(), style{mirror: new(mirror)})
	if err != nil {
		return fmt.Errorf("%v cannot be a key or value: %w", reflect.TypeFor[T](), err)
	}
	return nil
}

// Appender returns a function that appends a value's encoding.
func Appender[T any]() func(dst []byte, value T) []byte { return appender[T](style{}) }

// KeyAppender is like [Appender], but gives equal values the same bytes: it
// drops the sign of a zero, and turns times into UTC.
func KeyAppender[T any]() func(dst []byte, key T) []byte { return appender[T](style{key: true}) }

func appender[T any](style style) func([]byte, T) []byte {
	if direct, ok := any(appendInt).(func([]byte, T) []byte); ok {
		return direct
	}
	style.last, style.mirror = true, new(mirror)
	variable, field := bindNew[T](style)
	return func(dst []byte, value T) []byte {
		*variable = value
		return field.put(dst)
	}
}

// Encoder returns a function whose result is valid until its next call.
func Encoder[T any]() func(T) []byte { return encoder(Appender[T]()) }

// KeyEncoder is to [KeyAppender] as [Encoder] is to [Appender].
func KeyEncoder[T any]() func(T) []byte { return encoder(KeyAppender[T]()) }

func encoder[T any](appendValue func([]byte, T) []byte) func(T) []byte {
	if direct, ok := any(same).(func(T) []byte); ok {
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
func Decoder[T any]() func([]byte) T {
	if direct, ok := any(clipped).(func([]byte) T); ok {
		return direct
	}
	return decoder[T](style{last: true})
}

// OwningDecoder is like [Decoder], but its results borrow nothing.
func OwningDecoder[T any]() func([]byte) T { return decoder[T](style{last: true, owned: true}) }

func decoder[T any](style style) func([]byte) T {
	if direct, ok := any(wholeInt).(func([]byte) T); ok {
		return direct
	}
	mirror := new(mirror)
	style.mirror = mirror
	variable, field := bindNew[T](style)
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
	if direct, ok := any(bytes.Clone).(func(T) T); ok {
		return direct
	}
	encode, decode := Encoder[T](), OwningDecoder[T]()
	return func(value T) T { return decode(encode(value)) }
}

func bindNew[T any](style style) (*T, field) {
	variable := new(T)
	field, err := bind(reflect.ValueOf(variable).Elem(), style)
	if err != nil {
		panic(Check[T]())
	}
	return variable, field
}

func same(b []byte) []byte { return b }

// clipped keeps a caller's append away from the record that follows.
func clipped(b []byte) []byte { return slices.Clip(b) }

func wholeInt(encoded []byte) int64 {
	value, _ := cutInt(encoded)
	return int64(value)
}
