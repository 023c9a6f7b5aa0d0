// Command floworders is `tuskless group --by country --sum cents` as a user would
// plainly write it, to show what that costs.
package main

import (
	"example.com/tuskless"
	"example.com/tuskless/flow"
	"example.com/tuskless/flow/agg"
	"example.com/tuskless/format/csv"
	"example.com/tuskless/program"
)

type order struct {
	Country string `row:"country"`
	Cents   int    `row:"cents"`
}

var orders = flow.Define("orders", func(p *flow.Pipeline, paths tuskless.Paths) error {
	rows := flow.Read(p, paths.Inputs, csv.Rows[order]{})
	pairs := flow.Map(rows, func(o order) flow.Pair[string, int] { return flow.KV(o.Country, o.Cents) })
	return flow.WriteText(flow.Combine(pairs, agg.Sum[int]()), paths.Output)
})

func main() { program.Main(orders.Run) }
