package shorttext

import "math"

// Decimal reads digits that may have a minus sign before them, and a point between them.
// The number is units over ten to the power of places. It refuses any other text, a
// negative zero, and units near the limit of an int64.
func Decimal(text []byte) (units int64, places int, ok bool) {
	window, readable := Peek(text)
	if !readable || uint(len(text)-1) >= 8 {
		return decimalByBytes(text)
	}
	word, _ := Words(window)
	minus := ((word&0xff ^ '-') - 1) >> 63
	// Each digit becomes its value, with the last in the top byte and zeros before the first.
	start := (64 - 8*uint(len(text))) & 63
	digits := (word ^ Ones*'0' ^ minus*('-'^'0')) << start
	if other := ((digits + Ones*(0x80-10)) | digits) & Tops; other != 0 || uint64(len(text)) == minus {
		point, edges := other>>7, (1+0xff*minus)<<start|1<<56
		if other&(other-1)|point&edges|(digits^point*('.'^'0'))&(point*0xff) != 0 || other == 0 {
			return 0, 0, false
		}
		// The digits before the point move up into its place.
		digits ^= (digits ^ digits<<8) & (point<<8 - 1)
		places = int(point * 0x0706050403020100 >> 56)
	}
	digits = JoinDigits(digits)
	return int64((digits ^ -minus) + minus), places, digits >= minus
}

// JoinDigits returns the number whose eight digits are the bytes of a word, the first in the lowest.
func JoinDigits(digits uint64) uint64 {
	// Neighbours are joined into 2, 4 and then 8 digits.
	digits = digits * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	digits = digits * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return digits * (10000<<32 + 1) >> 32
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
