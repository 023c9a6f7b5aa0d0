package parquet

import (
	"fmt"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"example.com/tuskless/format/row"
)

const uuidSize, float16Size, int96Size = 16, 2, 12

func newLeaf(e *element, number int, path string) (*leaf, error) {
	l := &leaf{number: number, path: path, stored: e.Type.V, levels: e.levels}
	if !e.Type.Valid {
		return nil, damaged("it has neither a type nor fields")
	}
	switch l.stored {
	case format.Boolean:
		l.typ.Kind = row.Bool
	case format.Int32:
		l.size, l.typ = 4, row.Type{Kind: row.Int, Bits: 32}
	case format.Int64:
		l.size, l.typ.Kind = 8, row.Int
	case format.Int96:
		l.size, l.typ.Kind, l.convert = int96Size, row.Time, convertInt96
	case format.Float:
		l.size, l.typ.Kind, l.convert = 4, row.Float32, convertFloat32
	case format.Double:
		l.size, l.typ.Kind = 8, row.Float
	case format.ByteArray:
		l.typ.Kind = row.Bytes
	case format.FixedLenByteArray:
		if l.size, l.typ.Kind = int(e.TypeLength.V), row.Bytes; l.size <= 0 {
			return nil, damaged("its values have %d bytes", l.size)
		}
	default:
		return nil, damaged("it has the unknown type %d", l.stored)
	}
	return l, l.annotate(annotation(&e.SchemaElement))
}

// annotate gives the stored type its meaning. An annotation that is unknown, or that
// does not suit the type, leaves the values as they are stored.
func (l *leaf) annotate(meaning format.LogicalTypeValue) error {
	isInt, isBytes := l.typ.Kind == row.Int, l.typ.Kind == row.Bytes
	set := func(suits bool, typ row.Type, convert conversion) {
		if suits {
			l.typ, l.convert = typ, convert
		}
	}
	switch m := meaning.(type) {
	case *format.StringType:
		set(isBytes, row.Type{Kind: row.Text}, nil)
	case *format.EnumType:
		set(isBytes, row.Type{Kind: row.Text, Meaning: "enum"}, nil)
	case *format.JsonType:
		set(isBytes, row.Type{Kind: row.Text, Meaning: "json"}, nil)
	case *format.UUIDType:
		set(isBytes && l.size == uuidSize, row.Type{Kind: row.Text, Meaning: "uuid"}, convertUUID)
	case *format.Float16Type:
		set(isBytes && l.size == float16Size, row.Type{Kind: row.Float32}, convertFloat16)
	case *format.NullType:
		set(true, row.Type{Kind: row.Null}, nil)
	case *format.DateType:
		set(l.stored == format.Int32, row.Type{Kind: row.Date}, nil)
	case *format.TimeType:
		if unit := m.Unit.Value; unit != nil {
			set(isInt, row.Type{Kind: row.Clock, Unit: unit.Duration(), Local: !m.IsAdjustedToUTC}, convertClock(unit.Duration()))
		}
	case *format.TimestampType:
		if unit := m.Unit.Value; unit != nil {
			set(isInt, row.Type{Kind: row.Time, Unit: unit.Duration(), Local: !m.IsAdjustedToUTC}, convertTime(unit.Duration()))
		}
	case *format.IntType:
		bits := int(m.BitWidth)
		suits := l.stored == format.Int64 && bits == 64 || l.stored == format.Int32 && (bits == 8 || bits == 16 || bits == 32)
		switch {
		case m.IsSigned:
			set(suits, row.Type{Kind: row.Int, Bits: bits % 64}, nil)
		case bits == 64:
			set(suits, row.Type{Kind: row.Int, Unsigned: true}, convertUint64)
		default:
			set(suits, row.Type{Kind: row.Int, Bits: bits, Unsigned: true}, convertUint32)
		}
	case *format.DecimalType:
		if m.Scale < 0 || m.Scale > m.Precision || m.Precision > maxDecimalDigits {
			return fmt.Errorf("decimal(%d,%d) is not supported: the scale goes from 0 to the precision, and that up to %d", m.Precision, m.Scale, maxDecimalDigits)
		}
		typ := row.Type{Kind: row.Number, Precision: int(m.Precision), Scale: int(m.Scale)}
		set(isInt, typ, convertIntDecimal(typ.Scale))
		set(isBytes, typ, convertBytesDecimal(typ.Scale))
	}
	return nil
}

// annotation returns an element's logical type, which an older file gives as a converted type.
func annotation(e *format.SchemaElement) format.LogicalTypeValue {
	if e.LogicalType.Value != nil || !e.ConvertedType.Valid {
		return e.LogicalType.Value
	}
	millis, micros := format.TimeUnit{Value: &format.MilliSeconds{}}, format.TimeUnit{Value: &format.MicroSeconds{}}
	switch old := e.ConvertedType.V; old {
	case deprecated.UTF8:
		return &format.StringType{}
	case deprecated.Enum:
		return &format.EnumType{}
	case deprecated.Json:
		return &format.JsonType{}
	case deprecated.Decimal:
		return &format.DecimalType{Scale: e.Scale.V, Precision: e.Precision.V}
	case deprecated.Date:
		return &format.DateType{}
	case deprecated.TimeMillis:
		return &format.TimeType{IsAdjustedToUTC: true, Unit: millis}
	case deprecated.TimeMicros:
		return &format.TimeType{IsAdjustedToUTC: true, Unit: micros}
	case deprecated.TimestampMillis:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: millis}
	case deprecated.TimestampMicros:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: micros}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &format.IntType{BitWidth: 8 << (old - deprecated.Uint8)}
	case deprecated.Int8, deprecated.Int16, deprecated.Int32, deprecated.Int64:
		return &format.IntType{BitWidth: 8 << (old - deprecated.Int8), IsSigned: true}
	default:
		return nil
	}
}
