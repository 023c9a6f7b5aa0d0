package exact

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"math/big"

	"example.com/tuskless/internal/hadoop/javatext"
)

// AppendBinary implements [encoding.BinaryAppender]. It writes high, then low unless
// nothing more is needed, and then spilled's sign and magnitude unless that is nil.
func (s Sum) AppendBinary(dst []byte) ([]byte, error) {
	dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(s.high))
	if s.low != 0 || s.spilled != nil {
		dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(s.low))
	}
	if s.spilled != nil {
		dst = append(append(dst, byte(s.spilled.Sign())), s.spilled.Bytes()...)
	}
	return dst, nil
}

// UnmarshalBinary implements [encoding.BinaryUnmarshaler].
func (s *Sum) UnmarshalBinary(data []byte) error {
	const size = 8
	if len(data) < 2*size && len(data) != size {
		return errNotSum
	}
	if *s = Of(math.Float64frombits(binary.LittleEndian.Uint64(data))); len(data) == size {
		return nil
	}
	if s.low = math.Float64frombits(binary.LittleEndian.Uint64(data[size:])); !s.isFinite() || !Of(s.low).isFinite() {
		return errNotSum
	}
	if spilled := data[2*size:]; len(spilled) > 0 {
		if s.spilled = new(big.Int).SetBytes(spilled[1:]); int8(spilled[0]) < 0 {
			s.spilled.Neg(s.spilled)
		}
	}
	return nil
}

var errNotSum = errors.New("exact: the bytes are not an encoded Sum")

// AppendText appends [Sum.Float64] as text output writes any float64.
func (s Sum) AppendText(dst []byte) ([]byte, error) {
	return javatext.AppendFloat(dst, s.Float64(), 64), nil
}

// String returns the text of [Sum.AppendText].
func (s Sum) String() string { return string(javatext.AppendFloat(nil, s.Float64(), 64)) }

// MarshalJSON returns [Sum.Float64] as JSON.
func (s Sum) MarshalJSON() ([]byte, error) { return json.Marshal(s.Float64()) }
