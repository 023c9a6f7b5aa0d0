package exact

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"math/big"

	"example.com/tuskless/internal/javatext"
)

// The binary form of a Sum is:
//
//	one byte  from the top: spilled's sign (1 bit), the infinities (2 bits), and n (5 bits)
//	a varint  the window's exponent
//	n bytes   the window's digits, big-endian in two's complement; n is from 1 to 24
//	the rest  spilled's magnitude, big-endian
const (
	negativeSpill   = 1 << 7
	infinitiesShift = 5
	sizeMask        = 1<<infinitiesShift - 1
)

// AppendBinary implements [encoding.BinaryAppender]. The Sum of one number takes
// 3 to 10 bytes.
func (s Sum) AppendBinary(dst []byte) ([]byte, error) {
	size := s.window.digits.bitLen()/8 + 1
	header := byte(s.infinities)<<infinitiesShift | byte(size)
	var spilled []byte
	if s.spilled != nil {
		if spilled = s.spilled.Bytes(); s.spilled.Sign() < 0 {
			header |= negativeSpill
		}
	}
	digits := s.window.digits.bytes()
	dst = binary.AppendVarint(append(dst, header), int64(s.window.exponent))
	return append(append(dst, digits[int192Size-size:]...), spilled...), nil
}

// UnmarshalBinary implements [encoding.BinaryUnmarshaler].
func (s *Sum) UnmarshalBinary(data []byte) error {
	if len(data) == 0 {
		return errors.New("exact: no bytes to decode as a Sum")
	}
	header, size := data[0], int(data[0]&sizeMask)
	exponent, n := binary.Varint(data[1:])
	if n <= 0 || exponent < minExponent || exponent > maxExponent || size == 0 || size > min(int192Size, len(data)-1-n) {
		return errors.New("exact: the bytes are not an encoded Sum")
	}
	digits, spilled := data[1+n:][:size], data[1+n+size:]
	*s = Sum{
		window:     window{int192From(digits), int(exponent)},
		infinities: infinities(header>>infinitiesShift) & bothInfinities,
	}
	if len(spilled) > 0 {
		if s.spilled = new(big.Int).SetBytes(spilled); header&negativeSpill != 0 {
			s.spilled.Neg(s.spilled)
		}
	}
	return nil
}

// AppendText appends [Sum.Float64] as text output writes any float64.
func (s Sum) AppendText(dst []byte) ([]byte, error) {
	return javatext.AppendFloat(dst, s.Float64(), 64), nil
}

// String returns the text of [Sum.AppendText].
func (s Sum) String() string { return string(javatext.AppendFloat(nil, s.Float64(), 64)) }

// MarshalJSON returns [Sum.Float64] as JSON.
func (s Sum) MarshalJSON() ([]byte, error) { return json.Marshal(s.Float64()) }
