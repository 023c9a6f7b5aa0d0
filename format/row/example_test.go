package row_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"time"

	"example.com/tuskless"
	"example.com/tuskless/flow"
	"example.com/tuskless/format/row"
	"example.com/tuskless/input"
	"example.com/tuskless/storage"
)

// Pairs reads lines such as "id=7 country=PE" into structs or rows.
type Pairs[T any] struct{ Fields []string }

func (f Pairs[T]) Splits(ctx context.Context, env input.Env, paths []string) ([]input.Split, error) {
	return row.Input[T]{Source: f, Fields: f.Fields}.Splits(ctx, env, paths)
}

func (f Pairs[T]) Open(ctx context.Context, env input.Env, split input.Split) (input.Reader[int64, T], error) {
	return row.Input[T]{Source: f, Fields: f.Fields}.Open(ctx, env, split)
}

func (Pairs[T]) Schema(context.Context, input.Env, input.Split) (row.Schema, error) { return nil, nil }

func (Pairs[T]) Select(row.Selection) input.Format[int64, *row.Row] {
	return input.FileFormat[int64, *row.Row]{Splittable: input.Always, Text: true, Read: readPairs}
}

func readPairs(in *input.Stream) func() (int64, *row.Row, error) {
	return func() (int64, *row.Row, error) {
		r := new(row.Row)
		offset, line, err := in.Lines().Next()
		for pair := range bytes.FieldsSeq(line) {
			name, value, ok := bytes.Cut(pair, []byte("="))
			if !ok {
				return 0, nil, &input.BadRecordError{Text: bytes.Clone(line), Err: fmt.Errorf("%q has no =", pair)}
			}
			r.Names = append(r.Names, string(name))
			r.Values = append(r.Values, row.Value{Kind: row.Cell, Data: value})
		}
		return offset, r, err
	}
}

type Order struct {
	Country  string
	Price    row.Decimal `row:"unit_price,decimal(12,2)"`
	Day      time.Time   `row:"day,date"`
	Discount *float64
	Returns  int `row:"returns,optional"`
}

// A format of your own gives rows, and gets structs, folder fields and the check of
// names from [row.Input].
func Example() {
	show := flow.Define("orders", func(p *flow.Pipeline, paths tuskless.Paths) error {
		orders, err := flow.Collect(flow.Read(p, paths.Inputs, Pairs[Order]{}))
		for _, order := range orders {
			fmt.Println(order.Country, order.Price, order.Day.Weekday(), order.Discount != nil)
		}
		return err
	})
	ctx, fsys := context.Background(), storage.NewMemory()
	const lines = "unit_price=19.99 day=2024-02-29\nunit_price=5 day=2024-03-01 discount=0.1\n"
	if err := storage.WriteFile(ctx, fsys, "/orders/country=PE/a.log", []byte(lines)); err != nil {
		log.Fatal(err)
	}
	if _, err := show.Run(ctx, tuskless.Paths{Inputs: []string{"/orders/country=*"}, Output: "/out"}, tuskless.Options{Storage: fsys}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// PE 19.99 Thursday false
	// PE 5 Friday true
}

func ExampleRow_Get() {
	r, err := new(row.JSONReader).Parse([]byte(`{"user": {"age": 30}, "items": [{"sku": "a"}, {"sku": "b"}]}`), nil)
	if err != nil {
		log.Fatal(err)
	}
	age, err := r.Get("user.age").Int64()
	fmt.Println(age, err, r.Get("items.sku"), r.Get("coupon").IsNull())
	// Output: 30 <nil> ["a","b"] true
}

func ExampleSchemaOf() {
	fmt.Println(row.SchemaOf[Order]())
	// Output: Country:string!,unit_price:decimal(12,2)!,day:date!,Discount:float64,returns:int64! <nil>
}
