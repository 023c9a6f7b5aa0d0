// Package agg has the aggregates for flow.Combine, which gives a result for each
// key, and flow.Reduce, which gives one for a whole dataset.
//
//	counts := flow.Combine(words, agg.Sum[int]())
//	dearest, err := flow.Reduce(sales, agg.Top(10, price))
//	byShop := flow.Combine(flow.KeyBy(sales, shop), agg.Both(
//		agg.On(price, agg.Mean[float64]()),
//		agg.On(buyer, agg.CountDistinct[string]()),
//	))
//
// The stock aggregates are exact: none estimates, wraps around or rounds more than
// once. So a result is the same for any threads, memory and splits, and for any order
// of the values, except that of two values that tie the earlier one wins. They all
// combine values before the shuffle.
//
//   - Numbers: [Count], [Sum], [FloatSum], [Mean], and [Stats] for the usual five.
//   - Extremes: [Min], [Max], [MinBy], [MaxBy], [Top] and [Bottom].
//   - Sets: [CountDistinct].
//   - Several in one pass: [Both] and [All3], with [On] to pick a field for each.
//   - Your own: [Fold], or an [Aggregate].
package agg

// An Aggregate makes one result of type R from any number of values of type V. In
// between they are partial results of type A, which must be able to cross a shuffle.
// It is fastest if A takes at most 256 bytes and holds no strings, slices, maps or
// pointers: such partial results are merged in a hash table, and others are sorted first.
//
// An Aggregate holds no state, so one may serve many steps and goroutines.
type Aggregate[V, A, R any] struct {
	// Of returns the partial result of one value. It may be nil if V is A.
	Of func(V) A
	// Merge combines two partial results, the earlier one first, and must be
	// associative. It may change and return either, but not what they share with
	// the values given to Of.
	Merge func(a, b A) A
	// Add may be nil. It does in place what Merge does with the result of Of, which is quicker.
	// It is used if a V is as small as a quick A, and then it or Of may get a value some records late.
	Add func(into *A, value V)
	// Result finishes a partial result. It may be nil if A is R.
	Result func(A) R
	// Exact declares that Merge is associative although A holds floats. Without it
	// such values are merged one by one in input order, after the shuffle.
	Exact bool
	// Commutative declares that the result is the same for any order of the values. Threads
	// that share a compressed file can then merge all their pieces of it together.
	Commutative bool
}

// Fold returns the aggregate that combines two values with merge.
func Fold[V any](merge func(a, b V) V) Aggregate[V, V, V] { return Aggregate[V, V, V]{Merge: merge} }

// Count returns the aggregate that counts values.
func Count[V any]() Aggregate[V, int64, int64] {
	return Aggregate[V, int64, int64]{
		Of:          func(V) int64 { return 1 },
		Merge:       func(a, b int64) int64 { return a + b },
		Add:         func(count *int64, _ V) { *count++ },
		Commutative: true,
	}
}
