package python

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"iter"
	"math"
	"math/big"
	"math/bits"
	"strconv"

	"example.com/tuskless"
	"example.com/tuskless/exact"
	"example.com/tuskless/flow"
	"example.com/tuskless/flow/agg"
	"example.com/tuskless/internal/pickle"
)

// An addend is a count of some unit. An integer of 64 bits has no unit, a float's is a power of two, and any
// other number is its own. So every sum is exact, and the values in the hash table are small.
//
// Its key is the bytes by which the user's key sorts, then the opcodes of that key and of the unit, and then the
// size of the first part, in 4 bytes, and a 1. A plain str with no unit has only the first part, which ends with a 0.
type addend = flow.Pair[[]byte, int128]

type int128 struct {
	High int64
	Low  uint64
}

func widen(n int64) int128 { return int128{n >> 63, uint64(n)} }

func (a int128) plus(b int128) int128 {
	low, carry := bits.Add64(a.Low, b.Low, 0)
	return int128{a.High + b.High + int64(carry), low}
}

func (a int128) rat() *big.Rat {
	n := big.NewInt(a.High)
	return new(big.Rat).SetInt(n.Add(n.Lsh(n, 64), new(big.Int).SetUint64(a.Low)))
}

func toAddends(emit func(addend)) func(pickle.Value) error {
	var bin []byte
	return func(v pickle.Value) (err error) {
		key, value, ok := v.Pair()
		if !ok {
			return notAPair(v)
		} else if bin, err = pickle.AppendKey(bin[:0], key); err != nil {
			return err
		}
		size, kind := len(bin), value.Kind()
		count, isSmall := int64(0), false
		if kind == pickle.Int || kind == pickle.Bool {
			count, isSmall = value.Int()
		}
		if isSmall && pickle.IsKeyEnough(bin, key) {
			emit(addend{Key: bin, Value: widen(count)})
			return nil
		}
		switch bin = append(bin, key.Opcodes()...); {
		case isSmall:
		case kind == pickle.Float:
			var unit float64
			count, unit = inUnits(value.Float())
			bin = pickle.AppendFloat(bin, unit)
		case kind == pickle.Int || kind == pickle.Decimal || kind == pickle.Fraction:
			count, bin = 1, append(bin, value.Opcodes()...)
		default:
			return fmt.Errorf("sum_by_key adds numbers, and got a %s: use reduce_by_key", value.TypeName())
		}
		bin = append(binary.BigEndian.AppendUint32(bin, uint32(size)), 1)
		emit(addend{Key: bin, Value: widen(count)})
		return nil
	}
}

func countsToAddends(emit func(addend)) func(batch []byte) bool {
	var counts pickle.Counts
	return func(batch []byte) bool {
		if !counts.Read(batch) {
			return false
		}
		for key, n := range counts.All() {
			emit(addend{Key: key, Value: widen(n)})
		}
		return true
	}
}

// cutAddend returns the first two parts of an addend's key.
func cutAddend(bin []byte) (order, opcodes []byte) {
	if bin[len(bin)-1] == 0 {
		return bin, nil
	}
	end := len(bin) - 5
	size := binary.BigEndian.Uint32(bin[end:])
	return bin[:size], bin[size:end]
}

// inUnits returns f as a multiple of a power of two. Units are 2^10 apart, so a key's floats have few.
func inUnits(f float64) (count int64, unit float64) {
	if math.IsInf(f, 0) || f != f {
		return 1, f
	}
	const least, step = -1074, 10
	_, exponent := math.Frexp(f)
	unit = math.Ldexp(1, least+max(exponent-53-least, 0)/step*step)
	return int64(f / unit), unit
}

func sumByKey(addends *flow.Dataset[addend]) *flow.Dataset[record] {
	return flow.Process(flow.KeepTogether(flow.Combine(addends, agg.Fold(int128.plus)), func(bin []byte) []byte {
		order, _ := cutAddend(bin)
		return order
	}), finishSums)
}

func finishSums(_ *tuskless.Task, addends iter.Seq[addend], emit func(record)) error {
	var parser pickle.Parser
	var last, pair []byte
	var sum total
	flush := func() {
		if last != nil {
			pair = append(sum.append(pair), pickle.Pair...)
			emit(pickled(pair))
		}
	}
	for a := range addends {
		order, opcodes := cutAddend(a.Key)
		all, _ := parser.Parse(opcodes) // as they were before
		if !bytes.Equal(order, last) {
			flush()
			if last, pair, sum = order, append(pair[:0], all.First().Opcodes()...), (total{}); opcodes == nil {
				pair = pickle.AppendFromKey(pair, order)
			}
		}
		if err := sum.add(a.Value, all.First().Next()); err != nil {
			return flow.Located(err)
		}
	}
	flush()
	return nil
}

// A total is a float if any term is, or else a Fraction, a Decimal or an int, in that order.
type total struct {
	whole    int128
	floats   exact.Sum
	hasFloat bool
	others   *big.Rat    // or nil
	kind     pickle.Kind // the last of theirs
	places   int         // the most that a Decimal has
}

func (t *total) add(count int128, unit pickle.Value) error {
	var size *big.Rat
	switch unit.Kind() {
	case 0:
		t.whole = t.whole.plus(count)
		return nil
	case pickle.Float:
		if t.hasFloat = true; t.addFloats(count, unit.Float()) {
			return nil
		}
		size = new(big.Rat).SetFloat64(unit.Float())
	case pickle.Decimal:
		digits, exponent, _ := bytes.Cut(unit.Data(), []byte("E"))
		_, fraction, _ := bytes.Cut(digits, []byte("."))
		shift, _ := strconv.Atoi(string(exponent))
		t.places = max(t.places, len(fraction)-shift)
		fallthrough
	default:
		if size = unit.Rat(); size == nil {
			return fmt.Errorf("%.40s is too large to add", unit.Data())
		}
	}
	if size.Mul(size, count.rat()); t.others != nil {
		size.Add(size, t.others)
	}
	t.others, t.kind = size, max(t.kind, unit.Kind())
	return nil
}

// addFloats adds count × unit in three parts that floats can hold, unless one of them might overflow.
func (t *total) addFloats(count int128, unit float64) (ok bool) {
	const mask = 1<<44 - 1
	switch {
	case math.IsInf(unit, 0) || unit != unit:
		t.floats = t.floats.Plus(exact.Of(unit))
	case unit > 0x1p800:
		return false
	default:
		high, middle := float64(count.High>>24)*0x1p88, float64((uint64(count.High)<<20|count.Low>>44)&mask)*0x1p44
		t.floats = t.floats.Plus(exact.Of(high * unit).Plus(exact.Of(middle * unit)).Plus(exact.Of(float64(count.Low&mask) * unit)))
	}
	return true
}

func (t *total) append(dst []byte) []byte {
	if t.hasFloat {
		for t.addFloats(t.whole, 1); t.others != nil; { // as the nearest float, the nearest to the rest, and so on
			nearest, _ := t.others.Float64()
			if t.floats = t.floats.Plus(exact.Of(nearest)); nearest == 0 || math.IsInf(nearest, 0) {
				break
			}
			t.others.Sub(t.others, new(big.Rat).SetFloat64(nearest))
		}
		return pickle.AppendFloat(dst, t.floats.Float64())
	} else if small := int64(t.whole.Low); t.others == nil && t.whole == widen(small) {
		return pickle.AppendInt(dst, small)
	}
	sum := t.whole.rat()
	if t.others != nil {
		sum.Add(sum, t.others)
	}
	switch t.kind {
	case pickle.Fraction:
		return pickle.AppendObject(dst, "fraction", sum.String())
	case pickle.Decimal:
		return pickle.AppendObject(dst, "decimal", sum.FloatString(t.places))
	default:
		return pickle.AppendBigInt(dst, sum.Num())
	}
}
