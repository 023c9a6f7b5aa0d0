package row_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"example.com/tuskless/format/row"
	"example.com/tuskless/internal/testkit/short"
)

var jsonSamples = []string{
	`{}`, ` { } `, `{"":0}`, `{"a":1}`, "\t{ \"a\" : [ 1 , { } , [ ] ] ,\r\n\"b\" : null } ",
	`{"a":true,"b":false,"a":"again","\u0061":{"c":1,"c":2}}`,
	`{"a":-0,"b":-0.5e+10,"c":1E-2,"d":12345678,"e":123456789012345678901234567890}`,
	`{"a":9223372036854775807,"b":9223372036854775808,"c":-9223372036854775808,"d":-9223372036854775809}`,
	`{"a":"\"\\\/\b\f\n\r\t\u00e9\uD83D\ude00\u0000\ufffd","é":"日本語, and then more than thirty-two bytes of it: 😀"}`,
	`{"a name of more than sixteen bytes":1,"a name of more than sixteen bytez":[{"x":"y\n"}]}`,
	`{"a":NaN,"b":[Infinity,{"c":-Infinity}],"d":"NaN"}`,
	`{"a":"` + strings.Repeat("long ", 48) + `é\u00e9é\"é","b":["` + strings.Repeat("x", 60) + `"]}`,
}

// jsonTokens matches strings, so that the other alternatives match only outside them.
var (
	jsonTokens  = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?Infinity|NaN`)
	jsonEscapes = regexp.MustCompile(`(?i)\\ud[89ab]..\\ud[c-f]..|\\ud[89a-f]|\\.`)
)

// decodeByOracle is encoding/json, made as strict and as lenient as Parse is documented to be.
func decodeByOracle(text []byte) (object map[string]any, ok bool) {
	quote := func(format string) []byte {
		return jsonTokens.ReplaceAllFunc(text, func(token []byte) []byte {
			if token[0] == '"' {
				return token
			}
			return fmt.Appendf(nil, format, token)
		})
	}
	half := func(escape []byte) bool { return len(escape) == len(`\ud8`) }
	if !utf8.Valid(text) || !json.Valid(quote("null%.0s")) || slices.ContainsFunc(jsonEscapes.FindAll(text, -1), half) {
		return nil, false
	}
	decoder := json.NewDecoder(bytes.NewReader(quote(`"%s"`)))
	decoder.UseNumber()
	err := decoder.Decode(&object)
	return object, err == nil && object != nil
}

func jsonTree(t *testing.T, r *row.JSONReader, v row.Value) any {
	switch v.Kind {
	case row.Null:
		return nil
	case row.Bool:
		return v.Int == 1
	case row.Text, row.Float:
		return string(row.AppendText(nil, v))
	case row.Int, row.Number:
		if _, err := strconv.ParseInt(string(v.Data), 10, 64); err == nil && string(v.Data) != "-0" {
			t.Errorf("%s should be an Int", v.Data)
		}
		return json.Number(row.AppendText(nil, v))
	}
	if !json.Valid(v.Data) {
		t.Errorf("%s is not valid", v.Data)
	}
	list, object := []any{}, map[string]any{}
	for members := r.Members(v); ; {
		name, member, ok := members.Next()
		switch {
		case !ok && v.Kind == row.List:
			return list
		case !ok:
			return object
		case name == nil:
			list = append(list, jsonTree(t, r, member))
		default:
			object[string(name)] = jsonTree(t, r, member)
		}
	}
}

func compareWithOracle(t *testing.T, r *row.JSONReader, text []byte, fields row.Selection) {
	want, valid := decodeByOracle(text)
	got, err := r.Parse(slices.Clip(text), fields)
	if err != nil && strings.Contains(err.Error(), "the limit") {
		return
	}
	if valid != (err == nil) {
		t.Fatalf("%q: the error is %v, but valid is %t", text, err, valid)
	}
	if !valid {
		return
	}
	if again, _ := decodeByOracle(r.Object()); !json.Valid(r.Object()) || !reflect.DeepEqual(again, want) {
		t.Fatalf("%q: Object is %q", text, r.Object())
	}
	maps.DeleteFunc(want, func(name string, _ any) bool { _, selected := fields.Field(name); return !selected })
	written, err := new(row.JSONWriter).AppendRow(nil, got)
	if again, _ := decodeByOracle(written); err != nil || !reflect.DeepEqual(again, want) {
		t.Fatalf("%q was written as %q, %v", text, written, err)
	}
	object := map[string]any{}
	for i, name := range got.Names {
		object[name] = jsonTree(t, r, got.Values[i])
	}
	if len(got.Values) != len(want) || !reflect.DeepEqual(object, want) {
		t.Fatalf("%q: got %v, want %v", text, object, want)
	}
}

// FuzzJSONReader reads two rows, since the first decides what is guessed of the second.
func FuzzJSONReader(f *testing.F) {
	for i, sample := range jsonSamples {
		f.Add([]byte(sample), []byte(sample))
		f.Add([]byte(sample), []byte(jsonSamples[(i+1)%len(jsonSamples)]))
	}
	f.Fuzz(func(t *testing.T, first, second []byte) {
		for _, fields := range []row.Selection{nil, {"b.c"}} {
			var r row.JSONReader
			compareWithOracle(t, &r, first, fields)
			compareWithOracle(t, &r, second, fields)
		}
	})
}

func TestJSONReaderOnDamagedRows(t *testing.T) {
	short.Skip(t)
	const alphabet = "\"\\{}[],:.-+eE0019udD8 \t\x00\x1f\x7f\x80\xc3\xff"
	random := rand.New(rand.NewPCG(1, 1))
	for _, fields := range []row.Selection{nil, {}, {"a", "b.c"}} {
		var r row.JSONReader
		for _, sample := range jsonSamples {
			for i := range len(sample) {
				other := string([]byte{alphabet[random.IntN(len(alphabet))]})
				for _, text := range []string{sample[:i], sample[:i] + sample[i+1:], sample[:i] + other + sample[i:], sample[:i] + other + sample[i+1:]} {
					compareWithOracle(t, &r, []byte(text), fields)
				}
			}
		}
	}
}

// The scanner looks at 256 bytes at a time, so each hard case is moved across that edge.
func TestJSONReaderAtEveryOffset(t *testing.T) {
	var r row.JSONReader
	for _, tail := range []string{`\ud83d\ude00\\"]}`, `😀\"","é"],"b":"\n"}`, "\xf0\x9f\"]}", "\t\"]}", `\n`, ""} {
		for n := 230; n < 270; n++ {
			compareWithOracle(t, &r, []byte(`{"a":["`+strings.Repeat("x", n)+tail), nil)
		}
	}
}

func TestJSONReaderErrors(t *testing.T) {
	nested := func(depth int) string { return `{"a":` + strings.Repeat("[", depth) + strings.Repeat("]", depth) + "}" }
	wide := func(fields int) string { return "{" + strings.Repeat(`"a":1,`, fields-1) + `"a":1}` }
	for text, want := range map[string]string{
		`{"a":1`:                 "it ends where a comma or } should be",
		`{"a":"b`:                "it ends inside a string",
		`{'a':1}`:                "column 2: expected a name in double quotes, found `'a':1}`",
		`{"a":None}`:             "column 6: expected a value, found `None}`",
		`{"a":007}`:              "column 6: a number has a leading zero",
		`{"a":1}{"a":2}`:         "column 8: expected nothing after the object",
		"{\"a\":\"caf\xe9\"}":    "column 10: the byte 0xE9 is not UTF-8",
		"{\"a\":\"b\tc\"}":       `column 8: a string has the control character '\t'`,
		`{"a":"\ud83d!"}`:        `column 7: \ud83d is half of a surrogate pair`,
		`{"a":"C:\data"}`:        "column 9: expected an escape",
		nested(row.MaxDepth):     "",
		nested(row.MaxDepth + 1): "more than 128 deep",
		wide(row.MaxFields):      "",
		wide(row.MaxFields + 1):  "more than 100000 fields",
	} {
		for _, fields := range []row.Selection{nil, {"other"}} {
			_, err := new(row.JSONReader).Parse([]byte(text), fields)
			if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
				t.Errorf("%.30q: got %v, want %q", text, err, want)
			}
		}
	}
}

func TestJSONReaderKeepsNames(t *testing.T) {
	var r row.JSONReader
	parse := func(text string, fields row.Selection) []string {
		got, err := r.Parse([]byte(text), fields)
		if err != nil {
			t.Fatal(err)
		}
		return got.Names
	}
	first, other := parse(`{"b":1,"a":2,"b":3}`, nil), parse(`{"a":1,"b":2}`, nil)
	if !row.SameNames(first, parse(`{"b": 0, "a": 0}`, nil)) {
		t.Error("rows with the same fields do not share their names")
	}
	for i := range 20_000 { // enough to make the reader forget
		if name := strconv.Itoa(i); !slices.Equal(parse(`{"a":1,"`+name+`":2}`, nil), []string{"a", name}) {
			t.Fatalf("wrong names in row %d", i)
		}
	}
	none, one := parse(`{"a":1,"b":2}`, row.Selection{}), parse(`{"a":1,"b":2}`, row.Selection{"b"})
	if got := fmt.Sprint(first, other, none, one); got != "[b a] [a b] [] [b]" {
		t.Errorf("got %s", got)
	}
}

func TestJSONReaderAllocatesNothingPerRow(t *testing.T) {
	var lines [][]byte
	for i := range 10_000 {
		lines = append(lines, fmt.Appendf(nil, `{"a":"\n","k%d":[1,"\t"],"k%d":NaN}`, i, i%7))
	}
	for _, fields := range []row.Selection{nil, {"a"}} {
		var r row.JSONReader
		allocations := testing.AllocsPerRun(1, func() {
			for _, line := range lines {
				got, _ := r.Parse(line, fields)
				for _, v := range got.Values {
					for members, ok := r.Members(v), true; ok; {
						_, _, ok = members.Next()
					}
				}
			}
		})
		if perRow := allocations / float64(len(lines)); perRow > 0.15 {
			t.Errorf("fields %v: %v allocations a row, when each has a new key", fields, perRow)
		}
	}
}

func BenchmarkJSONReader(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	var lines [][]byte
	size := 0
	for i := range 20_000 {
		lines = append(lines, fmt.Appendf(nil,
			`{"id":%d,"time":1709019284,"action":%q,"message":"%s\"caf\u00e9\"",%s"client":{"os":"os0","bytes":%d},"user":"user%d","bytes":%d}`,
			i, []string{"view", "click", "buy"}[random.IntN(3)], strings.Repeat("words ", 4+random.IntN(12)),
			[]string{`"tags":["t8","t6"],`, "", "", ""}[random.IntN(4)], random.IntN(1000), random.IntN(20000), random.IntN(50000)))
		size += len(lines[i])
	}
	for name, fields := range map[string]row.Selection{"all": nil, "two": {"user", "bytes"}} {
		b.Run(name, func(b *testing.B) {
			var r row.JSONReader
			b.SetBytes(int64(size))
			for b.Loop() {
				for _, line := range lines {
					if _, err := r.Parse(line, fields); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
