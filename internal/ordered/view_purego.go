//go:build purego

package ordered

import "reflect"

func view(text string) []byte { return []byte(text) }

func slicePointer[T number](v reflect.Value) *[]T {
	if v.Type().Elem() != reflect.TypeFor[T]() {
		return nil
	}
	return pointer[[]T](v)
}

func setSlice(v, chunk reflect.Value, start, n int) { v.Set(chunk.Slice3(start, start+n, start+n)) }
