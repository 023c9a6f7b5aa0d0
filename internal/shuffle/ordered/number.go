package ordered

import "reflect"

// A binder binds variables of one kind of number, and slices of them.
type binder interface {
	one(v reflect.Value, key bool) field
	// many binds a slice with no reflection, if it can. A key gets the bytes of [bindSlice].
	many(v reflect.Value, key bool) (_ field, ok bool)
}

var binders = [reflect.UnsafePointer + 1]binder{
	reflect.Int: binderOf[int]{}, reflect.Uint: binderOf[uint]{},
	reflect.Int8: binderOf[int8]{}, reflect.Uint8: binderOf[uint8]{},
	reflect.Int16: binderOf[int16]{}, reflect.Uint16: binderOf[uint16]{},
	reflect.Int32: binderOf[int32]{}, reflect.Uint32: binderOf[uint32]{},
	reflect.Int64: binderOf[int64]{}, reflect.Uint64: binderOf[uint64]{},
	reflect.Float32: binderOf[float32]{}, reflect.Float64: binderOf[float64]{},
}

// packed starts a slice of numbers that need not sort. Their count follows, and then they do, each in its full size.
const packed = present + 1

type binderOf[T number] struct{}

func (binderOf[T]) one(v reflect.Value, key bool) field {
	p := pointer[T](v)
	return field{
		func(dst []byte) []byte { return appendNumber(dst, canonical(*p, key)) },
		func(src []byte) (rest []byte) { *p, rest = cutNumber[T](src); return rest },
	}
}

func (binderOf[T]) many(v reflect.Value, key bool) (field, bool) {
	p := slicePointer[T](v)
	var chunks numberChunks[T]
	var buffer []T
	return field{
		func(dst []byte) []byte {
			if !key && len(*p) > 0 {
				return appendPacked(appendNumber(append(dst, packed), len(*p)), *p)
			}
			for _, value := range *p {
				dst = appendNumber(append(dst, present), canonical(value, true))
			}
			return append(dst, absent)
		},
		func(src []byte) []byte {
			if src[0] == packed {
				n, src := cutNumber[int](src[1:])
				*p = chunks.take(n)
				return src[unpack(*p, src):]
			}
			list := buffer[:0]
			for src[0] == present {
				var value T
				value, src = cutNumber[T](src[1:])
				list = append(list, value)
			}
			if *p = nil; len(list) > 0 {
				*p, buffer = chunks.clone(list), list
			}
			return src[1:]
		},
	}, p != nil
}
