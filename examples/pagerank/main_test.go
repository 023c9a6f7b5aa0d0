package main

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/tuskless"
	"example.com/tuskless/storage"
)

func TestAgreesWithAPlainLoop(t *testing.T) {
	// No edge leads to the nodes below 20, or from those above 199. Some edges come twice.
	random, links, want := rand.New(rand.NewPCG(1, 2)), map[int][]int{}, map[int]float64{}
	var edges []byte
	for range 2000 {
		from, to := random.IntN(200), 20+random.IntN(200)
		edges = fmt.Appendf(edges, "%d\t%d\n", from, to)
		links[from], want[from], want[to] = append(links[from], to), 1, 1
	}
	for range 10 {
		arriving := map[int]float64{}
		for from, targets := range links {
			for _, to := range targets {
				arriving[to] += want[from] / float64(len(targets))
			}
		}
		for node := range want {
			want[node] = 0.15 + 0.85*arriving[node]
		}
	}

	ranks := run(t, edges, tuskless.Options{Threads: 1})
	lines := slices.Collect(strings.Lines(ranks))
	if len(lines) != len(want) {
		t.Fatalf("got %d nodes, want %d", len(lines), len(want))
	}
	for i, node := range slices.Sorted(maps.Keys(want)) {
		var rank float64
		if _, err := fmt.Sscanf(lines[i], fmt.Sprint(node, "\t%g\n"), &rank); err != nil || math.Abs(rank-want[node]) > 1e-12 {
			t.Errorf("got %q, want node %d at %v", lines[i], node, want[node])
		}
	}

	small := tuskless.Options{Threads: 3, Memory: 4 << 20}
	small.Input.MaxSplit = 1000
	if run(t, edges, small) != ranks {
		t.Error("other threads, memory and splits give other bytes")
	}
}

func run(t *testing.T, edges []byte, options tuskless.Options) string {
	options.Storage = storage.NewMemory()
	if err := storage.WriteFile(t.Context(), options.Storage, "/edges", edges); err != nil {
		t.Fatal(err)
	}
	if _, err := pageRank.Run(t.Context(), tuskless.Paths{Inputs: []string{"/edges"}, Output: "/out"}, options); err != nil {
		t.Fatal(err)
	}
	ranks, err := storage.ReadFile(t.Context(), options.Storage, "/out/part-00000")
	if err != nil {
		t.Fatal(err)
	}
	return string(ranks)
}
