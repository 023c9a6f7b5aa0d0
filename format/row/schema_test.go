package row_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"example.com/tuskless/format/row"
)

func TestCast(t *testing.T) {
	const misfit = "error: does not fit"
	for _, c := range [][3]string{
		{`9007199254740993`, "float64", misfit},
		{`"31.05.2024"`, "date", "error: dates are spelled as 2024-05-31"},
		{`1234567890123456800`, "float64", "1234567890123456800.0"},
		{`16777217`, "float32", misfit},
		{`"-Infinity"`, "float32", "-Infinity"},
		{`18446744073709551615`, "uint64", "18446744073709551615"},
		{`18446744073709551615`, "uint32", misfit},
		{`1.005`, "decimal(5,2)", misfit},
		{`1000`, "decimal(5,2)", misfit},
		{`-5e-2`, "decimal(2,2)", "-0.05"},
		{`" 007.50 "`, "decimal", "7.5"},
		{`1.10`, "string", "1.10"},
		{`"not base 64"`, "bytes", misfit},
		{`"2024-02-29 01:02+0130"`, "time", "2024-02-28T23:32:00Z"},
		{`"2024-02-29 01:02:03.5-05"`, "time(ms)", "2024-02-29T06:02:03.5Z"},
		{`"2024-02-29T01:02:03.0001Z"`, "time(ms)", misfit},
		{`"2024-02-29T01:02:03.0000000001Z"`, "time", misfit},
		{`"2100-02-29"`, "date", misfit},
		{`"2024-02-29T01:00:00Z"`, "date", misfit},
		{`1700000000`, "time", misfit},
		{`"24:00:00"`, "clock", "24:00:00"},
		{`{}`, "list<int64>", misfit},
		{`null`, "bool!", "error: no value"},
	} {
		v, err := row.Cast(parseRow(t, `{"v":`+c[0]+"}").Values[0], &parseSchema(t, "v:"+c[1])[0].Type, new([]byte))
		expect(t, c[0]+" as "+c[1], v.String(), err, c[2])
	}
	n, err := row.FloatValue(1 << 60).Int64()
	expect(t, "a large float", fmt.Sprint(n), err, fmt.Sprint(1<<60))
	_, err = row.FloatValue(math.Inf(1)).Int64()
	expect(t, "infinity", "", err, misfit)
}

// FuzzCells compares numbers with the standard library's, and checks that every type
// reads its own spelling.
func FuzzCells(f *testing.F) {
	for _, seed := range []string{"0", "-012.50e1", "123456789.012345", "-9223372036854775808", "2024-02-29 01:02:03+01", "12:00", "[]"} {
		f.Add(seed)
	}
	types, err := row.ParseSchema("a:int64,b:uint64,c:float64,d:float32,e:decimal,f:decimal(9,3),g:date,h:time,i:clock,j:bool,k:list<null>")
	must(f, err)
	f.Fuzz(func(t *testing.T, text string) {
		cell := row.Value{Kind: row.Cell, Data: []byte(text)}
		if got, err := cell.Float64(); err == nil {
			if want, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err != nil || fmt.Sprint(got) != fmt.Sprint(want) {
				t.Errorf("got %v, want %v, %v", got, want, err)
			}
		}
		if d, err := row.ParseDecimal(text); err == nil && d != (row.Decimal{}) {
			if want, ok := new(big.Rat).SetString(strings.TrimSpace(text)); !ok || want.Cmp(d.Rat()) != 0 {
				t.Errorf("got %v, want %v", d, want)
			}
			if n, err := cell.Int64(); (err == nil) != (d.Rat().IsInt() && d.Rat().Num().IsInt64()) || err == nil && fmt.Sprint(n) != d.String() {
				t.Errorf("%v as an integer is %v, %v", d, n, err)
			}
		}
		for _, field := range types {
			if v, err := row.Cast(cell, &field.Type, new([]byte)); err == nil {
				again, err := row.Cast(row.Value{Kind: row.Cell, Data: row.AppendText(nil, v)}, &field.Type, new([]byte))
				expect(t, field.String(), again.String(), err, v.String())
			}
		}
	})
}

func TestDecimalsSortAndAddAsNumbers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func() (d row.Decimal, encoded []byte) {
		d, err := row.ParseDecimal(fmt.Sprintf("%de%d", random.IntN(60)-30, random.IntN(5)-3))
		must(t, err)
		encoded, _ = d.AppendBinary(nil)
		var again row.Decimal
		if must(t, again.UnmarshalBinary(encoded)); again != d {
			t.Fatalf("%v came back as %v", d, again)
		}
		return d, encoded
	}
	for range 2000 {
		a, aBytes := pick()
		b, bBytes := pick()
		want := cmp.Compare(a.Float64(), b.Float64())
		sum, _ := row.ParseDecimal(strconv.FormatFloat(a.Float64()+b.Float64(), 'f', 3, 64))
		if bytes.Compare(aBytes, bBytes) != want || a.Cmp(b) != want || (a == b) != (want == 0) || a.Add(b) != sum {
			t.Fatalf("%v and %v compare or add wrongly", a, b)
		}
	}
}

const everyType = `a:int8!,b c:uint64,"d,e":decimal(12,2),f:time(ns),g:localclock(ms),h:uuid,i:list<object<j:float32!,"":object<>>>!,k:map<date!,bytes>`

func TestParseSchema(t *testing.T) {
	for text, want := range map[string]string{
		everyType:                           everyType,
		"id : INT , x:decimal(5)":           "id:int64,x:decimal(5,0)",
		"id":                                `error: field "id" has no type`,
		"id:strng":                          "error: did you mean string?",
		"a:bool,a:bool":                     "error: two fields",
		"a:list<bool":                       `error: expected ">" at the end`,
		"a:bool>":                           `error: expected ","`,
		"a:decimal(2,3)":                    "error: as in decimal(12,2)",
		"a:time(h)":                         `error: the unit "h"`,
		"a:" + strings.Repeat("list<", 129): "error: more than 128 deep",
	} {
		schema, err := row.ParseSchema(text)
		expect(t, text, schema.String(), err, want)
	}
}

func FuzzParseSchema(f *testing.F) {
	f.Add(everyType)
	f.Fuzz(func(t *testing.T, text string) {
		if schema, err := row.ParseSchema(text); err == nil {
			again, err := row.ParseSchema(schema.String())
			expect(t, text, fmt.Sprintf("%#v", again), err, fmt.Sprintf("%#v", schema))
		}
	})
}

func TestJoin(t *testing.T) {
	for _, c := range [][3]string{
		{"int8!", "uint8!", "int16!"},
		{"int64!", "uint64", "decimal(20,0)"},
		{"int32", "float32", "float64"},
		{"int16", "decimal(4,2)", "decimal(7,2)"},
		{"null", "date!", "date"},
		{"uuid", "cell", "string"},
		{"time(ms)", "time(us)", "time(us)"},
		{"time", "time(ns)", "time(ns)"},
		{"time", "localtime", "error: cannot be joined"},
		{"float64", "decimal(30,2)", "error: cannot be joined"},
		{"list<object<x:bool>>", "list<object<x:string>>", `error: field "v": field "x": the types`},
	} {
		for _, pair := range [][2]string{{c[0], c[1]}, {c[1], c[0]}} {
			joined, err := row.Join(parseSchema(t, "v:"+pair[0]), parseSchema(t, "v:"+pair[1]))
			expect(t, fmt.Sprint(pair), strings.TrimPrefix(joined.String(), "v:"), err, c[2])
		}
	}
}

func TestInferenceAtEveryCut(t *testing.T) {
	for values, want := range map[string]string{
		`1 null -9223372036854775808`:     "int64",
		`1 18446744073709551615`:          "uint64",
		`1 18446744073709551615 -1`:       "decimal(20,0)",
		`1 2.5 1e300 0.10000000000000001`: "float64",
		`1 0.25 9007199254740993`:         "decimal(18,2)",
		`1234567890123456.7 1`:            "decimal(17,1)",
		`1e300 9007199254740993`:          "string",
		`"NaN" 1 "-Infinity"`:             "float64",
		`[1.5,NaN] [Infinity]`:            "list<float64>",
		`"NaN" "x"`:                       "string",
		`"NaN" 1 "x"`:                     "error: cannot be joined",
		`[] [null] [[1]] [[2.5]]`:         "list<list<float64>>",
		`{"b":null} {} {"a":1,"b":"x"}`:   "object<b:string,a:int64>",
		`{"a":1} {"a":1} {"a":"x"}`:       `error: field "v": field "a": the types int64 and string cannot be joined`,
	} {
		list := strings.Fields(values)
		for cuts := range 1 << len(list) {
			var whole, part row.Inference
			var err error
			for i, value := range list {
				err = cmp.Or(err, part.Add(parseRow(t, `{"v":`+value+"}")))
				if cuts>>i&1 == 1 || i == len(list)-1 {
					err, part = cmp.Or(err, whole.Merge("a part", part.Summary())), row.Inference{}
				}
			}
			expect(t, values, strings.TrimPrefix(whole.Schema().String(), "v:"), err, want)
		}
	}
}
