package ordered

import (
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"time"

	"example.com/tuskless/exact"
)

// A field encodes and decodes one variable. Reflection finds typed pointers to
// the variable's parts once; after that, only pointers, maps and slices of other
// things than numbers need it.
type field struct {
	put func(dst []byte) []byte
	get func(src []byte) (rest []byte)
}

type style struct {
	last     bool           // nothing follows, so text needs no terminator
	key      bool           // equal values get the same bytes
	owned    bool           // decoded bytes are copies
	inverted bool           // within an odd number of descending fields
	within   []reflect.Type // the slices, pointers and maps above, to catch one that holds itself
	mirror   *mirror        // of the whole value
	*textChunks
}

func newStyle() style { return style{last: true, mirror: new(mirror), textChunks: new(textChunks)} }

func bind(v reflect.Value, style style) (field, error) {
	t := v.Type()
	m, hasMethods := reflect.TypeAssert[marshaler](v.Addr())
	switch kind := t.Kind(); {
	case style.key && t == reflect.TypeFor[exact.Sum]():
		return field{}, errors.New("the bytes of an exact.Sum do not sort as numbers: use its Float64 in a key")
	case hasMethods && t != reflect.TypeFor[time.Time]() && !embeds(t):
		return bindMarshaler(v, m, style), nil
	case kind == reflect.Struct && t.ConvertibleTo(reflect.TypeFor[time.Time]()):
		return bindMarshaler(v, &timeMarshaler{time: pointer[time.Time](v), dropZone: style.key}, style), nil
	case kind == reflect.Struct && t.ConvertibleTo(reflect.TypeFor[big.Int]()):
		return bindBigInt(pointer[big.Int](v)), nil
	case kind == reflect.Struct:
		return bindStruct(v, style)
	case kind == reflect.Array:
		return bindArray(v, style)
	case kind == reflect.Bool:
		return bindBool(pointer[bool](v)), nil
	case kind == reflect.String:
		return bindText(pointer[string](v), style, style.strings.clone), nil
	case kind == reflect.Slice && t.Elem() == reflect.TypeFor[byte]():
		return bindText(pointer[[]byte](v), style, style.keepBytes()), nil
	case slices.Contains(style.within, t):
		return field{}, fmt.Errorf("%v holds itself: give it AppendBinary and UnmarshalBinary methods", t)
	case kind == reflect.Slice:
		return bindSlice(v, style)
	case kind == reflect.Pointer:
		return bindPointer(v, style)
	case kind == reflect.Map:
		return bindMap(v, style)
	}
	if number := binders[t.Kind()]; number != nil {
		return number.one(v, style.key), nil
	}
	return field{}, fmt.Errorf("%v has no encoding: give a type AppendBinary and UnmarshalBinary methods", t)
}

// keepBytes returns the function that makes a decoded byte slice of its text.
func (s style) keepBytes() func([]byte) []byte {
	if s.owned {
		return s.bytes.clone
	}
	return clipped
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
