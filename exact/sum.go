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
// may be held and encoded differently, so compare them by [Sum.Float64], and do
// not use a Sum as a key.
//
// Nothing is allocated while the total is less than about 10^14 times the
// smallest number in it. A wider total is slower, and as exact.
type Sum struct {
	// The total is high + low + spilled × 2^minExponent, where low holds what
	// rounding took from high. Once an infinity or a NaN is added, high is that alone.
	high, low float64
	spilled   *big.Int // nil for 0; shared between Sums, so never changed
}

// Every finite float64 is an integer times 2^minExponent.
const minExponent = -1074

// Of returns the Sum of x alone.
func Of(x float64) Sum { return Sum{high: x} }

// Plus returns s + t. It is associative and commutative.
func (s Sum) Plus(t Sum) Sum {
	high, carried := twoSum(s.high, t.high)
	low, lost := twoSum(s.low, carried)
	if lost == 0 && t.low != 0 {
		low, lost = twoSum(low, t.low)
	}
	if lost != 0 || t.spilled != nil { // an overflow or an infinity makes lost a NaN
		return s.plusSlowly(t)
	}
	return Sum{high, low, s.spilled}
}

// twoSum returns a + b rounded, and exactly what the rounding lost (Knuth's method).
func twoSum(a, b float64) (sum, lost float64) {
	sum = a + b
	fromB := sum - a
	return sum, (a - (sum - fromB)) + (b - fromB)
}

func (s Sum) plusSlowly(t Sum) Sum {
	switch {
	case !s.isFinite() && !t.isFinite():
		return Of(s.high + t.high)
	case !s.isFinite():
		return s
	case !t.isFinite():
		return t
	}
	// The newer floats stay, so one outlier does not slow all later additions.
	spilled := s.scaled()
	if t.spilled != nil {
		spilled.Add(spilled, t.spilled)
	}
	return Sum{t.high, t.low, spilled}
}

func (s Sum) isFinite() bool { return math.Abs(s.high) <= math.MaxFloat64 }

// scaled returns a finite total in units of 2^minExponent.
func (s Sum) scaled() *big.Int {
	total := new(big.Int)
	for _, part := range []float64{s.high, s.low} {
		x := big.NewFloat(part)
		units, _ := x.SetMantExp(x, -minExponent).Int(nil)
		total.Add(total, units)
	}
	if s.spilled != nil {
		total.Add(total, s.spilled)
	}
	return total
}

// Float64 returns the float64 nearest to the total, with ties to even. That is
// an infinity if the total is too large, whatever the totals on the way to it,
// and +0 if it is zero. If an infinity was added, it is the result; if both were,
// or a NaN, the result is NaN.
func (s Sum) Float64() float64 {
	switch {
	case math.IsNaN(s.high):
		return math.NaN()
	case s.spilled == nil:
		return s.high + s.low
	}
	return s.Over(1)
}

// Over returns the float64 nearest to the total divided by n, which must be above zero.
func (s Sum) Over(n int64) float64 {
	if !s.isFinite() {
		return s.Float64()
	}
	if s.spilled == nil && n <= 1<<53 {
		if quotient, ok := divide(s.high, s.low, float64(n)); ok {
			return quotient
		}
	}
	divisor := big.NewInt(n)
	nearest, _ := new(big.Rat).SetFrac(s.scaled(), divisor.Lsh(divisor, -minExponent)).Float64()
	return nearest
}

// divide returns the float64 nearest to (high + low) / n, or false if floats cannot tell which that is.
func divide(high, low, n float64) (quotient float64, ok bool) {
	total, lost := twoSum(high, low)
	if quotient = total / n; lost == 0 {
		return quotient, true
	}
	// The exact result is quotient + rest/n, since a division's remainder is a float64.
	rest, lost := twoSum(math.FMA(-quotient, n, total), lost)
	step := rest / n
	stepIsExact := math.FMA(step, n, -rest) == 0
	farFromTie := quotient+math.Nextafter(step, math.Inf(-1)) == quotient+math.Nextafter(step, math.Inf(1))
	return quotient + step, lost == 0 && (stepIsExact || farFromTie)
}
