// Regulars is the pipeline that every cluster must run. It writes the names of the
// customers who order most, with their numbers of orders. Each stage costs a launch: there
// are three, and one for each time round the loop.
//
//	regulars [-most N] CUSTOMERS ORDERS DIR
package main

import (
	"flag"
	"slices"
	"strings"

	"example.com/tuskless"
	"example.com/tuskless/flow"
	"example.com/tuskless/flow/agg"
	"example.com/tuskless/input"
	"example.com/tuskless/program"
)

var most = flag.Int("most", 0, "halve the customers until at most this many are left")

type count = flow.Pair[string, int64]

var regulars = flow.Define("regulars", func(p *flow.Pipeline, paths tuskless.Paths) error {
	// The table is too large to travel in a stage's order, so workers read it from the store.
	names, err := flow.Broadcast(flow.ReadPairs(p, paths.Inputs[:1], input.KeyValue{}))
	if err != nil {
		return err
	}
	counts := flow.Combine(flow.KeyBy(flow.ReadText(p, paths.Inputs[1:]), customer), agg.Count[string]())
	for {
		left, err := flow.Collect(flow.Values(counts))
		if err != nil {
			return err
		} else if len(left) <= *most {
			break
		}
		median := slices.Sorted(slices.Values(left))[len(left)/2]
		counts = flow.Filter(counts, func(c count) bool { return c.Value > median })
	}
	return flow.WriteText(flow.Map(counts, func(c count) count {
		name, _ := names.Get([]byte(c.Key))
		return count{Key: string(name), Value: c.Value}
	}), paths.Output)
})

func customer(order string) string {
	_, id, _ := strings.Cut(order, "\t")
	return id
}

func main() { program.Main(regulars.Run) }
