// Command flowweather is `tuskless group --by station --min … --max … --mean temperature`
// as a user would plainly write it, to show what that costs.
package main

import (
	"example.com/tuskless"
	"example.com/tuskless/flow"
	"example.com/tuskless/flow/agg"
	"example.com/tuskless/format/csv"
	"example.com/tuskless/program"
)

type reading struct {
	Station     string  `row:"station"`
	Temperature float64 `row:"temperature"`
}

var weather = flow.Define("weather", func(p *flow.Pipeline, paths tuskless.Paths) error {
	readings := flow.Read(p, paths.Inputs, csv.Rows[reading]{})
	pairs := flow.Map(readings, func(r reading) flow.Pair[string, float64] { return flow.KV(r.Station, r.Temperature) })
	figures := agg.All3(agg.Min[float64](), agg.Max[float64](), agg.Mean[float64]())
	return flow.WriteText(flow.Combine(pairs, figures), paths.Output)
})

func main() { program.Main(weather.Run) }
