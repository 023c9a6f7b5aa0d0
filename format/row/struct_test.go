package row_test

import (
	"context"
	"fmt"
	"math/big"
	"net/netip"
	"strings"
	"testing"
	"time"

	"example.com/tuskless"
	"example.com/tuskless/flow"
	"example.com/tuskless/format/row"
	"example.com/tuskless/input"
)

type (
	stamp time.Time
	item  struct {
		Sku  string `json:"sku"`
		Tags []string
		Blob []byte
	}
	Base       struct{ ID uint64 }
	everything struct {
		Base
		Small   int8
		Ratio   float32
		OK      bool
		Text    []byte
		Binary  []byte `row:",bytes"`
		At      time.Time
		Stamp   stamp
		Days    []time.Time   `row:",date"`
		Opens   time.Duration `row:",clock"`
		Price   row.Decimal   `row:",decimal(30,2)"`
		Huge    *big.Int
		Addr    netip.Addr
		Any     row.Value
		First   *item
		Items   []item
		Grid    [][]int16
		Counts  map[int]*float64
		Ignored chan int `row:"-"`
	}
)

func TestEveryTypeGoesBothWays(t *testing.T) {
	const text = `{"ID":18446744073709551615,"Small":-128,"Ratio":0.1,"OK":true,"Text":"é\n","Binary":"/wA=",` +
		`"At":"2024-02-29T10:00:00.000000001Z","Stamp":"+12345-01-01T00:00:00Z","Days":["1969-12-31","-0001-12-31"],` +
		`"Opens":"09:30:00","Price":1234567890123456789012.10,"Huge":-123456789012345678901234567890,"Addr":"::1","Any":{"x":[1]},` +
		`"First":{"sku":"a\"","Tags":[],"Blob":"AP8="},"Items":[{"sku":"b","Tags":["x","y"],"Blob":""},{"sku":"c","Tags":["z"],"Blob":"AA=="}],` +
		`"Grid":[[1,2],[],null,[3]],"Counts":{"1":"NaN","2":null,"3":2.5}}
{"ID":0,"Small":0,"Ratio":0.0,"OK":false,"Text":"","Binary":"","At":"0001-01-01T00:00:00Z","Stamp":"1970-01-01T00:00:00Z","Days":null,` +
		`"Opens":"00:00:00","Price":0.00,"Huge":null,"Addr":"","Any":null,"First":null,"Items":[],"Grid":null,"Counts":null}`
	got, err := recode(t, fromJSON[everything](), text)
	expect(t, "everything", got, err, text)
}

func checkField[F any](t *testing.T, cases map[string]string) {
	t.Helper()
	for value, want := range cases {
		got, err := recode(t, Pairs[struct{ V F }]{}, "v="+value)
		expect(t, fmt.Sprintf("%q as %T", value, *new(F)), strings.TrimSuffix(strings.TrimPrefix(got, `{"V":`), "}"), err, want)
	}
}

func TestCells(t *testing.T) {
	const none, misfit = "error: make the Go field a pointer", "error: does not fit"
	checkField[int](t, map[string]string{
		"007": "7", "-5": "-5", "+5": "5", "1e3": "1000", "2.00": "2", "-9223372036854775808": "-9223372036854775808",
		"9223372036854775808": misfit, "18446744073709551617": misfit, "1.5": misfit, "-": misfit, "": none,
		"1,000": `error: /in at offset 0: field "V": "1,000" does not fit the type int64: numbers are spelled as 1234.5`,
	})
	checkField[uint8](t, map[string]string{"255": "255", "256": misfit, "-1": misfit})
	checkField[float64](t, map[string]string{"-1.25": "-1.25", ".5": "0.5", "inf": `"Infinity"`, "1e999": misfit, "0x10p0": misfit, ".": misfit, "1.2.3": misfit, "": none})
	checkField[float32](t, map[string]string{"0.1": "0.1", "1e39": misfit})
	checkField[bool](t, map[string]string{"TRUE": "true", "0": "false", "2": misfit, "": none})
	checkField[*int](t, map[string]string{"": "null", "0": "0"})
	checkField[[]int](t, map[string]string{"": "null", "[1,2]": "[1,2]", "[1,": misfit, "[1,null]": "error: element 1: there is no value"})
	checkField[string](t, map[string]string{"": `""`, "é": `"é"`, "caf\xe9": "error: --encoding", "more-than-8\xe9": "error: --encoding"})
	checkField[big.Int](t, map[string]string{"010": "10", "1.5": misfit, "1e9999": misfit})
}

func TestStringsOutliveTheirRows(t *testing.T) {
	var text strings.Builder
	var want, got []string
	for i := range 3000 {
		want = append(want, strings.Repeat(fmt.Sprint(i, "abcdefgh"), 200)[:i%11+i/2990*1500])
		fmt.Fprintf(&text, "s=%s\n", want[i])
	}
	want = append(want, "ok")
	env := envWith(t, "/in", text.String()+"s=ok\n")
	must(t, each(t, Pairs[struct{ S string }]{}, env, "/in", func(r struct{ S string }) { got = append(got, r.S) }))
	if strings.Join(got, ",") != strings.Join(want, ",") {
		t.Error("the strings differ")
	}
}

func TestNames(t *testing.T) {
	type names struct {
		Country string
		Lower   string `row:"a"`
		Upper   string `row:"A"`
		City    string `row:"home.city"`
		Count   int    `json:"n,omitempty"`
	}
	got, err := recode(t, fromJSON[names](), `{"COUNTRY":"x","Country":"PE","a":"1","A":"2","home":{"City":"Lima"},"n":3}
{"country":"CL","a":"1","home":{"city":"no"},"home.city":"Arica"}`)
	expect(t, "names", got, err, `{"Country":"PE","a":"1","A":"2","home.city":"Lima","n":3}
{"Country":"CL","a":"1","A":"","home.city":"Arica","n":0}`)
}

func TestBytesAtADottedNameAreBinary(t *testing.T) {
	type picture struct {
		Data []byte `row:"image.data"`
	}
	var got []byte
	err := each(t, fromJSON[picture](), envWith(t, "/in", `{"image":{"data":"AP8="}}`), "/in", func(p picture) { got = p.Data })
	expect(t, "a dotted name", string(got), err, "\x00\xff")
}

func refusal[T any]() error {
	_, err := row.SchemaOf[T]()
	return err
}

func TestTypesThatCannotBeRows(t *testing.T) {
	type tree struct{ Children []tree }
	for want, err := range map[string]error{
		"must be a struct":        refusal[int](),
		"holds itself":            refusal[tree](),
		"field F: func() has no":  refusal[struct{ F func() }](),
		"has no exported field":   refusal[struct{ hidden int }](),
		"give the pointer a name": refusal[struct{ *Base }](),
		"did you mean date": refusal[struct {
			D time.Time `row:",dat"`
		}](),
		`two fields are named "A"`: refusal[struct {
			A, B int `row:"A"`
		}](),
	} {
		expect(t, "refusal", "", err, "error: "+want)
	}
}

type keeper struct {
	First  *item
	Number *int
	ByName map[string][]byte
}

const keepers = `{"first":{"sku":"a\n","tags":["b"],"blob":"AQ=="},"number":1,"byname":{"c\n":"Ag=="},"price":-2.5}
{"first":{"sku":"d\t","tags":["e"],"blob":"Aw=="},"number":2,"byname":{"f\t":"BA=="},"price":-10}
{"first":null,"number":null,"byname":{},"price":-2.50}`

func describe(keepers []keeper) (text string) {
	for _, k := range keepers[:2] {
		text += fmt.Sprintf("%q %d %q;", *k.First, *k.Number, k.ByName)
	}
	return text
}

func TestPointersAndMapsMayBeKept(t *testing.T) {
	const want = `{"a\n" ["b"] "\x01"} 1 map["c\n":"\x02"];{"d\t" ["e"] "\x03"} 2 map["f\t":"\x04"];`
	env := envWith(t, "/in", keepers)
	var kept []keeper
	err := each(t, fromJSON[keeper](), env, "/in", func(k keeper) { kept = append(kept, k) })
	expect(t, "from a reader", describe(kept), err, want)

	var groups []flow.Pair[row.Decimal, []row.Row]
	_, err = flow.Define("keep", func(p *flow.Pipeline, paths tuskless.Paths) (err error) {
		if kept, err = flow.Collect(flow.Read(p, paths.Inputs, fromJSON[keeper]())); err != nil {
			return err
		}
		byPrice := flow.KeyBy(flow.Read(p, paths.Inputs, fromJSON[row.Row]("price", "first.tags")), func(r row.Row) row.Decimal {
			price, _ := row.ParseDecimal(r.Get("price").String())
			return price
		})
		groups, err = flow.Collect(flow.GroupByKey(byPrice))
		return err
	}).Run(t.Context(), tuskless.Paths{Inputs: []string{"/in"}, Output: "/out"}, tuskless.Options{Storage: env.Storage})
	must(t, err)
	expect(t, "from flow.Read", describe(kept), nil, want)
	expect(t, "through a shuffle", fmt.Sprint(groups), nil,
		`[{-10 [{"price":-10,"first.tags":["e"]}]} {-2.5 [{"price":-2.5,"first.tags":["b"]} {"price":-2.50,"first.tags":null}]}]`)
}

// repeating gives its rows in turn, for ever.
type repeating struct {
	input.Format[int64, *row.Row]
	input.Reader[int64, *row.Row]
	jsonSource
	rows []row.Row
	next int
}

func (r *repeating) Select(row.Selection) input.Format[int64, *row.Row] { return r }

func (r *repeating) Open(context.Context, input.Env, input.Split) (input.Reader[int64, *row.Row], error) {
	return r, nil
}

func (r *repeating) Next() (int64, *row.Row, error) {
	if r.next++; r.next == len(r.rows) {
		r.next = 0
	}
	return 0, &r.rows[r.next], nil
}

func repeat[T any](t testing.TB, rows ...row.Row) input.Reader[int64, T] {
	reader, err := row.Input[T]{Source: &repeating{rows: rows}}.Open(t.Context(), input.Env{}, input.Split{})
	must(t, err)
	return reader
}

func TestRowsNeedNoAllocation(t *testing.T) {
	type order struct {
		ID    int32
		Whole int
		Price row.Decimal
		Rate  *float64
		At    time.Time
		Items []item
		User  struct{ Age int }
	}
	const fields = `"whole":2.0,"price":1.25,"at":"2024-01-01 10:00:00","items":[{"sku":"a","tags":["b"]}],"user":{"age":3}`
	reader := repeat[order](t, parseRow(t, `{"id":1,"rate":1e-3,`+fields+"}"), parseRow(t, `{`+fields+`,"id":2}`))
	encode, err := row.Encoder[order]()
	must(t, err)
	var record order
	allocations := testing.AllocsPerRun(1000, func() {
		_, record, err = reader.Next()
		must(t, err)
		_, err = encode(&record)
		must(t, err)
	})
	if allocations > 0 {
		t.Errorf("a row takes %v allocations", allocations)
	}
}

func BenchmarkCellsToStruct(b *testing.B) {
	type order struct {
		Country  string
		Quantity int
		Price    float64
	}
	cell := func(text string) row.Value { return row.Value{Kind: row.Cell, Data: []byte(text)} }
	reader := repeat[order](b, row.Row{Names: []string{"country", "quantity", "price"}, Values: []row.Value{cell("PE"), cell("12"), cell("199.99")}})
	for b.Loop() {
		if _, _, err := reader.Next(); err != nil {
			b.Fatal(err)
		}
	}
}
