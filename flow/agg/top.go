package agg

import (
	"cmp"
	"fmt"
	"slices"
)

// Top returns the aggregate that gives the n values with the greatest keys, the
// greatest first, or all the values if there are fewer. It holds up to 2n values in memory.
//
// Keys compare as in flow.SortBy: -0 equals 0, NaN is above all numbers, and values
// that tie keep their input order. key is called for each comparison, so it should be cheap.
//
// Top panics if n is negative.
func Top[V any, K cmp.Ordered](n int, key func(V) K) Aggregate[V, shortlist[V], []V] {
	return firstN(n, descending(key))
}

// Bottom is like [Top], but gives the n values with the least keys, the least first.
func Bottom[V any, K cmp.Ordered](n int, key func(V) K) Aggregate[V, shortlist[V], []V] {
	return firstN(n, ascending(key))
}

// A shortlist is the values that may yet be among the first n.
type shortlist[V any] struct {
	// Many has fewer than 2n values, with ties in input order. If it has n or more, its first n are sorted.
	Many []V
	// One is the only value if Many is empty, which spares each value an allocation.
	One V
}

func firstN[V any](n int, compare func(a, b V) int) Aggregate[V, shortlist[V], []V] {
	if n < 0 {
		panic(fmt.Errorf("agg: cannot keep %d values", n))
	}
	room := max(n, 1)
	// Sorting only when the list has doubled keeps the cost per value low for a large n.
	add := func(list []V, value V) []V {
		if len(list) >= room && compare(value, list[room-1]) >= 0 {
			return list
		}
		if list = append(list, value); len(list)%room == 0 {
			slices.SortStableFunc(list, compare)
			return list[:room]
		}
		return list
	}
	values := func(s shortlist[V]) []V {
		if len(s.Many) == 0 {
			return []V{s.One}
		}
		return s.Many
	}
	return Aggregate[V, shortlist[V], []V]{
		Of: func(value V) shortlist[V] { return shortlist[V]{One: value} },
		Merge: func(a, b shortlist[V]) shortlist[V] {
			if a.Many = values(a); len(b.Many) == 0 {
				a.Many = add(a.Many, b.One)
			}
			for _, value := range b.Many {
				a.Many = add(a.Many, value)
			}
			return a
		},
		Result: func(s shortlist[V]) []V {
			list := values(s)
			slices.SortStableFunc(list, compare)
			return slices.Clip(list[:min(n, len(list))])
		},
		Exact: true,
	}
}
