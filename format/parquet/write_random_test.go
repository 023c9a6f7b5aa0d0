package parquet

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"example.com/tuskless/format/row"
)

// A tableMaker makes random schemas, and values that are spelled as the reader spells them.
type tableMaker struct {
	*rand.Rand
	nulls    int    // of 10 optional values
	distinct uint64 // values in a column; 0 for no limit
}

func randomTable(seed uint64, count int) (row.Schema, []row.Row) {
	m := tableMaker{rand.New(rand.NewPCG(seed, 0)), []int{0, 1, 5, 9, 10}[seed%5], []uint64{0, 1, 3, 300}[seed%4]}
	schema := m.schema(1+m.IntN(8), 3)
	rows, names := make([]row.Row, count), schema.Names()
	for i := range rows {
		rows[i].Names = names
		for _, field := range schema {
			rows[i].Values = append(rows[i].Values, m.value(field.Type))
		}
	}
	return schema, rows
}

func (m tableMaker) schema(fields, depth int) (schema row.Schema) {
	for i := range fields {
		schema = append(schema, row.Field{Name: fmt.Sprint("f", i), Type: m.typ(depth)})
	}
	return schema
}

func (m tableMaker) typ(depth int) row.Type {
	kinds := []row.Kind{row.Null, row.Bool, row.Int, row.Int, row.Float, row.Float32, row.Number, row.Text, row.Bytes, row.Date, row.Clock, row.Time}
	if depth > 0 && m.IntN(3) == 0 {
		kinds = []row.Kind{row.List, row.Object, row.Map}
	}
	t := row.Type{Kind: kinds[m.IntN(len(kinds))]}
	t.Required = t.Kind != row.Null && m.IntN(3) == 0
	switch t.Kind {
	case row.Int:
		t.Bits, t.Unsigned = 8<<m.IntN(4)%64, m.IntN(2) == 0
	case row.Number:
		t.Precision = []int{1, 9, 10, 18, 19, 26, 38, 60}[m.IntN(8)]
		t.Scale = m.IntN(t.Precision + 1)
	case row.Clock, row.Time:
		t.Unit, t.Local = []time.Duration{time.Millisecond, time.Microsecond, time.Nanosecond}[m.IntN(3)], m.IntN(2) == 0
	case row.List:
		t.Fields = row.Schema{{Name: "element", Type: m.typ(depth - 1)}}
	case row.Object:
		t.Fields = m.schema(1+m.IntN(3), depth-1)
	case row.Map:
		key := row.Type{Kind: []row.Kind{row.Text, row.Int}[m.IntN(2)], Required: true}
		t.Fields = row.Schema{{Name: "key", Type: key}, {Name: "value", Type: m.typ(depth - 1)}}
	default:
	}
	return t
}

func (m tableMaker) value(t row.Type) row.Value {
	if t.Kind == row.Null || !t.Required && m.IntN(10) < m.nulls {
		return row.Value{Kind: row.Null}
	}
	if t.Kind >= row.List {
		return m.nested(t)
	}
	n := int64(m.Uint64()) >> (m.IntN(3) * m.IntN(32))
	if m.distinct > 0 {
		n = int64(m.Uint64N(m.distinct) * 0x9e3779b97f4a7c15)
	} else if m.IntN(20) == 0 {
		n = []int64{0, -1, math.MinInt64, math.MaxInt64}[m.IntN(4)]
	}
	return scalarFrom(n, t)
}

func scalarFrom(n int64, t row.Type) row.Value {
	v := row.Value{Kind: t.Kind}
	switch t.Kind {
	case row.Bool:
		v.Int = n & 1
	case row.Int:
		shift := (64 - t.Bits) % 64
		if v.Int = n >> shift; t.Unsigned {
			v.Int = int64(uint64(n) >> shift)
		}
		if t.Unsigned && v.Int < 0 {
			return row.Value{Kind: row.Number, Data: strconv.AppendUint(nil, uint64(n), 10)}
		}
	case row.Float:
		return row.FloatValue(math.Float64frombits(uint64(n)))
	case row.Float32:
		return row.Float32Value(math.Float32frombits(uint32(n >> 32)))
	case row.Number:
		digits := strings.Repeat(strconv.FormatUint(uint64(n), 10), t.Precision)[:t.Precision]
		text := strings.TrimSuffix(digits[t.Scale:]+"."+digits[:t.Scale], ".")
		if text = strings.TrimLeft(text, "0"); text == "" || text[0] == '.' {
			text = "0" + text
		}
		if n < 0 && strings.Trim(text, "0.") != "" {
			text = "-" + text
		}
		v.Data = []byte(text)
	case row.Text, row.Bytes:
		v.Data = []byte(strings.Repeat(strconv.FormatInt(n, 36)+"é\"", int(n&3)))
	case row.Date:
		v.Int = n % 500_000
	case row.Clock:
		v.Int = int64(time.Duration(uint64(n) % uint64(24*time.Hour)).Truncate(t.Unit))
	default:
		return row.TimeValue(time.Unix(0, n).Truncate(t.Unit))
	}
	return v
}

func (m tableMaker) nested(t row.Type) row.Value {
	var members []string
	add := func(name string, t row.Type) {
		text, _ := row.AppendJSON([]byte(name), m.value(t))
		members = append(members, string(text))
	}
	switch t.Kind {
	case row.List:
		for range m.IntN(4) {
			add("", t.Fields[0].Type)
		}
		return row.Value{Kind: row.List, Data: []byte("[" + strings.Join(members, ",") + "]")}
	case row.Map:
		for _, key := range m.Perm(m.IntN(4)) {
			add(fmt.Sprintf(`"%d":`, key), t.Fields[1].Type)
		}
	default:
		for _, field := range t.Fields {
			add(`"`+field.Name+`":`, field.Type)
		}
	}
	return row.Value{Kind: row.Object, Data: []byte("{" + strings.Join(members, ",") + "}")}
}
