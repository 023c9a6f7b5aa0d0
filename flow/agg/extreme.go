package agg

import "cmp"

// Min returns the aggregate that gives the least value, as the built-in min does:
// -0 is less than 0, and any NaN makes the result NaN.
func Min[V cmp.Ordered]() Aggregate[V, V, V] {
	return Aggregate[V, V, V]{Merge: func(a, b V) V { return min(a, b) }, Add: func(a *V, b V) { *a = min(*a, b) }, Exact: true, Commutative: true}
}

// Max is like [Min], but gives the greatest value.
func Max[V cmp.Ordered]() Aggregate[V, V, V] {
	return Aggregate[V, V, V]{Merge: func(a, b V) V { return max(a, b) }, Add: func(a *V, b V) { *a = max(*a, b) }, Exact: true, Commutative: true}
}

// MinBy returns the aggregate that gives the earliest value with the least key. Keys compare as for [Top].
func MinBy[V any, K cmp.Ordered](key func(V) K) Aggregate[V, V, V] { return first(ascending(key)) }

// MaxBy returns the aggregate that gives the earliest value with the greatest key. Keys compare as for [Top].
func MaxBy[V any, K cmp.Ordered](key func(V) K) Aggregate[V, V, V] { return first(descending(key)) }

func first[V any](compare func(a, b V) int) Aggregate[V, V, V] {
	return Aggregate[V, V, V]{Exact: true, Merge: func(a, b V) V {
		if compare(b, a) < 0 {
			return b
		}
		return a
	}}
}

func ascending[V any, K cmp.Ordered](key func(V) K) func(a, b V) int {
	return func(a, b V) int { return compareKeys(key(a), key(b)) }
}

func descending[V any, K cmp.Ordered](key func(V) K) func(a, b V) int {
	return func(a, b V) int { return compareKeys(key(b), key(a)) }
}

// compareKeys gives the order of a shuffle, which has NaN last. [cmp.Compare] has it first.
func compareKeys[K cmp.Ordered](a, b K) int {
	if isNaN(a) || isNaN(b) {
		return cmp.Compare(b, a)
	}
	return cmp.Compare(a, b)
}

func isNaN[K cmp.Ordered](key K) bool { return key != key } //nolint:gocritic // only NaN differs from itself
