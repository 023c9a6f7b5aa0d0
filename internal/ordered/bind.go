package ordered

import (
	"bytes"
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
)

// A field encodes and decodes one variable. Reflection finds typed pointers to
// the variable's parts once; after that, only slices of other things than bytes
// need it.
type field struct {
	put func(dst []byte) []byte
	get func(src []byte) (rest []byte)
}

type style struct {
	last     bool           // nothing follows, so text needs no terminator
	key      bool           // equal values get the same bytes
	owned    bool           // decoded bytes are copies
	within   []reflect.Type // the slice types above, to catch one that holds itself
	mirror   *mirror        // of the whole value
	inverted bool           // within an odd number of descending fields
}

type marshaler interface {
	encoding.BinaryAppender
	encoding.BinaryUnmarshaler
}

// An instant is a time that is encoded without its zone.
type instant struct{ *time.Time }

func (i instant) AppendBinary(dst []byte) ([]byte, error) { return i.UTC().AppendBinary(dst) }

func bind(v reflect.Value, style style) (field, error) {
	if t, ok := reflect.TypeAssert[*time.Time](v.Addr()); ok && style.key {
		return bindMarshaler(v, instant{t}, style), nil
	}
	if m, ok := reflect.TypeAssert[marshaler](v.Addr()); ok && !embeds(v.Type()) {
		return bindMarshaler(v, m, style), nil
	}
	switch v.Kind() {
	case reflect.Bool:
		return bindBool(pointer[bool](v)), nil
	case reflect.Int:
		return bindInt[int](v), nil
	case reflect.Int8:
		return bindInt[int8](v), nil
	case reflect.Int16:
		return bindInt[int16](v), nil
	case reflect.Int32:
		return bindInt[int32](v), nil
	case reflect.Int64:
		return bindInt[int64](v), nil
	case reflect.Uint:
		return bindInt[uint](v), nil
	case reflect.Uint8:
		return bindInt[uint8](v), nil
	case reflect.Uint16:
		return bindInt[uint16](v), nil
	case reflect.Uint32:
		return bindInt[uint32](v), nil
	case reflect.Uint64:
		return bindInt[uint64](v), nil
	case reflect.Float32:
		return bindFloat[float32](v, style), nil
	case reflect.Float64:
		return bindFloat[float64](v, style), nil
	case reflect.String:
		return bindString(pointer[string](v), style), nil
	case reflect.Slice:
		if v.Type().Elem() == reflect.TypeFor[byte]() {
			return bindBytes(pointer[[]byte](v), style), nil
		}
		return bindSlice(v, style)
	case reflect.Array:
		return bindArray(v, style)
	case reflect.Struct:
		return bindStruct(v, style)
	}
	return field{}, fmt.Errorf("%v has no encoding: give a type AppendBinary and UnmarshalBinary methods", v.Type())
}

// marshals reports whether a t has the methods of a marshaler. It may be a pointer.
func marshals(t reflect.Type) bool {
	methods := reflect.TypeFor[marshaler]()
	return t.Implements(methods) || reflect.PointerTo(t).Implements(methods)
}

// embeds reports whether a struct's methods may be those of just one of its
// fields, such as an embedded time.Time, and so would lose the others.
func embeds(t reflect.Type) bool {
	if t.Kind() == reflect.Struct {
		for f := range t.Fields() {
			if f.Anonymous && marshals(f.Type) {
				return true
			}
		}
	}
	return false
}

// pointer returns v's address as that of its underlying type.
func pointer[T any](v reflect.Value) *T {
	return v.Addr().Convert(reflect.TypeFor[*T]()).Interface().(*T)
}

func bindBool(p *bool) field {
	return field{
		func(dst []byte) []byte {
			if *p {
				return append(dst, 1)
			}
			return append(dst, 0)
		},
		func(src []byte) []byte { *p = src[0] == 1; return src[1:] },
	}
}

func bindInt[T int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64](v reflect.Value) field {
	p := pointer[T](v)
	return field{
		func(dst []byte) []byte {
			if *p < 0 {
				return appendInt(dst, int64(*p))
			}
			return appendUint(dst, uint64(*p))
		},
		func(src []byte) []byte { value, rest := cutInt(src); *p = T(value); return rest },
	}
}

func bindFloat[T float32 | float64](v reflect.Value, style style) field {
	p := pointer[T](v)
	return field{
		func(dst []byte) []byte {
			if style.key && *p == 0 {
				return appendFloat(dst, 0)
			}
			return appendFloat(dst, float64(*p))
		},
		func(src []byte) []byte { value, rest := cutFloat(src); *p = T(value); return rest },
	}
}

func bindText[T string | []byte](p *T, style style, convert func([]byte) T) field {
	if style.last {
		return field{
			func(dst []byte) []byte { return append(dst, *p...) },
			func(src []byte) []byte { *p = convert(src); return nil },
		}
	}
	var buffer []byte
	return field{
		func(dst []byte) []byte { return AppendTerminated(dst, *p) },
		func(src []byte) []byte { text, rest := cutTerminated(src, &buffer); *p = convert(text); return rest },
	}
}

func bindBytes(p *[]byte, style style) field {
	if style.owned {
		return bindText(p, style, bytes.Clone)
	}
	return bindText(p, style, clipped)
}

// bindString cuts strings from shared chunks, so that most need no allocation.
func bindString(p *string, style style) field {
	const chunkSize = 4 << 10
	var chunk strings.Builder
	return bindText(p, style, func(text []byte) string {
		if chunk.Cap()-chunk.Len() < len(text) {
			chunk.Reset()
			chunk.Grow(max(chunkSize, len(text)))
		}
		chunk.Write(text)
		return chunk.String()[chunk.Len()-len(text):]
	})
}

func bindMarshaler(v reflect.Value, m marshaler, style style) field {
	var out, in []byte
	style.owned = false // UnmarshalBinary copies what it keeps
	writer, reader := bindBytes(&out, style), bindBytes(&in, style)
	return field{
		func(dst []byte) []byte {
			var err error
			if out, err = m.AppendBinary(out[:0]); err != nil {
				panic(fmt.Errorf("encoding a %v: %w", v.Type(), err))
			}
			return writer.put(dst)
		},
		func(src []byte) []byte {
			rest := reader.get(src)
			v.SetZero()
			if err := m.UnmarshalBinary(in); err != nil {
				panic(fmt.Errorf("decoding a %v: %w", v.Type(), err))
			}
			return rest
		},
	}
}

// bindSlice puts a 1 before each element and a 0 after the last.
func bindSlice(v reflect.Value, outer style) (field, error) {
	if slices.Contains(outer.within, v.Type()) {
		return field{}, fmt.Errorf("%v holds itself", v.Type())
	}
	element := reflect.New(v.Type().Elem()).Elem()
	style := outer
	style.last, style.owned = false, true
	style.within = append(style.within, v.Type())
	each, err := bind(element, style)
	return field{
		func(dst []byte) []byte {
			for i := range v.Len() {
				element.Set(v.Index(i))
				dst = each.put(append(dst, 1))
			}
			return append(dst, 0)
		},
		func(src []byte) []byte {
			v.SetZero()
			for i := 0; src[0] == 1; i++ {
				src = each.get(src[1:])
				v.Grow(1)
				v.SetLen(i + 1)
				v.Index(i).Set(element)
			}
			return src[1:]
		},
	}, err
}

func bindArray(v reflect.Value, style style) (field, error) {
	if v.Type().Elem() == reflect.TypeFor[byte]() {
		array := v.Bytes()
		return field{
			func(dst []byte) []byte { return append(dst, array...) },
			func(src []byte) []byte { return src[copy(array, src):] },
		}, nil
	}
	style.last = false
	parts := make([]field, v.Len())
	for i := range parts {
		var err error
		if parts[i], err = bind(v.Index(i), style); err != nil {
			return field{}, err
		}
	}
	return sequence(parts), nil
}

func bindStruct(v reflect.Value, outer style) (field, error) {
	parts := make([]field, v.NumField())
	for i := range parts {
		about := v.Type().Field(i)
		tag := about.Tag.Get("tuskless")
		switch {
		case !about.IsExported():
			return field{}, fmt.Errorf("field %s is not exported", about.Name)
		case tag != "" && tag != "desc":
			return field{}, fmt.Errorf(`field %s has the tag %q, and "desc" is the only one`, about.Name, tag)
		}
		style := outer
		style.last = outer.last && i == len(parts)-1 && tag == ""
		style.inverted = outer.inverted != (tag == "desc")
		part, err := bind(v.Field(i), style)
		if err != nil {
			return field{}, fmt.Errorf("field %s: %w", about.Name, err)
		}
		if parts[i] = part; tag == "desc" {
			parts[i] = descending(part, style)
		}
	}
	return sequence(parts), nil
}

func sequence(parts []field) field {
	return field{
		func(dst []byte) []byte {
			for _, part := range parts {
				dst = part.put(dst)
			}
			return dst
		},
		func(src []byte) []byte {
			for _, part := range parts {
				src = part.get(src)
			}
			return src
		},
	}
}
