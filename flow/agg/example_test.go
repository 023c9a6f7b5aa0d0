package agg_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"time"

	"example.com/tuskless"
	"example.com/tuskless/exact"
	"example.com/tuskless/flow"
	"example.com/tuskless/flow/agg"
	"example.com/tuskless/storage"
)

type Sale struct {
	Shop, Buyer string
	Cents       int
}

func shop(s Sale) string  { return s.Shop }
func buyer(s Sale) string { return s.Buyer }
func cents(s Sale) int    { return s.Cents }

var sales = []Sale{
	{"north", "ann", 500},
	{"south", "bob", 250},
	{"north", "cy", 900},
	{"north", "ann", 100},
	{"south", "dee", 900},
}

// show runs a pipeline, and prints what its action returns.
func show[R any](action func(p *flow.Pipeline) (R, error)) {
	pipeline := flow.Define("example", func(p *flow.Pipeline, _ tuskless.Paths) error {
		result, err := action(p)
		fmt.Printf("%+v\n", result)
		return err
	})
	if _, err := pipeline.Run(context.Background(), tuskless.Paths{}, tuskless.Options{}); err != nil {
		log.Fatal(err)
	}
}

// This is SQL's SELECT shop, COUNT(*), SUM(cents), COUNT(DISTINCT buyer) … GROUP BY shop.
func Example() {
	report := flow.Define("report", func(p *flow.Pipeline, paths tuskless.Paths) error {
		byShop := flow.KeyBy(flow.From(p, sales...), shop)
		return flow.WriteText(flow.Combine(byShop, agg.All3(
			agg.Count[Sale](),
			agg.On(cents, agg.Sum[int]()),
			agg.On(buyer, agg.CountDistinct[string]()),
		)), paths.Output)
	})

	ctx, files := context.Background(), storage.NewMemory()
	if _, err := report.Run(ctx, tuskless.Paths{Output: "/out"}, tuskless.Options{Storage: files}); err != nil {
		log.Fatal(err)
	}
	text, err := storage.ReadFile(ctx, files, "/out/part-00000")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", text)
	// Output:
	// north	3	1500	2
	// south	2	1150	2
}

// The first two values add up to more than an int8 holds, but the total fits.
func ExampleSum() {
	show(func(p *flow.Pipeline) (int8, error) {
		return flow.Reduce(flow.From[int8](p, 100, 100, -90), agg.Sum[int8]())
	})
	// Output: 110
}

// A loop that added these with + would give 0.
func ExampleFloatSum() {
	show(func(p *flow.Pipeline) (float64, error) {
		return flow.Reduce(flow.From(p, 1e100, 0.25, -1e100), agg.FloatSum[float64]())
	})
	// Output: 0.25
}

// The total overflows a float64, and the mean is right all the same.
func ExampleMean() {
	show(func(p *flow.Pipeline) (float64, error) {
		return flow.Reduce(flow.From(p, 1e308, 1.5e308), agg.Mean[float64]())
	})
	// Output: 1.25e+308
}

func ExampleStats() {
	show(func(p *flow.Pipeline) (agg.Summary[int], error) {
		return flow.Reduce(flow.From(p, sales...), agg.On(cents, agg.Stats[int]()))
	})
	// Output: {Count:5 Min:100 Max:900 Sum:2650 Mean:530}
}

// A key can rank values that Go's < does not take, such as times.
func ExampleMaxBy() {
	show(func(p *flow.Pipeline) (time.Time, error) {
		visits := flow.From(p, time.Unix(1e9, 0).UTC(), time.Unix(2e9, 0).UTC(), time.Unix(0, 0).UTC())
		return flow.Reduce(visits, agg.MaxBy(time.Time.UnixMicro))
	})
	// Output: 2033-05-18 03:33:20 +0000 UTC
}

// The two largest sales tie, so they keep their order.
func ExampleTop() {
	show(func(p *flow.Pipeline) ([]Sale, error) {
		return flow.Reduce(flow.From(p, sales...), agg.Top(3, cents))
	})
	// Output: [{Shop:north Buyer:cy Cents:900} {Shop:south Buyer:dee Cents:900} {Shop:north Buyer:ann Cents:500}]
}

func ExampleTop_byKey() {
	show(func(p *flow.Pipeline) ([]flow.Pair[string, []Sale], error) {
		byShop := flow.KeyBy(flow.From(p, sales...), shop)
		return flow.Collect(flow.Combine(byShop, agg.Top(1, cents)))
	})
	// Output: [{Key:north Value:[{Shop:north Buyer:cy Cents:900}]} {Key:south Value:[{Shop:south Buyer:dee Cents:900}]}]
}

// This gives the same counts as CountDistinct, however many buyers a shop has.
func ExampleCountDistinct_boundedMemory() {
	show(func(p *flow.Pipeline) ([]flow.Pair[string, int64], error) {
		buyers := flow.MapValues(flow.KeyBy(flow.From(p, sales...), shop), buyer)
		return flow.Collect(flow.Combine(flow.Distinct(buyers), agg.Count[string]()))
	})
	// Output: [{Key:north Value:2} {Key:south Value:2}]
}

func ExampleBoth() {
	show(func(p *flow.Pipeline) (agg.Two[Sale, float64], error) {
		return flow.Reduce(flow.From(p, sales...), agg.Both(agg.MinBy(cents), agg.On(cents, agg.Mean[int]())))
	})
	// Output: {First:{Shop:north Buyer:ann Cents:100} Second:530}
}

func ExampleFold() {
	show(func(p *flow.Pipeline) (uint8, error) {
		flags := flow.From[uint8](p, 0b001, 0b100, 0b101)
		return flow.Reduce(flags, agg.Fold(func(a, b uint8) uint8 { return a | b }))
	})
	// Output: 5
}

// An aggregate of your own: the length of a vector, on top of an exact sum.
func ExampleAggregate() {
	length := agg.Aggregate[float64, exact.Sum, float64]{
		Of:     func(x float64) exact.Sum { return exact.Of(x * x) },
		Merge:  exact.Sum.Plus,
		Result: func(squares exact.Sum) float64 { return math.Sqrt(squares.Float64()) },
	}
	show(func(p *flow.Pipeline) (float64, error) { return flow.Reduce(flow.From(p, 3.0, 4.0, 12.0), length) })
	// Output: 13
}
