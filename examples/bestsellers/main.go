// Bestsellers finds the ten products that earn most: a broadcast, a join and a top
// ten, with two outputs under one commit.
//
//	bestsellers RATES PRODUCTS ORDERS… DIR
//
// A rate is a currency and its worth in euros. A product is an id, a tab and a name.
// An order is a product's id, an amount and a currency. DIR/top gets names and
// euros, and DIR/unknown the ids that are ordered but are no product's.
package main

import (
	"errors"
	"fmt"
	"strings"

	"example.com/tuskless"
	"example.com/tuskless/flow"
	"example.com/tuskless/flow/agg"
	"example.com/tuskless/program"
)

// A total is a product's id, with its euros on the left and its name on the right.
type total = flow.Pair[string, flow.Joined[float64, string]]

type seller struct {
	Name  string
	Euros float64
}

var bestSellers = flow.Define("bestsellers", func(p *flow.Pipeline, paths tuskless.Paths) error {
	if len(paths.Inputs) < 3 {
		return errors.New("bestsellers needs three inputs: rates, products, then orders")
	}
	rates, err := flow.Broadcast(flow.TryMap(flow.ReadText(p, paths.Inputs[:1]), parseRate))
	if err != nil {
		return err
	}
	names := flow.TryMap(flow.ReadText(p, paths.Inputs[1:2]), parseProduct)
	sales := flow.TryMap(flow.ReadText(p, paths.Inputs[2:]), inEuros(rates)).Named("sales")

	totals := flow.LeftJoin(flow.Combine(sales, agg.FloatSum[float64]()), names)
	known := flow.Filter(totals, func(t total) bool { return t.Value.HasRight })
	unknown := flow.Filter(totals, func(t total) bool { return !t.Value.HasRight })

	sellers := flow.Map(known, func(t total) seller { return seller{t.Value.Right, t.Value.Left} })
	top, err := flow.Reduce(sellers, agg.Top(10, func(s seller) float64 { return s.Euros }))
	if err != nil {
		return err
	}
	if err := flow.WriteText(flow.From(p, top...), paths.Output+"/top"); err != nil {
		return err
	}
	return flow.WriteText(flow.Keys(unknown), paths.Output+"/unknown")
})

func parseRate(line string) (rate flow.Pair[string, float64], err error) {
	_, err = fmt.Sscanln(line, &rate.Key, &rate.Value)
	return rate, err
}

func parseProduct(line string) (_ flow.Pair[string, string], err error) {
	id, name, ok := strings.Cut(line, "\t")
	if !ok {
		err = errors.New("a product needs an id, a tab and a name")
	}
	return flow.KV(id, name), err
}

// inEuros returns a parser of orders. Every process has all the rates, so it needs no shuffle.
func inEuros(rates *flow.Table[string, float64]) func(string) (flow.Pair[string, float64], error) {
	return func(line string) (flow.Pair[string, float64], error) {
		var product, currency string
		var amount float64
		_, err := fmt.Sscanln(line, &product, &amount, &currency)
		rate, ok := rates.Get(currency)
		if err == nil && !ok {
			err = fmt.Errorf("there is no rate for %s", currency)
		}
		return flow.KV(product, amount*rate), err
	}
}

func main() { program.Main(bestSellers.Run) }
