package flow_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"iter"
	"log"
	"slices"

	"example.com/tuskless"
	"example.com/tuskless/flow"
	"example.com/tuskless/input"
	"example.com/tuskless/storage"
)

// tryOn is like try, with one input file, /in.
func tryOn(text, name string, build func(p *flow.Pipeline, inputs []string) error) {
	ctx, files := context.Background(), storage.NewMemory()
	if err := storage.WriteFile(ctx, files, "/in", []byte(text)); err != nil {
		log.Fatal(err)
	}
	pipeline := flow.Define(name, func(p *flow.Pipeline, paths tuskless.Paths) error { return build(p, paths.Inputs) })
	if _, err := pipeline.Run(ctx, tuskless.Paths{Inputs: []string{"/in"}}, tuskless.Options{Storage: files}); err != nil {
		log.Fatal(err)
	}
}

// This finds the lines that repeat an earlier one, and shuffles only hashes and places.
func ExampleRejoin() {
	tryOn("pear\nfig\npear\n", "repeats", func(p *flow.Pipeline, inputs []string) error {
		splits := flow.Cut(p, inputs, input.Text{})
		hashes := flow.Map(flow.ReadPlaced(splits, input.Text{}).Uncounted(), func(line flow.Pair[flow.Place, []byte]) flow.Pair[[32]byte, flow.Place] {
			return flow.KV(sha256.Sum256(line.Value), line.Key)
		})
		notes := flow.FlatMapGroups(hashes, func(_ [32]byte, places iter.Seq[flow.Place], emit func(flow.Pair[flow.Place, int])) error {
			earlier := 0
			for place := range places {
				emit(flow.KV(place, earlier))
				earlier++
			}
			return nil
		})
		locate, err := splits.Locator()
		if err != nil {
			return err
		}
		return printAll(flow.Map(flow.Rejoin(splits, input.Text{}, notes), func(line flow.Pair[flow.Place, flow.Joined[[]byte, int]]) string {
			return fmt.Sprintf("%v: %s, %d before it", locate(line.Key), line.Value.Left, line.Value.Right)
		}))
	})
	// Output:
	// /in at offset 0: pear, 0 before it
	// /in at offset 5: fig, 0 before it
	// /in at offset 9: pear, 1 before it
}

func ExampleInspect() {
	tryOn("pear\nfig\n", "sizes", func(p *flow.Pipeline, inputs []string) error {
		size, err := flow.Inspect(p, func(ctx context.Context, env input.Env) (size int64, _ error) {
			files, err := input.List(ctx, env, inputs)
			for _, file := range files {
				size += file.Size
			}
			return size, err
		})
		fmt.Println(size, "bytes")
		return err
	})
	// Output: 9 bytes
}

func ExampleFirst() {
	try("cheapest", func(p *flow.Pipeline) error {
		prices := flow.From(p, flow.KV(9, "pear"), flow.KV(4, "fig"), flow.KV(12, "plum"), flow.KV(4, "date"))
		return printAll(flow.First(flow.SortByKey(prices), 3))
	})
	// Output:
	// {4 fig}
	// {4 date}
	// {9 pear}
}

func ExampleBroadcastIfSmall() {
	try("colours", func(p *flow.Pipeline) error {
		fruit := flow.From(p, "pear", "fig")
		colours := flow.From(p, flow.KV("fig", "purple"), flow.KV("pear", "yellow"), flow.KV("fig", "green"))
		table, err := flow.BroadcastIfSmall(colours)
		if err != nil {
			return err
		} else if table == nil {
			return printAll(flow.Join(flow.KeyBy(fruit, func(name string) string { return name }), colours))
		}
		return printAll(flow.Process(fruit, func(_ *tuskless.Task, names iter.Seq[string], emit func(flow.Pair[string, string])) error {
			batch := slices.Collect(names)
			for i, colour := range table.Finder()(batch) {
				emit(flow.KV(batch[i], colour))
			}
			return nil
		}))
	})
	// Output:
	// {pear yellow}
	// {fig purple}
	// {fig green}
}
