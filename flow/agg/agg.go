// Package agg has the aggregates for flow.Combine and flow.Reduce.
package agg

import (
	"errors"
	"fmt"
	"reflect"

	"example.com/tuskless/internal/ordered"
)

// An Aggregate makes one result of type R from any number of values of type V. In
// between they are partial results of type A, which must be able to cross a shuffle.
// It is fastest if A is small and holds no strings, slices or maps.
type Aggregate[V, A, R any] struct {
	// Of returns the partial result of one value. It may be nil if V is A.
	Of func(V) A
	// Merge combines two partial results, the earlier one first, and must be
	// associative. It may change and return either.
	Merge func(a, b A) A
	// Result finishes a partial result. It may be nil if A is R.
	Result func(A) R
	// Exact declares that Merge is associative although A holds floats. Without it
	// such values are merged one by one in input order, after the shuffle.
	Exact bool
}

// Fold returns the aggregate that combines two values with merge.
func Fold[V any](merge func(a, b V) V) Aggregate[V, V, V] { return Aggregate[V, V, V]{Merge: merge} }

// Count returns the aggregate that counts values.
func Count[V any]() Aggregate[V, int64, int64] {
	return Aggregate[V, int64, int64]{Of: func(V) int64 { return 1 }, Merge: func(a, b int64) int64 { return a + b }}
}

// Regroups reports whether the result is the same however the values are grouped.
func (a Aggregate[V, A, R]) Regroups() bool { return a.Exact || !ordered.HoldsFloat[A]() }

// Complete returns a with all its functions set, or an error if one that is nil is needed.
func (a Aggregate[V, A, R]) Complete() (_ Aggregate[V, A, R], err error) {
	if a.Merge == nil {
		err = errors.New("the aggregate has no Merge")
	}
	err = errors.Join(err, orIdentity(&a.Of, "Of"), orIdentity(&a.Result, "Result"))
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
