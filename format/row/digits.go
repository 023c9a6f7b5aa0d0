package row

import (
	"bytes"
	"strconv"

	"example.com/tuskless/internal/shorttext"
)

// maxDigits limits a number that is written out with no exponent.
const maxDigits = 1000

// digits is a decimal number, taken apart with no rounding. Its value is
// 0.{head}{tail} times ten to the power of point.
type digits struct {
	negative   bool
	head, tail []byte // together they have no zero at either end
	point      int
	integer    bool // it was written with no point and no exponent
}

// parseDigits reads a decimal number, which may have a sign, leading zeros and an exponent.
func parseDigits(text []byte) (d digits, ok bool) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		d.negative, text = text[0] == '-', text[1:]
	}
	d.head, text = cutDigits(text)
	if d.integer = len(text) == 0; !d.integer && text[0] == '.' {
		d.tail, text = cutDigits(text[1:])
	}
	if d.count() == 0 {
		return d, false
	}
	if len(text) > 0 {
		exponent, err := strconv.ParseInt(string(text[1:]), 10, 32)
		if text[0]|0x20 != 'e' || err != nil {
			return d, false
		}
		d.point = int(exponent)
	}
	d.head = bytes.TrimLeft(d.head, "0")
	if d.point += len(d.head); len(d.head) == 0 {
		significant := bytes.TrimLeft(d.tail, "0")
		d.point, d.tail = d.point-len(d.tail)+len(significant), significant
	}
	if d.tail = bytes.TrimRight(d.tail, "0"); len(d.tail) == 0 {
		d.head = bytes.TrimRight(d.head, "0")
	}
	if d.count() == 0 {
		d.negative, d.point = false, 0
	}
	return d, true
}

func cutDigits(text []byte) (run, rest []byte) {
	n := 0
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return text[:n], text[n:]
}

func (d *digits) count() int { return len(d.head) + len(d.tail) }

// whole and scale count the digits that are needed before and after the point.
func (d *digits) whole() int { return max(d.point, 0) }
func (d *digits) scale() int { return max(d.count()-d.point, 0) }

func (d *digits) at(i int) byte {
	switch {
	case i < 0 || i >= d.count():
		return '0'
	case i < len(d.head):
		return d.head[i]
	}
	return d.tail[i-len(d.head)]
}

// appendFixed appends the number with no exponent, and with scale digits after the point.
func (d *digits) appendFixed(dst []byte, scale int) []byte {
	if d.negative {
		dst = append(dst, '-')
	}
	for i := min(0, d.point-1); i < d.point+scale; i++ {
		if i == d.point {
			dst = append(dst, '.')
		}
		dst = append(dst, d.at(i))
	}
	return dst
}

// magnitude returns the size of a whole number that fits 64 bits.
func (d *digits) magnitude() (n uint64, ok bool) {
	if d.scale() > 0 || d.point > 20 {
		return 0, false
	}
	for i := range d.point {
		digit := uint64(d.at(i) - '0')
		if n > (1<<64-1-digit)/10 {
			return 0, false
		}
		n = n*10 + digit
	}
	return n, true
}

// heldBy reports whether f has all the digits, so that nothing is lost in keeping f.
func (d *digits) heldBy(f float64, bits int) bool {
	var buffer [32]byte
	for _, precision := range [...]int{-1, d.count() - 1} {
		other, ok := parseDigits(strconv.AppendFloat(buffer[:0], f, 'e', precision, bits))
		ok = ok && other.point == d.point && other.count() == d.count()
		for i := 0; ok && i < d.count(); i++ {
			ok = d.at(i) == other.at(i)
		}
		if ok {
			return true
		}
	}
	return false
}

// quickInt reads the usual integer.
func quickInt(text []byte) (n int64, ok bool) {
	n, places, ok := shorttext.Decimal(text)
	return n, ok && places == 0
}

var powersOfTen = [16]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// quickFloat reads the usual decimal: up to 15 digits, with no exponent. Both sides
// of its division are exact, so the result is the nearest float.
func quickFloat(text []byte) (f float64, ok bool) {
	units, places, ok := shorttext.Decimal(text)
	return float64(units) / powersOfTen[places&15], ok && len(text) <= 15
}
