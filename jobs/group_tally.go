package jobs

import (
	"encoding/binary"
	"fmt"
	"iter"
	"math"
	"math/bits"

	"example.com/tuskless"
	"example.com/tuskless/exact"
	"example.com/tuskless/flow"
	"example.com/tuskless/flow/agg"
	"example.com/tuskless/format/row"
)

// A bin is the values of one series and group that have the same form. Its key holds all that has no
// fixed size: the series, the form and the group's packed fields. So bins sort by series, and then by form.
type bin = flow.Pair[[]byte, tally]

// A form starts with one of these.
const (
	nullForm     byte = iota
	scaledForm        // a count of places follows; the tally has numbers without their points
	floatForm         // the tally has [orderedBits]
	float32Form       // likewise
	spelledForm       // the text of one unusual number follows, such as 007 or 1e100
	distinctForm      // the key of one value follows
)

type tally struct {
	Count    int64
	Min, Max int64
	High     int64 // with Low, a sum of 128 bits
	Low      uint64
	Floats   exact.Sum
}

var addTallies = agg.Aggregate[tally, tally, tally]{Exact: true, Merge: func(a, b tally) tally {
	low, carry := bits.Add64(a.Low, b.Low, 0)
	sum := tally{a.Count + b.Count, min(a.Min, b.Min), max(a.Max, b.Max), a.High + b.High + int64(carry), low, a.Floats}
	if b.Floats != (exact.Sum{}) {
		sum.Floats = a.Floats.Plus(b.Floats)
	}
	return sum
}}

func appendBinKey(dst []byte, series int, form, group []byte) []byte {
	dst = binary.AppendUvarint(binary.AppendUvarint(dst, uint64(series)), uint64(len(form)))
	return append(append(dst, form...), group...)
}

func cutBinKey(key []byte) (series int, form, group []byte) {
	place, size := binary.Uvarint(key)
	length, more := binary.Uvarint(key[size:])
	key = key[size+more:]
	return int(place), key[:length], key[length:]
}

// emptyBin has no values, and is of the group that has no fields.
func emptyBin() bin {
	return bin{Key: appendBinKey(nil, 0, []byte{nullForm}, new(row.Packer).Append(nil, &row.Row{}))}
}

func (g *grouper) tallyRows(_ *tuskless.Task, rows iter.Seq[*row.Row], emit func(bin)) (err error) {
	packer, comparisons := row.Packer{Usual: g.By}, g.comparisons()
	var group, form, key []byte
	for r := range rows {
		for i := range g.By {
			if r.Values[i].Kind != row.Number {
				continue
			} else if key, err = row.AppendKey(key[:0], r.Values[i], comparisons[i], false); err != nil { // only here is its place known
				return fmt.Errorf("field %q: %w", g.By[i], err)
			}
		}
		group = packer.Append(group[:0], &row.Row{Names: g.By, Values: r.Values[:len(g.By)]})
		for i, s := range g.series {
			one := tally{Count: 1}
			switch {
			case s.field < 0 || isMissing(&r.Values[s.field]):
				form = append(form[:0], nullForm)
			case s.distinct:
				form, err = row.AppendKey(append(form[:0], distinctForm), r.Values[s.field], comparisons[s.field], false)
			default:
				form, err = one.setNumber(form[:0], &r.Values[s.field])
			}
			if err != nil {
				return fmt.Errorf("field %q: %w", g.fields[s.field], err)
			}
			key = appendBinKey(key[:0], i, form, group)
			emit(bin{Key: key, Value: one})
		}
	}
	return nil
}

func (g *grouper) comparisons() (each []row.Comparison) {
	for _, field := range g.fields {
		each = append(each, g.in.comparison(field))
	}
	return each
}

func isMissing(v *row.Value) bool { return v.IsNull() || v.Kind == row.Cell && len(v.Data) == 0 }

// setNumber makes t the tally of v, and appends its form.
func (t *tally) setNumber(form []byte, v *row.Value) ([]byte, error) {
	switch v.Kind {
	case row.Int:
		return t.setScaled(form, v.Int, 0), nil
	case row.Float:
		return t.setFloat(append(form, floatForm), v.Float()), nil
	case row.Float32:
		return t.setFloat(append(form, float32Form), v.Float()), nil
	case row.Number, row.Text, row.Cell:
		if units, places, ok := parseScaled(v.Data); ok {
			return t.setScaled(form, units, places), nil
		}
		if _, err := row.Cast(row.Value{Kind: row.Text, Data: v.Data}, &row.Type{Kind: row.Number}, &form); err == nil {
			return append(append(form[:0], spelledForm), v.Data...), nil
		}
		if f, err := v.Float64(); err == nil { // an infinity or a NaN
			return t.setFloat(append(form, floatForm), f), nil
		}
	default:
	}
	return form, fmt.Errorf("%.100q is not a number", v.String())
}

func (t *tally) setScaled(form []byte, units int64, places byte) []byte {
	t.Min, t.Max, t.High, t.Low = units, units, units>>63, uint64(units)
	return append(form, scaledForm, places)
}

func (t *tally) setFloat(form []byte, f float64) []byte {
	if f != f {
		f = math.NaN() // which is above all numbers, as in a sort
	}
	t.Min, t.Floats = orderedBits(int64(math.Float64bits(f))), exact.Of(f)
	t.Max = t.Min
	return form
}

// orderedBits turns a float's bits into an integer that compares as the float does, and back.
func orderedBits(b int64) int64 { return b ^ b>>63&math.MaxInt64 }

// parseScaled reads a number whose spelling [appendScaled] can give back, such as -12.50.
func parseScaled(text []byte) (units int64, places byte, ok bool) {
	sign, point := int64(1), len(text)
	if len(text) > 0 && text[0] == '-' {
		sign, text, point = -1, text[1:], point-1
	}
	for i, c := range text {
		switch {
		case c-'0' <= 9 && units < math.MaxInt64/10:
			units = units*10 + int64(c-'0')
		case c == '.' && point == len(text) && i < len(text)-1:
			point, places = i, byte(len(text)-1-i)
		default:
			return 0, 0, false
		}
	}
	plain := point == 1 || point > 1 && text[0] != '0'
	return sign * units, places, plain && len(text) <= math.MaxUint8 && (units > 0 || sign > 0)
}

// appendScaled appends an integer's text with a point before its last digits.
func appendScaled(dst, integer []byte, places int) []byte {
	if integer[0] == '-' {
		dst, integer = append(dst, '-'), integer[1:]
	}
	for i := min(len(integer)-places-1, 0); i < len(integer); i++ {
		if i == len(integer)-places {
			dst = append(dst, '.')
		}
		if dst = append(dst, '0'); i >= 0 {
			dst[len(dst)-1] = integer[i]
		}
	}
	return dst
}

// keyByGroup gives each bin the key by which its group sorts. Groups that are spelled in
// different ways, such as 1.5 and 1.50 in JSON, meet there.
func (g *grouper) keyByGroup(_ *tuskless.Task, bins iter.Seq[bin], emit func(flow.Pair[[]byte, bin])) error {
	packer, comparisons := row.Packer{Usual: g.By}, g.comparisons()
	key := []byte{}
	for b := range bins {
		_, _, group := cutBinKey(b.Key)
		key = key[:0]
		for i, value := range packer.Unpack(group).Values {
			key, _ = row.AppendKey(key, value, comparisons[i], false)
		}
		emit(flow.KV(key, b))
	}
	return nil
}
