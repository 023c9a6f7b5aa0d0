// Kmeans divides points into clusters: a loop that ends when no centre moves.
//
//	kmeans [-k N] POINTS… DIR
//
// A point is a line of two numbers. The output has each point after its cluster's number.
package main

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"slices"

	"example.com/tuskless"
	"example.com/tuskless/flow"
	"example.com/tuskless/flow/agg"
	"example.com/tuskless/program"
)

const maxRounds = 1000

var k = flag.Int("k", 2, "the number of clusters")

var kMeans = flow.Define("kmeans", func(p *flow.Pipeline, paths tuskless.Paths) error {
	if *k < 1 {
		return errors.New("-k must be at least 1")
	}
	points := flow.Keep(flow.TryMap(flow.ReadText(p, paths.Inputs), parse)) // parsed once
	centres, err := flow.Reduce(flow.Distinct(points), agg.Bottom(*k, point.x))
	if err != nil {
		return err
	}
	for range maxRounds {
		clusters := flow.KeyBy(points, nearest(centres))
		means := flow.Combine(clusters, agg.Both(agg.On(point.x, agg.Mean[float64]()), agg.On(point.y, agg.Mean[float64]())))
		moved, err := flow.Collect(flow.Map(flow.Values(means), toPoint))
		if err != nil {
			return err
		}
		if slices.Equal(moved, centres) { // means are exact, so the same points give the same centre
			return flow.WriteText(clusters, paths.Output)
		}
		centres = moved
	}
	return fmt.Errorf("the centres still move after %d rounds", maxRounds)
})

type point struct{ X, Y float64 }

func (p point) x() float64 { return p.X }
func (p point) y() float64 { return p.Y }

func (p point) distance(to point) float64 { return math.Hypot(p.X-to.X, p.Y-to.Y) }

func toPoint(mean agg.Two[float64, float64]) point { return point{mean.First, mean.Second} }

func parse(line string) (p point, err error) {
	_, err = fmt.Sscanln(line, &p.X, &p.Y)
	return p, err
}

// nearest returns a function that gives the number of a point's nearest centre.
func nearest(centres []point) func(point) int {
	return func(p point) (best int) {
		for i, centre := range centres {
			if p.distance(centre) < p.distance(centres[best]) {
				best = i
			}
		}
		return best
	}
}

func main() { program.Main(kMeans.Run) }
