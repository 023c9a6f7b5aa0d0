package agg_test

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"testing"

	"example.com/tuskless"
	"example.com/tuskless/flow"
	"example.com/tuskless/flow/agg"
	"example.com/tuskless/input"
	"example.com/tuskless/output"
	"example.com/tuskless/storage"
)

// combining measures a value's whole way through flow.Combine, on one thread, for few keys and for many.
func combining[V, A, R any](a agg.Aggregate[V, A, R], draw func(*rand.Rand) V) func(*testing.B) {
	return func(b *testing.B) {
		for _, keys := range []int{1000, 200_000} {
			b.Run(fmt.Sprint(keys, "keys"), func(b *testing.B) {
				b.ReportAllocs()
				generate := func(count int, emit func(flow.Pair[int, V])) error {
					random := rand.New(rand.NewPCG(1, 2))
					for range count {
						emit(flow.Pair[int, V]{Key: random.IntN(keys), Value: draw(random)})
					}
					return nil
				}
				pipeline := flow.Define("combine", func(p *flow.Pipeline, _ tuskless.Paths) error {
					_, err := flow.Count(flow.Combine(flow.FlatMap(flow.From(p, b.N), generate), a))
					return err
				})
				if _, err := pipeline.Run(context.Background(), tuskless.Paths{}, tuskless.Options{Threads: 1}); err != nil {
					b.Fatal(err)
				}
			})
		}
	}
}

func BenchmarkCombine(b *testing.B) {
	small, fraction := func(random *rand.Rand) int { return random.IntN(100) }, (*rand.Rand).Float64
	itself := func(x float64) float64 { return x }
	b.Run("Fold", combining(agg.Fold(func(a, b int) int { return a + b }), small))
	b.Run("Sum", combining(agg.Sum[int](), small))
	b.Run("FloatSum", combining(agg.FloatSum[float64](), fraction))
	b.Run("Mean", combining(agg.Mean[float64](), fraction))
	b.Run("Stats", combining(agg.Stats[float64](), fraction))
	b.Run("Max", combining(agg.Max[float64](), fraction))
	b.Run("Both", combining(agg.Both(agg.Sum[int](), agg.Max[int]()), small))
	b.Run("Top10", combining(agg.Top(10, itself), fraction))
	b.Run("CountDistinct", combining(agg.CountDistinct[int](), small))
}

// BenchmarkWordCount compares Sum in a pipeline with a Fold in a job.
func BenchmarkWordCount(b *testing.B) {
	var text []byte
	words := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 2, 100_000)
	for len(text) < 16<<20 {
		text = fmt.Appendf(text, "w%x w%x w%x w%x w%x w%x\n", words.Uint64(), words.Uint64(), words.Uint64(), words.Uint64(), words.Uint64(), words.Uint64())
	}
	job := tuskless.Define("job", func(p tuskless.Paths) (*tuskless.Job[[]byte, int], error) {
		split := func(c *tuskless.Context[[]byte, int], _ int64, line []byte) error {
			for word := range bytes.FieldsSeq(line) {
				c.Emit(word, 1)
			}
			return nil
		}
		return &tuskless.Job[[]byte, int]{
			Input:  tuskless.Map(p.Inputs, input.Text{}, tuskless.EachRecord(split)),
			Fold:   func(a, b int) int { return a + b },
			Output: tuskless.Write(output.Text[[]byte, int]{}, p.Output),
		}, nil
	})
	pipeline := flow.Define("pipeline", func(p *flow.Pipeline, paths tuskless.Paths) error {
		ones := flow.FlatMap(flow.ReadBorrowed(p, paths.Inputs, input.Text{}), func(line []byte, emit func(flow.Pair[[]byte, int])) error {
			for word := range bytes.FieldsSeq(line) {
				emit(flow.Pair[[]byte, int]{Key: word, Value: 1})
			}
			return nil
		})
		return flow.WriteText(flow.Combine(ones, agg.Sum[int]()), paths.Output)
	})
	counting := func(run tuskless.Driver) func(*testing.B) {
		return func(b *testing.B) {
			files := storage.NewMemory()
			if err := storage.WriteFile(b.Context(), files, "/in", text); err != nil {
				b.Fatal(err)
			}
			b.SetBytes(int64(len(text)))
			for i := 0; b.Loop(); i++ {
				paths := tuskless.Paths{Inputs: []string{"/in"}, Output: fmt.Sprint("/out", i)}
				if _, err := run(b.Context(), paths, tuskless.Options{Storage: files, Threads: 1}); err != nil {
					b.Fatal(err)
				}
			}
		}
	}
	b.Run("Job", counting(job.Run))
	b.Run("Sum", counting(pipeline.Run))
}
