package agg

import (
	"fmt"

	"example.com/tuskless/exact"
)

// Integer is the integer types that can cross a shuffle.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Float is the floating-point types.
type Float interface{ ~float32 | ~float64 }

// Sum returns the aggregate that adds integers. The job fails if a total does not
// fit in an N. Only the final total must fit, so the order makes no difference.
func Sum[N Integer]() Aggregate[N, wideInt[N], N] {
	return Aggregate[N, wideInt[N], N]{
		Of: func(n N) wideInt[N] { return wideInt[N]{Low: n} },
		Merge: func(a, b wideInt[N]) wideInt[N] {
			a.add(b.Low)
			return wideInt[N]{a.Low, a.Wraps + b.Wraps}
		},
		Add: func(sum *wideInt[N], n N) { sum.add(n) },
		Result: func(sum wideInt[N]) N {
			if sum.Wraps != 0 {
				panic(fmt.Errorf("agg.Sum: the total overflows %T", sum.Low))
			}
			return sum.Low
		},
		Commutative: true,
	}
}

// A wideInt is the number Low + Wraps × 2^b, where an N has b bits.
type wideInt[N Integer] struct {
	Low   N
	Wraps int64
}

func (w *wideInt[N]) add(n N) {
	before := w.Low
	if w.Low += n; (w.Low < before) == (n < 0) { // there is no branch on the sign, which may be random
		return
	} else if n < 0 {
		w.Wraps--
	} else {
		w.Wraps++
	}
}

// FloatSum returns the aggregate that adds floats without rounding, and gives the
// float64 nearest to the total. [exact.Sum.Float64] tells what becomes of infinities and NaN.
func FloatSum[F Float]() Aggregate[F, exact.Sum, float64] {
	return Aggregate[F, exact.Sum, float64]{
		Of:          func(x F) exact.Sum { return exact.Of(float64(x)) },
		Merge:       exact.Sum.Plus,
		Add:         func(sum *exact.Sum, x F) { *sum = sum.Plus(exact.Of(float64(x))) },
		Result:      exact.Sum.Float64,
		Commutative: true,
	}
}
