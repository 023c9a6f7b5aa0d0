package agg

import (
	"strings"
	"sync"

	"example.com/tuskless/internal/shuffle/ordered"
)

// CountDistinct returns the aggregate that counts different values. V may be any
// type that can be a key, and values are equal when flow.Distinct finds them so: -0
// equals 0, NaN equals NaN, and pointers and slices compare by their contents.
//
// It holds all the different values of one key in memory, outside the job's budget.
// If they may not fit, count in two shuffles, whose memory is bounded:
//
//	flow.Combine(flow.Distinct(pairs), agg.Count[V]())
func CountDistinct[V any]() Aggregate[V, set[V], int64] {
	encoders := &sync.Pool{New: func() any { return ordered.KeyEncoder[V]() }}
	insert := func(members map[string]struct{}, value V) {
		encode := encoders.Get().(func(V) []byte)
		encoded := encode(value)
		if _, found := members[string(encoded)]; !found { // the look-up copies nothing
			members[string(encoded)] = struct{}{}
		}
		encoders.Put(encode)
	}
	return Aggregate[V, set[V], int64]{
		Of: func(value V) set[V] { return set[V]{One: value} },
		Merge: func(a, b set[V]) set[V] {
			if a.Many == nil {
				a.Many = map[string]struct{}{}
				insert(a.Many, a.One)
			}
			if b.Many == nil {
				insert(a.Many, b.One)
			}
			for member := range b.Many {
				if _, found := a.Many[member]; !found {
					a.Many[strings.Clone(member)] = struct{}{} // a decoded string would pin its neighbours
				}
			}
			return a
		},
		Result:      func(s set[V]) int64 { return int64(max(len(s.Many), 1)) },
		Exact:       true,
		Commutative: true,
	}
}

// A set is the different values so far.
type set[V any] struct {
	// Many has each value's encoding as a key.
	Many map[string]struct{}
	// One is the only value if Many is nil, which spares each value an allocation.
	One V
}
