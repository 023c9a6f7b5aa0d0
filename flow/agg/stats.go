package agg

import "example.com/tuskless/exact"

// Number is the integer and floating-point types.
type Number interface{ Integer | Float }

// Mean returns the aggregate that gives the float64 nearest to the exact mean, even
// if the total is too large for an N. An infinity or NaN counts as in [FloatSum].
func Mean[N Number]() Aggregate[N, countedSum, float64] {
	return Aggregate[N, countedSum, float64]{
		Of:          func(n N) countedSum { return countedSum{1, exactOf(n)} },
		Merge:       countedSum.plus,
		Add:         func(total *countedSum, n N) { total.add(exactOf(n)) },
		Result:      countedSum.mean,
		Commutative: true,
	}
}

type countedSum struct {
	Count int64
	Sum   exact.Sum
}

func (a countedSum) plus(b countedSum) countedSum {
	return countedSum{a.Count + b.Count, a.Sum.Plus(b.Sum)}
}

func (a *countedSum) add(x exact.Sum) { a.Count, a.Sum = a.Count+1, a.Sum.Plus(x) }

func (a countedSum) mean() float64 { return a.Sum.Over(a.Count) }

// exactOf takes a large integer in two parts, because a float64 holds only 53 bits.
func exactOf[N Number](n N) exact.Sum {
	const lowBits = 1<<32 - 1
	x, isFloat := float64(n), N(1)/2 != 0
	if isFloat || -1<<53 < x && x < 1<<53 {
		return exact.Of(x)
	}
	low := N(uint64(n) & lowBits)
	return exact.Of(float64(n - low)).Plus(exact.Of(float64(low)))
}

// A Summary is the result of [Stats]. Sum and Mean are the float64s nearest to the exact figures.
type Summary[N Number] struct {
	Count     int64
	Min, Max  N
	Sum, Mean float64
}

// Stats returns the aggregate that gives the count, least, greatest, sum and mean of numbers.
func Stats[N Number]() Aggregate[N, stats[N], Summary[N]] {
	return Aggregate[N, stats[N], Summary[N]]{
		Of: func(n N) stats[N] { return stats[N]{n, n, countedSum{1, exactOf(n)}} },
		Merge: func(a, b stats[N]) stats[N] {
			return stats[N]{min(a.Min, b.Min), max(a.Max, b.Max), a.Total.plus(b.Total)}
		},
		Add: func(s *stats[N], n N) {
			s.Min, s.Max = min(s.Min, n), max(s.Max, n)
			s.Total.add(exactOf(n))
		},
		Result: func(s stats[N]) Summary[N] {
			return Summary[N]{s.Total.Count, s.Min, s.Max, s.Total.Sum.Float64(), s.Total.mean()}
		},
		Exact:       true,
		Commutative: true,
	}
}

type stats[N Number] struct {
	Min, Max N
	Total    countedSum
}
