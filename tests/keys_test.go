package tests

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/tuskless"
	"example.com/tuskless/exact"
	"example.com/tuskless/input"
	"example.com/tuskless/output"
	"example.com/tuskless/progress"
)

// emitting returns a job that emits each of keys with its index, and writes a
// line for each group: its first key and its values.
func emitting[K any](keys ...K) *tuskless.Job[K, int] {
	return &tuskless.Job[K, int]{
		Input: tuskless.Map([]string{"/in"}, input.Text{}, tuskless.EachRecord(func(c *tuskless.Context[K, int], _ int64, _ []byte) error {
			for i, key := range keys {
				c.Emit(key, i)
			}
			return nil
		})),
		Output: tuskless.Reduce(tuskless.EachGroup(func(c *tuskless.Context[string, string], g *tuskless.Group[K, int]) error {
			var values []byte
			for value := range g.Values() {
				values = strconv.AppendInt(values, int64(value), 10)
			}
			c.Emit(fmt.Sprint(g.Key()), string(values))
			return nil
		}), output.Text[string, string]{}, "/out"),
	}
}

func wantGroups[K any](t *testing.T, job *tuskless.Job[K, int], want string) {
	t.Helper()
	fsys := memoryWith(t, "/in", "once\n")
	_, err := run(t, job, tuskless.Options{Storage: fsys})
	must(t, err)
	wantOutput(t, fsys, want)
}

func TestEqualValuesAreOneKey(t *testing.T) {
	minusZero, noon := math.Copysign(0, -1), time.Date(2024, 5, 1, 12, 0, 0, 0, time.UTC)
	inTokyo := noon.In(time.FixedZone("", 9*3600))
	wantGroups(t, emitting(minusZero, -1, 0, minusZero), "-1\t1\n0\t023\n")
	wantGroups(t, emitting(inTokyo, noon), "2024-05-01 12:00:00 +0000 UTC\t01\n")
	type nested struct {
		At []time.Time
		X  float32
	}
	wantGroups(t, emitting(nested{[]time.Time{noon}, 0}, nested{[]time.Time{inTokyo}, float32(minusZero)}),
		"{[2024-05-01 12:00:00 +0000 UTC] 0}\t01\n")
}

func TestGroupKeyMakesWholeGroups(t *testing.T) {
	type click struct {
		Time int
		User string
	}
	job := emitting(click{3, "bo"}, click{1, "bo"}, click{2, "al"}, click{4, "al"})
	job.GroupKey = tuskless.By(func(c click) string { return c.User })
	wantGroups(t, job, "{2 al}\t23\n{1 bo}\t10\n")
	job.SortKey = tuskless.By(func(c click) int { return -c.Time })
	wantGroups(t, job, "{4 al}\t32\n{3 bo}\t01\n")
	type lastFirst struct {
		User string `tuskless:"desc"`
	}
	job.SortKey = tuskless.By(func(c click) lastFirst { return lastFirst{c.User} })
	wantGroups(t, job, "{1 bo}\t10\n{2 al}\t23\n")
	job.SortKey, job.GroupNeighbours = nil, true
	wantGroups(t, job, "{1 bo}\t1\n{2 al}\t2\n{3 bo}\t0\n{4 al}\t3\n")

	type rank struct {
		Count int `tuskless:"desc"`
		Word  string
	}
	ranks := emitting(rank{1, "b"}, rank{300, "c"}, rank{1, "a"})
	ranks.GroupKey = tuskless.By(func(r rank) int { return r.Count })
	wantGroups(t, ranks, "{300 c}\t1\n{1 a}\t20\n")
}

func TestFloatsAreFoldedInInputOrder(t *testing.T) {
	type total struct{ Sum [1]float64 }
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	var want float64
	for range 50_000 {
		x := random.NormFloat64() * math.Pow(10, float64(random.IntN(9)))
		want += x
		fmt.Fprintln(&text, x)
	}
	for threads := 1; threads <= 3; threads++ {
		fsys := memoryWith(t, "/in", text.String())
		_, err := run(t, &tuskless.Job[int, total]{
			Input: tuskless.Map([]string{"/in"}, input.Text{}, tuskless.EachRecord(func(c *tuskless.Context[int, total], _ int64, line []byte) error {
				x, err := strconv.ParseFloat(string(line), 64)
				c.Emit(0, total{[1]float64{x}})
				return err
			})),
			Fold:   func(a, b total) total { return total{[1]float64{a.Sum[0] + b.Sum[0]}} },
			Output: tuskless.Write(output.Lines[int, total](func(dst []byte, _ int, v total) []byte { return fmt.Append(dst, v.Sum[0]) }), "/out"),
		}, tuskless.Options{Storage: fsys, Threads: threads, Input: input.Settings{MaxSplit: 50_000 * int64(threads)}})
		must(t, err)
		wantOutput(t, fsys, fmt.Sprintln(want))
	}
}

func TestExactSumsFoldBeforeTheShuffle(t *testing.T) {
	const keys = 5000 // enough for the table to grow
	fsys := memoryWith(t, "/in", "1e100\n1\n1e-100\n-1e100\n")
	result, err := run(t, &tuskless.Job[int, exact.Sum]{
		Input: tuskless.Map([]string{"/in"}, input.Text{}, tuskless.EachRecord(func(c *tuskless.Context[int, exact.Sum], _ int64, line []byte) error {
			x, err := strconv.ParseFloat(string(line), 64)
			for key := range keys {
				c.Emit(key, exact.Of(x))
			}
			runtime.GC()
			return err
		})),
		Fold:   exact.Sum.Plus,
		Output: tuskless.Write(output.Lines[int, exact.Sum](func(dst []byte, _ int, sum exact.Sum) []byte { return fmt.Append(dst, sum) }), "/out"),
	}, tuskless.Options{Storage: fsys})
	must(t, err)
	wantOutput(t, fsys, strings.Repeat("1.0\n", keys))
	if got := result.Counters[progress.CombineOutputRecords]; got < keys || got > 3*keys {
		t.Errorf("%d records were shuffled, want one to three for each of %d keys", got, keys)
	}
}

func TestExactSumIsRefusedInAKey(t *testing.T) {
	type rank struct{ Total exact.Sum }
	_, err := run(t, &tuskless.Job[rank, int]{
		Input: tuskless.Map([]string{"/in"}, input.Text{}, tuskless.EachRecord(func(c *tuskless.Context[rank, int], _ int64, line []byte) error {
			c.Emit(rank{exact.Of(float64(len(line)))}, 1)
			return nil
		})),
		Output: tuskless.Write(output.Text[rank, int]{}, "/out"),
	}, tuskless.Options{Storage: memoryWith(t, "/in", "a\nbb\n")})
	if err == nil || !strings.Contains(err.Error(), "field Total: the bytes of an exact.Sum do not sort") {
		t.Errorf("got %v, want a refusal that names the field", err)
	}
}
