package ordered

import (
	"math/big"
	"reflect"
	"time"

	"example.com/tuskless/exact"
)

// IsSmall reports whether every T takes a few hundred bytes at most, and has no pointer but those of
// an [exact.Sum], which are seldom set.
func IsSmall[T any]() bool {
	return reflect.TypeFor[T]().Size() <= 256 && !holds[T](isPointer, reflect.TypeFor[exact.Sum]())
}

// HoldsFloat reports whether a T has anything inside that rounds.
func HoldsFloat[T any]() bool {
	return holds[T](func(t reflect.Type) bool {
		return reflect.Float32 <= t.Kind() && t.Kind() <= reflect.Complex128 || t == reflect.TypeFor[big.Float]()
	}, reflect.TypeFor[exact.Sum]())
}

// HoldsSlice reports whether a T has anything inside that its maker could overwrite.
func HoldsSlice[T any]() bool {
	return holds[T](func(t reflect.Type) bool { return t.Kind() == reflect.Slice || t.Kind() == reflect.Map }, reflect.TypeFor[time.Time]())
}

func isPointer(t reflect.Type) bool { return t.Kind() > reflect.Array && t.Kind() != reflect.Struct }

// holds reports whether T, or a type inside it, exported or not, matches. It does not look into opaque.
func holds[T any](matches func(reflect.Type) bool, opaque reflect.Type) bool {
	seen := map[reflect.Type]bool{opaque: true}
	var visit func(reflect.Type) bool
	visit = func(t reflect.Type) bool {
		if seen[t] {
			return false
		} else if seen[t] = true; matches(t) {
			return true
		}
		switch t.Kind() {
		case reflect.Map:
			return visit(t.Key()) || visit(t.Elem())
		case reflect.Array, reflect.Slice, reflect.Pointer:
			return visit(t.Elem())
		case reflect.Struct:
			for field := range t.Fields() {
				if visit(field.Type) {
					return true
				}
			}
		}
		return false
	}
	return visit(reflect.TypeFor[T]())
}
