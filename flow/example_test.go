package flow_test

import (
	"context"
	"fmt"
	"iter"
	"log"
	"slices"
	"strings"

	"example.com/tuskless"
	"example.com/tuskless/flow"
	"example.com/tuskless/flow/agg"
	"example.com/tuskless/storage"
)

var wordFrequencies = flow.Define("frequencies", func(p *flow.Pipeline, paths tuskless.Paths) error {
	words := flow.FlatMap(flow.ReadText(p, paths.Inputs), func(line string, emit func(flow.Pair[string, int])) error {
		for word := range strings.FieldsSeq(line) {
			emit(flow.KV(word, 1))
		}
		return nil
	})
	return flow.WriteText(flow.Combine(words, agg.Sum[int]()), paths.Output)
})

func Example() {
	ctx, files := context.Background(), storage.NewMemory()
	if err := storage.WriteFile(ctx, files, "/in", []byte("to be or\nnot to be\n")); err != nil {
		log.Fatal(err)
	}
	paths := tuskless.Paths{Inputs: []string{"/in"}, Output: "/out"}
	if _, err := wordFrequencies.Run(ctx, paths, tuskless.Options{Storage: files}); err != nil {
		log.Fatal(err)
	}
	counts, err := storage.ReadFile(ctx, files, "/out/part-00000")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", counts)
	// Output:
	// be	2
	// not	1
	// or	1
	// to	2
}

// try runs a pipeline that has no input or output. A program calls Define at package level.
func try(name string, build func(p *flow.Pipeline) error) {
	pipeline := flow.Define(name, func(p *flow.Pipeline, _ tuskless.Paths) error { return build(p) })
	if _, err := pipeline.Run(context.Background(), tuskless.Paths{}, tuskless.Options{}); err != nil {
		log.Fatal(err)
	}
}

func printAll[T any](d *flow.Dataset[T]) error {
	records, err := flow.Collect(d)
	for _, record := range records {
		fmt.Println(record)
	}
	return err
}

func ExampleCombine() {
	type sale struct {
		Shop  string
		Price int
	}
	try("dearest", func(p *flow.Pipeline) error {
		sales := flow.From(p, sale{"north", 5}, sale{"east", 7}, sale{"north", 12}, sale{"north", 9})
		shop, price := func(s sale) string { return s.Shop }, func(s sale) int { return s.Price }
		perShop := flow.Combine(flow.KeyBy(sales, shop), agg.Both(agg.On(price, agg.Sum[int]()), agg.Top(2, price)))
		return printAll(perShop)
	})
	// Output:
	// {east {7 [{east 7}]}}
	// {north {26 [{north 12} {north 9}]}}
}

func ExampleLeftJoin() {
	try("owners", func(p *flow.Pipeline) error {
		orders := flow.From(p, flow.KV(2, "oven"), flow.KV(9, "boat"), flow.KV(2, "flour"))
		customers := flow.From(p, flow.KV(1, "Library"), flow.KV(2, "Bakery"))
		return printAll(flow.MapValues(flow.LeftJoin(orders, customers), func(j flow.Joined[string, string]) string {
			if !j.HasRight {
				return j.Left + " for nobody"
			}
			return j.Left + " for " + j.Right
		}))
	})
	// Output:
	// {2 oven for Bakery}
	// {2 flour for Bakery}
	// {9 boat for nobody}
}

func ExampleCoGroup() {
	try("balances", func(p *flow.Pipeline) error {
		bills := flow.From(p, flow.KV("ann", 30), flow.KV("bo", 20), flow.KV("ann", 15))
		payments := flow.From(p, flow.KV("ann", 40), flow.KV("cy", 5))
		return printAll(flow.CoGroup(bills, payments, func(_ string, bills, payments iter.Seq[int]) (owed int, _ error) {
			for amount := range bills {
				owed += amount
			}
			for amount := range payments {
				owed -= amount
			}
			return owed, nil
		}))
	})
	// Output:
	// {ann 5}
	// {bo 20}
	// {cy -5}
}

func ExampleMapGroups() {
	try("paths", func(p *flow.Pipeline) error {
		clicks := flow.From(p, flow.KV("bo", "home"), flow.KV("ann", "search"), flow.KV("bo", "cart"), flow.KV("ann", "help"))
		return printAll(flow.MapGroups(clicks, func(_ string, pages iter.Seq[string]) (string, error) {
			return strings.Join(slices.Collect(pages), " > "), nil // in input order
		}))
	})
	// Output:
	// {ann search > help}
	// {bo home > cart}
}

func ExampleSortBy() {
	try("longest", func(p *flow.Pipeline) error {
		words := flow.From(p, "to", "question", "be", "that")
		longestFirst := flow.SortBy(words, func(word string) flow.Desc[int] { return flow.Desc[int]{Value: len(word)} })
		return printAll(longestFirst)
	})
	// Output:
	// question
	// that
	// to
	// be
}

func ExampleBroadcast() {
	try("countries", func(p *flow.Pipeline) error {
		countries, err := flow.Broadcast(flow.From(p, flow.KV("fr", "France"), flow.KV("jp", "Japan")))
		if err != nil {
			return err
		}
		return printAll(flow.Map(flow.From(p, "jp", "fr", "jp"), func(code string) string {
			name, _ := countries.Get(code)
			return name
		}))
	})
	// Output:
	// Japan
	// France
	// Japan
}

// This loop finds all nodes that node 1 leads to. It ends when a round finds no more.
func ExampleCount() {
	try("reachable", func(p *flow.Pipeline) error {
		edges := flow.From(p, flow.KV(1, 2), flow.KV(2, 5), flow.KV(3, 4), flow.KV(5, 1), flow.KV(5, 7))
		reached := flow.From(p, 1)
		for known := int64(1); ; {
			steps := flow.Values(flow.Join(flow.KeyBy(reached, func(node int) int { return node }), edges))
			reached = flow.Distinct(flow.Union(reached, flow.Map(steps, func(j flow.Joined[int, int]) int { return j.Right })))
			count, err := flow.Count(reached)
			if err != nil {
				return err
			} else if count == known {
				return printAll(reached)
			}
			known = count
		}
	})
	// Output:
	// 1
	// 2
	// 5
	// 7
}

func ExampleProcess() {
	try("nonempty", func(p *flow.Pipeline) error {
		lines := flow.From(p, "a", "", "b")
		kept := flow.Process(lines, func(task *tuskless.Task, lines iter.Seq[string], emit func(string)) error {
			for line := range lines {
				if line == "" {
					task.Count("lines", "empty", 1)
				} else {
					emit(line)
				}
			}
			return nil
		})
		return printAll(kept)
	})
	// Output:
	// a
	// b
}

type lineSearch struct {
	tuskless.Paths
	Word string
}

var findLines = flow.Define("find", func(p *flow.Pipeline, s lineSearch) error {
	found := flow.Filter(flow.ReadText(p, s.Inputs), func(line string) bool { return strings.Contains(line, s.Word) })
	return flow.WriteText(found, s.Output)
})

// A pipeline's parameters may be any struct that embeds [tuskless.Paths].
func ExampleDefine() {
	ctx, files := context.Background(), storage.NewMemory()
	if err := storage.WriteFile(ctx, files, "/in", []byte("to be or\nnot to be\n")); err != nil {
		log.Fatal(err)
	}
	params := lineSearch{tuskless.Paths{Inputs: []string{"/in"}, Output: "/out"}, "not"}
	if _, err := findLines.Run(ctx, params, tuskless.Options{Storage: files}); err != nil {
		log.Fatal(err)
	}
	found, err := storage.ReadFile(ctx, files, "/out/part-00000")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", found)
	// Output: not to be
}
