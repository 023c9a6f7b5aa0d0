package output

import (
	"encoding"
	"fmt"
	"reflect"
	"strconv"

	"example.com/tuskless/internal/javatext"
)

// spellerFor returns a function, for one goroutine, that appends a T as [Text]
// describes. It returns nil if T is null.
func spellerFor[T any](separator string) (func([]byte, T) []byte, error) {
	for _, common := range []any{appendText[[]byte], appendText[string], appendInt[int], appendInt[int64]} {
		if spell, ok := common.(func([]byte, T) []byte); ok {
			return spell, nil
		}
	}
	// Each value is copied to one place, which is reflected on only once.
	place := new(T)
	fields, err := fieldsOf(reflect.ValueOf(place).Elem())
	if err != nil {
		return nil, fmt.Errorf("text output cannot write %v: %w", reflect.TypeFor[T](), err)
	}
	if len(fields) == 0 {
		return nil, nil
	}
	return func(dst []byte, value T) []byte {
		*place = value
		dst = fields[0](dst)
		for _, field := range fields[1:] {
			dst = field(append(dst, separator...))
		}
		return dst
	}, nil
}

// A field appends what is now at its place in memory.
type field func(dst []byte) []byte

// fieldsOf returns the fields that spell an addressable value.
func fieldsOf(place reflect.Value) ([]field, error) {
	// NewAt lets the methods of an unexported field be called.
	pointer := reflect.NewAt(place.Type(), place.Addr().UnsafePointer())
	for _, receiver := range []reflect.Value{pointer, pointer.Elem()} {
		if method := methodField(receiver); method != nil {
			return []field{method}, nil
		}
	}
	if basic := basicField(place); basic != nil {
		return []field{basic}, nil
	}
	if place.Kind() != reflect.Struct {
		return nil, fmt.Errorf("%v has no text form: use a type with an AppendText method, or output.Lines", place.Type())
	}
	var fields []field
	for i := range place.NumField() {
		name := place.Type().Field(i).Name
		if name == "_" {
			continue
		}
		inner, err := fieldsOf(place.Field(i))
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", name, err)
		}
		fields = append(fields, inner...)
	}
	return fields, nil
}

// methodField returns nil if the receiver has no method that spells it.
func methodField(receiver reflect.Value) field {
	must := func(text []byte, err error) []byte {
		if err != nil {
			panic(fmt.Errorf("text output cannot write a %v: %w", receiver.Type(), err))
		}
		return text
	}
	switch t := receiver.Type(); {
	case t.Implements(reflect.TypeFor[encoding.TextAppender]()):
		return func(dst []byte) []byte { return must(receiver.Interface().(encoding.TextAppender).AppendText(dst)) }
	case t.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return func(dst []byte) []byte {
			return append(dst, must(receiver.Interface().(encoding.TextMarshaler).MarshalText())...)
		}
	case t.Implements(reflect.TypeFor[fmt.Stringer]()):
		return func(dst []byte) []byte { return append(dst, receiver.Interface().(fmt.Stringer).String()...) }
	}
	return nil
}

// basicField returns nil unless the place holds text, a number or a boolean.
func basicField(place reflect.Value) field {
	switch kind := place.Kind(); {
	case kind == reflect.Slice && place.Type().Elem().Kind() == reflect.Uint8:
		return func(dst []byte) []byte { return append(dst, place.Bytes()...) }
	case kind == reflect.String:
		return func(dst []byte) []byte { return append(dst, place.String()...) }
	case kind == reflect.Bool:
		return func(dst []byte) []byte { return strconv.AppendBool(dst, place.Bool()) }
	case place.CanInt():
		return func(dst []byte) []byte { return strconv.AppendInt(dst, place.Int(), 10) }
	case place.CanUint() && kind != reflect.Uintptr:
		return func(dst []byte) []byte { return strconv.AppendUint(dst, place.Uint(), 10) }
	case place.CanFloat():
		bits := place.Type().Bits()
		return func(dst []byte) []byte { return javatext.AppendFloat(dst, place.Float(), bits) }
	}
	return nil
}

func appendText[T []byte | string](dst []byte, text T) []byte { return append(dst, text...) }

func appendInt[T int | int64](dst []byte, n T) []byte { return strconv.AppendInt(dst, int64(n), 10) }
