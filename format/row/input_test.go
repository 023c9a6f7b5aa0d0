package row_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"example.com/tuskless/format/row"
	"example.com/tuskless/input/inputtest"
	"example.com/tuskless/output"
)

func TestInputIsAFormat(t *testing.T) {
	sample := inputtest.Sample{Files: map[string]string{"a": `{"sku":"a","tags":["b"],"blob":""}` + "\n{}\n" + `{"sku":"c"}`}}
	must(t, inputtest.TestFormat(fromJSON[item](), sample))
	must(t, inputtest.TestFormat(fromJSON[row.Row]("tags", "sku"), sample))
}

func TestFields(t *testing.T) {
	const text = `{"a":{"b":1,"c.d":2},"l":[{"x":[{"y":1},{}]},{"x":[{"y":"\n"}]},3],"z":0}` + "\n" + `{"a.b":5,"a":{"b":6}}`
	for fields, want := range map[string]string{
		"z,a.b,a.c.d": `{"z":0,"a.b":1,"a.c.d":2}` + "\n" + `{"a.b":5}`,
		"l.x.y":       `{"l.x.y":[[1,null],["\n"],null]}` + "\n{}",
		"Z":           `error: no row has a field "Z"; did you mean "z"`,
		"z,z":         "error: asked for twice",
		"nothing":     `error: the fields are ["a" "a.b"`,
	} {
		got, err := recode(t, fromJSON[row.Row](strings.Split(fields, ",")...), text)
		expect(t, fields, got, err, want)
	}
}

func TestNamesAreChecked(t *testing.T) {
	type order struct {
		Country string
		Coupon  *string
		Items   []struct{ Name string } `row:",optional"`
	}
	many := strings.Repeat(`{"county":"x"}`+"\n", 1500)
	for text, want := range map[string]string{
		"":                                       "",
		many:                                     `error: no row has a field "Country"; did you mean "county"?`,
		many + "oops\n" + `{"country":"PE"}`:     "",
		`{"country":"PE","items":[]}`:            "",
		`{"country":"PE","items":[{"nme":"a"}]}`: `error: "Items.Name"; did you mean "items.nme"`,
	} {
		env := envWith(t, "/in", text)
		env.MaxSplit = 4000
		_, err := fromJSON[order]().Splits(t.Context(), env, []string{"/in"})
		expect(t, text[max(0, len(text)-40):], "", err, want)
	}
}

func TestALongSearchForANameIsTold(t *testing.T) {
	env := envWith(t, "/in", strings.Repeat(`{"county":1}`+"\n", 200_001)+`{"country":2}`)
	var warnings []string
	env.Warn = func(text string) { warnings = append(warnings, text) }
	_, err := fromJSON[row.Row]("country").Splits(t.Context(), env, []string{"/in"})
	expect(t, "the warnings", strings.Join(warnings, "\n"), err, `still looking, but no row so far has a field "country"; did you mean "county"?`)
}

func TestFolders(t *testing.T) {
	env := envWith(t,
		"/run=1/data/y=2024/city=S%C3%A3o%2F1+2/a", `{"n":1}`+"\n"+`{"y":"own"}`,
		"/run=1/data/y=__HIVE_DEFAULT_PARTITION__/more/city=100%/a", `{"n":2}`)
	const first, second = `{"n":1,"y":"2024","city":"São/1+2"}{"y":"own","city":"São/1+2"}`, `{"n":2,"y":null,"city":"100%"}`
	for path, want := range map[string]string{
		"/run=1/data":        first + second,
		"/run=1/data/y=2*/*": first,
		"/run=1/data/y=2024/city=S%C3%A3o%2F1+2/a":      first,
		"/run=1/data/y=__HIVE_DEFAULT_PARTITION__/more": `{"n":2,"city":"100%"}`,
	} {
		got := ""
		err := each(t, fromJSON[row.Row](), env, path, func(r row.Row) { got += r.String() })
		expect(t, path, got, err, want)
	}
	var year int
	err := each(t, fromJSON[struct{ Y int }](), envWith(t, "/in/y=2024/a", "{}"), "/in", func(r struct{ Y int }) { year = r.Y })
	expect(t, "a struct", fmt.Sprint(year), err, "2024")
}

func TestInputSchema(t *testing.T) {
	env := envWith(t, "/in/k=1/a", "{}", "/in/k=2/b", "{}")
	source := jsonSource{map[string]string{
		"/in/k=1/a": "id:int32!,x:bool,l:list<object<n:int8!>>,m:map<string,date!>",
		"/in/k=2/b": "x:string,id:int64!,new:bytes",
	}}
	for fields, want := range map[string]string{
		"":                 `error: /in/k=2/b does not agree with the files before it: field "x"`,
		"k,new,id,l.n,m.a": "k:string,new:bytes,id:int64!,l.n:list<int8>,m.a:date",
		"l.m":              `error: did you mean "l.n"`,
	} {
		in := row.Input[row.Row]{Source: source, Fields: strings.FieldsFunc(fields, func(r rune) bool { return r == ',' })}
		var schema row.Schema
		splits, err := in.Splits(t.Context(), env, []string{"/in"})
		if err == nil {
			schema, err = in.Schema(t.Context(), env, splits)
		}
		expect(t, fields, schema.String(), err, want)
	}
}

type textSink struct{ text string }

func (s *textSink) Write(r row.Row, _ struct{}) error { s.text += r.String(); return nil }
func (s *textSink) Close() error                      { return nil }

func write[T any](t *testing.T, schema string, records ...T) (string, error) {
	sink := new(textSink)
	format := row.Output[T]{Schema: parseSchema(t, schema), Sink: func(context.Context, output.Part, row.Schema) (output.Writer[row.Row, struct{}], error) {
		return sink, nil
	}}
	if err := format.Check(); err != nil {
		return "", err
	}
	w, err := format.Create(t.Context(), output.Part{})
	for i := 0; i < len(records) && err == nil; i++ {
		err = w.Write(records[i], struct{}{})
	}
	return sink.text, err
}

func TestOutput(t *testing.T) {
	rows := []row.Row{parseRow(t, `{"b":1,"a":"2.5","c":null}`), parseRow(t, `{"b":22}`)}
	for schema, want := range map[string]string{
		"a:decimal(4,2),b:string": `{"a":2.50,"b":"1"}{"a":null,"b":"22"}`,
		"a:float64!,b:int8":       `error: field "a": there is no value`,
		"a:string":                `error: the schema has no field "b"`,
		"":                        "error: needs a schema",
	} {
		got, err := write(t, schema, rows...)
		expect(t, schema, got, err, want)
	}
	got, err := write(t, "more:date,ID:string", Base{7})
	expect(t, "a struct", got, err, `{"more":null,"ID":"7"}`)
	_, err = write[Base](t, "id:string")
	expect(t, "another case", "", err, `error: no field "ID"; did you mean "id"`)
	_, err = write[struct{ V []row.Value }](t, "")
	expect(t, "a Value", "", err, "error: has no type")
	_, err = write(t, "", struct{ B []byte }{[]byte{0xff}})
	expect(t, "binary", "", err, `error: row:",bytes"`)
}
