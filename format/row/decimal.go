package row

import (
	"encoding/binary"
	"errors"
	"math/big"
	"strconv"
	"strings"

	"example.com/tuskless/internal/shuffle/ordered"
)

// A Decimal is an exact decimal number of up to 1,000 digits. The zero value is 0.
// Equal numbers, such as 1.5 and 1.50, are == and are one key, and keys sort as
// numbers. To write a fixed number of places, tag the field: `row:"price,decimal(12,2)"`.
type Decimal struct {
	text string // with no exponent and no needless zeros; empty for 0
}

// ParseDecimal reads a number such as "-12.50" or "1e-3".
func ParseDecimal(text string) (d Decimal, err error) {
	err = d.UnmarshalText([]byte(text))
	return d, err
}

// appendDecimal appends the text of the Decimal that equals v.
func appendDecimal(dst []byte, v Value) ([]byte, error) {
	var buffer [32]byte
	d, ok := digitsOf(v, buffer[:0])
	switch {
	case !ok || d.whole()+d.scale() > maxDigits:
		return dst, misfit(v, "decimal")
	case d.count() == 0:
		return dst, nil
	}
	return d.appendFixed(dst, d.scale()), nil
}

// String returns every digit, with no exponent.
func (d Decimal) String() string {
	if d.text == "" {
		return "0"
	}
	return d.text
}

// Rat returns d as a new fraction.
func (d Decimal) Rat() *big.Rat {
	r, _ := new(big.Rat).SetString(d.String())
	return r
}

// Float64 returns the nearest float.
func (d Decimal) Float64() float64 {
	f, _ := strconv.ParseFloat(d.String(), 64) // an infinity if d is too large
	return f
}

// Cmp returns -1, 0 or 1 as d is less than, equal to or more than other.
func (d Decimal) Cmp(other Decimal) int { return d.Rat().Cmp(other.Rat()) }

// Add returns the exact sum.
func (d Decimal) Add(other Decimal) Decimal {
	_, a, _ := strings.Cut(d.text, ".")
	_, b, _ := strings.Cut(other.text, ".")
	sum := d.Rat()
	if sum.Add(sum, other.Rat()).Sign() == 0 {
		return Decimal{}
	}
	parts, _ := parseDigits([]byte(sum.FloatString(max(len(a), len(b)))))
	return Decimal{string(parts.appendFixed(nil, parts.scale()))}
}

// AppendText implements [encoding.TextAppender].
func (d Decimal) AppendText(dst []byte) ([]byte, error) { return append(dst, d.String()...), nil }

// MarshalText implements [encoding.TextMarshaler].
func (d Decimal) MarshalText() ([]byte, error) { return d.AppendText(nil) }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Decimal) UnmarshalText(text []byte) error {
	plain, err := appendDecimal(nil, Value{Kind: Text, Data: text})
	d.text = string(plain)
	return err
}

// The first byte of a Decimal's binary form.
const (
	belowZero = iota + 1
	atZero
	aboveZero
)

// AppendBinary appends bytes that sort as the numbers do: the sign, the count of
// digits before the point, the text and a zero. All but the sign is inverted for a
// negative number.
func (d Decimal) AppendBinary(dst []byte) ([]byte, error) {
	if d.text == "" {
		return append(dst, atZero), nil
	}
	size, negative := strings.CutPrefix(d.text, "-")
	whole, _, _ := strings.Cut(size, ".")
	start := len(dst)
	dst = binary.BigEndian.AppendUint16(append(dst, aboveZero), uint16(len(whole)))
	if dst = append(append(dst, size...), 0); negative {
		ordered.Invert(dst[start:])
		dst[start] = belowZero
	}
	return dst, nil
}

// UnmarshalBinary reads what [Decimal.AppendBinary] gave.
func (d *Decimal) UnmarshalBinary(src []byte) error {
	const header = 3
	switch {
	case len(src) == 1 && src[0] == atZero:
		d.text = ""
	case len(src) <= header+1:
		return errors.New("the bytes are not those of a row.Decimal")
	case src[0] == belowZero:
		text := append([]byte("-"), src[header:len(src)-1]...)
		ordered.Invert(text[1:])
		d.text = string(text)
	default:
		d.text = string(src[header : len(src)-1])
	}
	return nil
}
