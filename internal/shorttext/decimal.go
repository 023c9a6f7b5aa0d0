package shorttext

import "math"

// Decimal reads digits that may have a minus sign before them, and a point between them.
// The number is units over ten to the power of places. It refuses any other text, a
// negative zero, and units near the limit of an int64.
func Decimal(text []byte) (units int64, places int, ok bool) {
	window := Peek(text)
	if window == nil || uint(len(text)-1) >= 8 {
		return decimalByBytes(text)
	}
	word, _ := Words(window)
	minus := (uint64(window[0]^'-') - 1) >> 63
	// Each digit becomes its value, with the last in the top byte and zeros before the first.
	first := 64 - 8*uint(len(text)-int(minus))
	digits := (word ^ Ones*'0') >> (8 * minus & 63) << (first & 63)
	other := ((digits + Ones*(0x80-10)) | digits) & Tops
	point := other >> 7
	edges := uint64(1)<<(first&63) | 1<<56
	if other&(other-1)|point&edges|(digits^point*('.'^'0'))&(point*0xff) != 0 || first == 64 {
		return 0, 0, false
	}
	// The digits before a point move up into its place.
	moved := (point<<8 - 1) & -(-point >> 63)
	digits = digits&^moved | digits<<8&moved
	digits = digits * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	digits = digits * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	digits = digits * (10000<<32 + 1) >> 32
	return int64((digits ^ -minus) + minus), int(point * 0x0706050403020100 >> 56), digits >= minus
}

func decimalByBytes(text []byte) (units int64, places int, ok bool) {
	sign := int64(1)
	if len(text) > 0 && text[0] == '-' {
		sign, text = -1, text[1:]
	}
	for i, c := range text {
		switch {
		case c-'0' <= 9 && units < math.MaxInt64/10:
			units = units*10 + int64(c-'0')
		case c == '.' && places == 0 && i > 0 && i < len(text)-1:
			places = len(text) - 1 - i
		default:
			return 0, 0, false
		}
	}
	return sign * units, places, len(text) > 0 && (units > 0 || sign > 0)
}
