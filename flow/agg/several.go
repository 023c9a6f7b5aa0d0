package agg

import (
	"fmt"

	"example.com/tuskless/flow/internal/aggregate"
)

// On returns the aggregate that gives a what field makes of each value.
// It panics if a lacks a function that it needs.
func On[T, V, A, R any](field func(T) V, a Aggregate[V, A, R]) Aggregate[T, A, R] {
	a = mustComplete(a)
	return Aggregate[T, A, R]{
		Of:          func(value T) A { return a.Of(field(value)) },
		Merge:       a.Merge,
		Result:      a.Result,
		Exact:       a.Exact,
		Commutative: a.Commutative,
	}
}

// Two is the result of [Both].
type Two[A, B any] struct {
	First  A
	Second B
}

// Both returns the aggregate that gives each value to a and to b, in one pass. It is
// exact if they are. It panics if either lacks a function that it needs.
func Both[V, A, B, RA, RB any](a Aggregate[V, A, RA], b Aggregate[V, B, RB]) Aggregate[V, Two[A, B], Two[RA, RB]] {
	a, b = mustComplete(a), mustComplete(b)
	add := func(x *Two[A, B], value V) {
		a.Add(&x.First, value)
		b.Add(&x.Second, value)
	}
	if a.Add == nil || b.Add == nil {
		add = nil
	}
	return Aggregate[V, Two[A, B], Two[RA, RB]]{
		Add: add,
		Of:  func(value V) Two[A, B] { return Two[A, B]{a.Of(value), b.Of(value)} },
		Merge: func(x, y Two[A, B]) Two[A, B] {
			return Two[A, B]{a.Merge(x.First, y.First), b.Merge(x.Second, y.Second)}
		},
		Result:      func(x Two[A, B]) Two[RA, RB] { return Two[RA, RB]{a.Result(x.First), b.Result(x.Second)} },
		Exact:       a.Exact && b.Exact,
		Commutative: a.Commutative && b.Commutative,
	}
}

// Three is the result of [All3].
type Three[A, B, C any] struct {
	First  A
	Second B
	Third  C
}

// All3 is [Both] for three aggregates. For more, nest them: text output writes the
// results side by side either way.
func All3[V, A, B, C, RA, RB, RC any](
	a Aggregate[V, A, RA], b Aggregate[V, B, RB], c Aggregate[V, C, RC],
) Aggregate[V, Three[A, B, C], Three[RA, RB, RC]] {
	a, b, c = mustComplete(a), mustComplete(b), mustComplete(c)
	add := func(x *Three[A, B, C], value V) {
		a.Add(&x.First, value)
		b.Add(&x.Second, value)
		c.Add(&x.Third, value)
	}
	if a.Add == nil || b.Add == nil || c.Add == nil {
		add = nil
	}
	return Aggregate[V, Three[A, B, C], Three[RA, RB, RC]]{
		Add: add,
		Of:  func(value V) Three[A, B, C] { return Three[A, B, C]{a.Of(value), b.Of(value), c.Of(value)} },
		Merge: func(x, y Three[A, B, C]) Three[A, B, C] {
			return Three[A, B, C]{a.Merge(x.First, y.First), b.Merge(x.Second, y.Second), c.Merge(x.Third, y.Third)}
		},
		Result: func(x Three[A, B, C]) Three[RA, RB, RC] {
			return Three[RA, RB, RC]{a.Result(x.First), b.Result(x.Second), c.Result(x.Third)}
		},
		Exact:       a.Exact && b.Exact && c.Exact,
		Commutative: a.Commutative && b.Commutative && c.Commutative,
	}
}

func mustComplete[V, A, R any](a Aggregate[V, A, R]) Aggregate[V, A, R] {
	a, err := aggregate.Complete(a)
	if err != nil {
		panic(fmt.Errorf("agg: %w", err))
	}
	return a
}
