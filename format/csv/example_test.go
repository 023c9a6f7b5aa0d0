package csv_test

import (
	"context"
	"fmt"
	"io"
	"log"

	"example.com/tuskless/format/csv"
	"example.com/tuskless/format/row"
	"example.com/tuskless/input"
	"example.com/tuskless/storage"
)

// The cut falls inside a quoted cell, whose second line looks like a row.
func ExampleRows() {
	type order struct {
		Cents int    `row:"cents"`
		Note  string `row:"note"`
	}
	const text = "id;cents;note\n1;250;\"see below\n2;999;x\"\n3;75;5\" nail\n"

	ctx, format := context.Background(), csv.Rows[order]{}
	env := input.Env{Storage: storage.NewMemory(), Settings: input.Settings{MaxSplit: 27}}
	check(storage.WriteFile(ctx, env.Storage, "/orders.csv", []byte(text)))
	splits, err := format.Splits(ctx, env, []string{"/orders.csv"})
	check(err)
	for _, split := range splits {
		orders, err := format.Open(ctx, env, split)
		check(err)
		for _, o, err := orders.Next(); err != io.EOF; _, o, err = orders.Next() {
			check(err)
			fmt.Printf("%s: %d %q\n", split, o.Cents, o.Note)
		}
		check(orders.Close())
	}
	// Output:
	// /orders.csv:0+27: 250 "see below\n2;999;x"
	// /orders.csv:27+26: 75 "5\" nail"
}

func ExampleAppender() {
	order := row.Row{
		Names:  []string{"cents", "note"},
		Values: []row.Value{{Kind: row.Int, Int: 75}, {Kind: row.Text, Data: []byte(`5" nail`)}},
	}
	text, err := csv.Appender{}.AppendHeader(nil, order.Names)
	check(err)
	text, err = csv.Appender{}.AppendRow(text, order)
	check(err)
	fmt.Print(string(text))
	// Output:
	// cents,note
	// 75,"5"" nail"
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
