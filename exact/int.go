package exact

import (
	"math"
	"math/big"
	"math/bits"
)

// An Int is a total of int64s. It has 128 bits, so no job can make it overflow.
type Int struct {
	High int64
	Low  uint64
}

// IntOf returns the Int of n alone.
func IntOf(n int64) Int { return Int{n >> 63, uint64(n)} }

// Plus returns a + b.
func (a Int) Plus(b Int) Int {
	low, carry := bits.Add64(a.Low, b.Low, 0)
	return Int{a.High + b.High + int64(carry), low}
}

// Int64 returns the total, if it fits.
func (a Int) Int64() (n int64, fits bool) { return int64(a.Low), a == IntOf(int64(a.Low)) }

// Big sets z to the total, and returns z.
func (a Int) Big(z *big.Int) *big.Int {
	if n, fits := a.Int64(); fits {
		return z.SetInt64(n)
	}
	return z.Add(z.Lsh(z.SetInt64(a.High), 64), new(big.Int).SetUint64(a.Low))
}

// A Unit is a power of two. Floats of a like size are whole numbers of one Unit, so an
// [Int] can add them up. Unlike a [Sum] it holds no pointer, which suits a hash table.
type Unit uint8

// unitStep is how many bits lie between units. A float's 53 bits then fit an int64.
const unitStep = 10

// InUnits returns a finite x as a count of a unit. The sign of a zero is lost.
func InUnits(x float64) (count int64, unit Unit) {
	all := math.Float64bits(x)
	exponent := all >> 52 & 0x7ff
	normal := min(exponent, 1)
	magnitude := (all&(1<<52-1) | normal<<52) << ((exponent - normal) % unitStep)
	sign := int64(all) >> 63
	return (int64(magnitude) ^ sign) - sign, Unit((exponent - normal) / unitStep)
}

// Times returns that many of the unit.
func (u Unit) Times(count Int) Sum {
	const partBits, safeUnit = 44, (800 - minExponent) / unitStep
	if u > safeUnit { // a float could overflow
		total := count.Big(new(big.Int))
		return Sum{spilled: total.Lsh(total, uint(u)*unitStep)}
	}
	const mask = 1<<partBits - 1
	size := math.Ldexp(1, minExponent+int(u)*unitStep)
	high, middle := float64(count.High>>(2*partBits-64)), float64((uint64(count.High)<<(64-partBits)|count.Low>>partBits)&mask)
	return Of(high * (1 << (2 * partBits)) * size).Plus(Of(middle * (1 << partBits) * size)).Plus(Of(float64(count.Low&mask) * size))
}
