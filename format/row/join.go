package row

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"
)

// Join returns a schema that holds the rows of both: the fields of a, and then those
// that only b has. Integers widen, to a decimal if they must. An integer and a float
// join as a float64, and [Cast] then refuses an integer that it would round. Types
// that cannot be joined are an error that names the field.
func Join(a, b Schema) (Schema, error) {
	joined, places := slices.Clone(a), make(map[string]int, len(a))
	for i, field := range a {
		places[field.Name], joined[i].Required = i, false
	}
	for _, field := range b {
		if i, found := places[field.Name]; found {
			var err error
			if joined[i].Type, err = joinTypes(a[i].Type, field.Type); err != nil {
				return nil, inField(field.Name, err)
			}
		} else {
			field.Required = false
			joined = append(joined, field)
		}
	}
	if len(joined) > MaxFields {
		return nil, errTooManyFields
	}
	return joined, nil
}

func joinTypes(a, b Type) (t Type, err error) {
	low, high := a, b
	if low.Kind > high.Kind {
		low, high = b, a
	}
	switch t = high; {
	case low.Kind == Null:
	case low.Kind >= Int && high.Kind <= Number:
		t, err = joinNumbers(low, high)
	case low.Kind == Text && high.Kind <= Cell:
		if t = low; low.Meaning != high.Meaning {
			t.Meaning = ""
		}
	case low.Kind != high.Kind || a.Local != b.Local:
		err = clash(a, b)
	case t.Kind == Object:
		t.Fields, err = Join(a.Fields, b.Fields)
	case t.Kind == List || t.Kind == Map:
		t.Fields = slices.Clone(a.Fields)
		for i := 0; i < len(t.Fields) && err == nil; i++ {
			t.Fields[i].Type, err = joinTypes(a.Fields[i].Type, b.Fields[i].Type)
		}
	default:
		if t.Unit = min(a.Unit, b.Unit); max(a.Unit, b.Unit) == time.Nanosecond {
			t.Unit = time.Nanosecond // and not a unit that is not stated
		}
	}
	t.Required = a.Required && b.Required
	return t, err
}

func clash(a, b Type) error {
	return fmt.Errorf("the types %s and %s cannot be joined", a.name(), b.name())
}

// joinNumbers takes the types in the order of their kinds.
func joinNumbers(a, b Type) (Type, error) {
	isFloat := func(t Type) bool { return t.Kind == Float || t.Kind == Float32 }
	switch {
	case a.Kind == Float32 && b.Kind == Float32:
		return a, nil
	case isFloat(b):
		return Type{Kind: Float}, nil
	case isFloat(a):
		return a, clash(a, b)
	case b.Kind == Int:
		unsigned, bits := a.Unsigned && b.Unsigned, 0
		for _, t := range [...]Type{a, b} {
			width := cmp.Or(t.Bits, 64)
			if t.Unsigned && !unsigned {
				width *= 2
			}
			bits = max(bits, width)
		}
		if bits <= 64 {
			return Type{Kind: Int, Bits: bits % 64, Unsigned: unsigned}, nil
		}
	}
	if a, b = asDecimal(a), asDecimal(b); a.Precision == 0 || b.Precision == 0 {
		return Type{Kind: Number}, nil
	}
	scale := max(a.Scale, b.Scale)
	return Type{Kind: Number, Precision: max(a.Precision-a.Scale, b.Precision-b.Scale) + scale, Scale: scale}, nil
}

func asDecimal(t Type) Type {
	if t.Kind != Int {
		return t
	}
	largest := uint64(math.MaxUint64) >> (64 - cmp.Or(t.Bits, 64))
	if !t.Unsigned {
		largest /= 2
	}
	return Type{Kind: Number, Precision: len(strconv.FormatUint(largest, 10))}
}
