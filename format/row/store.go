package row

import (
	"reflect"
	"time"
)

// A store moves what was decoded in one variable to a pointer or a slice.
type store interface {
	// point sets the pointer to a new copy of the variable.
	point()
	// add takes the variable as the slice's next element.
	add()
	// finish sets the slice to the elements since the last call. Unless owned, the
	// next elements overwrite them.
	finish(owned bool)
}

// storeFor needs no reflection after this call for the usual types of element.
func storeFor(container, variable reflect.Value) store {
	switch p := variable.Addr().Interface().(type) {
	case *string:
		return newTypedStore(container, p)
	case *bool:
		return newTypedStore(container, p)
	case *int:
		return newTypedStore(container, p)
	case *int32:
		return newTypedStore(container, p)
	case *int64:
		return newTypedStore(container, p)
	case *float32:
		return newTypedStore(container, p)
	case *float64:
		return newTypedStore(container, p)
	case *time.Time:
		return newTypedStore(container, p)
	}
	sliceType := reflect.SliceOf(variable.Type())
	s := &anyStore{container: container, variable: variable, list: reflect.New(sliceType).Elem(), chunk: reflect.Zero(sliceType)}
	s.list.Grow(1) // an empty list is not nil
	return s
}

// chunkLength is how many elements are allocated at once. One that is kept pins them all.
const chunkLength = 32

type typedStore[T any] struct {
	pointer     **T
	slice       *[]T
	variable    *T
	list, chunk []T
}

func newTypedStore[T any](container reflect.Value, variable *T) store {
	if container.Kind() == reflect.Slice {
		return &typedStore[T]{slice: pointer[[]T](container), variable: variable, list: []T{}}
	}
	return &typedStore[T]{pointer: pointer[*T](container), variable: variable}
}

func (s *typedStore[T]) take(n int) (room []T) {
	if n > len(s.chunk) || s.chunk == nil {
		s.chunk = make([]T, max(n, chunkLength))
	}
	room, s.chunk = s.chunk[:n:n], s.chunk[n:]
	return room
}

func (s *typedStore[T]) point() {
	p := &s.take(1)[0]
	*p, *s.pointer = *s.variable, p
}

func (s *typedStore[T]) add() { s.list = append(s.list, *s.variable) }

func (s *typedStore[T]) finish(owned bool) {
	if *s.slice = s.list; owned {
		*s.slice = s.take(len(s.list))
		copy(*s.slice, s.list)
	}
	s.list = s.list[:0]
}

type anyStore struct {
	container, variable, list, chunk reflect.Value
	used                             int // of chunk
}

func (s *anyStore) point() {
	if s.used == s.chunk.Len() {
		s.chunk, s.used = reflect.MakeSlice(s.chunk.Type(), chunkLength, chunkLength), 0
	}
	s.chunk.Index(s.used).Set(s.variable)
	s.container.Set(s.chunk.Index(s.used).Addr())
	s.used++
}

func (s *anyStore) add() {
	n := s.list.Len()
	s.list.Grow(1)
	s.list.SetLen(n + 1)
	s.list.Index(n).Set(s.variable)
}

func (s *anyStore) finish(owned bool) {
	if s.container.Set(s.list); owned {
		s.list.SetZero()
		s.list.Grow(max(s.container.Len(), 1))
	}
	s.list.SetLen(0)
}
