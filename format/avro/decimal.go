package avro

import (
	"errors"
	"math/big"
	"slices"
)

// maxDecimalSize is enough bytes for maxPrecision digits.
const maxDecimalSize = maxPrecision / 2

var errDecimal = errors.New("a decimal has more digits than its type allows")

// A decimalSpeller keeps its large numbers, so that it allocates nothing after the first.
type decimalSpeller struct{ number, operand, rest big.Int }

// append spells data, a big-endian integer in two's complement, with scale digits after the point.
func (s *decimalSpeller) append(dst, data []byte, scale int) ([]byte, error) {
	const groupDigits, group = 18, 1e18
	if len(data) > maxDecimalSize {
		return dst, errDecimal
	}
	negative := len(data) > 0 && data[0] >= 0x80
	if s.number.SetBytes(data); negative {
		s.number.Sub(s.operand.Lsh(s.operand.SetUint64(1), uint(8*len(data))), &s.number)
	}
	start := len(dst) // the digits are written last to first
	for s.operand.SetUint64(group); !s.number.IsUint64(); {
		s.number.QuoRem(&s.number, &s.operand, &s.rest)
		dst = appendReversed(dst, s.rest.Uint64(), groupDigits)
	}
	dst = appendReversed(dst, s.number.Uint64(), scale+1-(len(dst)-start))
	if scale > 0 {
		dst = slices.Insert(dst, start+scale, '.')
	}
	if negative {
		dst = append(dst, '-')
	}
	slices.Reverse(dst[start:])
	return dst, nil
}

func appendReversed(dst []byte, n uint64, leastDigits int) []byte {
	for ; n > 0 || leastDigits > 0; n, leastDigits = n/10, leastDigits-1 {
		dst = append(dst, '0'+byte(n%10))
	}
	return dst
}
