package components_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/tuskless"
	"example.com/tuskless/flow"
	"example.com/tuskless/internal/components"
	"example.com/tuskless/storage"
)

type edge = flow.Pair[int, int]

const nodes = 3000

// unionFind gives the right answer.
func unionFind(edges []edge) (followers []edge) {
	parents := map[int]int{}
	root := func(node int) int {
		for parent, ok := parents[node]; ok; parent, ok = parents[node] {
			node = parent
		}
		return node
	}
	for _, e := range edges {
		if a, b := root(e.Key), root(e.Value); a != b {
			parents[max(a, b)] = min(a, b)
		}
	}
	for node := range nodes {
		if least := root(node); least != node {
			followers = append(followers, flow.KV(node, least))
		}
	}
	return followers
}

func TestFindAgreesWithUnionFind(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	shuffled := r.Perm(nodes)
	for name, graph := range map[string]struct {
		edges int
		edge  func(i int) edge
	}{
		"empty":         {},
		"path":          {nodes - 1, func(i int) edge { return flow.KV(i, i+1) }},
		"shuffled path": {nodes - 1, func(i int) edge { return flow.KV(shuffled[i], shuffled[i+1]) }},
		"greatest hub":  {nodes - 1, func(i int) edge { return flow.KV(i, nodes-1) }},
		"repeats":       {1000, func(i int) edge { return flow.KV(i%7, (i+1)%7) }},
		"sparse":        {nodes / 2, func(int) edge { return flow.KV(r.IntN(nodes), r.IntN(nodes)) }},
		"dense":         {nodes * 3, func(int) edge { return flow.KV(r.IntN(nodes), r.IntN(nodes)) }},
	} {
		var edges, got []edge
		for i := range graph.edges {
			if e := graph.edge(i); e.Key != e.Value {
				edges = append(edges, e)
			}
		}
		_, err := flow.Define(name, func(p *flow.Pipeline, _ tuskless.Paths) error {
			followers, err := components.Find(flow.From(p, edges...), cmp.Less[int])
			if err == nil {
				got, err = flow.Collect(followers)
			}
			return err
		}).Run(t.Context(), tuskless.Paths{}, tuskless.Options{Storage: storage.NewMemory()})
		if want := unionFind(edges); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: %d followers and error %v; they differ from the %d wanted", name, len(got), err, len(want))
		}
	}
}
