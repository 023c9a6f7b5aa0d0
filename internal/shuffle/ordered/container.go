package ordered

import (
	"bytes"
	"reflect"
	"slices"
)

// In a slice or map, present comes before each element and absent after the last.
// A pointer or map starts with absent if it is nil, and otherwise with present.
const (
	absent  = 0
	present = 1
)

// bindInner binds a new variable, through which the container's elements are copied.
func bindInner(container, inner reflect.Type, style style) (reflect.Value, field, error) {
	style.last = style.last && container.Kind() == reflect.Pointer
	style.owned, style.within = true, append(style.within, container)
	style.textChunks = new(textChunks) // or a chunk of elements would pin the text of other fields
	variable := reflect.New(inner).Elem()
	field, err := bind(variable, style)
	return variable, field, err
}

func bindPointer(v reflect.Value, style style) (field, error) {
	variable, target, err := bindInner(v.Type(), v.Type().Elem(), style)
	chunks := valueChunks{sliceType: reflect.SliceOf(variable.Type())}
	return field{
		func(dst []byte) []byte {
			if v.IsNil() {
				return append(dst, absent)
			}
			variable.Set(v.Elem())
			return target.put(append(dst, present))
		},
		func(src []byte) []byte {
			if src[0] == absent {
				v.SetZero()
				return src[1:]
			}
			rest := target.get(src[1:])
			place := chunks.take(1, len(src)-len(rest))
			v.Set(chunks.chunk.Index(place).Addr())
			v.Elem().Set(variable)
			return rest
		},
	}, err
}

func bindSlice(v reflect.Value, style style) (field, error) {
	t := v.Type()
	if number := binders[t.Elem().Kind()]; number != nil && !marshals(t.Elem()) {
		if field, ok := number.many(v, style.key); ok {
			return field, nil
		}
	}
	variable, element, err := bindInner(t, t.Elem(), style)
	chunks, buffer := valueChunks{sliceType: t}, reflect.New(t).Elem()
	return field{
		func(dst []byte) []byte {
			for i := range v.Len() {
				variable.Set(v.Index(i))
				dst = element.put(append(dst, present))
			}
			return append(dst, absent)
		},
		func(src []byte) []byte {
			n, rest := 0, src
			for ; rest[0] == present; n++ {
				if rest = element.get(rest[1:]); n == buffer.Len() {
					buffer.Grow(1)
					buffer.SetLen(buffer.Cap())
				}
				buffer.Index(n).Set(variable)
			}
			if v.SetZero(); n > 0 {
				start := chunks.take(n, len(src)-len(rest))
				setSlice(v, chunks.chunk, start, n)
				reflect.Copy(v, buffer)
			}
			return rest[1:]
		},
	}, err
}

// bindMap encodes a map as the sorted list of its entries.
func bindMap(v reflect.Value, style style) (field, error) {
	t := v.Type()
	keyVariable, key, err := bindInner(t, t.Key(), style)
	if err != nil {
		return field{}, err
	}
	valueVariable, value, err := bindInner(t, t.Elem(), style)
	var buffer []byte
	var entries [][]byte
	return field{
		func(dst []byte) []byte {
			if v.IsNil() || style.key && v.Len() == 0 {
				return append(dst, absent)
			}
			buffer, entries = buffer[:0], entries[:0]
			for entry := v.MapRange(); entry.Next(); {
				keyVariable.SetIterKey(entry)
				valueVariable.SetIterValue(entry)
				start := len(buffer)
				buffer = value.put(key.put(buffer))
				entries = append(entries, buffer[start:])
			}
			slices.SortFunc(entries, bytes.Compare)
			dst = append(dst, present)
			for _, entry := range entries {
				dst = append(append(dst, present), entry...)
			}
			return append(dst, absent)
		},
		func(src []byte) []byte {
			if v.SetZero(); src[0] == present {
				v.Set(reflect.MakeMap(t))
				for src = src[1:]; src[0] == present; {
					src = value.get(key.get(src[1:]))
					v.SetMapIndex(keyVariable, valueVariable)
				}
			}
			return src[1:]
		},
	}, err
}
