// Sumbycountry adds up the cents of each country's orders. It reads CSV files
// that have those two columns, among any others.
//
//	sumbycountry INPUT… DIR
package main

import (
	"example.com/tuskless"
	"example.com/tuskless/format/csv"
	"example.com/tuskless/output"
	"example.com/tuskless/program"
)

type order struct {
	Country []byte `row:"country"` // borrowed from the reader, so nothing is allocated
	Cents   int    `row:"cents"`
}

var job = tuskless.Define("sumbycountry", func(p tuskless.Paths) (*tuskless.Job[[]byte, int], error) {
	return &tuskless.Job[[]byte, int]{
		Input:  tuskless.Map(p.Inputs, csv.Rows[order]{}, tuskless.EachRecord(countryAndCents)),
		Fold:   func(a, b int) int { return a + b },
		Output: tuskless.Write(output.Text[[]byte, int]{}, p.Output),
	}, nil
})

func countryAndCents(c *tuskless.Context[[]byte, int], _ int64, o order) error {
	c.Emit(o.Country, o.Cents)
	return nil
}

func main() { program.Main(job.Run) }
