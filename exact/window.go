package exact

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
)

// A window is the number digits × 2^exponent.
type window struct {
	digits   int192
	exponent int
}

// windowOf takes a finite x. It drops trailing zero bits, so that round numbers encode short.
func windowOf(x float64) window {
	const fractionBits = 52
	raw := math.Float64bits(x)
	mantissa, exponent := raw&(1<<fractionBits-1), minExponent
	if biased := int(raw << 1 >> (fractionBits + 1)); biased > 0 {
		mantissa, exponent = mantissa|1<<fractionBits, minExponent+biased-1
	} else if mantissa == 0 {
		return window{}
	}
	zeros := bits.TrailingZeros64(mantissa)
	sign := uint64(int64(raw) >> 63)
	return window{int192{(mantissa>>zeros ^ sign) - sign, sign, sign}, exponent + zeros}
}

// plus returns w + v, or false if that might not fit.
func (w window) plus(v window) (sum window, fits bool) {
	if v.digits.isZero() {
		return w, true
	}
	if w.digits.isZero() {
		return v, true
	}
	if v.exponent < w.exponent {
		w, v = v, w
	}
	const mostBits = 190 // leaves one for the carry and one for the sign
	shift := v.exponent - w.exponent
	if v.digits.bitLen()+shift > mostBits || w.digits.bitLen() > mostBits {
		return window{}, false
	}
	return window{w.digits.plus(v.digits.shiftLeft(uint(shift))), w.exponent}, true
}

// float64 rounds to nearest. Ldexp never rounds a second time, because a
// multiple of 2^minExponent that is subnormal is a float64.
func (w window) float64() float64 {
	magnitude, sign := w.digits.abs()
	shift := magnitude.leadingZeros()
	top := magnitude.shiftLeft(uint(shift))
	if top.middle|top.low != 0 {
		top.high |= 1 // what looks like a tie is above one
	}
	return float64(sign) * math.Ldexp(float64(top.high), w.exponent+128-shift)
}

// big returns w in units of 2^minExponent.
func (w window) big() *big.Int {
	magnitude, sign := w.digits.abs()
	digits := magnitude.bytes()
	n := new(big.Int).SetBytes(digits[:])
	if sign < 0 {
		n.Neg(n)
	}
	return n.Lsh(n, uint(w.exponent-minExponent))
}

// An int192 is an integer in two's complement.
type int192 struct{ low, middle, high uint64 }

const int192Size = 24 // in bytes

func (n int192) isZero() bool { return n.low|n.middle|n.high == 0 }

// signBits is all ones if n is negative, and else zero.
func (n int192) signBits() uint64 { return uint64(int64(n.high) >> 63) }

func (n int192) xor(mask uint64) int192 { return int192{n.low ^ mask, n.middle ^ mask, n.high ^ mask} }

// abs returns a magnitude, to be read as unsigned, and 1 or -1.
func (n int192) abs() (magnitude int192, sign int) {
	mask := n.signBits()
	return n.xor(mask).plus(int192{low: mask & 1}), int(mask) | 1
}

// bitLen is the number of bits below those that repeat the sign.
func (n int192) bitLen() int { return 192 - n.xor(n.signBits()).leadingZeros() }

func (n int192) leadingZeros() int {
	if n.high != 0 {
		return bits.LeadingZeros64(n.high)
	}
	if n.middle != 0 {
		return 64 + bits.LeadingZeros64(n.middle)
	}
	return 128 + bits.LeadingZeros64(n.low)
}

func (n int192) shiftLeft(by uint) int192 {
	for ; by >= 64; by -= 64 {
		n = int192{0, n.low, n.middle}
	}
	return int192{n.low << by, n.middle<<by | n.low>>(64-by), n.high<<by | n.middle>>(64-by)}
}

func (n int192) plus(m int192) int192 {
	low, carry := bits.Add64(n.low, m.low, 0)
	middle, carry := bits.Add64(n.middle, m.middle, carry)
	return int192{low, middle, n.high + m.high + carry}
}

// bytes returns n in big-endian order.
func (n int192) bytes() (b [int192Size]byte) {
	binary.BigEndian.PutUint64(b[0:], n.high)
	binary.BigEndian.PutUint64(b[8:], n.middle)
	binary.BigEndian.PutUint64(b[16:], n.low)
	return b
}

// int192From reads 1 to 24 big-endian bytes, and extends their sign.
func int192From(b []byte) int192 {
	sign := uint64(int8(b[0]) >> 7)
	n := int192{sign, sign, sign}
	for _, next := range b {
		n = int192{n.low<<8 | uint64(next), n.middle<<8 | n.low>>56, n.high<<8 | n.middle>>56}
	}
	return n
}
