// Package exact adds float64s without rounding, so that a total does not depend
// on the order or the grouping of the additions.
package exact

import (
	"math"
	"math/big"
)

// A Sum is the exact total of some float64s. The zero Sum is 0. A Sum is an
// immutable value, which may be copied and shared between goroutines.
//
// In a job, emit [Of] a number and give exact.Sum.Plus as the Fold. Equal totals
// may be held and encoded differently, so compare them by [Sum.Float64]. A job
// with a Sum in its key fails.
//
// Nothing is allocated while the total is less than about 10^40 times the
// smallest number in it. A wider total is slower, and as exact.
type Sum struct {
	// The finite numbers add up to window + spilled × 2^minExponent.
	window     window
	spilled    *big.Int // nil for 0; shared between Sums, so never changed
	infinities infinities
}

// Every finite float64 is an integer times 2^e, for an e in this range.
const minExponent, maxExponent = -1074, 1023

// infinities is the set of those that were added. A NaN counts as both.
type infinities uint8

const (
	positiveInfinity infinities = 1 << iota
	negativeInfinity
	bothInfinities = positiveInfinity | negativeInfinity
)

// Of returns the Sum of x alone.
func Of(x float64) Sum {
	switch {
	case math.Abs(x) <= math.MaxFloat64:
		return Sum{window: windowOf(x)}
	case x > 0:
		return Sum{infinities: positiveInfinity}
	case x < 0:
		return Sum{infinities: negativeInfinity}
	}
	return Sum{infinities: bothInfinities}
}

// Plus returns s + t. It is associative and commutative.
func (s Sum) Plus(t Sum) Sum {
	spilled := s.spilled
	if t.spilled != nil {
		spilled = add(spilled, t.spilled)
	}
	window, fits := s.window.plus(t.window)
	if !fits {
		// The newer window stays, so one outlier does not slow all later additions.
		window, spilled = t.window, add(spilled, s.window.big())
	}
	return Sum{window, spilled, s.infinities | t.infinities}
}

// add returns a + b, and changes neither. Only a may be nil.
func add(a, b *big.Int) *big.Int {
	if a == nil {
		return b
	}
	return new(big.Int).Add(a, b)
}

// Float64 returns the float64 nearest to the total, with ties to even. That is
// an infinity if the total is too large, whatever the totals on the way to it,
// and +0 if it is zero. If an infinity was added, it is the result; if both were,
// or a NaN, the result is NaN.
func (s Sum) Float64() float64 {
	switch {
	case s.infinities == bothInfinities:
		return math.NaN()
	case s.infinities == positiveInfinity:
		return math.Inf(1)
	case s.infinities == negativeInfinity:
		return math.Inf(-1)
	case s.spilled == nil:
		return s.window.float64()
	}
	total := new(big.Float).SetInt(add(s.spilled, s.window.big()))
	nearest, _ := total.SetMantExp(total, minExponent).Float64()
	return nearest
}
