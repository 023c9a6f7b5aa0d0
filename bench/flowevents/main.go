// Command flowevents is `tuskless group --by user --sum bytes` as a user would
// plainly write it, to show what that costs.
package main

import (
	"example.com/tuskless"
	"example.com/tuskless/flow"
	"example.com/tuskless/flow/agg"
	"example.com/tuskless/format/jsonl"
	"example.com/tuskless/program"
)

type event struct {
	User  string `row:"user"`
	Bytes int64  `row:"bytes"`
}

var events = flow.Define("events", func(p *flow.Pipeline, paths tuskless.Paths) error {
	rows := flow.Read(p, paths.Inputs, jsonl.Rows[event]{})
	pairs := flow.Map(rows, func(e event) flow.Pair[string, int64] { return flow.KV(e.User, e.Bytes) })
	return flow.WriteText(flow.Combine(pairs, agg.Sum[int64]()), paths.Output)
})

func main() { program.Main(events.Run) }
