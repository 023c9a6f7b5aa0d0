package aggregate

import (
	"bytes"
	"errors"
	"math"
	"math/big"
	"strconv"

	"example.com/tuskless/internal/hadoop/javatext"
)

// A double is a whole number times a power of two. Doubles whose powers lie in
// one band add exactly as 128-bit integers, in any order, with room for 2^59 of
// them. The band is the item.
const (
	bandWidth     = 16
	fractionBits  = 52
	leastExponent = -1074

	// Values that are not finite have items of their own, after the last band.
	plusInfinity, minusInfinity, notANumber = 253, 254, 255
)

func readDouble(key, value []byte) ([]byte, Partial, error) {
	f, err := parseDouble(value)
	switch {
	case math.IsNaN(f):
		return append(key, notANumber), Partial{}, err
	case math.IsInf(f, 1):
		return append(key, plusInfinity), Partial{}, err
	case math.IsInf(f, -1):
		return append(key, minusInfinity), Partial{}, err
	}
	raw := math.Float64bits(math.Abs(f))
	whole, exponent := int64(raw&(1<<fractionBits-1)), raw>>fractionBits
	if exponent > 0 {
		whole, exponent = whole|1<<fractionBits, exponent-1
	}
	if f < 0 {
		whole = -whole
	}
	shift := exponent % bandWidth
	return append(key, byte(exponent/bandWidth)), Partial{whole >> (64 - shift), whole << shift}, err
}

// parseDouble takes what Java does: blanks around the number and a type letter
// after it, but only its own words for what is not finite.
func parseDouble(text []byte) (float64, error) {
	text = bytes.TrimFunc(text, func(r rune) bool { return r <= ' ' })
	switch string(text) {
	case "NaN", "+NaN", "-NaN":
		return math.NaN(), nil
	case "Infinity", "+Infinity":
		return math.Inf(1), nil
	case "-Infinity":
		return math.Inf(-1), nil
	}
	if last := len(text) - 1; last > 0 && (text[last]|0x20 == 'd' || text[last]|0x20 == 'f') {
		text = text[:last]
	}
	f, err := strconv.ParseFloat(string(text), 64)
	onlyInGo := err == nil && (math.IsNaN(f) || math.IsInf(f, 0)) || bytes.IndexByte(text, '_') >= 0
	if onlyInGo || errors.Is(err, strconv.ErrSyntax) {
		return 0, errors.New("which is not a number")
	}
	return f, nil
}

// An exactSum adds the bands, and rounds once.
type exactSum struct {
	sum, term, low big.Int // in units of the lowest band
	lowest         int
	started        bool
	notFinite      float64
	rounded        big.Float
}

func (s *exactSum) add(item []byte, partial Partial) {
	switch band := int(item[0]); band {
	case plusInfinity:
		s.notFinite += math.Inf(1)
	case minusInfinity:
		s.notFinite += math.Inf(-1)
	case notANumber:
		s.notFinite = math.NaN()
	default:
		if !s.started {
			s.lowest, s.started = band, true
		}
		s.term.Lsh(s.term.SetInt64(partial.High), 64).Add(&s.term, s.low.SetUint64(uint64(partial.Low)))
		s.sum.Add(&s.sum, s.term.Lsh(&s.term, uint((band-s.lowest)*bandWidth)))
	}
}

func (s *exactSum) flush(dst []byte) ([]byte, error) {
	f := s.notFinite
	if f == 0 {
		s.rounded.SetPrec(0).SetInt(&s.sum)
		f, _ = s.rounded.SetMantExp(&s.rounded, s.lowest*bandWidth+leastExponent).Float64()
	}
	s.sum.SetInt64(0)
	s.started, s.notFinite = false, 0
	return javatext.AppendFloat(dst, f, 64), nil
}
