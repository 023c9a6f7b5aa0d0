// Command pagerank ranks the nodes of a graph, whose edges are lines of two numbers.
//
//	pagerank EDGES DIR
package main

import (
	"errors"
	"strconv"
	"strings"

	"example.com/tuskless"
	"example.com/tuskless/flow"
	"example.com/tuskless/flow/agg"
	"example.com/tuskless/program"
)

type node struct {
	Links []int
	Rank  float64
}

var pageRank = flow.Define("pagerank", func(p *flow.Pipeline, paths tuskless.Paths) error {
	edges := flow.TryMap(flow.ReadText(p, paths.Inputs), parse)
	links := flow.Keep(flow.GroupByKey(edges)) // made once, and never shuffled again
	nodes := flow.MapValues(links, func(to []int) node { return node{to, 1} })
	for range 10 {
		arriving := flow.Combine(flow.FlatMap(nodes, spread), agg.FloatSum[float64]())
		nodes = flow.MapValues(flow.OuterJoin(links, arriving), func(j flow.Joined[[]int, float64]) node {
			return node{j.Left, 0.15 + 0.85*j.Right}
		})
	}
	return flow.WriteText(flow.MapValues(nodes, func(n node) float64 { return n.Rank }), paths.Output)
})

func parse(line string) (flow.Pair[int, int], error) {
	left, right, _ := strings.Cut(line, "\t")
	from, fromErr := strconv.Atoi(left)
	to, toErr := strconv.Atoi(right)
	return flow.Pair[int, int]{Key: from, Value: to}, errors.Join(fromErr, toErr)
}

// spread gives each node that n links to a share of n's rank.
func spread(n flow.Pair[int, node], emit func(flow.Pair[int, float64])) error {
	for _, to := range n.Value.Links {
		emit(flow.Pair[int, float64]{Key: to, Value: n.Value.Rank / float64(len(n.Value.Links))})
	}
	return nil
}

func main() { program.Main(pageRank.Run) }
