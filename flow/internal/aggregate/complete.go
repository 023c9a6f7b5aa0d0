// Package aggregate checks an agg.Aggregate and fills in its defaults, for packages agg and flow.
package aggregate

import (
	"errors"
	"fmt"
	"reflect"

	"example.com/tuskless/internal/shuffle/ordered"
)

// Fields is the underlying type of agg.Aggregate, so each is assignable to the other.
type Fields[V, A, R any] = struct {
	Of          func(V) A
	Merge       func(a, b A) A
	Add         func(into *A, value V)
	Result      func(A) R
	Exact       bool
	Commutative bool
}

// Complete returns a with all its functions set, and with Exact set if A holds no
// floats. It returns an error if a function that has no default is nil.
func Complete[V, A, R any](a Fields[V, A, R]) (_ Fields[V, A, R], err error) {
	if a.Merge == nil {
		err = errors.New("the aggregate has no Merge")
	}
	err = errors.Join(err, orIdentity(&a.Of, "Of"), orIdentity(&a.Result, "Result"))
	a.Exact = a.Exact || !ordered.HoldsFloat[A]()
	return a, err
}

func orIdentity[T, U any](f *func(T) U, name string) error {
	if *f != nil {
		return nil
	}
	if *f, _ = any(func(value T) T { return value }).(func(T) U); *f == nil {
		return fmt.Errorf("the aggregate needs %s, to make a %v of a %v", name, reflect.TypeFor[U](), reflect.TypeFor[T]())
	}
	return nil
}
