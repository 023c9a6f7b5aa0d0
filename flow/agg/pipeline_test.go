package agg_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/tuskless"
	"example.com/tuskless/flow"
	"example.com/tuskless/flow/agg"
	"example.com/tuskless/storage"
)

// combine runs a on pairs in a pipeline with little memory.
func combine[V, A, R any](pairs []flow.Pair[int, V], a agg.Aggregate[V, A, R]) (results []flow.Pair[int, R], err error) {
	pipeline := flow.Define("combine", func(p *flow.Pipeline, _ tuskless.Paths) error {
		half := len(pairs) / 2
		results, err = flow.Collect(flow.Combine(flow.Union(flow.From(p, pairs[:half]...), flow.From(p, pairs[half:]...)), a))
		return err
	})
	_, err = pipeline.Run(context.Background(), tuskless.Paths{}, tuskless.Options{Storage: storage.NewMemory(), Threads: 2, Memory: 32 << 20})
	return results, err
}

func TestInAPipeline(t *testing.T) {
	const keys = 50
	random := rand.New(rand.NewPCG(5, 6))
	var pairs []flow.Pair[int, entry]
	var groups [keys][]entry
	for id := range 5000 {
		key, e := random.IntN(keys), entry{math.Ldexp(float64(random.IntN(9)-4), 100*random.IntN(3)), id}
		pairs, groups[key] = append(pairs, flow.Pair[int, entry]{Key: key, Value: e}), append(groups[key], e)
	}
	hashed, err := combine(pairs, agg.Both(agg.On(score, agg.Mean[float64]()), agg.MaxBy(score)))
	if err != nil {
		t.Fatal(err)
	}
	sorted, err := combine(pairs, agg.Both(agg.On(score, agg.CountDistinct[float64]()), agg.Top(7, score)))
	if err != nil {
		t.Fatal(err)
	}
	for key, group := range groups {
		var scores []float64
		for _, e := range group {
			scores = append(scores, e.Score)
		}
		best := inShuffleOrder(group, -1)
		got := fmt.Sprint(hashed[key].Value, sorted[key].Value)
		slices.Sort(scores)
		if want := fmt.Sprintf("{%v %v} {%d %v}", nearestMean(scores), best[0], len(slices.Compact(slices.Clone(scores))), best[:7]); got != want {
			t.Errorf("key %d: got %s, want %s", key, got, want)
		}
	}
}

func TestASetMayOutgrowARecord(t *testing.T) {
	const distinct = 6000
	pairs := make([]flow.Pair[int, string], 2*distinct)
	for i := range pairs {
		pairs[i].Value = fmt.Sprint(strings.Repeat("\x00", 1000), i%distinct) // a zero byte takes two in a set
	}
	results, err := combine(pairs, agg.CountDistinct[string]())
	if err != nil || results[0].Value != distinct {
		t.Fatalf("got %v, %v", results, err)
	}
}

func TestOverflowNamesTheKey(t *testing.T) {
	_, err := combine([]flow.Pair[int, int8]{{Key: 1, Value: 100}, {Key: 7, Value: 100}, {Key: 7, Value: 28}}, agg.Sum[int8]())
	if err == nil || !strings.Contains(err.Error(), "key 7") || !strings.Contains(err.Error(), "the total overflows int8") {
		t.Fatalf("got %v", err)
	}
}
